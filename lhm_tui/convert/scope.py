"""Which value a name has in a workflow or node, by the source's rules of precedence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lhm_tui.convert.binding import (
    DERIVED,
    UNCHANGED,
    UNTRANSLATED,
    Binding,
    Chunk,
    Problem,
    chunks_of,
    derive,
    under_maps,
)
from lhm_tui.convert.rules import NAME_MAP, VALUE_MAP
from lhm_tui.model import Node, Workflow
from lhm_tui.timing.compare import starts_mid_minute
from lhm_tui.timing.dataworks import parse_value, split_value
from lhm_tui.timing.expression import ExpressionError, Part, Unknown, Value, leaves
from lhm_tui.timing.schedule import Schedule
lazy from lhm_tui.convert.conversion import Conversion

# Values that refer to each other can double at each step.
_DEEPEST, _MOST_PARTS, _LONGEST = 30, 5000, 1 << 20


class Ref(NamedTuple):
    """A use of a variable, and how it was written."""

    name: str
    text: str


class Expr(NamedTuple):
    """An expression as it was written, and what it means."""

    text: str
    value: Sequence[Part | Ref]
    native: bool = False
    """It is in DataWorks' notation already, and stays as it was written."""


Piece = str | Ref | Expr


def _failed(name: str, old: str, code: str, why: str, subject: str) -> Binding:
    return Binding(name, old, (Unknown(why),), [Chunk(old, True)], UNTRANSLATED, [Problem(code, why, subject)], {name})


