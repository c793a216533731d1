"""Edits made outside lhm, applied through the field table and recorded like those made inside it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lhm_tui.fields import PARAMETERS, Field, parameter_edits, parameter_values
from lhm_tui.model import Change, Estate, Finding, Node, Workflow

EXCLUDED, YES = "excluded", "yes"
"""The field, and its value for a workflow that is. It is empty for the others."""
RULE = "rule:"
"""Starts the name of a field, and `section:key` of the converter config follows."""
ACCEPT, CONFLICT = NOTES = "accept.", "conflict."
"""Start the names of fields that exist only as changes."""


def merged(changes: Iterable[Change], later: Iterable[Change]) -> tuple[Change, ...]:
    """One net change for each field, and none for a field that is back where it started."""
    net = {(each.workflow, each.node, each.field): each for each in changes}
    for each in later:
        key = each.workflow, each.node, each.field
        net[key] = replace(each, before=net[key].before) if key in net else each
        if net[key].before == each.after:
            del net[key]
    return tuple(net.values())


def changes_to(workflow_id: str, item: Workflow | Node, field: Field, after: str | None) -> Iterator[Change]:
    node = item.id if isinstance(item, Node) else ""
    if field is PARAMETERS:
        before = parameter_values(item)
        for name, value in parameter_edits(item, after or "{}").items():
            old = before.get(name.partition(".")[2])
            yield Change(workflow=workflow_id, node=node, field=name, before=old, after=value)
    elif field.get(item) != after:
        yield Change(workflow=workflow_id, node=node, field=field.name, before=field.get(item), after=after)


def exclusion(workflow_id: str, excluded: bool) -> Change:
    before, after = ("", YES) if excluded else (YES, "")
    return Change(workflow=workflow_id, field=EXCLUDED, before=before, after=after)


def with_findings(estate: Estate, findings: Iterable[Finding]) -> Estate:
    """Each goes to its workflow, or else to the estate. One that is there already is not repeated."""
    by_workflow: dict[str, list[Finding]] = {}
    for each in findings:
        by_workflow.setdefault(each.workflow if each.workflow in estate.workflows else "", []).append(each)
    if not by_workflow:
        return estate
    general = tuple(dict.fromkeys((*estate.findings, *by_workflow.pop("", ()))))
    workflows = dict(estate.workflows)
    for key, found in by_workflow.items():
        workflows[key] = replace(workflows[key], findings=tuple(dict.fromkeys((*workflows[key].findings, *found))))
    return replace(estate, workflows=workflows, findings=general)
