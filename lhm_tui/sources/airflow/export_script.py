"""Writes the DAGs in a folder to one JSON file, for `lhm read`.

Run it with the Python of your Airflow (1.10, 2 or 3, on Python 3.6 or later):

    python export_dags.py DAG_FOLDER -o dags.json

It imports the DAG files, as the scheduler does, and runs no task. It asks Airflow's database which DAGs are paused. It
reads no Connection or Variable itself, but the output holds whatever the DAG files spell out, so only you can read it.
"""

import argparse
import ast
import builtins
import datetime
import enum
import inspect
import json
import math
import os
import re
import sys
import tokenize
import warnings
from functools import lru_cache
from typing import Any

FORMAT = 1
OPAQUE = "__object__"
SECRET = re.compile(r"password|passwd|secret|token", re.IGNORECASE)
LEFT_OUT = re.compile(
    r"_*(?:BaseOperator|dag$|log$|log_config|logger|hook$|.*_task_ids$(?<!external_task_ids)|task_group$|subdag$|"
    r"executor|inlets|lineage|operator_class|start_trigger|weight_rule|(?:op_kwargs_)?expand_input$|partial_kwargs|"
    r"deps|operator_extra|validated|lock_for|instantiated|cached_|ui_|template_ext|template_fields_r)"
)
# Overriding one of these makes an operator do something else than the class that it inherits from.
BEHAVIOUR = ("execute", "execute_callable", "poke", "pre_execute", "post_execute", "choose_branch")
CLOCK = ("now", "today", "utcnow", "yesterday", "tomorrow", "time", "localtime", "gmtime", "strftime", "days_ago")


def plain(value: Any, depth: int = 0) -> Any:
    """As JSON. Whatever JSON would change the meaning of is marked as an object."""
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if value is None or isinstance(value, (str, int)) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if depth < 10 and isinstance(value, (list, tuple)):
        return [plain(each, depth + 1) for each in value]
    if depth < 10 and isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: plain(each, depth + 1) for key, each in value.items()}
    return {OPAQUE: type(value).__name__}


def attribute(value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return value.timestamp()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if inspect.isfunction(value):
        try:
            return inspect.getsource(value)
        except (OSError, TypeError):
            pass
    return plain(value)


@lru_cache(maxsize=None)
def parsed(path: str) -> ast.Module:
    try:
        with tokenize.open(path) as file:
            return ast.parse(file.read())
    except (OSError, SyntaxError, ValueError):
        return ast.parse("")


@lru_cache(maxsize=None)
def reads_clock(path: str) -> "bool | None":
    """Whether the file could work out a date when it is loaded, other than for a start_date."""
    tree = parsed(path)
    waiting: list[ast.AST] = [tree]
    for node in waiting:
        if isinstance(node, ast.Dict):
            waiting += [v for k, v in zip(node.keys, node.values) if k is None or "'start_date'" not in ast.dump(k)]
        elif not (isinstance(node, ast.keyword) and node.arg == "start_date"):
            waiting += ast.iter_child_nodes(node)
        if isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) in CLOCK:
            return True
    return False if tree.body else None


