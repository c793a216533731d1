"""Finding nodes by a text of theirs, quickly enough for every key of a filter at 100,000 nodes.

Where few nodes match, one search of all that a workflow's nodes say rules most workflows out. Where many match, the
first one settles that its workflow is listed, and the others are tested only if somebody asks for them.
"""

from collections.abc import Callable, Iterable, Iterator

from lhm_tui.model import Node, Workflow

Texts = Callable[[Node], Iterable[str]]
END = "\0"
"""Follows each text in a digest."""


class Matching:
    """Those of some nodes that pass a test. True if there are any."""

    __slots__ = ("_nodes", "_test")

    def __init__(self, test: Callable[[Node], object], nodes: Iterable[Node]) -> None:
        self._test = test
        self._nodes = nodes

    def __iter__(self) -> Iterator[Node]:
        return filter(self._test, self._nodes)

    def __bool__(self) -> bool:
        return any(map(self._test, self._nodes))


class Digests:
    """One kind of text, of all nodes of each workflow, as one string without letter case."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._known: dict[str, tuple[tuple[Node, ...], str]] = {}

    def of(self, workflow: Workflow) -> str:
        known = self._known.get(workflow.id)
        if known is None or known[0] is not workflow.nodes:
            digest = END.join([text for node in workflow.nodes for text in self._texts(node)]) + END
            known = self._known[workflow.id] = workflow.nodes, digest.casefold()
        return known[1]
