"""What each term of a filter matches."""

import fnmatch
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from lhm_tui.errors import InputError
from lhm_tui.model import Finding, Node, Severity, Workflow
from lhm_tui.review.node_search import END, Digests, Matching, Texts
from lhm_tui.review.session import Review

_WILD = re.compile(r"[*?]|\[.*", re.DOTALL)


class Term(NamedTuple):
    workflow: Callable[[Workflow], object] | None
    """None for what only a node can have."""
    nodes: Callable[[Workflow, Iterable[Node], bool], Iterable[Node]]
    """Those of the nodes that match, told whether their workflow does. False if there are none."""


class _Pattern(NamedTuple):
    test: Callable[[str], object]
    needle: str
    """What a digest holds if one of its texts passes the test."""


def _glob(value: str) -> _Pattern:
    """The whole text, in any letter case."""
    longest = max(_WILD.split(value + END), key=len)
    return _Pattern(re.compile(fnmatch.translate(value), re.IGNORECASE).match, longest.casefold())


def _equal(value: str) -> _Pattern:
    """For texts that repeat, so each is tested once."""
    test, needle = _glob(value)
    return _Pattern(cache(test), needle)


def _within(value: str) -> _Pattern:
    if "*" in value or "?" in value:
        return _glob(value)
    folded = value.casefold()
    return _Pattern(lambda text: folded in text.casefold(), folded)


def _table_name(value: str) -> _Pattern:
    test, needle = _equal(value)
    return _Pattern(lambda table: test(table) or test(table.rpartition(".")[2]), needle)


_NODE_TEXTS: dict[str, tuple[Callable[[str], _Pattern], Texts]] = {
    "node": (_within, lambda it: (it.name,)),
    "type": (_equal, lambda it: (it.type, it.source_type)),
    "datasource": (_equal, lambda it: (it.datasource.name,) if it.datasource else ()),
    "table": (_table_name, lambda it: it.reads + it.writes),
    "reads": (_table_name, lambda it: it.reads),
    "writes": (_table_name, lambda it: it.writes),
}


@lru_cache(maxsize=1)
def _digests(_review: Review) -> Callable[[Texts], Digests]:
    return cache(Digests)


def _of_texts(review: Review, texts: Texts, needle: str, test: Callable[[Node], object]) -> Term:
    digest = _digests(review)(texts).of
    return Term(None, lambda workflow, nodes, _: Matching(test, nodes) if needle in digest(workflow) else ())


def _node_text(key: str, review: Review, value: str) -> Term:
    pattern, texts = _NODE_TEXTS[key]
    test, needle = pattern(value)
    return _of_texts(review, texts, needle, lambda node: any(map(test, texts(node))))


def _of_workflow(test: Callable[[Workflow], object]) -> Term:
    return Term(test, lambda _, nodes, whole: nodes if whole else ())


def _of_places(places: Callable[[str], Iterable[str]]) -> Term:
    """`places` gives, for a workflow's id, the ids of the nodes that match, with "" for the workflow."""
    places = lru_cache(maxsize=1)(places)

    def matching(workflow: Workflow, nodes: Iterable[Node], _: bool) -> list[Node]:
        ids = set(places(workflow.id))
        return [node for node in nodes if node.id in ids] if ids else []

    return Term(lambda workflow: "" in places(workflow.id), matching)


def _of_findings(review: Review, test: Callable[[Finding], object]) -> Term:
    return _of_places(lambda workflow_id: [each.node for each in review.findings.of(workflow_id) if test(each)])


def by_name(review: Review, value: str) -> Term:
    test, named = _within(value).test, _node_text("node", review, value).nodes
    return Term(lambda it: test(it.path), lambda it, nodes, whole: nodes if whole else named(it, nodes, whole))


def _owners(node: Node) -> tuple[str]:
    return (node.owner,)


def _owner(review: Review, value: str) -> Term:
    """A node with no owner has its workflow's."""
    test, needle = _equal(value)
    owned = _of_texts(review, _owners, needle, lambda node: node.owner and test(node.owner)).nodes

    def matching(workflow: Workflow, nodes: Iterable[Node], whole: bool) -> Iterable[Node]:
        return Matching(lambda it: not it.owner or test(it.owner), nodes) if whole else owned(workflow, nodes, whole)

    return Term(lambda it: test(it.owner), matching)


def _parameter_texts(node: Node) -> list[str]:
    return [text for each in node.parameters for text in (each.name, each.value)]


def _parameter(review: Review, value: str) -> Term:
    test, needle = _equal(value)

    def has(item: Workflow | Node) -> bool:
        return any(test(each.name) or each.value == value for each in item.parameters)

    return _of_texts(review, _parameter_texts, needle, has)._replace(workflow=has)


def _code(_: Review, value: str) -> Term:
    # Lowering bytes changes ASCII alone, and is several times faster on code with Chinese in it.
    lowered = value.encode(errors="replace").lower()
    return Term(None, lambda _, nodes, __: [it for it in nodes if lowered in it.code.encode(errors="replace").lower()])


def _workflow_text(text: Callable[[Workflow], str]) -> Callable[[Review, str], Term]:
    def term(_: Review, value: str) -> Term:
        test = _within(value).test
        return _of_workflow(lambda it: test(text(it)))

    return term


def _has_severity(severity: Severity) -> Callable[[Review], Term]:
    return lambda review: _of_findings(review, lambda each: each.severity is severity)


def _is_ready(review: Review) -> Term:
    blocked = review.waiting() | review.held()
    return _of_workflow(lambda it: not it.excluded and it.id not in blocked)


def _is_waiting(review: Review) -> Term:
    waiting = review.waiting()
    return _of_workflow(lambda it: it.id in waiting)


STATES: dict[str, Callable[[Review], Term]] = {
    **{severity.value: _has_severity(severity) for severity in Severity},
    "ready": _is_ready,
    "waiting": _is_waiting,
    "accepted": lambda review: _of_places(lambda it: [each.node for each, _ in review.findings.accepted_of(it)]),
    "edited": lambda review: _of_places(lambda it: [key[1] for key in review.record.of(it)]),
    "excluded": lambda _: _of_workflow(lambda it: it.excluded),
    "included": lambda _: _of_workflow(lambda it: not it.excluded),
    "manual": lambda _: _of_workflow(lambda it: not it.cron),
}


def _state(review: Review, value: str) -> Term:
    if value.lower() not in STATES:
        raise InputError(f"is:{value} is not one of {', '.join(STATES)}")
    return STATES[value.lower()](review)


def _finding(review: Review, value: str) -> Term:
    test = _equal(value).test
    return _of_findings(review, lambda each: test(each.code))


KEYS: dict[str, Callable[[Review, str], Term]] = {
    "path": _workflow_text(lambda it: it.path),
    "cron": _workflow_text(lambda it: it.cron),
    **{key: partial(_node_text, key) for key in _NODE_TEXTS},
    "owner": _owner,
    "is": _state,
    "finding": _finding,
    "param": _parameter,
    "code": _code,
}
