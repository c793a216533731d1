"""What a Jinja expression stands for. Its tree is walked here, and only what is listed is ever called."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from jinja2 import nodes

from lhm_tui.convert.scope import Ref, Scope
from lhm_tui.sources.airflow import dates
from lhm_tui.sources.airflow.dags import holds_object
from lhm_tui.sources.airflow.dates import Delta, Moment
from lhm_tui.timing.expression import Computed, ExpressionError, Formatted, Part, Value, computed, constant

MOST_ITEMS = 1000
_NUMBERS = ("year", "month", "day", "hour", "minute", "second", "quarter")
_TEXT_METHODS = ("replace", "upper", "lower", "strip", "lstrip", "rstrip", "zfill")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ARITHMETIC |= {"//": operator.floordiv, "%": operator.mod}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    **{name: getattr(operator, name.replace("teq", "e")) for name in ("eq", "ne", "lt", "lteq", "gt", "gteq")},
    "in": lambda item, group: item in group,
    "notin": lambda item, group: item not in group,
}
_RUN_DATES = ("logical_date", "execution_date", "data_interval_start", "data_interval_end")
_ROOTS = ("macros", "params", "var", "conn", "dag", "task", "ti", "task_instance", "dag_run", "range")


@dataclass(frozen=True)
class Path:
    """A dotted name that is not a value yet."""

    name: str


@dataclass(frozen=True)
class Text:
    parts: Value


@dataclass(frozen=True)
class _Method:
    name: str
    arguments: tuple[Any, ...]

    def __call__(self, text: str) -> str:
        return str(text[slice(*self.arguments)] if self.name == "slice" else getattr(text, self.name)(*self.arguments))


def _is_plain(value: object) -> bool:
    if isinstance(value, Ref | Delta):
        return False
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float)


def _range(*bounds: int) -> list[int]:
    if len(range(*bounds)) > MOST_ITEMS:
        raise ExpressionError(f"it counts past {MOST_ITEMS:,}")
    return [*range(*bounds)]


class Meaning:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.raw = scope, scope.workflow.raw or {}
        self.params = self.raw.get("params", {}) | (((scope.node and scope.node.raw) or {}).get("params", {}))
        self.locals: dict[str, Any] = {}

    @cached_property
    def _runs(self) -> dates.Runs:
        return dates.Runs.of(self.raw, self.scope.schedule)

    def of(self, node: nodes.Node) -> Any:
        """Raises ExpressionError where that cannot be told."""
        usual = self._arithmetic if isinstance(node, nodes.BinExpr) else None
        walk: Callable[[Any], Any] | None = getattr(self, f"_{type(node).__name__.lower()}", usual)
        if walk is None:
            raise ExpressionError(f"Jinja's {type(node).__name__} is not translated")
        try:
            return walk(node)
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError) as error:
            raise ExpressionError(str(error)) from error

    def known(self, value: Any) -> Any:
        """With a variable's value in place of its name, in the type that it has in the DAG."""
        if not isinstance(value, Ref):
            return value
        if (parts := self.scope.value(value.name)) is None:
            raise ExpressionError(f"{value.name} has no value; give it under variables")
        text, like = constant(parts), self.params.get(value.name)
        if text is None:
            return parts[0] if len(parts) == 1 and isinstance(parts[0], Formatted) else Text(parts)
        return text == "True" if isinstance(like, bool) else type(like)(text) if isinstance(like, int | float) else text

    def plain(self, node: nodes.Node) -> Any:
        value = self.of(node)
        if isinstance(value, Path) and value.name in ("dag_run", "dag_run.conf"):
            return value.name == "dag_run" or bool(self.scope.passed)
        if not _is_plain(value := self.known(value)):
            raise ExpressionError("it decides on something that is known only at run time")
        return value

    def parts(self, value: Any) -> tuple[Part, ...]:
        value = self.known(value)
        if isinstance(value, Moment):
            return (value.printed(self.raw.get("separator")),)
        if isinstance(value, Text | Formatted | Computed):
            return value.parts if isinstance(value, Text) else (value,)
        if not _is_plain(value) or holds_object(value):
            raise ExpressionError(f"{value.name if isinstance(value, Path) else 'it'} is known only at run time")
        return (str(value),)

    def _const(self, node: nodes.Const) -> Any:
        return node.value

    def _list(self, node: nodes.List) -> list[Any]:
        return [self.plain(each) for each in node.items]

    def _tuple(self, node: nodes.Tuple) -> tuple[Any, ...]:
        return tuple(self.plain(each) for each in node.items)

    def _dict(self, node: nodes.Dict) -> dict[Any, Any]:
        return {self.plain(each.key): self.plain(each.value) for each in node.items}

    def _name(self, node: nodes.Name) -> Any:
        name = node.name
        if name in self.locals:
            return self.locals[name]
        if date := dates.context_date(name, self._runs):
            return date
        if name == "task_instance_key_str":
            dag, task = (self._member(Path(each), f"{each}_id") for each in ("dag", "task"))
            return self._joined([dag, "__", task, "__", self._name(nodes.Name("ds_nodash", "load"))])
        if name == "run_id" or name.endswith(("_success", "_events")):
            raise ExpressionError(f"{name} comes from Airflow's own database")
        return Path(name) if name in _ROOTS else Ref(name, name)

    def _variable(self, name: str) -> Any:
        """Airflow's Variables come from the config, and a param of the same name is something else."""
        if name not in self.params:
            return Ref(name, name)
        if (parts := self.scope.value(name, ("variables",))) is None:
            raise ExpressionError(f"the Variable {name} has no value; give it under variables")
        return Text(parts)

    def _member(self, owner: Any, key: Any) -> Any:
        if isinstance(owner, Moment) and key in _NUMBERS:
            return owner.time.field(key)
        if isinstance(owner, Ref) and not self.scope.has(owner.name):
            return Ref(f"{owner.name}.{key}", "")
        if not isinstance(owner, Path):
            if not _is_plain(owner := self.known(owner)):
                raise ExpressionError(f"{key} is not translated")
            return owner[key]
        path, node = f"{owner.name}.{key}", self.scope.node
        if owner.name == "params" and not isinstance(self.params.get(key, ""), str | int | float):
            return Ref(key, "") if key in self.scope.passed else self.params[key]
        if owner.name in ("params", "dag_run.conf") or owner.name.startswith("conn."):
            return Ref(path if owner.name.startswith("conn.") else key, "")
        if owner.name in ("var.value", "var.json"):
            return self._variable(key)
        if key in _RUN_DATES and owner.name in ("dag_run", "ti", "task_instance"):
            # The database gives these as Python's own datetime.
            date = dates.context_date(key, self._runs)
            return replace(date, pattern=dates.ISO.replace("T", " ")) if isinstance(date, Moment) else date
        if path == "dag.timezone" and self.raw.get("zone"):
            return self.raw["zone"]
        names = {"dag_id": self.scope.workflow.source_id, "task_id": node and (node.raw or {}).get("of", node.name)}
        return names.get(key) or Path(path)

    def _getattr(self, node: nodes.Getattr) -> Any:
        return self._member(self.of(node.node), node.attr)

    def _getitem(self, node: nodes.Getitem) -> Any:
        if not isinstance(node.arg, nodes.Slice):
            return self._member(self.of(node.node), self.plain(node.arg))
        bounds = tuple(each and self.plain(each) for each in (node.arg.start, node.arg.stop, node.arg.step))
        owner = self.known(self.of(node.node))
        return owner[slice(*bounds)] if _is_plain(owner) else self._on_text(owner, "slice", bounds)

    def _on_text(self, value: Any, name: str, arguments: tuple[Any, ...]) -> Part:
        if not _is_plain(arguments) or any(isinstance(each, int) and each > MOST_ITEMS for each in arguments):
            raise ExpressionError(f"the arguments of {name} are not translated")
        return computed(_Method(name, arguments), self.parts(value))

    def _get(self, owner: Path, key: str, default: Any = None) -> Any:
        """A scheduled run has an empty conf. Whether a Variable is set, no export says."""
        is_absent = {
            "dag_run.conf": key not in self.scope.passed and (default is not None or self.scope.schedule.rule),
            "params": key not in self.params and not self.scope.has(key),
        }
        return default if is_absent.get(owner.name) else self._member(owner, key)

    def _call(self, node: nodes.Call) -> Any:
        if node.dyn_args or node.dyn_kwargs:
            raise ExpressionError("* and ** are not translated")
        is_method = isinstance(node.node, nodes.Getattr)
        owner = self.of(node.node.node) if isinstance(node.node, nodes.Getattr) else None
        name = getattr(node.node, "attr" if is_method else "name", "")
        if name == "xcom_pull":
            raise ExpressionError("it takes another task's result (XCom)")
        path = f"{owner.name}.{name}" if isinstance(owner, Path | Ref) else name
        arguments = [self.known(self.of(each)) for each in node.args]
        keywords = {each.key: self.known(self.of(each.value)) for each in node.kwargs}
        if isinstance(owner, Path) and name == "get":
            return self._get(owner, *arguments, *keywords.values())
        if isinstance(owner, Moment) and name in dates.METHODS:
            if name == "isoformat" and owner.pattern != dates.ISO:
                return owner.time.strftime(owner.pattern.replace(" ", "T"))
            result = dates.METHODS[name](owner.time, *arguments, **keywords)
            keeps_form = isinstance(result, Moment) and result.pattern == dates.ISO and name != "start_of"
            return replace(result, pattern=owner.pattern) if keeps_form else result
        if function := _range if path == "range" else dates.MACROS.get(path):
            return function(*arguments, **keywords)
        if isinstance(owner, dict) and name in ("items", "keys", "values", "get"):
            found = getattr(owner, name)(*arguments)
            return found if name == "get" else list(found)
        if is_method and name in _TEXT_METHODS and not keywords:
            return self._on_text(owner, name, tuple(arguments))
        raise ExpressionError(f"{path}() is not one of the functions that lhm knows")

    def _filter(self, node: nodes.Filter) -> Any:
        assert node.node
        value, name = self.of(node.node), node.name
        if node.kwargs:
            raise ExpressionError(f"the keywords of the filter {name} are not translated")
        if name in ("default", "d") and len(node.args) == 1:
            return self.of(node.args[0]) if isinstance(value, Ref) and not self.scope.has(value.name) else value
        arguments = tuple(self.plain(each) for each in node.args)
        value = self.known(value)
        if name in dates.FORMATS and isinstance(value, Moment):
            return value.time.strftime(dates.FORMATS[name])
        if name in ("replace", "upper", "lower", "trim"):
            return self._on_text(value, name.replace("trim", "strip"), arguments)
        if name == "string":
            return Text(self.parts(value))
        if name in ("int", "length", "join") and _is_plain(value):
            return (
                "".join(arguments).join(map(str, value)) if name == "join" else (int if name == "int" else len)(value)
            )
        raise ExpressionError(f"the filter {name} is not translated")

    def _concat(self, node: nodes.Concat) -> Any:
        return self._joined([self.of(each) for each in node.nodes])

    def _joined(self, values: list[Any]) -> Any:
        parts = tuple(part for each in values for part in self.parts(each))
        if len(parts) > MOST_ITEMS or sum(len(each) for each in parts if isinstance(each, str)) > MOST_ITEMS**2:
            raise ExpressionError("its value is too long")
        return Text(parts) if (text := constant(parts)) is None else text

    def _arithmetic(self, node: nodes.BinExpr) -> Any:
        left, right, sign = self.known(self.of(node.left)), self.known(self.of(node.right)), node.operator
        if isinstance(left, Moment) and isinstance(right, Delta) and sign in "+-":
            return replace(left, time=dates.shifted(left.time, right if sign == "+" else -right))
        if isinstance(left, int | float) and isinstance(right, int | float) and sign in _ARITHMETIC:
            return _ARITHMETIC[sign](left, right)
        if sign == "+" and (isinstance(left, str | Text) or isinstance(right, str | Text)):
            return self._joined([left, right])
        raise ExpressionError(f"{sign} is translated only for numbers, for text, and for a date and a timedelta")

    def _neg(self, node: nodes.Neg) -> Any:
        return -self.known(self.of(node.node))

    def _not(self, node: nodes.Not) -> bool:
        return not self.plain(node.node)

    def _and(self, node: nodes.And) -> Any:
        return self.of(node.right if self.plain(node.left) else node.left)

    def _or(self, node: nodes.Or) -> Any:
        return self.of(node.left if self.plain(node.left) else node.right)

    def _condexpr(self, node: nodes.CondExpr) -> Any:
        chosen = node.expr1 if self.plain(node.test) else node.expr2
        return self.of(chosen) if chosen else ""

    def _compare(self, node: nodes.Compare) -> bool:
        values = [self.plain(node.expr), *(self.plain(each.expr) for each in node.ops)]
        return all(_COMPARISONS[each.op](*values[at : at + 2]) for at, each in enumerate(node.ops))
