"""Checks of one workflow as a whole."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from lhm_tui.model import VENDOR, Estate, Finding, Severity, Workflow, finding
from lhm_tui.model.links import inner_edges
from lhm_tui.model.order import cycles
from lhm_tui.review.checks.node import check_item
from lhm_tui.text import some
lazy from lhm_tui.timing.cron import dataworks_cron_problem

MAX_NODES = 400


def _structure(workflow: Workflow) -> Iterator[Finding]:
    names = {node.id: node.name for node in workflow.nodes}
    for cycle in cycles(names, inner_edges(workflow)):
        yield finding("node-cycle", f"these nodes wait for each other: {some([names[each] for each in cycle])}")
    for (_, name), times in Counter((node.parent, node.name) for node in workflow.nodes).items():
        if times > 1:
            yield finding("duplicate-node", f"{times} nodes are named {name}")
    for output, times in Counter(output for node in workflow.nodes for output in set(node.outputs)).items():
        if times > 1:
            yield finding("duplicate-output", f"{times} of its nodes have the output {output}", subject=output)


def _fit_for_dataworks(estate: Estate, workflow: Workflow) -> Iterator[Finding]:
    if len(workflow.nodes) > MAX_NODES:
        yield finding("too-many-nodes", f"{len(workflow.nodes):,} nodes, past the limit of {MAX_NODES}")
    is_reported = any(each.field == "cron" for each in workflow.findings)
    if workflow.trigger and workflow.trigger.type == "Scheduler" and not is_reported:
        if not workflow.cron:
            yield finding("bad-cron", "it is scheduled, and has no cron", field="cron")
        elif problem := dataworks_cron_problem(workflow.cron):
            # The vendor's tool writes forms of its own, such as one with seven fields, and takes them back.
            severity = Severity.WARNING if estate.engine == VENDOR else None
            yield finding(
                "bad-cron", f"{workflow.cron}: {problem}", subject=workflow.cron, field="cron", severity=severity
            )


def check_workflow(estate: Estate, workflow: Workflow) -> list[Finding]:
    found = [*check_item(estate, workflow, workflow), *_structure(workflow)]
    if not estate.needs_conversion:
        found += _fit_for_dataworks(estate, workflow)
    return [replace(each, workflow=workflow.id) for each in found]
