"""Works out how a package's owners, resource groups and node types fit one workspace."""

import re
from collections import defaultdict
from collections.abc import Sequence

from lhm_tui.dataworks.inventory import Inventory
from lhm_tui.dataworks.outgoing import Outgoing
from lhm_tui.dataworks.shape import with_nodes
from lhm_tui.dataworks.target import Target
from lhm_tui.dataworks.type_table import read_type_ids
from lhm_tui.dataworks.workspace import text
from lhm_tui.model import DATAWORKS, Estate, Json, Node, Workflow
from lhm_tui.model.node_types import node_type
from lhm_tui.text import count, some


def _member_ids(members: list[Json]) -> dict[str, str]:
    """By id, and by each form of a name that only one member has: `RAM$corp:ann` and `ann@corp` are also `ann`."""
    by_name: defaultdict[str, set[str]] = defaultdict(set)
    active = [
        (text(it, "UserId"), text(it, "UserName").casefold()) for it in members if it.get("Status") != "Forbidden"
    ]
    for user_id, name in active:
        by_name[re.sub(r"^.*[$:]|@.*$", "", name)].add(user_id)
    exact = {name: user_id for user_id, name in active} | {user_id.casefold(): user_id for user_id, _ in active}
    return {name: next(iter(ids)) for name, ids in by_name.items() if len(ids) == 1} | exact


async def _owners(
    estate: Estate, workflows: Sequence[Workflow], default: str, inventory: Inventory, notes: list[str]
) -> dict[str, str]:
    named = {each.owner for workflow in workflows for each in with_nodes(workflow) if each.owner}
    if not (named or default):
        return {}
    members = await inventory.members()
    ids = _member_ids(members or [])
    chosen = {change.after for change in estate.changes if change.field == "owner"} | {default}
    owners = {"": ids.get(default.casefold(), default)}
    doubtful, unknown = [], []
    for owner in sorted(named | {default} - {""}):
        if found := ids.get(owner.casefold()):
            owners[owner] = found
        elif inventory.has_everything or (members is None and owner.isdecimal()):
            continue
        elif owner in chosen:
            doubtful.append(owner)
        else:
            owners[owner] = owners[""]
            unknown.append(owner)
    if doubtful:
        notes.append(f"Owners that you set are sent as typed, though no member was found for them: {some(doubtful)}")
    if unknown:
        heir = default or "the access key's account (default.owner names another)"
        notes.append(f"No member was found for the owners {some(unknown)}; what they own goes to {heir}")
    return owners


def _type_ids(workflows: Sequence[Workflow], target: Target, notes: list[str]) -> dict[str, int]:
    is_there = target.type_table is not None and target.type_table.exists()
    used = {node.type for workflow in workflows for node in workflow.nodes}
    ids = read_type_ids(target.type_table, used) if target.type_table and is_there else {}
    if target.type_table and not is_there:
        notes.append(f"The node type table {target.type_table} does not exist, so no type id is sent")
    types = filter(None, map(node_type, used))
    regional = sorted(each.name for each in types if each.engine == "DATABASE" and each.command not in ids)
    if regional and not target.is_sandbox:
        notes.append(
            f"The type ids of {some(regional)} differ by region, and a wrong one fails at deployment; "
            "give them in the table that dataworks.node.type.xls names"
        )
    return ids


def _own_groups(estate: Estate, nodes: Sequence[Node]) -> set[str]:
    """An export's groups are those of the workspace that it came from. Any other was typed for this migration."""
    if estate.engine in (DATAWORKS, "vendor"):
        return {change.node for change in estate.changes if change.field == "resource_group"}
    return {node.id for node in nodes if node.resource_group}


async def fit(
    estate: Estate, workflows: Sequence[Workflow], target: Target, inventory: Inventory, notes: list[str]
) -> Outgoing:
    nodes = [node for workflow in workflows for node in workflow.nodes]
    outgoing = Outgoing(
        group=target.group,
        di_group=target.di_group,
        own_groups=_own_groups(estate, nodes),
        type_ids=_type_ids(workflows, target, notes),
        owners=await _owners(estate, workflows, target.default_owner, inventory, notes),
    )
    if any(outgoing.group_of(node) or node.type == "DI" for node in nodes):
        groups = await inventory.groups() or []
        ids = {text(row, "Id") for row in groups}
        outgoing.group_ids = {
            text(row, "Name"): text(row, "Id") for row in groups if text(row, "Name") not in (*ids, "")
        }
    moved = [it for it in nodes if it.resource_group not in ("", target.group) and it.id not in outgoing.own_groups]
    if moved and target.group:
        old = some(sorted({node.resource_group for node in moved}), 3)
        notes.append(f"The config's resource group {target.group} replaces {old} on {count(len(moved), 'node')}")
    return outgoing
