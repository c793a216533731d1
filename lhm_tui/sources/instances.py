"""One definition that the source runs in several ways: under two schedules, or called with different values.

A ReaderOutput shows it once, as the source does. DataWorks needs a workflow for each way, so the shown one carries how
each instance differs from it, and conversion unfolds them. An edit made before conversion thus reaches every instance
that does not have its own value for that field.
"""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace

import orjson

from lhm_tui.model import Estate, Json, Lazy, Node, Workflow, finding
from lhm_tui.text import some

MOST_INSTANCES = 10_000
"""Of one definition. Calls within calls multiply, so that a few small files could ask for any number."""

_KEY = "instances"


def _difference[Item: (Workflow, Node)](shown: Item, instance: Item) -> Json:
    differing = {
        each.name: getattr(instance, each.name)
        for each in fields(shown)
        if each.name != "nodes" and getattr(instance, each.name) != getattr(shown, each.name)
    }
    plain: Json = orjson.loads(orjson.dumps(differing, default=Lazy.get))
    return plain


def _changed[Item: (Workflow, Node)](item: Item, difference: Json) -> Item:
    if "script" in difference:
        difference = difference | {"script": Lazy(difference["script"])}
    return replace(item, **difference) if difference else item


def _shown(instances: Sequence[Workflow], shown_ids: dict[str, str]) -> Workflow:
    first = instances[0]
    shown = replace(
        first,
        depends=tuple(replace(each, output=shown_ids.get(each.output, each.output)) for each in first.depends),
        nodes=tuple(
            replace(each, calls=shown_ids.get(each.calls, each.calls)) if each.calls else each for each in first.nodes
        ),
    )
    if len(instances) == 1 and shown == first:
        return first
    if len(instances) > 1:
        names = some([each.name for each in instances])
        message = f"it is run in {len(instances)} ways, and conversion makes a workflow of each: {names}"
        shown = replace(shown, findings=(*shown.findings, finding("several-instances", message, workflow=shown.id)))
    differences = [
        {
            "workflow": _difference(shown, instance),
            "nodes": {ours.id: _difference(ours, its) for ours, its in zip(shown.nodes, instance.nodes, strict=True)},
        }
        for instance in instances
    ]
    return replace(shown, raw=(shown.raw or {}) | {_KEY: differences})


def fold(definitions: Iterable[Sequence[Workflow]]) -> dict[str, Workflow]:
    """Each definition's first instance, by id. The instances of one have the same tasks in the same order."""
    groups = list(definitions)
    shown_ids = {instance.id: group[0].id for group in groups for instance in group}
    return {group[0].id: _shown(group, shown_ids) for group in groups}


def _instances(shown: Workflow) -> Iterable[Workflow]:
    raw = dict(shown.raw or {})
    differences = raw.pop(_KEY, None)
    if not differences:
        yield shown
    for each in differences or ():
        nodes = tuple(_changed(node, each["nodes"].get(node.id, {})) for node in shown.nodes)
        yield _changed(replace(shown, raw=raw, nodes=nodes), each["workflow"])


def unfold(estate: Estate) -> Estate:
    workflows = {instance.id: instance for shown in estate.workflows.values() for instance in _instances(shown)}
    return replace(estate, workflows=workflows)
