"""A workflow as it is sent to one workspace: with its ids, owners, resource groups and node type ids."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from lhm_tui.dataworks.workspace import Copy
from lhm_tui.model import Json, Lazy, Node, Workflow
from lhm_tui.model.node_types import node_type
from lhm_tui.package.spec import renumbered, to_spec


def di_job(node: Node) -> Json | None:
    try:
        job = orjson.loads(node.code) if node.type == "DI" else None
    except orjson.JSONDecodeError:
        return None
    return job if isinstance(job, dict) else None


def part(holder: Any, key: str) -> Json:
    found = holder.get(key) if isinstance(holder, dict) else None
    return found if isinstance(found, dict) else {}


def _without_origin(extra: Json | None) -> Json:
    """An export's `metadata` and script id belong to the workspace that it came from."""
    kept = {key: value for key, value in (extra or {}).items() if key != "metadata"}
    if "id" in part(kept, "script"):
        kept["script"] = {key: value for key, value in kept["script"].items() if key != "id"}
    return kept


@dataclass(kw_only=True)
class Outgoing:
    group: str = ""
    di_group: str = ""
    own_groups: Collection[str] = ()
    """The nodes whose group the operator chose, which the config does not override."""
    group_ids: dict[str, str] = field(default_factory=dict)
    """By the group's name, which Spec does not take."""
    owners: dict[str, str] = field(default_factory=dict)
    type_ids: dict[str, int] = field(default_factory=dict)

    def group_of(self, node: Node) -> str:
        group = (node.resource_group if node.id in self.own_groups else "") or self.group or node.resource_group
        return self.group_ids.get(group, group)

    def di_group_of(self, node: Node, job: Json) -> str:
        # A general-purpose group serves both ends, and a DI job must name one.
        group = self.di_group or str(part(job, "extend").get("resourceGroup") or "") or self.group_of(node)
        return self.group_ids.get(group, group)

    def _item[Item: (Workflow, Node)](self, item: Item, without: Collection[str], extra: Json, **others: Any) -> Item:
        depends = tuple(each for each in item.depends if each.output not in without)
        return replace(item, owner=self.owners.get(item.owner, item.owner), depends=depends, extra=extra, **others)

    def _node(self, node: Node, without: Collection[str]) -> Node:
        extra, script = _without_origin(node.extra), node.script
        known = node_type(node.type)
        if type_id := self.type_ids.get(known.command if known else node.type):
            runtime = part(part(extra, "script"), "runtime") | {"commandTypeId": type_id}
            extra["script"] = part(extra, "script") | {"runtime": runtime}
        job = di_job(node)
        if job and (group := self.di_group_of(node, job)) and group != part(job, "extend").get("resourceGroup"):
            job["extend"] = part(job, "extend") | {"resourceGroup": group}
            script = Lazy(orjson.dumps(job, option=orjson.OPT_INDENT_2).decode())
        return self._item(node, without, extra, script=script, resource_group=self.group_of(node))

    def render(self, workflow: Workflow, ids: Mapping[str, str], without: Collection[str] = ()) -> Copy:
        """`without` names outputs, by the package's ids, that the workflow is not to wait for yet."""
        nodes = tuple(self._node(node, without) for node in workflow.nodes)
        placed = renumbered(self._item(workflow, without, _without_origin(workflow.extra), nodes=nodes), ids)
        return Copy(orjson.dumps(to_spec(placed)), placed.id)
