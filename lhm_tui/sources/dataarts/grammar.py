"""DataArts' five notations, parsed into one kind of tree.

EL `#{...}`, parameters `${name}`, the simple variable set `${yyyymmdd}` and `$[...]`, CDM macros `${dateformat(...)}`
and the older `$function(...)` all become calls of the functions that `meaning.py` knows.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

lazy from lark import Lark, UnexpectedInput

_MAX_DEPTH = 60

_GRAMMAR = r"""
?el: or | or "?" el ":" el -> choose
?or: and | or OR and -> binary
?and: equality | and AND equality -> binary
?equality: order | equality EQUALS order -> binary
?order: sum | order ORDER sum -> binary
?sum: product | sum SIGN product -> binary
?product: unary | product TIMES unary -> binary
?unary: postfix | (SIGN | NOT | EMPTY) unary -> prefix
?postfix: atom | postfix "[" el "]" -> index | postfix "." NAME [arguments] -> member
arguments: "(" (el ("," el)*)? ")"
?atom: NUMBER -> number | STRING -> string | NAME -> name | "${" KEY "}" -> pasted | "(" el ")"
    | "[" (el ("," el)*)? "]" -> array

?macro: dateformat | "timestamp" "(" [dateformat | shifted] ")" -> timestamp
dateformat: "dateformat" "(" PATTERN ["," shifted] ")"
shifted: INTEGER "," UNIT

simple: FORMAT term* | "add_months" "(" FORMAT "," term ")" -> add_months
term: INTEGER (TIMES INTEGER)*

legacy: FUNCTION "(" (value ("," value)*)? ")"
?value: legacy | RAW -> raw | DATE -> date | NAME -> word | "${" KEY "}" -> variable | term+ -> amount

OR.2: /\|\||or\b/
AND.2: /&&|and\b/
EQUALS.2: /[=!]=|(eq|ne)\b/
ORDER.2: /[<>]=?|[lg][te]\b/
TIMES.2: /[*\/%]|(div|mod)\b/
NOT.2: /!|not\b/
EMPTY.2: /empty\b/
SIGN: /[+-]/
NAME: /[^\W\d]\w*/
KEY: /[\w.-]+/
NUMBER: /\d{1,18}(\.\d+|L)?/
INTEGER: /[+-]? *\d{1,18}L?/
STRING: /\\"[^"\\]*\\"|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'/s
PATTERN: /('[^']*'|[^,()'\s])('[^']*'|[^,()'])*/
UNIT: /SECOND|MINUTE|HOUR|DAY|MONTH|YEAR/i
FORMAT: /([^\w\s]|_)*(yyyy|yy|mm|dd|hh24|hh12|hh|mi|ss)(([^\w+*,)]|[_T年月日])*(yyyy|yy|mm|dd|hh24|hh12|hh|mi|ss))*/
FUNCTION: /\$[A-Za-z]+/
RAW: /@@.*?@@/s
DATE: /\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\]/
%ignore /\s+/
"""

_OBJECTS = {"Job", "DateUtil", "Env", "StringUtil", "JSONUtil", "Loop", "OBSUtil"}
_KEYWORDS = {"true": True, "false": False, "null": None}
_OPERATORS = {"or": "||", "and": "&&", "eq": "==", "ne": "!=", "lt": "<", "gt": ">", "le": "<=", "ge": ">="}
_OPERATORS |= {"div": "/", "mod": "%", "not": "!"}
_SIMPLE_FIELDS = {"yyyy": "yyyy", "yy": "yy", "mm": "MM", "dd": "dd", "hh24": "HH", "hh12": "hh", "hh": "hh"}
_SIMPLE_FIELDS |= {"mi": "mm", "ss": "ss", "T": "'T'"}
SIMPLE_FIELD = re.compile("|".join(_SIMPLE_FIELDS))
REFERENCE = re.compile(r"\$\{(?:dlf\.)?([^\W\d][\w.-]*)\}")


class NoValue(Exception):
    """An expression cannot be parsed, worked out or translated. The message says why."""


class Call(NamedTuple):
    """A tree is a call or a constant."""

    function: str
    arguments: tuple[Any, ...] = ()


PLAN_TIME = Call("Job.planTime")


def call(function: str, *arguments: Any) -> Call:
    return Call(function, arguments)


def _java_pattern(simple: str) -> str:
    return SIMPLE_FIELD.sub(lambda found: _SIMPLE_FIELDS[found[0]], simple)


class _Trees:
    """One method for each rule of the grammar. Each takes the rule's children."""

    def choose(self, parts: list[Any]) -> Call:
        return call("?:", *parts)

    def binary(self, parts: list[Any]) -> Call:
        return call(_OPERATORS.get(parts[1], str(parts[1])), parts[0], parts[2])

    def prefix(self, parts: list[Any]) -> Call:
        operator = _OPERATORS.get(parts[0], str(parts[0]))
        return call(operator, 0, parts[1]) if operator in "+-" else call(operator, parts[1])

    def index(self, parts: list[Any]) -> Call:
        return call("[]", *parts)

    def member(self, parts: list[Any]) -> Call:
        owner, name, arguments = parts
        if isinstance(owner, Call) and owner.function == "variable" and owner.arguments[0] in _OBJECTS:
            return Call(f"{owner.arguments[0]}.{name}", tuple(arguments or ()))
        return call("[]", owner, str(name)) if arguments is None else call(f"StringUtil.{name}", owner, *arguments)

    def arguments(self, parts: list[Any]) -> list[Any]:
        return parts

    def array(self, parts: list[Any]) -> Call:
        return call("array", *parts)

    def number(self, parts: list[Any]) -> int | float:
        return float(parts[0]) if "." in parts[0] else int(parts[0].rstrip("L"))

    def string(self, parts: list[Any]) -> Any:
        inside = parts[0][2:-2] if parts[0][0] == "\\" else parts[0][1:-1]
        pieces = REFERENCE.split(re.sub(r"""\\(["'\\])""", r"\1", inside))
        if len(pieces) == 1:
            return pieces[0]
        return call("$concat", *(call("variable", each) if odd % 2 else each for odd, each in enumerate(pieces)))

    def name(self, parts: list[Any]) -> Any:
        return _KEYWORDS[parts[0]] if parts[0] in _KEYWORDS else self.variable(parts)

    def variable(self, parts: list[Any]) -> Call:
        return call("variable", parts[0].removeprefix("dlf."))

    def pasted(self, parts: list[Any]) -> Call:
        return call("pasted", self.variable(parts))

    def shifted(self, parts: list[Any]) -> Call:
        return call("shift", PLAN_TIME, int(self.term(parts[:1])), parts[1].lower())

    def dateformat(self, parts: list[Any]) -> Call:
        return call("DateUtil.format", parts[1] or PLAN_TIME, parts[0].strip())

    def timestamp(self, parts: list[Any]) -> Call:
        moment = parts[0] or PLAN_TIME
        if moment.function == "DateUtil.format":
            moment = call("DateUtil.parseDate", moment, moment.arguments[1])
        return call("DateUtil.getTime", moment)

    def term(self, parts: list[Any]) -> Fraction:
        total, *factors = (Fraction(each.replace(" ", "").rstrip("L")) for each in parts[::2])
        for operator, factor in zip(parts[1::2], factors, strict=True):
            if operator not in "*/":
                raise ValueError(operator)
            total = total * factor if operator == "*" else total / factor
        return total

    def amount(self, parts: list[Any]) -> int:
        return int(sum(parts))

    def simple(self, parts: list[Any]) -> Call:
        return call("day", _java_pattern(parts[0]), Fraction(sum(parts[1:])))

    def add_months(self, parts: list[Any]) -> Call:
        return call("month", _java_pattern(parts[0]), parts[1])

    def legacy(self, parts: list[Any]) -> Call:
        return call(str(parts[0]), *parts[1:])

    def raw(self, parts: list[Any]) -> str:
        return str(parts[0][2:-2])

    def date(self, parts: list[Any]) -> datetime:
        return datetime.fromisoformat(parts[0][1:-1])

    def word(self, parts: list[Any]) -> Any:
        return PLAN_TIME if parts[0].lower() == "plantime" else str(parts[0])


