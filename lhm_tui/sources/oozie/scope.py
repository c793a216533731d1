"""Working out as much of an expression as can be known before a run. What is left is still Oozie's EL."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote_plus

from lhm_tui.errors import InputError
from lhm_tui.sources.oozie import el
from lhm_tui.sources.oozie.el import Call, Constant, Name, Term

Function = Callable[..., Term]
"""Takes constants. It raises ValueError, or the like, where it has no answer."""

_MOST_CHARACTERS = 1 << 20
_SIZES: dict[str, int] = {unit: 1024**power for power, unit in enumerate(("KB", "MB", "GB", "TB", "PB"), 1)}
_USER = Name("user.name")


def number(value: Any) -> int | float:
    if isinstance(value, str):
        return float(value) if "." in value else int(value or 0)
    return value or 0


def truth(value: Term) -> bool:
    return el.text_of(value).lower() == "true"


def _comparison(compare: Callable[[Any, Any], bool]) -> Function:
    def compared(left: Constant, right: Constant) -> bool:
        kinds = {type(left), type(right)}
        if kinds & {int, float}:
            return compare(number(left), number(right))
        return compare(truth(left), truth(right)) if bool in kinds else compare(left, right)

    return compared


def _replace_all(text: Constant, pattern: str, replacement: Constant) -> str:
    return re.sub(pattern, re.sub(r"\$(\d)", r"\\g<\1>", el.text_of(replacement)), el.text_of(text))


PURE: dict[str, Any] = {
    "+": lambda left, right: number(left) + number(right),
    "-": lambda left, *right: number(left) - number(*right) if right else -number(left),
    "*": lambda left, right: number(left) * number(right),
    "/": lambda left, right: number(left) / number(right),
    "%": lambda left, right: number(left) % number(right),
    "==": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    ">": _comparison(operator.gt),
    "<=": _comparison(operator.le),
    ">=": _comparison(operator.ge),
    "&&": lambda left, right: truth(left) and truth(right),
    "||": lambda left, right: truth(left) or truth(right),
    "!": lambda value: not truth(value),
    "empty": lambda value: value in (None, ""),
    "trim": lambda value: el.text_of(value).strip(),
    "firstNotNull": lambda first, second: el.text_of(second if first is None else first),
    "replaceAll": _replace_all,
    "urlEncode": lambda value: quote_plus(el.text_of(value), safe="*"),
    "appendAll": lambda text, tail, separator: separator.join(each + tail for each in text.split(separator)),
}


class Scope:
    """Properties, whose values are templates, and the functions that have an answer here."""

    def __init__(self, values: Mapping[str, str], functions: Mapping[str, Function] | None = None) -> None:
        self.values = values
        self._functions = functions or {}
        self.used: dict[str, Term] = {}
        """The value of each property that was asked for."""

    def term(self, template: str) -> Term:
        if "${" not in template:
            return template
        pieces = el.EXPRESSION.split(template)
        # Hadoop puts in a property of any name, such as `name-node`, before EL would see a subtraction.
        terms = (
            self.simplify(Name(piece) if piece in self.values else el.parse(piece.strip())) if index % 2 else piece
            for index, piece in enumerate(pieces)
        )
        return next(each for index, each in enumerate(terms) if index) if pieces[::2] == ["", ""] else el.concat(terms)

    def text(self, template: str | None) -> str:
        term = self.term((template or "").strip())
        return term if isinstance(term, str) else el.template_of(term)

    def simplify(self, term: Term) -> Term:
        if isinstance(term, Name):
            return self._property(term)
        if not isinstance(term, Call):
            return term
        arguments = tuple(map(self.simplify, term.arguments))
        match term.function, arguments:
            case "concat", _:
                return el.concat(arguments)
            case "?:", (condition, then, otherwise) if el.is_constant(condition):
                return then if truth(condition) else otherwise
            case "wf:conf" | "coord:conf" | "bundle:conf", (str(name),):
                return self._property(Name(name))
            case "wf:user" | "coord:user", ():
                return self._property(_USER)
        function = self._functions.get(term.function) or PURE.get(term.function)
        if function and all(map(el.is_constant, arguments)):
            try:
                return function(*arguments)
            except ValueError, TypeError, LookupError, ArithmeticError, AttributeError, re.error:
                pass
        return Call(term.function, arguments)

    def _property(self, term: Name) -> Term:
        if term.name not in self.values:
            return _SIZES.get(term.name, term)
        if term.name not in self.used:
            # While it is worked out, a property that refers to itself finds that it is not defined.
            self.used[term.name] = term
            value = el.concat([self.term(self.values[term.name])])
            if len(el.template_of(value)) > _MOST_CHARACTERS:
                raise InputError(f"the property {term.name} expands past {_MOST_CHARACTERS:,} characters")
            self.used[term.name] = value
        return self.used[term.name]
