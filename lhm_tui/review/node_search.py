"""Finding nodes by a text of theirs, quickly enough for every key of a filter at 100,000 nodes.

One search of all that a workflow's nodes say tells whether it is listed. Which of its nodes match is worked out only
if somebody asks for them.
"""

import fnmatch
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lhm_tui.model import Node, Workflow

Texts = Callable[[Node], Iterable[str]]
_END = "\0"
"""Follows each text in a digest."""
_WILD = re.compile(r"[*?]|\[.*", re.DOTALL)


class Pattern(NamedTuple):
    """Letter case never counts."""

    fits_folded: Callable[[str], object]
    needle: str
    """What a digest holds if one of its texts fits."""
    is_needle_enough: bool = False

    def fits(self, text: str) -> object:
        return self.fits_folded(text.casefold())


def whole(glob: str) -> Pattern:
    folded = glob.casefold()
    return Pattern(re.compile(fnmatch.translate(folded)).match, max(_WILD.split(folded + _END), key=len))


def part(value: str) -> Pattern:
    """Anywhere in the text, unless it is a glob."""
    folded = value.casefold()
    return whole(value) if "*" in value or "?" in value else Pattern(lambda text: folded in text, folded, True)


class Matching:
    """Those of some nodes that pass a test. True if there are any."""

    __slots__ = ("_has_any", "_nodes", "_test")

    def __init__(self, test: Callable[[Node], object], nodes: Iterable[Node], has_any: bool = False) -> None:
        self._test = test
        self._nodes = nodes
        self._has_any = has_any

    def __iter__(self) -> Iterator[Node]:
        return filter(self._test, self._nodes)

    def __bool__(self) -> bool:
        return self._has_any or any(map(self._test, self._nodes))


class Digests:
    """One kind of text, of all nodes of each workflow, as one string."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._known: dict[str, tuple[tuple[Node, ...], str]] = {}

    def of(self, workflow: Workflow) -> str:
        known = self._known.get(workflow.id)
        if known is None or known[0] is not workflow.nodes:
            texts = dict.fromkeys([text for node in workflow.nodes for text in self._texts(node)])
            known = self._known[workflow.id] = workflow.nodes, _END.join([*texts, ""]).casefold()
        return known[1]

    def search(self, pattern: Pattern) -> Callable[[Workflow, Iterable[Node]], Iterable[Node]]:
        """Gives those of a workflow's nodes, or of some of them, that have a text that fits."""
        (fits_folded, needle, is_needle_enough), texts = pattern, self._texts

        def has_one(node: Node) -> bool:
            return any(map(pattern.fits, texts(node)))

        def matching(workflow: Workflow, nodes: Iterable[Node]) -> Iterable[Node]:
            digest = self.of(workflow)
            if needle in digest and (is_needle_enough or any(map(fits_folded, digest.split(_END)[:-1]))):
                return Matching(has_one, nodes, nodes is workflow.nodes)
            return ()

        return matching
