"""Giving workflows and nodes other ids, with everything that names them following."""

import re
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

from lhm_tui.model import Lazy, Node, Workflow, stable_id

_ID_KEYS = frozenset({"nodeId", "output", "data", "uuid"})
_TYPES_WITH_IDS_IN_CODE = frozenset({"CONTROLLER_JOIN", "PARAM_HUB"})
# Their code is JSON, at times with more JSON inside a string: an id is a whole value, or the start of `id:name`.
_ID_IN_CODE = re.compile(r'("(?:node|nodeUuid|nodeId|output|value)\\*"\s*:\s*\\*")([^"\\:]+)')


def _passed_through(value: str, ids: Mapping[str, str]) -> str:
    """The value of a parameter that comes from another node is `id:name`."""
    source, colon, name = value.partition(":")
    return ids.get(source, source) + colon + name if colon else value


def _followed(value: Any, ids: Mapping[str, str], key: str = "") -> Any:
    if isinstance(value, dict):
        followed = {name: _followed(each, ids, name) for name, each in value.items()}
        if value.get("scope") == "NodeContext" and isinstance(value.get("value"), str):
            followed["value"] = _passed_through(value["value"], ids)
        return followed
    if isinstance(value, list):
        return [_followed(each, ids, key) for each in value]
    return ids.get(str(value), value) if key in _ID_KEYS else value


def _item[Item: (Workflow, Node)](item: Item, ids: Mapping[str, str], **others: Any) -> Item:
    parameters = (
        replace(
            each,
            value=_passed_through(each.value, ids) if each.type == "PassThrough" else each.value,
            extra=_followed(each.extra, ids),
        )
        if each.extra or each.type == "PassThrough"
        else each
        for each in item.parameters
    )
    return replace(
        item,
        id=ids.get(item.id, item.id),
        parameters=tuple(parameters),
        depends=tuple(replace(each, output=ids[each.output]) if each.output in ids else each for each in item.depends),
        extra=_followed(item.extra, ids),
        **others,
    )


def _node(node: Node, ids: Mapping[str, str]) -> Node:
    script = node.script
    if node.type in _TYPES_WITH_IDS_IN_CODE:
        script = Lazy(_ID_IN_CODE.sub(lambda found: found[1] + ids.get(found[2], found[2]), node.code))
    parent, calls = ids.get(node.parent, node.parent), ids.get(node.calls, node.calls)
    return _item(node, ids, parent=parent, calls=calls, script=script)


def renumbered(workflow: Workflow, ids: Mapping[str, str]) -> Workflow:
    """`ids` maps old to new, for the workflow's own and for those of other workflows that it refers to."""
    findings = (
        replace(each, workflow=ids.get(each.workflow, each.workflow), node=ids.get(each.node, each.node))
        for each in workflow.findings
    )
    return _item(workflow, ids, nodes=tuple(_node(node, ids) for node in workflow.nodes), findings=tuple(findings))


def unused_id(taken: Container[str], *names: str) -> str:
    candidate = stable_id(*names)
    while candidate in taken:
        candidate = stable_id(candidate)
    return candidate
