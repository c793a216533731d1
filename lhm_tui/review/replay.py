"""Carrying a review to a fresh export of the same estate."""

from collections.abc import Container
from dataclasses import replace

from lhm_tui.errors import InputError
from lhm_tui.model import Change, Finding, Progress, Stage, Workflow, no_progress
from lhm_tui.review import conflicts, guards, rules, stages
from lhm_tui.review.edits import ACCEPT, DEPENDS, Edit, key_of
from lhm_tui.review.session import Review
from lhm_tui.text import count

Name = tuple[str, str, str]
"""A workflow's path, and a node's loop and name."""


def _names(review: Review, workflow: Workflow, with_nodes: Container[str]) -> dict[Name, str]:
    """Ids by the names that things arrived with, whatever the operator has called them since."""
    renamed = {key[1]: row.before or "" for key, row in review.record.of(workflow.id).items() if key[2] == "name"}
    path = replace(workflow, name=renamed[""]).path if "" in renamed else workflow.path
    names = {(path, "", ""): workflow.id}
    if path in with_nodes:
        nodes = {node.id: renamed.get(node.id, node.name) for node in workflow.nodes}
        names |= {(path, nodes.get(node.parent, ""), nodes[node.id]): node.id for node in workflow.nodes}
    return names


def _paths_with_changed_nodes(reviewed: Review) -> set[str]:
    """Or with nodes that a changed dependency names."""
    ids = {it for each in reviewed.record for it in (each.node, each.field.partition(DEPENDS)[2])}
    holders = (each for each in reviewed.workflows.values() if any(node.id in ids for node in each.nodes))
    return {path for each in holders for path, _, _ in _names(reviewed, each, ())}


def _new_ids(reviewed: Review, fresh: Review) -> dict[str, str]:
    """The fresh id of each workflow, and of each node that matters. Among namesakes, an equal id decides."""
    paths = _paths_with_changed_nodes(reviewed)
    namesakes: dict[Name, list[str]] = {}
    for workflow in fresh.workflows.values():
        for name, fresh_id in _names(fresh, workflow, paths).items():
            namesakes.setdefault(name, []).append(fresh_id)
    return {
        old_id: old_id if old_id in namesakes[name] else namesakes[name][0]
        for workflow in reviewed.workflows.values()
        for name, old_id in _names(reviewed, workflow, paths).items()
        if name in namesakes
    }


def _at_same_stage(reviewed: Review, fresh: Review, progress: Progress) -> Review:
    if reviewed.live.engine != fresh.live.engine:
        raise InputError(f"{fresh.path} is from {fresh.live.engine}, and {reviewed.path} from {reviewed.live.engine}")
    if fresh.live.stage is not Stage.READ or not any(each.original for each in reviewed.workflows.values()):
        return fresh
    first_rules = rules.with_changes(reviewed.rules, reviewed.record, undone=True)
    return stages.convert(fresh, first_rules.document, progress)


def _with_new_ids(change: Change, ids: dict[str, str]) -> Change:
    head, marker, output = change.field.partition(DEPENDS)
    return replace(
        change,
        workflow=ids.get(change.workflow, change.workflow),
        node=ids.get(change.node, change.node),
        field=head + marker + ids.get(output, output),
    )


def _moved_workflows(reviewed: Review, fresh: Review, ids: dict[str, str]) -> dict[str, str]:
    """For each workflow whose path is gone, a new one of its name in another folder."""
    known = set(ids.values())
    newcomers = {each.name: each.id for each in fresh.workflows.values() if each.id not in known}
    gone = (each for each in reviewed.workflows.values() if each.id not in ids and each.id not in fresh.workflows)
    return {each.id: newcomers[each.name] for each in gone if each.name in newcomers}


def replay(reviewed: Review, fresh: Review, progress: Progress = no_progress) -> Review:
    """The fresh export, at the review's stage and with its changes. What clashed is among its findings."""
    result = _at_same_stage(reviewed, fresh, progress)
    ids = _new_ids(reviewed, result)
    moved = _moved_workflows(reviewed, result, ids)
    is_ahead = reviewed.live.needs_conversion and not result.live.needs_conversion
    changes, places = [], {}
    for old in map(stages.after_conversion, reviewed.record) if is_ahead else reviewed.record:
        change, place = _with_new_ids(old, ids), reviewed.place(old.workflow, old.node)
        guards.refuse_unstorable(result.package, Edit(*key_of(change), change.after))
        places[change.workflow, change.node] = place
        if old.workflow not in moved:
            changes.append(change)
            continue
        # It may not be the same job, so it gets none of our edits. But it must not go out without them unseen.
        for note in conflicts.of_missing(change, place, moved[old.workflow]):
            changes.append(Change(workflow=note.workflow, field=note.field, before=None, after=note.value))
    result.carry("Replay", changes, places)
    return result


def open_conflicts(review: Review) -> list[Finding]:
    return list(conflicts.findings_of(review.record))


def _acceptances(review: Review) -> int:
    """Those that hold. Without any, its findings need not be worked out."""
    has_any = any(each.field.startswith(ACCEPT) for each in review.record)
    return len(list(review.findings.accepted())) if has_any else 0


def outcome(reviewed: Review, result: Review) -> str:
    lapsed = max(0, _acceptances(reviewed) - _acceptances(result))
    conflicts_left = count(len(open_conflicts(result)), "conflict")
    return f"Replayed {count(len(reviewed.record), 'change')}: {conflicts_left}, {count(lapsed, 'acceptance')} lapsed"
