"""Finding DataArts' expressions in a text that may be SQL, a shell script or JSON."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from lhm_tui.sources.dataarts.grammar import REFERENCE, SIMPLE_FIELD, Call, NoValue, call, parse, simple_variable

_MAX_LENGTH = 4000
_LEGACY = (
    "getTaskPlanTime|getCurrentTime|SYSDATE|getTaskName|getJobName|getJobUUID|getTimeStamps|getTheMonthLastDay|"
    "getTimeUnitValue|CALCDATE|DAYEQUALS|concat|toLower|toUpper|subString|subStr|CONTAINS|STARTSWITH|ENDSWITH|getRandom"
)
# On its own it starts with one fixed sign, which a long script is searched for ten times faster.
_DOLLAR_OPENING = re.compile(rf"\$(?:\{{|\[|(?:{_LEGACY})\(|(?:job|instance)_id\b)")
_OPENING = re.compile(rf"#\{{|{_DOLLAR_OPENING.pattern}")
# Inside JSON, a string's own quotes are escaped.
_EL_PIECE = re.compile(r"""\\"[^"\\]*\\"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{}]""", re.DOTALL)
_LEGACY_PIECE = re.compile(r"@@.*?@@|[()]", re.DOTALL)
_BRACKETED = re.compile(r"\$\{[^{}\n]*\}|\$\[[^\[\]\n]*\]")
_MACRO = re.compile(r"\$\{\s*(dateformat|timestamp)\s*\(")
_LOOKS_LIKE_DATE = re.compile(r"\$[\[{]\s*(add_months|yyyy|hh24)", re.IGNORECASE)


class Expression(NamedTuple):
    """One expression as it stands in a text."""

    text: str
    tree: Any
    """For a reference, what it means if nothing has that name."""
    name: str = ""
    """The name in a plain `${name}`."""


@lru_cache(maxsize=50_000)
def _expression(text: str) -> Expression | None:
    """None for what only resembles one: a shell's `${x:-y}`, a JSON path's `$[0]`."""
    reference = REFERENCE.fullmatch(text)
    name = reference[1] if reference else ""
    try:
        if text[0] == "#":
            if not text.endswith("}"):
                raise NoValue("its closing } is missing")
            return Expression(text, parse(text[2:-1]))
        if _MACRO.match(text):
            return Expression(text, parse(text[2:-1], "macro"))
        if text[1] not in "{[":
            return Expression(text, parse(text, "legacy") if "(" in text else Call(text))
        if name and not SIMPLE_FIELD.match(name):
            return Expression(text, call("variable", name), name)
        return Expression(text, simple_variable(text), name)
    except NoValue as error:
        if name:
            return Expression(text, call("variable", name), name)
        if text[:2] in ("${", "$[") and not (_MACRO.match(text) or _LOOKS_LIKE_DATE.match(text)):
            return None
        return Expression(text, call("unreadable", str(error)))


def _end(text: str, opening: re.Match[str]) -> int | None:
    start = opening.start()
    if opening[0] in ("${", "$["):
        found = _BRACKETED.match(text, start, start + _MAX_LENGTH)
        return found and found.end()
    if opening[0][-1] not in "{(":
        return opening.end()
    depth = 1
    for piece in (_EL_PIECE if opening[0] == "#{" else _LEGACY_PIECE).finditer(
        text, opening.end(), start + _MAX_LENGTH
    ):
        depth += (piece[0] in ("{", "(")) - (piece[0] in ("}", ")"))
        if not depth:
            return piece.end()
    # Never closed: what is left of the line is reported, so that it does not pass for plain text.
    return start + len(text[start : start + 200].partition("\n")[0])


def may_hold_expression(text: str) -> bool:
    return "$" in text or "#{" in text


def scan(text: str) -> list[str | Expression]:
    """A text as its plain pieces and its expressions, in order."""
    if not may_hold_expression(text):
        return [text] if text else []
    pieces: list[str | Expression] = []
    done = position = 0
    openings = _OPENING if "#{" in text else _DOLLAR_OPENING
    while opening := openings.search(text, position):
        start, end = opening.start(), _end(text, opening)
        if end and (expression := _expression(text[start:end])):
            pieces += (text[done:start], expression) if start > done else (expression,)
            done = position = end
        else:
            position = opening.end()
    return [*pieces, text[done:]] if done < len(text) else pieces


def split_outside(text: str, separator: re.Pattern[str]) -> list[str]:
    """Splits a text at separators that are not inside an expression, and drops what is empty."""
    parts = [""]
    for piece in scan(text) if separator.search(text) else [text]:
        first, *others = separator.split(piece) if isinstance(piece, str) else (piece.text,)
        parts[-1] += first
        parts += others
    return [part.strip() for part in parts if part.strip()]
