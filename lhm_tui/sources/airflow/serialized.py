"""Airflow's own serialized DAGs, and those of our export script, which have the same shape and leave nothing out."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

from lhm_tui.errors import InputError
from lhm_tui.model import Json, finding
from lhm_tui.sources.airflow.dags import OPAQUE, Dag, attributes, dag_id
from lhm_tui.sources.airflow.schedules import every

_NEWEST = 3
_WRAPPERS = ("dict", "set", "tuple", "datetime", "timedelta", "operator", "dag", "param", "timezone")
_ASSETS = ("dataset", "asset")
# A template field that JSON cannot hold is serialized as its repr.
_COLLECTIONS = (
    *("op_args", "op_kwargs", "templates_dict", "env", "conf", "headers", "hiveconfs"),
    *("application_args", "external_task_ids", "request_params"),
)
_LONGEST_REPR = 100_000
"""Python's parser takes hundreds of bytes for a character."""
_NOISE = {
    *("ui_color", "ui_fgcolor", "template_ext", "template_fields_renderers", "deps", "operator_extra_links", "subdag"),
    *("log_config_logger_name", "weight_rule", "downstream_task_ids", "task_id", "doc_md", "doc", "partial_kwargs"),
}
# Whether a run's logical date is the start of the interval that has just ended.
_LAGS = {
    "CronDataIntervalTimetable": True,
    "DeltaDataIntervalTimetable": True,
    "CronTriggerTimetable": False,
    "DeltaTriggerTimetable": False,
}


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [_decoded(each) for each in value]
    if not isinstance(value, dict):
        return value
    kind = value.get("__type")
    if kind == "xcomref":
        return {OPAQUE: "another task's result"}
    if kind in _WRAPPERS and "__var" in value:
        return _decoded(value["__var"])
    return {key: _decoded(each) for key, each in value.items()}


def _moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def _zone(value: str | int) -> str:
    if isinstance(value, str):
        return value
    return f"{'-' if value < 0 else '+'}{abs(value) // 3600:02}:{abs(value) // 60 % 60:02}"


def _params(value: Any) -> Json:
    def default(param: Any) -> Any:
        return param.get("default") if isinstance(param, dict) and "__class" in param else param

    return {name: default(param) for name, param in dict(value or ()).items()}


def _from_repr(text: str) -> Any:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if len(text) <= _LONGEST_REPR:
            return orjson.loads(orjson.dumps(ast.literal_eval(text)))
    return text if text.lstrip().startswith("{{") else {OPAQUE: text}


def _assets(condition: Any) -> Iterator[str]:
    if isinstance(condition, list):
        for each in condition:
            yield from _assets(each)
    elif isinstance(condition, dict):
        body = condition.get("__var", condition)
        if "objects" in body:
            yield from _assets(body["objects"])
        elif name := body.get("uri") or body.get("name"):
            yield name


def _needs_all(condition: Any) -> bool:
    if isinstance(condition, list):
        return all(map(_needs_all, condition))
    kind = condition.get("__type", "")
    return kind in _ASSETS or (kind.endswith("_all") and _needs_all(condition["objects"]))


def _task(source: Json, defaults: Json) -> Json:
    task = attributes(defaults | source | (source.get("partial_kwargs") or {}))
    for key in _COLLECTIONS:
        if isinstance(task.get(key), str):
            task[key] = _from_repr(task[key])
    if task.get("is_mapped"):
        task["expand"] = (task.pop(task.get("expand_input_attr", "expand_input"), None) or {}).get("value")
    task |= {"params": _params(task.get("params")), "outlets": [*_assets(task.get("outlets"))], "upstream": []}
    task["description"] = task.get("doc") or task.get("doc_md") or ""
    return {key: value for key, value in task.items() if key not in _NOISE}


def _in_mapped_groups(group: Json | None) -> Iterator[str]:
    waiting = [(group, False)] if group else []
    for each, is_mapped in waiting:
        is_mapped = is_mapped or bool(each.get("is_mapped") or each.get("expand_input"))
        for kind, child in each.get("children", {}).values():
            if kind == "taskgroup":
                waiting.append((child, is_mapped))
            elif is_mapped:
                yield child


def _interval(value: Any) -> str:
    if isinstance(value, dict):
        return every(value.get("__var", value))
    return value.strip() if isinstance(value, str) else every({"seconds": value})