@cache
def _parser() -> Any:
    return Lark(_GRAMMAR, parser="lalr", start=["el", "macro", "simple", "legacy"], transformer=_Trees())


def calls(tree: Any) -> Iterator[tuple[Call, int]]:
    """Each call in a tree, with its depth."""
    pending = [(tree, 1)]
    while pending:
        each, depth = pending.pop()
        if isinstance(each, Call):
            yield each, depth
            pending.extend((argument, depth + 1) for argument in each.arguments)


def parse(text: str, notation: str = "el") -> Any:
    try:
        tree = _parser().parse(text, start=notation)
    except UnexpectedInput as error:
        rest = text[error.pos_in_stream or 0 :][:20] if getattr(error, "token", True) else ""
        raise NoValue(f"it cannot be read from {rest!r} on" if rest else "it ends too early") from None
    except ValueError, ZeroDivisionError:
        raise NoValue("it holds an impossible date or offset") from None
    if any(depth > _MAX_DEPTH for _, depth in calls(tree)):
        raise NoValue(f"it is nested more than {_MAX_DEPTH} deep")
    return tree


def simple_variable(text: str) -> Call:
    unit, (pattern, amount) = parse(text[2:-1], "simple")
    moment = PLAN_TIME
    if text[1] == "{":
        if unit != "day" or re.search("[Hhms]", pattern):
            raise NoValue("${...} has no time of day and no add_months")
        # The business date, moved in units of the smallest field.
        moment = call("shift", moment, -1, "day")
        unit = "day" if "d" in pattern else "month" if "M" in pattern else "year"
    elif unit == "day":
        unit, amount = "second", amount * 86400
    if amount.denominator != 1:
        raise NoValue(f"its offset is not a whole number of {unit}s")
    return call("DateUtil.format", call("shift", moment, int(amount), unit), pattern)
