"""What differs between two packages. Workflows are paired by path, and nodes by name."""

from collections.abc import Iterator
from typing import NamedTuple

from lhm_tui import fields
from lhm_tui.model import Node, Workflow
from lhm_tui.review import changes
from lhm_tui.review.secrets import masked_value
from lhm_tui.review.session import Review

Facts = dict[str, str | None]
# Not editable, and yet they decide how a job runs: branch conditions and the source's own settings are among them.
_WITHOUT_FIELD = {Workflow: ("citable", "extra", "raw"), Node: ("rerun_mode", "instance_mode", "extra", "raw")}


class Difference(NamedTuple):
    kind: str
    """`added`, `removed` or `changed`."""
    workflow: str
    node: str = ""
    field: str = ""
    before: str | None = None
    after: str | None = None


def node_names(workflow: Workflow) -> dict[str, Node]:
    """By name, which inside a loop is `loop/name`."""
    names = {node.id: node.name for node in workflow.nodes}
    return {f"{names[it.parent]}/{it.name}" if it.parent in names else it.name: it for it in workflow.nodes}


def _settings(review: Review, name: str, value: object) -> Iterator[tuple[str, str]]:
    """Each value inside it by its path, with an id as the place that it names."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _settings(review, f"{name}.{key}", each)
    elif isinstance(value, list):
        for position, each in enumerate(value):
            yield from _settings(review, f"{name}[{position}]", each)
    elif value is not None:
        yield name, changes.output_place(review, str(value))


def _facts(review: Review, item: Workflow | Node) -> Facts:
    table = fields.NODE_FIELDS if isinstance(item, Node) else fields.WORKFLOW_FIELDS
    facts = {each.name: each.get(item) for each in table if each is not fields.PARAMETERS}
    facts |= {fields.PARAM + name: value for name, value in fields.parameter_values(item).items()}
    waits = (f"{changes.output_place(review, each.output)} ({each.type})" for each in item.depends)
    facts["depends_on"] = ", ".join(sorted(set(waits)))
    facts["outputs"] = ", ".join(sorted(item.outputs))
    for name in _WITHOUT_FIELD[type(item)]:
        facts.update(_settings(review, name, getattr(item, name)))
    facts.update(_settings(review, "trigger", item.trigger and item.trigger.extra))
    for name in ("type", "timezone", "start", "end"):
        facts[f"trigger.{name}"] = getattr(item.trigger, name, None)
    if isinstance(item, Workflow):
        return facts | {"path": item.path, "kind": item.kind, "excluded": "yes" if item.excluded else "no"}
    own_cron = item.trigger.cron if item.trigger else None
    return facts | {"code": item.code, "cron": own_cron, "calls": changes.output_place(review, item.calls)}


def _changed(path: str, node: str, before: Facts, after: Facts) -> Iterator[Difference]:
    for name in before | after:
        if before.get(name) != after.get(name):
            old, new = (value and masked_value(name, value) for value in (before.get(name), after.get(name)))
            yield Difference("changed", path, node, name, old, new)


def differences(old: Review, new: Review) -> Iterator[Difference]:
    old_paths, new_paths = ({each.path: each for each in review.workflows.values()} for review in (old, new))
    # One that was renamed in a review keeps its id.
    for path in old_paths.keys() - new_paths.keys():
        if (renamed := new.workflows.get(old_paths[path].id)) and renamed.path not in old_paths:
            old_paths[renamed.path] = old_paths.pop(path)
    for path in sorted(old_paths | new_paths):
        if path not in old_paths or path not in new_paths:
            yield Difference("added" if path in new_paths else "removed", path)
            continue
        yield from _changed(path, "", _facts(old, old_paths[path]), _facts(new, new_paths[path]))
        old_nodes, new_nodes = node_names(old_paths[path]), node_names(new_paths[path])
        for name in old_nodes | new_nodes:
            if name not in old_nodes or name not in new_nodes:
                yield Difference("added" if name in new_nodes else "removed", path, name)
            elif old_nodes[name] != new_nodes[name]:
                yield from _changed(path, name, _facts(old, old_nodes[name]), _facts(new, new_nodes[name]))


def lines(difference: Difference) -> list[str]:
    kind, path, node, field, before, after = difference
    place = f"{path} > {node}" if node else path
    if kind != "changed":
        return [f"{'+' if kind == 'added' else '-'} {place}"]
    if field == "code" or "\n" in (before or "") + (after or ""):
        return [f"~ {place}  {field}", *changes.text_diff(before or "", after or "")]
    return [f"~ {place}  {field}: {changes.shown(field, before)} -> {changes.shown(field, after)}"]
