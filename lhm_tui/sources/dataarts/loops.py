"""For Each nodes. DataWorks cannot pass a row to a called workflow, so the job that is run is copied in."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import orjson

from lhm_tui.convert import nodes
from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.job import Job
from lhm_tui.convert.task import Task
from lhm_tui.model import Json, Lazy, Node, Parameter, Workflow, stable_id
from lhm_tui.sources.dataarts.flow import beside, waiting_for, with_control_nodes
from lhm_tui.sources.dataarts.grammar import Call, NoValue, parse
from lhm_tui.sources.dataarts.meaning import reduce
from lhm_tui.sources.dataarts.notation import ROUND, Reading
from lhm_tui.sources.dataarts.scanner import Expression, scan
from lhm_tui.sources.dataarts.settings import written_settings
from lhm_tui.sources.dataarts.spelling import SQL_DIALECTS, as_text
from lhm_tui.sources.dataarts.sub_jobs import HARMLESS, flattened, handed_by_key, report_keys

LOOP_EDGE = "(edge of a loop)"
_MOST_COPIES = 300
"""A DataWorks workflow holds 400 nodes."""

_OUTPUTS = {
    "artifactType": "Variable",
    "name": "outputs",
    "scope": "NodeContext",
    "type": "NodeOutput",
    "value": "${outputs}",
}


def _data_set(job: Job, settings: Json) -> tuple[str, list[Any] | Node]:
    """The key that holds it, and its rows or the node that selects them."""
    given = handed_by_key(settings)
    for key, value in settings.items():
        text = as_text(value).strip()
        match scan(text):
            case _ if key in given:
                continue
            case [Expression(tree=Call("Job.getNodeOutput", (str(name),)))]:
                source = next((node for node in job.source.nodes if node.name == name), None)
                if source is None or source.type not in SQL_DIALECTS:
                    raise Unsupported(f"its rows are the output of {name}, which is not a SQL node")
                return key, source
            case pieces if text.startswith("[") or (len(pieces) == 1 and isinstance(pieces[0], Expression)):
                reading = Reading(job.scope)
                try:
                    rows = reduce(parse(text) if text.startswith("[") else pieces[0].tree, reading.lookup)  # type: ignore[union-attr]
                    rows = reduce(parse(rows), reading.lookup) if isinstance(rows, str) else rows
                except NoValue as error:
                    if HARMLESS.search(key):
                        continue
                    raise Unsupported(f"its rows ({key}) are not known: {error}") from None
                if isinstance(rows, list):
                    return key, rows
    raise Unsupported("none of its settings is a list of rows or a node's output")


def _body(job: Job, loop: Node) -> Workflow:
    key = (loop.raw or {}).get("body", "")
    if key not in job.workflows:
        raise Unsupported("none of its settings is the name of a job in the export")
    body = job.workflows[key]
    if not body.nodes or any(
        each.type in ("ForEachJob", "DLFSubJob") or "conditions" in (each.raw or {}) for each in body.nodes
    ):
        raise Unsupported(f"{body.name} is empty, or has conditions, loops or sub-jobs of its own")
    return body


def _copy(job: Job, loop: Node, body: Workflow, start: Node, suffix: str, values: Json) -> list[Node]:
    """One round, whose first nodes wait for `start`."""
    ids = {node.id: stable_id(loop.id, node.id, suffix) for node in body.nodes}
    for each in body.findings:
        job.report(
            each.code,
            f"in {body.name}: {each.message}",
            ids.get(each.node, loop.id),
            each.subject,
            severity=each.severity,
        )
    copies = tuple(
        replace(
            node,
            id=ids[node.id],
            name=f"{node.name}{suffix}",
            parent=start.parent,
            run_mode="Skip" if loop.run_mode == "Skip" else node.run_mode,
            depends=tuple(replace(each, output=ids[each.output], label=each.label + suffix) for each in node.depends)
            or waiting_for(start),
            raw=(node.raw or {}) | {ROUND: values | {"node": node.name}},
        )
        for node in body.nodes
    )
    return list(with_control_nodes(job, copies))


def _last(round_nodes: list[Node]) -> list[Node]:
    followed = {each.output for node in round_nodes for each in node.depends}
    return [node for node in round_nodes if node.id not in followed]


def _expanded(job: Job, loop: Node) -> list[Node]:
    settings, body = written_settings(loop.code), _body(job, loop)
    key, rows = _data_set(job, settings)
    own = {each.name: each.value for each in body.parameters}
    values = {"job": body.name, "own": own, "given": flattened(handed_by_key(settings))}
    raw = (loop.raw or {}) | {"rows_key": key}
    if isinstance(rows, Node):
        start = replace(beside(loop, "start", LOOP_EDGE, (), command="CONTROLLER_TRAVERSE_START"), parent=loop.id)
        inside = _copy(job, loop, body, start, "", values)
        end = beside(loop, "end", LOOP_EDGE, waiting_for(*_last(inside)), command="CONTROLLER_TRAVERSE_END")
        depends = (
            loop.depends if any(each.output == rows.id for each in loop.depends) else loop.depends + waiting_for(rows)
        )
        return [
            replace(loop, depends=depends, raw=raw | {"rows_from": rows.id}),
            start,
            *inside,
            replace(end, parent=loop.id),
        ]

    if len(rows) * (len(body.nodes) + 1) > _MOST_COPIES:
        raise Unsupported(f"{len(rows)} rounds of {body.name} are more nodes than a DataWorks workflow holds")
    # One round after another is right whatever the number that DataArts ran at once.
    added: list[Node] = []
    depends = loop.depends
    for offset in range(len(rows)):
        start = beside(loop, str(offset + 1), LOOP_EDGE, depends, command="VIRTUAL")
        inside = _copy(job, loop, body, start, f"_{offset + 1}", values | {"rows": rows, "offset": offset})
        added += (start, *inside)
        depends = waiting_for(*_last(inside))
    return [*added, replace(loop, depends=depends, raw=raw)]


def with_loop_bodies(job: Job, own_nodes: tuple[Node, ...]) -> Iterator[Node]:
    for node in own_nodes:
        try:
            yield from _expanded(job, node) if node.type == "ForEachJob" else (node,)
        except Unsupported as error:
            yield replace(node, raw=(node.raw or {}) | {"problem": str(error)})


def loop_edge(task: Task) -> Node:
    return task.build(task.raw["command"], source_type="")


def for_each(task: Task) -> Node:
    """Its body has been copied in by now."""
    if problem := task.raw.get("problem"):
        raise Unsupported(problem)
    name = task.job.workflows[task.raw["body"]].name
    report_keys(task, name, task.raw["rows_key"])
    task.report(
        "loop-copied", f"the nodes of {name} are copied into this workflow, and its rounds run one at a time", name
    )
    if "rows_from" not in task.raw:
        return nodes.virtual(task, task.source.code)
    task.report("unproven-form", "a for-each node's Spec is documented only by example", "for-each")
    source = _OUTPUTS | {"node": {"output": task.raw["rows_from"]}}
    extra = {"scope": "NodeContext", "referenceVariable": source}
    rows = Parameter(name="loopDataArray", value="${outputs}", type="NodeOutput", extra=extra)
    return replace(task.build("CONTROLLER_TRAVERSE", '{"maxIterations": 1024, "parallelism": 0}'), parameters=(rows,))


def publish_rows(job: Job) -> None:
    """Only an assignment node can hand rows to a loop, so the query that selects them becomes one."""
    for loop in job.source.nodes:
        query = job.nodes.get(loop.raw.get("rows_from", "")) if loop.raw else None
        if query and query.type == "ODPS_SQL":
            code = orjson.dumps({"language": "odps", "content": query.code}, option=orjson.OPT_INDENT_2).decode()
            extra = {"outputs": {"variables": [_OUTPUTS | {"node": {"output": query.id}}]}}
            job.add(replace(query, type="CONTROLLER_ASSIGNMENT", script=Lazy(code), extra=extra, dialect=""))
        elif query and query.type != "CONTROLLER_ASSIGNMENT":
            message = f"its rows come from {query.name}, and a {query.type} node cannot hand rows to a loop"
            job.report("behaviour-lost", message, loop.id, "rows of a loop")
