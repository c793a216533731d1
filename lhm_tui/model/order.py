"""Dependency order, for nodes and workflows alike."""

from collections.abc import Iterable, Sequence

lazy import networkx as nx

Edge = tuple[str, str]


def _acyclic_order(items: Sequence[str], edges: Sequence[Edge]) -> list[str]:
    """Depth first, so that a chain stays together. Leaves out whatever is on or behind a cycle."""
    waiting = dict.fromkeys(items, 0)
    followers: dict[str, list[str]] = {}
    for upstream, downstream in edges:
        waiting[downstream] += 1
        followers.setdefault(upstream, []).append(downstream)
    ready = [item for item in reversed(items) if not waiting[item]]
    order = []
    while ready:
        order.append(ready.pop())
        for follower in reversed(followers.get(order[-1], ())):
            waiting[follower] -= 1
            if not waiting[follower]:
                ready.append(follower)
    return order


def groups_in_order(items: Iterable[str], edges: Iterable[Edge]) -> list[list[str]]:
    """Upstreams first. Items that wait for each other in a cycle share a group; every other item is alone.

    An edge is (upstream, downstream), and is ignored unless it joins two different items.
    """
    position = {item: index for index, item in enumerate(items)}
    known = [(up, down) for up, down in edges if up != down and up in position and down in position]
    order = _acyclic_order(list(position), known)
    if len(order) == len(position):
        return [[item] for item in order]

    # Importing networkx and building its graph costs more than a whole acyclic estate, so only cycles pay for it.
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(position)
    graph.add_edges_from(known)
    condensed = nx.condensation(graph)
    members = {key: sorted(data["members"], key=position.__getitem__) for key, data in condensed.nodes(data=True)}
    return [members[key] for key in nx.lexicographical_topological_sort(condensed, lambda k: position[members[k][0]])]


def cycles(items: Iterable[str], edges: Sequence[Edge]) -> list[list[str]]:
    """Each set of items that wait for each other, an item that waits for itself included."""
    loops = {up for up, down in edges if up == down}
    return [group for group in groups_in_order(items, edges) if len(group) > 1 or group[0] in loops]
