"""Flow 2.0: a YAML file for each flow, in which a node of type `flow` holds nodes of its own."""

import posixpath
from collections.abc import Mapping
from typing import Any

from lhm_tui.errors import InputError
from lhm_tui.files.bundle import Bundle
from lhm_tui.files.markup import parse_yaml
from lhm_tui.model import Json
from lhm_tui.sources.azkaban.flows import Flow, Job

_NODE_KEYS = {"name", "type", "config", "dependsOn", "condition", "nodes", "trigger"}


def _text(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value).strip()


def _config(holder: Json, what: str) -> dict[str, str]:
    config = holder.get("config") or {}
    if not isinstance(config, dict) or any(isinstance(value, dict | list) for value in config.values()):
        raise InputError(f"{what}: config must hold names, each with one value")
    return {str(name): _text(value) for name, value in config.items()}


def _nodes(holder: Json, what: str) -> list[Json]:
    nodes = holder.get("nodes")
    if not isinstance(nodes, list) or not all(isinstance(node, dict) and _text(node.get("name")) for node in nodes):
        raise InputError(f"{what}: nodes must be a list of jobs, each with a name")
    return nodes


def read_flow(bundle: Bundle, file: str) -> Flow:
    where = bundle.where(file)
    document = parse_yaml(bundle.read(file), where)
    if not isinstance(document, dict):
        raise InputError(f"{where}: not an Azkaban flow: it has no nodes")
    folder, file_name = posixpath.split(file)
    jobs: dict[str, Job] = {}
    pending: list[tuple[str, Json, Mapping[str, str]]] = [("", document, {})]
    for inside, holder, outer in pending:
        prefix = inside and f"{inside}:"
        inherited = {**outer, **_config(holder, where)}
        for node in _nodes(holder, f"{where}{inside and ': '}{inside}"):
            name = prefix + _text(node["name"])
            if name in jobs:
                jobs[name].problems.append(f"two nodes are named {name}")
                continue
            own = _config(node, f"{where}: {name}")
            own |= {key: _text(node[key]) for key in ("type", "condition") if node.get(key)}
            listed = node.get("dependsOn") or []
            after = [prefix + _text(each) for each in (listed if isinstance(listed, list) else [listed])]
            job = jobs[name] = Job(name, folder, own, inherited, list(dict.fromkeys(after)), inside)
            # A misspelt dependsOn would otherwise let the job run too early.
            job.problems += [f"the node {name} has the unknown key {key}" for key in node if key not in _NODE_KEYS]
            if job.type == "flow":
                pending.append((name, node, inherited))
    trigger = document.get("trigger")
    if trigger is not None and not (isinstance(trigger, dict) and isinstance(trigger.get("schedule"), dict)):
        raise InputError(f"{where}: trigger must hold a schedule, with a type and a value")
    return Flow(file_name.rpartition(".")[0], folder, list(jobs.values()), trigger=trigger, version=2)