class Scope:
    def __init__(self, conversion: Conversion, workflow: Workflow, schedule: Schedule) -> None:
        self.workflow, self.schedule, self.rules = workflow, schedule, conversion.rules
        self.node: Node | None = None
        self.passed: dict[str, Binding] = {}
        self._converter = conversion.converter
        self._derived = {} if starts_mid_minute(schedule) else conversion.derived
        defaults = self._converter.defaults
        self._levels: dict[str, Mapping[str, str]] = {
            "node": {},
            "workflow": {each.name: each.value for each in workflow.parameters},
            "variables": self.rules.variables,
            "defaults": defaults(workflow, conversion.raw) if defaults else {},
        }
        self._order = (*self._converter.precedence, "defaults")
        self._outer: Scope | None = None
        self._bound: dict[tuple[str, str], Binding] = {}
        self._open: list[tuple[str, str]] = []
        self._seen: list[set[str]] = []

    def of_node(self, node: Node) -> Scope:
        inner = object.__new__(Scope)
        inner.__dict__ = self.__dict__.copy()
        inner.node, inner._outer, inner._bound, inner._open, inner._seen = node, self, {}, [], []
        inner._levels = self._levels | {"node": {each.name: each.value for each in node.parameters}}
        return inner

    def receiving(self, passed: dict[str, Binding]) -> Scope:
        self.passed = passed
        self._bound.clear()
        return self

    def declare(self, name: str, text: str) -> None:
        self._levels["node"] = {**self._levels["node"], name: text}
        self._bound.clear()

    def declared(self) -> Iterator[str]:
        """The node's own names, or the workflow's."""
        return iter(self._levels["node" if self.node else "workflow"])

    def has(self, name: str) -> bool:
        own, workflow, variables, defaults = self._levels.values()
        return name in own or name in workflow or name in variables or name in defaults or name in self.passed

    def value(self, name: str, levels: Sequence[str] | None = None) -> Value | None:
        found = self.find(name, levels)
        return found.source if found else None

    def parse(self, text: str) -> Sequence[Piece]:
        return self._converter.parse(text, self)

    def find(self, name: str, levels: Sequence[str] | None = None) -> Binding | None:
        found = self._find(name, levels or self._order)
        if self._seen:
            self._seen[-1] |= {name, *(found.refers_to if found else ())}
        return found

    def _find(self, name: str, levels: Sequence[str]) -> Binding | None:
        for level in levels:
            key = (level, name)
            if level == "workflow" and name in self.passed:
                return self.passed[name]
            # `dt=${dt}` means the dt of a lower level.
            if name not in self._levels[level] or key in self._open:
                continue
            if key not in self._bound:
                self._bound[key] = self._from_level(level, name)
            return self._bound[key]
        return None

    def _from_level(self, level: str, name: str) -> Binding:
        if self._outer and level != "node":
            shared = self._outer._find(name, (level,))
            if shared and not (self._converter.late_binding and shared.refers_to & self._levels["node"].keys()):
                return shared
        text = self._levels[level][name]
        if len(self._open) > _DEEPEST:
            return _failed(name, text, "expression-untranslated", "its variables are nested too deeply", text)
        self._open.append((level, name))
        try:
            return self.bind(name, text, either_notation=level == "variables")
        finally:
            self._open.pop()

    def resolve(self, ref: Ref) -> Binding:
        """A name that nothing defines still takes its value from a map."""
        if found := self.find(ref.name):
            return found
        why = "refers to itself" if self.has(ref.name) else "has no value"
        return self._under_maps(_failed(ref.name, ref.text, "missing-variable", f"{ref.text} {why}", ref.name))

    def expression(self, expr: Expr) -> Binding:
        key = (expr.text, self.schedule.zone)
        if (known := self._derived.get(key)) and known.source == expr.value:
            return self._under_maps(known)
        value = tuple(each for each in expr.value if not isinstance(each, Ref))
        if len(value) < len(expr.value):
            parts = [self.resolve(each) if isinstance(each, Ref) else each for each in expr.value]
            found = self._joined("", expr.text, parts)
        elif expr.native:
            found = Binding("", expr.text, value, chunks_of(expr.text), UNCHANGED, [])
        else:
            found = derive(expr.text, value, self.schedule)
        if found.is_general:
            self._derived[key] = found
        return self._under_maps(found)

    def bind(self, name: str, text: str, *, either_notation: bool = False) -> Binding:
        self._seen.append(set())
        try:
            pieces = self.parse(text)
            found = (either_notation and _as_dataworks(name, text, pieces)) or self._joined(
                name, text, [self._piece(each) for each in pieces]
            )
        finally:
            seen = self._seen.pop()
        found.refers_to = seen
        return self._under_maps(found)

    def _piece(self, piece: Piece) -> str | Binding:
        return (
            piece
            if isinstance(piece, str)
            else self.resolve(piece)
            if isinstance(piece, Ref)
            else self.expression(piece)
        )

    def _joined(self, name: str, old: str, parts: Sequence[Part | Binding]) -> Binding:
        whole = Binding(name, old, (), [], UNCHANGED, [])
        rules = set()
        for part in parts:
            if isinstance(part, str):
                whole.source += (part,)
                whole.chunks.append(Chunk(part, False))
                continue
            each = part if isinstance(part, Binding) else derive(old, (part,), self.schedule)
            whole.source += each.source
            whole.chunks += each.chunks
            whole.problems += [problem for problem in each.problems if problem not in whole.problems]
            rules.add(each.rule)
        if len(whole.source) > _MOST_PARTS or len(whole.new) > _LONGEST:
            return _failed(name, old, "expression-untranslated", "its value is too long for a parameter", old)
        usual = UNCHANGED if whole.new == old else DERIVED
        whole.rule = next((rule for rule in (UNTRANSLATED, NAME_MAP, VALUE_MAP) if rule in rules), usual)
        return whole

    def _under_maps(self, found: Binding) -> Binding:
        return under_maps(found, self.rules, self.schedule)


def _as_dataworks(name: str, text: str, pieces: Sequence[Piece]) -> Binding | None:
    """A variable in the config may be written in DataWorks' notation, where the source's gives that no meaning."""
    meant = (each.value for each in pieces if isinstance(each, Expr))
    if len(split_value(text)) == 1 or any(not isinstance(part, Unknown | Ref) for value in meant for part in value):
        return None
    try:
        value = parse_value(text)
    except ExpressionError:
        return None
    is_known = not any(isinstance(part, Unknown) for part in leaves(value))
    return Binding(name, text, value, chunks_of(text), UNCHANGED, []) if is_known else None