@lru_cache(maxsize=None)
def definitions(path: str) -> "dict[str, str]":
    """The file's imports and literal constants. A value that it works out could be another tomorrow, so is not here."""
    tree = parsed(path)
    stored = [each.id for each in ast.walk(tree) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
    found: dict[str, str] = {}
    for node in tree.body:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            start = f"from {'.' * node.level}{node.module or ''} " if isinstance(node, ast.ImportFrom) else ""
            for each in node.names:
                name = each.asname or each.name.partition(".")[0]
                line = f"{start}import {each.name}" + (f" as {name}" if each.asname else "")
                found[name] = f"{found[name]}\n{line}" if name in found else line
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            try:
                if stored.count(node.targets[0].id) == 1:
                    found[node.targets[0].id] = f"{node.targets[0].id} = {ast.literal_eval(node.value)!r}"
            except (ValueError, TypeError):
                pass
    return {name: text for name, text in found.items() if name not in stored or " = " in text}


def globals_of(function: Any) -> "dict[str, str]":
    """The statements of its file that the function may need."""
    path, live = function.__code__.co_filename, function.__globals__
    known = definitions(path)
    helpers: dict[str, str] = {}
    texts, seen = [attribute(function)], set(function.__code__.co_freevars)
    for text in texts:
        for name in sorted(set(re.findall(r"\w+", str(text))) - seen):
            seen.add(name)
            value = live.get(name)
            is_helper = inspect.isfunction(value) and value.__code__.co_filename == path and not value.__closure__
            if is_helper and getattr(value, "__qualname__", "") == name and isinstance(attribute(value), str):
                helpers[name] = attribute(value)
                texts.append(helpers[name])
    # A list or dict may have been filled since it was assigned.
    usable = seen - set(function.__code__.co_freevars)
    same = {n: t for n, t in known.items() if n in usable and (" = " not in t or t == f"{n} = {live.get(n)!r}")}
    return dict(same, **helpers)


def operator_type(cls: type) -> str:
    for each in cls.__mro__:
        if each.__module__.startswith("airflow.") and each.__name__ not in ("BaseOperator", "BaseSensorOperator"):
            return each.__name__
        if any(name in vars(each) for name in BEHAVIOUR):
            break
    return f"{cls.__name__} (custom)"


def params_of(owner: Any) -> "dict[str, Any]":
    params = getattr(owner, "params", None) or {}
    values = params.dump() if hasattr(params, "dump") else params
    return {str(name): plain(value) for name, value in values.items()}


def export_task(task: Any) -> "dict[str, Any]":
    is_mapped = hasattr(task, "partial_kwargs")
    slots = [each.name for each in getattr(task, "__attrs_attrs__", ())] if is_mapped else []
    values = {name: getattr(task, name, None) for name in slots}
    values.update(getattr(task, "__dict__", {}), **getattr(task, "partial_kwargs", {}))
    result = {
        name: attribute(value)
        for name, value in values.items()
        if not (LEFT_OUT.match(name) or (SECRET.search(name) and not name.endswith("conn_id")))
    }
    outlets = values.get("outlets") or []
    result.update(
        task_id=task.task_id,
        task_type=operator_type(task.operator_class if is_mapped else type(task)),
        downstream_task_ids=sorted(task.downstream_task_ids),
        params=params_of(task),
        outlets=[{"uri": str(getattr(each, "uri", "") or getattr(each, "name", ""))} for each in outlets],
    )
    function = values.get("python_callable")
    if inspect.isfunction(function):
        function = inspect.unwrap(function)
        result["python_globals"] = globals_of(function)
        own = [*function.__code__.co_freevars, *function.__globals__]
        result["python_shadowed"] = [name for name in own if name[0] != "_" and hasattr(builtins, name)]
    if is_mapped:
        name = task._expand_input_attr
        result.update({"is_mapped": True, "expand_input_attr": name, name: {"value": plain(getattr(task, name).value)}})
    if getattr(task, "get_closest_mapped_task_group", lambda: None)():
        result.update(is_mapped=True, expand_input_attr="in_mapped_group")
    # Most attributes are unset, and would be a third of the file.
    return {name: value for name, value in result.items() if value not in (None, "", [], {})}


def interval(value: Any) -> Any:
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if type(value).__name__ == "relativedelta":
        return {name: plain(each) for name, each in vars(value).items() if name[0] != "_" and each}
    return value


def schedule_of(dag: Any) -> "dict[str, Any]":
    timetable = getattr(dag, "timetable", None)
    if timetable is None:
        return {"schedule_interval": interval(dag.schedule_interval)}
    kind = f"{type(timetable).__module__}.{type(timetable).__name__}"
    if not kind.startswith("airflow."):
        return {"timetable": {"__type": kind, "__var": {}}}
    from airflow.serialization import serialized_objects

    encode = getattr(serialized_objects, "encode_timetable", None) or serialized_objects._encode_timetable
    result = {"timetable": encode(timetable)}
    triggers = getattr(dag, "dataset_triggers", None)
    if triggers:
        result["dataset_triggers"] = [{"__type": "dataset", "uri": each.uri} for each in triggers]
    return result


def export_dag(dag: Any, paused: "dict[str, bool]") -> "dict[str, Any]":
    names = ("dag_id", "fileloc", "description", "start_date", "end_date", "catchup", "max_active_runs")
    names_too = ("dagrun_timeout", "fail_stop", "fail_fast", "jinja_environment_kwargs")
    result = {name: attribute(getattr(dag, name, None)) for name in names + names_too}
    macros = {name: plain(value) for name, value in (dag.user_defined_macros or {}).items()}
    zone = getattr(dag.timezone, "name", "") or ""
    offset = datetime.datetime(2000, 1, 1, tzinfo=dag.timezone).utcoffset() or datetime.timedelta()
    result.update(
        schedule_of(dag),
        timezone=zone if zone[:1].isalpha() else int(offset.total_seconds()),
        params=params_of(dag),
        macros={name: value for name, value in macros.items() if isinstance(value, (str, int, float))},
        paused=paused.get(dag.dag_id),
        reads_clock=reads_clock(dag.fileloc),
        has_on_failure_callback=bool(dag.on_failure_callback or dag.on_success_callback),
        tasks=[export_task(task) for task in dag.tasks],
    )
    return {"dag": result}


def paused_dags() -> "dict[str, bool]":
    try:
        from airflow import settings
        from airflow.models import DagModel

        return dict(settings.Session().query(DagModel.dag_id, DagModel.is_paused).all())
    except Exception as error:
        print(f"Airflow's database does not say which DAGs are paused ({type(error).__name__}).", file=sys.stderr)
        return {}


def cause_in(traceback: str) -> str:
    causes = re.findall(r"^[\w.]+(?:Error|Exception)\b.*", traceback, re.MULTILINE)
    return str((causes or traceback.strip().splitlines() or ["no cause is given"])[-1])


def export(folder: str) -> "dict[str, Any]":
    import pendulum
    from airflow.models import DagBag

    # The scheduler lets a DAG import its neighbours.
    sys.path.append(folder if os.path.isdir(folder) else os.path.dirname(folder))
    # Later versions load no examples, and have no such argument.
    options = {"include_examples": False} if "include_examples" in inspect.signature(DagBag).parameters else {}
    bag = DagBag(folder, **options)
    errors = {str(path): cause_in(str(cause)) for path, cause in bag.import_errors.items()}
    dags, paused = [], paused_dags()
    for name, dag in sorted(bag.dags.items()):
        try:
            dags.append(export_dag(dag, paused))
        except Exception as error:
            errors[f"{dag.fileloc} ({name})"] = f"{type(error).__name__}: {error}"
    return {
        "lhm_airflow_export": FORMAT,
        "exported": datetime.date.today().isoformat(),
        "separator": str(pendulum.now())[10],
        "errors": errors,
        "dags": dags,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", help="the DAG folder, or one DAG file")
    parser.add_argument("-o", "--output", default="dags.json", help="the file to write (default: dags.json)")
    options = parser.parse_args()
    if not os.path.exists(options.folder):
        parser.error(f"{options.folder}: no such file or folder")
    warnings.simplefilter("ignore")
    try:
        document = export(os.path.abspath(options.folder))
    except ImportError as error:
        parser.error(f"{error}. Run this with the Python that Airflow is installed in.")
    text = json.dumps(document)
    with open(os.open(options.output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
    for path, cause in document["errors"].items():
        print(f"Not exported: {path}: {cause}", file=sys.stderr)
    print(f"Wrote {len(document['dags'])} DAGs to {options.output}.", file=sys.stderr)
    return 1 if document["errors"] or not document["dags"] else 0


if __name__ == "__main__":
    sys.exit(main())
