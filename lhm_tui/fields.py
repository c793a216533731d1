"""The field table: one row per editable field.

It gives the edit form, `lhm set`, the report's blue columns and replay. Every value is text here, whatever the model
holds, and `None` is a parameter that is absent.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
lazy from difflib import get_close_matches

import orjson

from lhm_tui.errors import InputError
from lhm_tui.model import DataSource, Lazy, Node, Parameter, Trigger, Workflow
from lhm_tui.model.node_types import NODE_TYPES, node_type
lazy from lhm_tui.timing.cron import dataworks_cron_problem

PARAM = "param."
LEGAL_NAME = re.compile(r"[\w.]{1,128}")
_UNITS = {"s": "SECONDS", "m": "MINUTES", "h": "HOURS"}
_SECONDS = {"s": 1, "m": 60, "h": 3600}


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    """The report's English column header."""
    chinese: str
    get: Callable[[Any], str | None]
    put: Callable[[Any, Any], Any]
    """Takes any text that `get` or `clean` returned, so an untouched odd value is never refused."""
    clean: Callable[[str], str] = str.strip
    """Typed text in its usual spelling, or a ValueError that says what is expected."""
    choices: tuple[str, ...] = ()
    in_source_notation: bool = False
    """Before conversion its value is the source's, which `clean` does not know."""


def _text(name: str, label: str, chinese: str, clean: Callable[[str], str] = str.strip) -> Field:
    return Field(name, label, chinese, lambda it: getattr(it, name), lambda it, new: replace(it, **{name: new}), clean)


def _number(name: str, label: str, chinese: str, low: int, high: int) -> Field:
    def clean(text: str) -> str:
        text = text.strip()
        if text and not (text.isdecimal() and low <= int(text) <= high):
            raise ValueError(f"expected a whole number from {low} to {high}")
        return text and str(int(text))

    def get(node: Node) -> str:
        return "" if (value := getattr(node, name)) is None else str(value)

    return Field(name, label, chinese, get, lambda it, new: replace(it, **{name: int(new) if new else None}), clean)


def _choice(name: str, label: str, chinese: str, spellings: dict[str, str]) -> Field:
    """`spellings` maps what is shown to what the model holds. Either may be typed."""
    shown = {held: each for each, held in spellings.items()}
    typed = {spelling.lower(): each for each, held in spellings.items() for spelling in (each, held)} | {"": ""}

    def clean(text: str) -> str:
        if text.strip().lower() not in typed:
            raise ValueError(f"expected {' or '.join(spellings)}")
        return typed[text.strip().lower()]

    def get(item: Workflow | Node) -> str:
        held = getattr(item, name) or ""
        return shown.get(held, held)

    def put[Item: (Workflow, Node)](item: Item, new: str) -> Item:
        return replace(item, **{name: spellings.get(new, new or None)})  # type: ignore[arg-type]

    return Field(name, label, chinese, get, put, clean, tuple(spellings))


def _one_line(text: str) -> str:
    if not text.strip().isprintable():
        raise ValueError("expected one line of text")
    return text.strip()


def _legal_name(text: str) -> str:
    if not LEGAL_NAME.fullmatch(text.strip()):
        raise ValueError("expected 1 to 128 letters, digits, _ or .")
    return text.strip()


def _clean_cron(text: str) -> str:
    cron = " ".join(text.split())
    if problem := dataworks_cron_problem(cron):
        raise ValueError(problem)
    return cron


def _put_cron(workflow: Workflow, cron: str) -> Workflow:
    """Nodes that repeated the workflow's cron follow it, and any workflow that gains one becomes scheduled."""
    old = workflow.trigger or Trigger()
    kind, trigger_type = workflow.kind, old.type
    if cron and old.type != "Scheduler":
        kind, trigger_type = "CycleWorkflow", "Scheduler"

    def following(node: Node) -> Node:
        if not node.trigger or node.trigger.type != old.type or node.trigger.cron not in (None, old.cron):
            return node
        own_cron = node.trigger.cron and (cron or None)
        return replace(node, trigger=replace(node.trigger, type=trigger_type, cron=own_cron))

    trigger = replace(old, type=trigger_type, cron=cron or None)
    return replace(workflow, kind=kind, trigger=trigger, nodes=tuple(map(following, workflow.nodes)))


