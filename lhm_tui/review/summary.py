"""A review as plain data: for `--json` and for one-line summaries."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from lhm_tui.model import Finding, Json, Node, Severity, Workflow
from lhm_tui.model.links import inner_edges
from lhm_tui.review.query import Selection
from lhm_tui.review.secrets import masked_value
from lhm_tui.review.session import Review
from lhm_tui.text import count


def _parameters(item: Workflow | Node) -> dict[str, str]:
    return {each.name: masked_value(each.name, each.value) for each in item.parameters}


def _nodes(workflow: Workflow) -> list[Json]:
    shown: dict[str, Json] = {
        node.id: {
            "name": node.name,
            "type": node.type,
            "parameters": _parameters(node),
            "depends_on": [],
            "owner": node.owner,
            "description": node.description,
            "source_type": node.source_type,
        }
        for node in workflow.nodes
    }
    for upstream, downstream in inner_edges(workflow):
        shown[downstream]["depends_on"].append(shown[upstream]["name"])
    for node in workflow.nodes:
        if node.parent in shown:
            shown[node.parent].setdefault("body", []).append(shown[node.id])
    return [shown[node.id] for node in workflow.top_nodes]


def workflow_json(review: Review, workflow: Workflow) -> Json:
    shown = {
        "path": workflow.path,
        "id": workflow.id,
        "owner": workflow.owner,
        "description": workflow.description,
        "cron": workflow.cron,
        "timezone": workflow.trigger and workflow.trigger.timezone,
        "instance_mode": workflow.instance_mode,
        "parameters": _parameters(workflow),
        "excluded": workflow.excluded,
        "depends_on": [review.workflows[each].path for each in review.links.upstream_ids(workflow.id)],
        "nodes": _nodes(workflow),
    }
    return shown | ({"result": result} if (result := review.live.results.get(workflow.id)) else {})


def finding_json(review: Review, finding: Finding) -> Json:
    workflow = review.workflows.get(finding.workflow)
    node = workflow and workflow.node(finding.node)
    return {
        "severity": finding.severity,
        "code": finding.code,
        "workflow": workflow.path if workflow else "",
        "node": node.name if node else "",
        "message": finding.message,
        "subject": finding.subject,
    }


def within(findings: Iterable[Finding], selection: Selection | None) -> list[Finding]:
    if selection is None:
        return list(findings)

    # A workflow's findings come together.
    @lru_cache(maxsize=1)
    def selected_in(workflow_id: str) -> set[str]:
        whole, nodes = selection[workflow_id]
        return {node.id for node in nodes} | ({""} if whole else set())

    return [each for each in findings if each.workflow in selection and each.node in selected_in(each.workflow)]


def tally(severities: Counter[Severity]) -> str:
    return f"{count(severities[Severity.ERROR], 'error')}, {count(severities[Severity.WARNING], 'warning')}"


def headline(review: Review) -> str:
    nodes = sum(len(each.nodes) for each in review.workflows.values())
    sizes = f"{count(len(review.workflows), 'workflow')}, {count(nodes, 'node')}"
    return f"{review.live.stage}: {sizes}; {tally(review.findings.totals)}"


def state(review: Review, workflow: Workflow) -> str:
    """`excluded`, how its submit ended, or nothing."""
    result = review.live.results.get(workflow.id)
    return "excluded" if workflow.excluded else result.status if result else ""