def _set_schedule(dag: Dag, source: Json, version: int) -> None:
    timetable = source.get("timetable") or {}
    kind, settings = timetable.get("__type", ""), timetable.get("__var", {})
    name = kind.rpartition(".")[2] if kind.startswith("airflow.") else kind
    interval = source.get("schedule_interval", 86400)
    condition = next((value for key, value in settings.items() if key.endswith("_condition")), None)
    dag.raw |= {"lag": _LAGS.get(name, version < 3), "catchup": source.get("catchup", None if version < 3 else False)}
    if name in _LAGS:
        dag.cron = _interval(settings.get("expression") or settings["delta"])
        dag.zone = _zone(settings.get("timezone", dag.zone))
        dag.raw["covers"] = settings.get("interval") or 0
    elif name in ("DatasetTriggeredTimetable", "AssetTriggeredTimetable") or (not name and interval == "Dataset"):
        condition = condition or source.get("dataset_triggers") or []
        dag.trigger = "Custom"
        dag.raw |= {"assets": [*_assets(condition)], "needs_all": _needs_all(condition), "dates": "event"}
    elif name == "NullTimetable" or (not name and interval is None):
        dag.trigger = "Manual"
    elif name == "OnceTimetable" or (not name and interval == "@once"):
        dag.trigger, dag.raw["once"] = "Manual", True
    elif name or interval == "@continuous":
        dag.trigger = "Custom"
        dag.raw |= {"timetable": name or interval, "dates": "custom"}
    else:
        dag.cron = _interval(interval)
        if "schedule_interval" not in source:
            message = "it has no schedule_interval, which Airflow leaves out when it is the default of one day"
            dag.findings.append(finding("airflow-schedule-doubt", message, workflow=dag_id(dag.name), field="cron"))


def _dag(source: Json, version: int, defaults: Json, raw: Json) -> Dag:
    name = str(source.get("dag_id") or source["_dag_id"])
    tasks = {str(each["task_id"]): _task(each, defaults) for each in source["tasks"]}
    for each in source["tasks"]:
        for follower in each.get("downstream_task_ids") or each.get("_downstream_task_ids") or ():
            if follower not in tasks:
                raise InputError(f"in {name}, {each['task_id']} leads to {follower}, which is not there")
            tasks[follower]["upstream"].append(str(each["task_id"]))
    for each in _in_mapped_groups(source.get("task_group") or source.get("_task_group")):
        tasks[each] |= {"is_mapped": True, "expand": None}

    shared = source.get("default_args") or {}
    starts = [each["start_date"] for each in tasks.values() if "start_date" in each]
    settings = ("max_active_runs", "dagrun_timeout", "fail_stop", "fail_fast", "paused", "macros", "reads_clock")
    dag = Dag(
        name=name,
        file=source.get("fileloc") or "",
        description=source.get("description") or source.get("_description") or "",
        zone=_zone(source.get("timezone", "UTC")),
        start=_moment(source.get("start_date") or min(starts, default=shared.get("start_date"))),
        end=_moment(source.get("end_date") or shared.get("end_date")),
        params=_params(source.get("params")),
        tasks=tasks,
        raw=raw | {key: source[key] for key in settings if source.get(key) is not None},
    )
    if version >= 3 or "dag_dependencies" not in source:
        dag.raw.setdefault("separator", " " if version >= 3 else "T")
    if source.get("has_on_failure_callback") or source.get("has_on_success_callback"):
        dag.raw["callbacks"] = True
    if source.get("jinja_environment_kwargs"):
        dag.raw["own_jinja"] = source["jinja_environment_kwargs"]
    _set_schedule(dag, source, version)
    return dag


def dags_of(document: Json, raw: Json) -> Iterator[Dag]:
    """The DAG, and the sub-DAGs inside it. Each one's `raw` starts as given."""
    version = document.get("__version", 1)
    if version > _NEWEST:
        raise InputError(f"serialized in version {version}, which is newer than lhm knows; use `lhm airflow-script`")
    defaults = _decoded(document.get("client_defaults", {}).get("tasks", {}))
    waiting = [_decoded(document["dag"])]
    for source in waiting:
        waiting += [each["subdag"] for each in source["tasks"] if isinstance(each.get("subdag"), dict)]
        yield _dag(source, version, defaults, raw)
