"""Workflows, nodes and findings as lines for a detail view."""

from collections import Counter
from collections.abc import Iterable, Iterator

import orjson

from lhm_tui import fields
from lhm_tui.model import Finding, Node, SubmitResult, Workflow
from lhm_tui.model.kinds import kind_of
from lhm_tui.review.edits import field_of
from lhm_tui.review.findings import badge_parts
from lhm_tui.text import some
from lhm_tui.tui.spans import (
    BAD,
    BLANK,
    BOLD,
    CAUTION,
    DIM,
    EDITABLE,
    FILL,
    GOOD,
    HANG,
    PLAIN,
    SEVERITY,
    Line,
    Span,
    labelled,
)
lazy from lhm_tui.dataworks.board import Status
lazy from lhm_tui.review import Review, changes, dependencies, form, graphs, triage
lazy from lhm_tui.review.secrets import masked_value
lazy from lhm_tui.tui.highlight import code_lines

_LABEL_WIDTH = 16
# Shown even when empty. The other fields take a line only when they have a value.
_ALWAYS_SHOWN = {"owner", "cron", "type"}


def badge(findings: Iterable[Finding]) -> list[Span]:
    parts = badge_parts(Counter(each.severity for each in findings))
    return [(f" {text}", SEVERITY[severity]) for severity, text in parts.items()]


def result_word(result: SubmitResult) -> Span:
    return result.status, GOOD if Status(result.status).is_good else BAD


def finding_line(finding: Finding) -> Line:
    return [(f"{finding.severity[0].upper()} ", SEVERITY[finding.severity]), HANG, (finding.message, PLAIN)]


def explanation(review: Review, finding: Finding) -> Iterator[Line]:
    kind = kind_of(finding.code)
    yield labelled("Risk", (kind.risk, PLAIN), width=6)
    yield labelled("Fix", (kind.advice, PLAIN), width=6)
    yield _settling_keys(review, finding)


def _settling_keys(review: Review, finding: Finding) -> Line:
    fix = [("f", BOLD), (" fix  ", DIM)] if triage.fix_for(review, finding) else []
    return [FILL, *fix, ("a", BOLD), (" accept", DIM)]


def _row(label: str, *value: Span) -> Line:
    return labelled(label, *value, width=_LABEL_WIDTH)


def _field(review: Review, workflow: Workflow, item: Workflow | Node, name: str, *extra: Span) -> Iterator[Line]:
    place = (workflow.id, item.id if isinstance(item, Node) else "")
    value = field_of(item, name).get(item) or ""
    change = review.record.get((*place, name))
    is_parameter = name.startswith(fields.PARAM)
    if value or change or is_parameter or name in _ALWAYS_SHOWN:
        is_editable = form.is_editable(review, place, name)
        label = form.label_of(name)
        text = masked_value(label, value) if is_parameter else " ".join(value.split("\n"))
        was = [(f"  (was: {changes.shown(name, change.before)})", CAUTION)] if change else []
        shown = (text or "-", EDITABLE if is_editable else PLAIN)
        yield _row((f"${{{label}}}" if is_parameter else label) + "*" * is_editable, shown, *extra, *was)


def _parameters(review: Review, workflow: Workflow, item: Workflow | Node) -> Iterator[Line]:
    runs = form.next_runs(review, workflow, 1) if item.parameters and not review.live.needs_conversion else []
    for parameter in item.parameters:
        result = form.value_at(parameter.value, runs[0]) if runs else None
        next_value = [(f"  next: {result}", DIM)] if result else []
        yield from _field(review, workflow, item, fields.PARAM + parameter.name, *next_value)


def _waits(review: Review, workflow: Workflow, item: Workflow | Node) -> Iterator[Line]:
    names = [
        dependencies.name_of(review, each).removeprefix(f"{workflow.path} > ")
        + (" (previous run)" if each.names_target and each.type != "Normal" else "")
        for each in item.depends
    ]
    if names:
        yield _row("Waits for", (some(names, 12), PLAIN))