def _clean_type(text: str) -> str:
    if found := node_type(text.strip()):
        return found.command
    close = get_close_matches(text.upper(), [each.name for each in NODE_TYPES], 3)
    raise ValueError("not a DataWorks node type" + (f"; did you mean {' or '.join(close)}?" if close else ""))


def _put_type(node: Node, command: str) -> Node:
    """Spec's `commandTypeId` wins over the command, so what described the old type has to go."""
    if command == node.type:
        return node
    extra = {key: value for key, value in (node.extra or {}).items() if key != "type"}
    if script := extra.get("script"):
        runtime = {key: value for key, value in script.get("runtime", {}).items() if key == "cu"}
        extra["script"] = {key: value for key, value in script.items() if key != "language"} | {"runtime": runtime}
    return replace(node, type=command, extra=extra or None)


def _put_datasource(node: Node, name: str) -> Node:
    return replace(node, datasource=replace(node.datasource or DataSource(name=""), name=name) if name else None)


def _duration(example: str, low: int, high: int, bare_unit: str = "") -> Callable[[str], str]:
    def clean(text: str) -> str:
        text = text.strip().lower()
        if text in ("", "0"):
            return text
        found = re.fullmatch(r"(\d{1,9}) *(?:([smh])(?:ec|econd|in|inute|r|our)?s?)?", text)
        unit = found and (found[2] or bare_unit)
        if not found or not unit or not low <= int(found[1]) * _SECONDS[unit] <= high:
            raise ValueError(f"expected {example}")
        return f"{int(found[1])}{unit}"

    return clean


def _get_timeout(node: Node) -> str:
    return "" if node.timeout is None else f"{node.timeout}{((node.timeout and node.timeout_unit) or '')[:1].lower()}"


def _put_timeout(node: Node, text: str) -> Node:
    return replace(node, timeout=int(text.rstrip("smh")) if text else None, timeout_unit=_UNITS.get(text[-1:]))


def _get_interval(node: Node) -> str:
    return "" if node.retry_interval_ms is None else f"{node.retry_interval_ms / 1000:.12g}s"


def _put_interval(node: Node, text: str) -> Node:
    seconds = float(text.rstrip("smh") or 0) * _SECONDS.get(text[-1:], 1)
    return replace(node, retry_interval_ms=round(seconds * 1000) if text else None)


def parameter_values(item: Workflow | Node) -> dict[str, str]:
    return {parameter.name: parameter.value for parameter in item.parameters}


def _get_parameters(item: Workflow | Node) -> str:
    return orjson.dumps(parameter_values(item)).decode() if item.parameters else "{}"


def _clean_parameters(text: str) -> str:
    try:
        values = orjson.loads(text.strip() or "{}")
    except orjson.JSONDecodeError:
        values = None
    if not isinstance(values, dict) or not all(type(value) in (str, int) for value in values.values()):
        raise ValueError('expected a JSON object of names and values, such as {"dt": "$[yyyymmdd-1]"}')
    return orjson.dumps({name: str(value) for name, value in values.items()}).decode()


def _with_parameters[Item: (Workflow, Node)](item: Item, values: dict[str, str]) -> Item:
    known = {parameter.name: parameter for parameter in item.parameters}
    parameters = (replace(known.get(name) or Parameter(name=name), value=value) for name, value in values.items())
    if isinstance(item, Node) or not item.original:
        return replace(item, parameters=tuple(parameters))

    # Conversion gave each node its own copy of the workflow's values that it uses, and those follow.
    def following(node: Node) -> Node:
        own = parameter_values(node)
        copies = {it: values[it] for it in own.keys() & known.keys() & values.keys() if own[it] == known[it].value}
        return node if own | copies == own else _with_parameters(node, own | copies)

    return replace(item, parameters=tuple(parameters), nodes=tuple(map(following, item.nodes)))


