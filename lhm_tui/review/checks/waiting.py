"""Whether one node waits for another, however indirectly."""

from functools import cache, cached_property

from lhm_tui.model import Dependency, Workflow
from lhm_tui.model.links import CALLS, Link, Links, outputs_of, reachable
from lhm_tui.model.order import Edge, groups_in_order

_BEFORE, _DONE = range(2)
_Step = tuple[int, str, str]
"""All that precedes a start, or a finish with all that precedes it: of a node, or with no node id of a workflow."""


class Waiting:
    """Holds while no dependency changes."""

    def __init__(self, workflows: dict[str, Workflow], links: Links) -> None:
        self._workflows = workflows
        self._links = links
        self._outputs = cache(lambda each: outputs_of(workflows[each]))
        self._nodes = cache(lambda each: {node.id: node for node in workflows[each].nodes})

    def waits(self, workflow_id: str, node_id: str, writer_workflow: str, writer_node: str) -> bool:
        stays_inside = workflow_id == writer_workflow
        if not (stays_inside or self._tied_to.has(workflow_id, writer_workflow)):
            return False
        if stays_inside and self._follows(workflow_id, node_id, writer_node):
            return True
        for each in () if stays_inside else self._workflows[workflow_id].depends:
            if (
                each.output in self._workflows
                and each.names_target
                and self._finished_by.has(each.output, writer_workflow)
            ):
                return True
        return self._search(workflow_id, node_id, writer_workflow, writer_node)

    def _follows(self, workflow_id: str, node_id: str, other_id: str) -> bool:
        """The usual case, at a fraction of the cost of a search: a chain of edges by id in one workflow."""
        nodes = self._nodes(workflow_id)
        pending, seen = [node_id], set()
        while pending:
            for each in nodes[pending.pop()].depends:
                if each.output == other_id:
                    return True
                if each.output in nodes and each.output not in seen:
                    seen.add(each.output)
                    pending.append(each.output)
        return False

    def _search(self, workflow_id: str, node_id: str, writer_workflow: str, writer_node: str) -> bool:
        stays_inside = workflow_id == writer_workflow
        goal = _DONE, writer_workflow, writer_node
        pending: list[_Step] = [(_BEFORE, workflow_id, node_id)]
        seen = set(pending)
        while pending:
            for step in self._earlier(*pending.pop()):
                ends_workflow = step[0] == _DONE and not (step[2] or stays_inside)
                if step == goal or (ends_workflow and self._finished_by.has(step[1], writer_workflow)):
                    return True
                is_on_the_way = step[1] == writer_workflow or (
                    not stays_inside and self._tied_to.has(step[1], writer_workflow)
                )
                if is_on_the_way and step not in seen:
                    seen.add(step)
                    pending.append(step)
        return False

    def _producers(self, depends: tuple[Dependency, ...]) -> list[_Step]:
        return [
            (_DONE, producer, "" if producer == each.output else self._outputs(producer)[each.output])
            for each in depends
            if each.names_target
            for producer in self._links.producers(each.output)
        ]

    def _earlier(self, moment: int, workflow_id: str, node_id: str) -> list[_Step]:
        workflow = self._workflows[workflow_id]
        if not node_id and moment == _BEFORE:
            references = (link.reference for link in self._links.downstream(workflow_id))
            callers = [(_BEFORE, each.workflow, each.node) for each in references if each.type == CALLS]
            return callers + self._producers(workflow.depends)
        if not node_id:
            reaching_out = (each.node for each in self._links.references(workflow_id) if each.node)
            return [*((_DONE, workflow_id, each) for each in reaching_out), (_BEFORE, workflow_id, "")]
        nodes = self._nodes(workflow_id)
        node = nodes[node_id]
        if moment == _BEFORE:
            return [(_BEFORE, workflow_id, node.parent if node.parent in nodes else ""), *self._producers(node.depends)]
        steps = [(_BEFORE, workflow_id, node_id), *((_DONE, each, "") for each in self._links.producers(node.calls))]
        if node.type.startswith("CONTROLLER_"):
            steps += [(_DONE, workflow_id, each.id) for each in workflow.nodes if each.parent == node_id]
        return steps

    @cached_property
    def _all_links(self) -> list[Link]:
        return [link for each in self._workflows for link in self._links.upstream(each)]

    @cached_property
    def _finished_by(self) -> _Closure:
        """Which workflows have wholly finished once another has. It settles most pairs that do wait."""
        whole = (link for link in self._all_links if self._is_whole(link.upstream, link.reference.output))
        edges = [(link.upstream, link.reference.workflow) for link in whole]
        return _Closure({each: each for each in self._workflows}, edges)

    def _is_whole(self, workflow_id: str, output: str) -> bool:
        return output == workflow_id or output in self._workflows[workflow_id].outputs

    @cached_property
    def _tied_to(self) -> _Closure:
        """Which workflows another waits for any part of. It rules out most pairs that do not.

        A caller and its sub-workflow each precede part of the other, so they count as one.
        """
        called: dict[str, list[str]] = {}
        for reference, callee in self._all_links:
            if reference.type == CALLS:
                called.setdefault(reference.workflow, []).append(callee)
                called.setdefault(callee, []).append(reference.workflow)
        head: dict[str, str] = {}
        for each in self._workflows:
            if each not in head:
                head |= dict.fromkeys(reachable([each], lambda it: called.get(it, ())), each)
        return _Closure(head, [(head[link.upstream], head[link.reference.workflow]) for link in self._all_links])


class _Closure:
    """All that is upstream of each item, itself included, as the bits of a number. Items with one head are one."""

    def __init__(self, head: dict[str, str], edges: list[Edge]) -> None:
        upstreams: dict[str, list[str]] = {}
        for upstream, downstream in edges:
            upstreams.setdefault(downstream, []).append(upstream)
        found: dict[str, tuple[int, int]] = {}
        for number, group in enumerate(groups_in_order(dict.fromkeys(head.values()), edges)):
            bits = 1 << number
            for upstream in (it for member in group for it in upstreams.get(member, ()) if it in found):
                bits |= found[upstream][1]
            found |= dict.fromkeys(group, (number, bits))
        self._found = {each: found[its_head] for each, its_head in head.items()}

    def has(self, item: str, upstream: str) -> bool:
        return bool(self._found[item][1] >> self._found[upstream][0] & 1)
