"""The syntax of Oozie's expression language: text to terms, and back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from lark import Lark, LarkError, Token, Transformer, v_args


@dataclass(frozen=True, slots=True)
class Name:
    """A property, or the text of an expression that does not parse."""

    name: str


@dataclass(frozen=True, slots=True)
class Call:
    """A function or an operator. `concat` takes any number of arguments here."""

    function: str
    arguments: tuple[Term, ...] = ()


Constant = str | int | float | bool | None
Term = Constant | Name | Call

_GRAMMAR = r"""
?start: choice
?choice: either | either "?" choice ":" choice
?either: both | either OR both -> binary
?both: equality | both AND equality -> binary
?equality: order | equality EQUALITY order -> binary
?order: sum | order ORDER sum -> binary
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product PRODUCT signed -> binary
?signed: value | (MINUS | NOT) signed -> unary
?value: "(" choice ")"
      | STRING -> string
      | NUMBER -> number
      | NAME -> name
      | FUNCTION [choice ("," choice)*] ")" -> call
      | value "[" choice "]" -> index
      | value "." NAME -> member

OR.3: /\|\||or\b/
AND.3: /&&|and\b/
EQUALITY.3: /==|!=|eq\b|ne\b/
ORDER.3: /<=|>=|<|>|[lg][te]\b/
PRODUCT.3: /[*\/%]|div\b|mod\b/
NOT.3: /!|not\b|empty\b/
FUNCTION.2: /([A-Za-z_]\w*:)?[A-Za-z_]\w*\s*\(/
PLUS: "+"
MINUS: "-"
NAME: /[A-Za-z_][\w.]*/
NUMBER: /\d{1,18}(\.\d+)?/
STRING: /'(\\.|[^'\\])*'|"(\\.|[^"\\])*"/s
%ignore /\s+/
"""
_SYMBOLS = {"or": "||", "and": "&&", "eq": "==", "ne": "!=", "lt": "<", "gt": ">", "le": "<=", "ge": ">="}
_SYMBOLS |= {"div": "/", "mod": "%", "not": "!"}
_KEYWORDS: dict[str, Constant] = {"true": True, "false": False, "null": None}
_INFIX = {*_SYMBOLS.values(), "+", "-", "*"}

EXPRESSION = re.compile(r"""\$\{((?:[^{}'"]|'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+")*+)\}""")
PROPERTY = re.compile(r"[A-Za-z_][\w.]*")


@v_args(inline=True)
class _Terms(Transformer[Token, Term]):
    def string(self, token: str) -> Term:
        return re.sub(r"""\\(['"\\])""", r"\1", token[1:-1])

    def number(self, token: str) -> Term:
        return float(token) if "." in token else int(token)

    def name(self, token: str) -> Term:
        return _KEYWORDS.get(token, Name(str(token)))

    def call(self, opening: str, *arguments: Term) -> Term:
        return Call(opening.rstrip("( \t\r\n"), arguments)

    def index(self, owner: Term, key: Term) -> Term:
        return Call("[]", (owner, key))

    def member(self, owner: Term, key: str) -> Term:
        return Call("[]", (owner, str(key)))

    def unary(self, operator: str, operand: Term) -> Term:
        return Call(_SYMBOLS.get(operator, str(operator)), (operand,))

    def binary(self, left: Term, operator: str, right: Term) -> Term:
        return Call(_SYMBOLS.get(operator, str(operator)), (left, right))

    def choice(self, *arguments: Term) -> Term:
        return Call("?:", arguments)


@cache
def _parser() -> Any:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Terms(), maybe_placeholders=False)


@lru_cache(maxsize=4096)
def parse(source: str) -> Term:
    """What stands between `${` and `}`."""
    if PROPERTY.fullmatch(source):
        return _KEYWORDS.get(source, Name(source))
    try:
        term: Term = _parser().parse(source)
    except LarkError:
        return Name(source)
    return term


def is_constant(term: Term) -> bool:
    return not isinstance(term, Name | Call)


def text_of(value: Term) -> str:
    """A constant as Java prints it."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def parts_of(term: Term) -> tuple[Term, ...]:
    return term.arguments if isinstance(term, Call) and term.function == "concat" else (term,)


def concat(terms: Iterable[Term]) -> Term:
    """Flat, with neighbouring constants made one."""
    parts: list[Term] = []
    for part in (part for term in terms for part in parts_of(term)):
        if not is_constant(part):
            parts.append(part)
        elif parts and isinstance(parts[-1], str):
            parts[-1] += text_of(part)
        elif text_of(part):
            parts.append(text_of(part))
    return Call("concat", tuple(parts)) if len(parts) > 1 else parts[0] if parts else ""


def walk(term: Term) -> Iterator[Term]:
    pending = [term]
    while pending:
        yield (current := pending.pop())
        if isinstance(current, Call):
            pending += reversed(current.arguments)


def source_of(term: Term) -> str:
    """The inverse of `parse`."""
    if isinstance(term, Name):
        return term.name
    if isinstance(term, str):
        return "'" + term.replace("\\", "\\\\").replace("'", "\\'") + "'"
    if not isinstance(term, Call):
        return text_of(term) or "null"
    arguments = [source_of(each) for each in term.arguments]
    match term.function, arguments:
        case "[]", [owner, key]:
            return f"{owner}[{key}]"
        case "?:", [condition, then, otherwise]:
            return f"({condition} ? {then} : {otherwise})"
        case "-" | "!" | "empty", [operand]:
            return f"({term.function} {operand})"
        case operator, [left, right] if operator in _INFIX:
            return f"({left} {operator} {right})"
        case "concat", [first, *others] if len(others) > 1:
            return "concat(" * len(others) + first + "".join(f", {each})" for each in others)
    return f"{term.function}({', '.join(arguments)})"


def template_of(term: Term) -> str:
    """As it would be written in a property's value."""
    return "".join(text_of(part) if is_constant(part) else f"${{{source_of(part)}}}" for part in parts_of(term))
