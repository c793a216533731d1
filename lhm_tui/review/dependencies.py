"""Adding and removing dependencies, by the names that people use: `folder/workflow` or `folder/workflow > node`."""

from collections.abc import Iterable

from lhm_tui.errors import InputError, RefusedError
from lhm_tui.model import Dependency, DependencyType
from lhm_tui.model.links import inner_edges, reachable
from lhm_tui.review.bulk import Place
from lhm_tui.review.changes import output_place
from lhm_tui.review.edits import DEPENDS, Edit, item_of
from lhm_tui.review.session import Review


def name_of(review: Review, dependency: Dependency) -> str:
    if not dependency.names_target:
        return (
            "its own previous run" if dependency.type == DependencyType.PREVIOUS_SELF else "its children's previous run"
        )
    is_here = review.links.producers(dependency.output)
    return output_place(review, dependency.output) if is_here else dependency.label or dependency.output


def current(review: Review, place: Place) -> tuple[Dependency, ...]:
    item = item_of(review.workflows[place[0]], place[1])
    return item.depends if item else ()


def candidates(review: Review, place: Place) -> dict[str, str]:
    """Ids by name: a node's siblings, then the other workflows."""
    workflow = review.workflows[place[0]]
    siblings = {review.place(workflow.id, it.id): it.id for it in workflow.nodes if place[1] not in ("", it.id)}
    return siblings | {it.path: it.id for it in review.workflows.values() if it.id != workflow.id}


def _resolve(review: Review, name: str) -> Place:
    path, _, node_name = name.partition(" > ")
    for workflow in review.workflows.values():
        ids = [node.id for node in workflow.nodes if node.name == node_name] if node_name else [""]
        if workflow.path == path and ids:
            return workflow.id, ids[0]
    raise InputError(f"{name} is not in the package")


def _waited_for_whole(review: Review, workflow_id: str) -> list[str]:
    links = review.links.upstream(workflow_id)
    return [up for reference, up in links if reference.output == up and reference.type == DependencyType.NORMAL]


def _refuse_cycle_inside(review: Review, place: Place, upstream_node: str, name: str) -> None:
    edges = inner_edges(review.workflows[place[0]])
    behind = reachable([place[1]], lambda each: [down for up, down in edges if up == each])
    if not (upstream_node and place[1]) or upstream_node in behind:
        raise RefusedError(f"{review.place(*place)} cannot wait for {name}: each would wait for the other")


def adding(review: Review, places: Iterable[Place], name: str) -> list[Edit]:
    workflow_id, node_id = _resolve(review, name)
    output = node_id or workflow_id
    ahead = set(() if node_id else reachable([workflow_id], lambda each: _waited_for_whole(review, each)))
    edits = []
    for place in places:
        if workflow_id == place[0]:
            _refuse_cycle_inside(review, place, node_id, name)
        elif place[0] in ahead:
            raise RefusedError(f"{review.place(*place)} cannot wait for {name}, which waits for it")
        types = {each.type for each in current(review, place) if each.output == output} | {DependencyType.NORMAL.value}
        edits.append(Edit(*place, DEPENDS + output, " ".join(sorted(types))))
    return edits


def removing(review: Review, places: Iterable[Place], name: str) -> list[Edit]:
    edits: list[Edit] = []
    for place in places:
        outputs = [each.output for each in current(review, place) if name in (name_of(review, each), each.output)]
        if not outputs:
            raise InputError(f"{review.place(*place)} does not wait for {name}")
        edits += (Edit(*place, DEPENDS + output, None) for output in outputs)
    return edits