def _parameter(name: str) -> Field:
    def put[Item: (Workflow, Node)](item: Item, value: str | None) -> Item:
        values = parameter_values(item) | {name: value or ""}
        if value is None:
            del values[name]
        return _with_parameters(item, values)

    return Field(PARAM + name, name, name, lambda item: parameter_values(item).get(name), put)


PARAMETERS = Field(
    "parameters",
    "Scheduling parameters",
    "调度参数",
    _get_parameters,
    lambda item, text: _with_parameters(item, orjson.loads(text)),
    _clean_parameters,
)
"""All of an item's parameters as one cell. A change to it is recorded as changes to `param.NAME`."""


def _put_owner(item: Workflow | Node, owner: str) -> Workflow | Node:
    """Conversion gave a workflow's owner to the nodes that had none, and those follow it."""
    if isinstance(item, Node) or not item.original:
        return replace(item, owner=owner)
    nodes = (replace(node, owner=owner) if node.owner and node.owner == item.owner else node for node in item.nodes)
    return replace(item, owner=owner, nodes=tuple(nodes))


_SHARED = (
    Field("owner", "Owner", "责任人", lambda it: it.owner, _put_owner, _one_line),
    _text("description", "Description", "备注", str),
    PARAMETERS,
)

WORKFLOW_FIELDS = (
    *_SHARED,
    Field("cron", "Scheduling information", "调度信息", lambda it: it.cron, _put_cron, _clean_cron, (), True),
    _choice("instance_mode", "Instance mode", "实例生成方式", {"T_PLUS_1": "T+1", "IMMEDIATELY": "Immediately"}),
)
NODE_FIELDS = (
    *_SHARED,
    Field("type", "Type", "节点类型", lambda it: it.type, _put_type, _clean_type, (), True),
    Field(
        "datasource", "Data source", "数据源", lambda it: it.datasource.name if it.datasource else "", _put_datasource
    ),
    _text("resource_group", "Resource group", "资源组", _one_line),
    _number("retries", "Retries", "重试次数", 0, 10),
    Field(
        "retry_interval",
        "Retry interval",
        "重试间隔",
        _get_interval,
        _put_interval,
        _duration("60s to 30m", 60, 1800, bare_unit="s"),
    ),
    Field(
        "timeout",
        "Timeout",
        "超时时间",
        _get_timeout,
        _put_timeout,
        _duration("1m to 168h with its unit, such as 90m, or 0 for the default", 60, 168 * 3600),
    ),
    _number("priority", "Priority", "优先级", 1, 8),
    _choice("run_mode", "Run mode", "调度类型", {each: each for each in ("Normal", "Skip", "Pause")}),
)

# Editable in `lhm`, and not in the report.
_NAME = _text("name", "Name", "名称", _legal_name)
_CODE = Field("code", "Code", "代码", lambda it: it.code, lambda it, new: replace(it, script=Lazy(new)), str)

_BY_NAME = {
    Workflow: {each.name: each for each in (*WORKFLOW_FIELDS, _NAME)},
    Node: {each.name: each for each in (*NODE_FIELDS, _NAME, _CODE)},
}


def field_of(item: Workflow | Node, name: str) -> Field:
    if name.startswith(PARAM) and name != PARAM:
        return _parameter(name.removeprefix(PARAM))
    fields = _BY_NAME[type(item)]
    if name not in fields:
        raise InputError(f"a {type(item).__name__.lower()} has no field {name}; it has {', '.join(fields)}, param.NAME")
    return fields[name]


def parameter_edits(item: Workflow | Node, text: str) -> dict[str, str | None]:
    """What a clean value of `PARAMETERS` changes, by `param.NAME`."""
    old, new = parameter_values(item), orjson.loads(text)
    return {PARAM + name: new.get(name) for name in old | new if old.get(name) != new.get(name)}