def _findings(review: Review, workflow: Workflow, node_id: str | None) -> Iterator[Line]:
    """Those of one node, or with None all of the workflow's."""
    found = [each for each in review.findings.of(workflow.id) if node_id in (None, each.node)]
    for each in found:
        node = None if node_id else workflow.node(each.node)
        sign, hang, message = finding_line(each)
        yield [sign, hang, (f"{node.name}: " if node else "", BOLD), message]
    for each, reason in review.findings.accepted_of(workflow.id):
        if node_id in (None, each.node):
            yield [("accepted ", DIM), HANG, (f"{each.message} ({reason})", DIM)]
    if found:
        yield _settling_keys(review, found[0])


def _raw(item: Workflow | Node) -> Iterator[Line]:
    yield from (BLANK, [("As the package has it:", DIM)])
    yield from code_lines(orjson.dumps(item.raw, option=orjson.OPT_INDENT_2).decode(), "DI")


def workflow_lines(review: Review, workflow: Workflow) -> Iterator[Line]:
    if workflow.excluded:
        yield [("Excluded: it will not be submitted. x includes it again.", CAUTION)]
    if result := review.live.results.get(workflow.id):
        yield _row("Submit", result_word(result), (f"  {result.error}", PLAIN))
        yield _row(
            "Remote id",
            (result.remote_id or "-", PLAIN),
            (f"  request {result.request_id}" * bool(result.request_id), DIM),
        )
    yield from _findings(review, workflow, None)
    trigger = workflow.trigger
    when = [(f"  {trigger.timezone or ''}" if workflow.cron else f"  trigger: {trigger.type}", DIM)] if trigger else []
    yield from _field(review, workflow, workflow, "cron", *when)
    if runs := form.next_runs(review, workflow, 2):
        yield _row("Next runs", (form.describe_runs(runs), PLAIN))
    for name in ("owner", "description", "instance_mode"):
        yield from _field(review, workflow, workflow, name)
    yield from _parameters(review, workflow, workflow)
    types = Counter(node.type for node in workflow.nodes).most_common()
    nodes = ", ".join(f"{number} {name}" for name, number in types)
    yield _row("Nodes", (nodes or "none" if workflow.understood else f"unknown {nodes}", PLAIN))
    links = review.links
    for label, ids in (("Upstream", links.upstream_ids(workflow.id)), ("Needed by", links.downstream_ids(workflow.id))):
        if ids:
            yield _row(label, (some([review.workflows[each].path for each in ids], 8), PLAIN))
    if not workflow.understood and workflow.raw:
        yield from _raw(workflow)
    elif workflow.nodes[1:]:
        yield BLANK
        graph = graphs.inside(review, workflow.id)
        for row in graph.rows():
            vertex = graph.vertices.get(row.item)
            yield [(row.drawing, DIM), *([(f" {vertex.name}", PLAIN), *badge(vertex.findings)] if vertex else []), FILL]


def node_lines(review: Review, workflow: Workflow, node: Node, *, with_findings: bool = True) -> Iterator[Line]:
    if with_findings:
        yield from _findings(review, workflow, node.id)
    yield from _field(
        review, workflow, node, "type", *([(f"  from {node.source_type}", DIM)] if node.source_type else [])
    )
    for field in fields.NODE_FIELDS:
        if field is not fields.PARAMETERS and field.name != "type":
            yield from _field(review, workflow, node, field.name)
    yield from _parameters(review, workflow, node)
    yield from _waits(review, workflow, node)
    calls = (changes.output_place(review, node.calls),) if node.calls else ()
    for label, names in (("Calls", calls), ("Reads", node.reads), ("Writes", node.writes)):
        if names:
            yield _row(label, (some(list(names), 12), PLAIN))
    if code := node.code:
        yield BLANK
        yield from code_lines(code, node.type)
    elif node.raw:
        yield from _raw(node)
