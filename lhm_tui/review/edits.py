"""What an edit is, and the fields that a review adds to the field table."""

from dataclasses import replace
from typing import NamedTuple

from lhm_tui import fields
from lhm_tui.fields import Field
from lhm_tui.model import Change, Dependency, Node, Workflow
from lhm_tui.package import changes

EXCLUDED, YES, RULE = changes.EXCLUDED, changes.YES, changes.RULE
ACCEPT, CONFLICT, NOTES = changes.ACCEPT, changes.CONFLICT, changes.NOTES

# Prefixes of field names.
DEPENDS = "depends."
"""Then an output. The value is the type of each dependency on it."""
SOURCE = "source."
"""Then a field of the workflow as it was read: an edit that was made before conversion."""

Key = tuple[str, str, str]


class Edit(NamedTuple):
    """Gives one field a value. `workflow` and `node` are ids, and empty where they do not apply."""

    workflow: str
    node: str
    field: str
    value: str | None


def key_of(each: Edit | Change) -> Key:
    return each.workflow, each.node, each.field


def rule_edit(section: str, key: str, value: str | None) -> Edit:
    return Edit("", "", f"{RULE}{section}:{key}", value)


def rule_entry(field: str) -> tuple[str, str]:
    section, _, key = field.removeprefix(RULE).partition(":")
    return section, key


def _dependency(output: str) -> Field:
    def get(item: Workflow | Node) -> str | None:
        return " ".join(sorted({each.type for each in item.depends if each.output == output})) or None

    def put(item: Workflow | Node, types: str | None) -> Workflow | Node:
        wanted = (types or "").split()
        kept = [each for each in item.depends if each.output != output or each.type in wanted]
        present = {each.type for each in kept if each.output == output}
        added = [Dependency(output=output, type=each) for each in wanted if each not in present]
        return replace(item, depends=(*kept, *added))

    return Field(DEPENDS + output, "Dependency", "依赖", get, put)


_EXCLUDED = Field(
    EXCLUDED, "Excluded", "排除", lambda it: YES if it.excluded else "", lambda it, new: replace(it, excluded=bool(new))
)


def field_of(item: Workflow | Node, name: str) -> Field:
    if name == EXCLUDED and isinstance(item, Workflow):
        return _EXCLUDED
    if name.startswith(DEPENDS):
        return _dependency(name.removeprefix(DEPENDS))
    return fields.field_of(item, name)


def item_of(workflow: Workflow, node_id: str) -> Workflow | Node | None:
    return workflow.node(node_id) if node_id else workflow


def with_item(workflow: Workflow, item: Workflow | Node) -> Workflow:
    if isinstance(item, Workflow):
        return item
    return replace(workflow, nodes=tuple(item if node.id == item.id else node for node in workflow.nodes))
