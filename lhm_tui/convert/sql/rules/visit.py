"""A route's tables of rules, and one pass of them over a script."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lhm_tui.convert.sql.edits import Edit, Notes, Piece, Span
from lhm_tui.convert.sql.script import Range, Statement


class Refuse(NamedTuple):
    """The target cannot run this, and we have no rewrite."""

    advice: str = ""


class Doubt(NamedTuple):
    """It runs, and whether it means the same depends on what we cannot see."""

    how: str


class Call(NamedTuple):
    name: str
    first: int
    last: int
    arguments: list[Range]

    @property
    def cause(self) -> str:
        return f"{self.name}()"


type WordRule = Callable[[Visit, int], None]
type CallRule = str | Refuse | Doubt | Callable[[Visit, Call], None]
"""A string is the function's new name, or a template for `Visit.fill`."""
type StatementRule = Refuse | Doubt | Callable[[Visit, str], None]


@dataclass(frozen=True)
class Route:
    target: str
    """As the operator knows it."""
    statements: list[tuple[str, str, StatementRule]] = field(default_factory=list)
    """A cause, a pattern for the start of `Statement.outline`, and its rule. The first row that matches applies."""
    words: Mapping[str, WordRule] = field(default_factory=dict)
    calls: Mapping[str, CallRule] = field(default_factory=dict)
    """By `NAME/number of arguments`, or by `NAME` for any number."""
    types: Mapping[str, str | Refuse] = field(default_factory=dict)
    """By `NAME()` where it has a size and by `NAME` where not. `{}` in the new spelling is the size."""
    clauses: Mapping[str, StatementRule | None] = field(default_factory=dict)
    """By the first word of a clause of CREATE TABLE. `None` drops the clause."""
    builtins: frozenset[str] = frozenset()
    """The target's functions. Where they are listed, a call of any other is doubted."""
    needs: Mapping[str, str] = field(default_factory=dict)
    """The setting without which a function of the target behaves in another way."""

    @cached_property
    def statement_pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(f"({pattern})" for _, pattern, _ in self.statements))

    @cached_property
    def triggers(self) -> frozenset[str]:
        return frozenset(("(", *self.words))

    @cached_property
    def unremarkable(self) -> frozenset[str]:
        """Functions of the target that no rule is about."""
        return self.builtins - {key.partition("/")[0] for key in self.calls} - self.needs.keys()


_SLOT = re.compile(r"\{(\d+)(p?)\}")


class Visit:
    def __init__(self, route: Route, dialect: str, notes: Notes) -> None:
        self.route, self.dialect, self.notes = route, dialect, notes
        self.edits: list[Edit] = []
        self.settings_needed: dict[str, None] = {}
        self.settings_made: set[str] = set()

    def enter(self, statement: Statement) -> None:
        self.statement = statement
        self.is_dropped = False
        self.terms: dict[int, tuple[int, str]] = {}
        """By its last token, the first token and the type of each cast or date sum so far."""

    def rewrite(self, cause: str, tokens: Range, *pieces: Piece, needed: bool = True) -> None:
        self.edits.append(Edit(cause, *self.statement.span(*tokens), pieces, needed))

    def remove(self, cause: str, tokens: Range, *, needed: bool = True) -> None:
        """With the space before it, unless that ends a comment."""
        statement = self.statement
        start, end = statement.span(*tokens)
        before = statement.span(tokens[0] - 1)[1] if tokens[0] else start
        self.edits.append(Edit(cause, before if statement.text[before:start].isspace() else start, end, (), needed))

    def fill(self, cause: str, tokens: Range, template: str, *parts: Range) -> None:
        """`{0}` is the first part as it was written, and `{0p}` the same in brackets if it needs any."""
        pieces: list[Piece] = []
        text, *slots = _SLOT.split(template)
        for number, bracketed, following in zip(slots[::3], slots[1::3], slots[2::3], strict=True):
            part = parts[int(number)]
            span = self._with_comments(part, tokens)
            is_one_term = all(self.statement.words[index] in ".(" for index in [*self.statement.level(*part)][1::2])
            pieces += ["(", span, ")", following] if bracketed and not is_one_term else [span, following]
        self.rewrite(cause, tokens, text, *pieces)
        for name, setting in self.route.needs.items():
            if f"{name}(" in template:
                self.settings_needed[setting] = None

    def _with_comments(self, part: Range, whole: Range) -> Span:
        statement = self.statement
        start, end = statement.span(*part)
        if part[0] > whole[0]:
            start -= len(statement.text[statement.span(part[0] - 1)[1] : start].lstrip())
        if part[1] < whole[1] and (gap := statement.text[end : statement.span(part[1] + 1)[0]]).strip():
            end += len(gap)
        return start, end

    def comment_out(self, cause: str, *, needed: bool = True) -> None:
        statement = self.statement
        start, text = statement.span(0)[0], statement.text
        lines = statement.source(0, statement.last).replace("\n", "\n-- ")
        shares_line = re.compile(r"[ \t]*+(?!--)[^\r\n]").match(text, statement.end)
        self.edits.append(Edit(cause, start, statement.end, (f"-- {lines}", "\n" if shares_line else ""), needed))
        self.is_dropped = True

    def report(self, cause: str, index: int, verdict: Refuse | Doubt) -> None:
        offset = self.statement.span(index)[0]
        if isinstance(verdict, Doubt):
            self.notes.add("sql-differs", cause, offset, f"{cause} {verdict.how}")
        else:
            message = f"{self.route.target} cannot run {cause}" + (verdict.advice and f"; {verdict.advice}")
            self.notes.add("sql-unsupported", cause, offset, message)

    def obey(self, cause: str, index: int, rule: StatementRule) -> None:
        if isinstance(rule, Refuse | Doubt):
            self.report(cause, index, rule)
        else:
            rule(self, cause)


def phrase(cause: str, verdict: Refuse | Doubt, *following: str) -> WordRule:
    """A rule that reports its word wherever these others follow it."""

    def rule(visit: Visit, index: int) -> None:
        if visit.statement.has(index + 1, *following) and visit.statement.word(index - 1) != ".":
            visit.report(cause, index, verdict)

    return rule


def respell(new: str, *, needed: bool = True) -> WordRule:
    """A rule for a word that stands alone: not a function's name, an alias or part of a dotted name."""

    def rule(visit: Visit, index: int) -> None:
        statement = visit.statement
        is_call = statement.word(index + 1) == "(" and new.endswith(")")
        if statement.word(index - 1) not in (".", "AS") and statement.word(index + 1) != "." and not is_call:
            visit.rewrite(statement.words[index], (index, index), new, needed=needed)

    return rule
