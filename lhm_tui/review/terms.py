"""What each term of a filter matches."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from operator import itemgetter
from typing import NamedTuple

from lhm_tui.errors import InputError
from lhm_tui.model import Finding, Node, Severity, Workflow
from lhm_tui.review.node_search import Digests, Matching, Pattern, Texts, part, whole
from lhm_tui.review.session import Review

_VALUE = "="
"""Tells a parameter's value from its name among a node's texts."""


class Term(NamedTuple):
    workflow: Callable[[Workflow], object] | None
    """None for what only a node can have."""
    nodes: Callable[[Workflow, Iterable[Node], bool], Iterable[Node]]
    """Those of the nodes that match, told whether their workflow does. False if there are none."""


def _tables(names: tuple[str, ...]) -> list[str]:
    """With their database and without."""
    return [*names, *[each.rpartition(".")[2] for each in names]]


def _parameter_texts(item: Workflow | Node) -> list[str]:
    return [text for each in item.parameters for text in (each.name, _VALUE + each.value)]


def _name_or_value(typed: str) -> Pattern:
    """A value is never a glob, since most have brackets."""
    name, value = whole(typed), _VALUE + typed.casefold()
    return Pattern(lambda text: text == value if text.startswith(_VALUE) else name.fits_folded(text), name.needle)


_NODE_TEXTS: dict[str, tuple[Callable[[str], Pattern], Texts]] = {
    "node": (part, lambda it: (it.name,)),
    "type": (whole, lambda it: (it.type, it.source_type)),
    "owner": (whole, lambda it: (it.owner,) if it.owner else ()),
    "param": (_name_or_value, _parameter_texts),
    "datasource": (whole, lambda it: (it.datasource.name,) if it.datasource else ()),
    "table": (whole, lambda it: _tables(it.reads + it.writes)),
    "reads": (whole, lambda it: _tables(it.reads)),
    "writes": (whole, lambda it: _tables(it.writes)),
}


@lru_cache(maxsize=1)
def _digests(_review: Review) -> dict[str, Digests]:
    return {key: Digests(texts) for key, (_, texts) in _NODE_TEXTS.items()}


def warm_up(review: Review) -> None:
    """Makes the usual digests ahead of the first key that needs one. May run beside edits."""
    for digests in itemgetter("node", "type", "owner", "table", "param")(_digests(review)):
        for workflow in review.workflows.values():
            digests.of(workflow)


def _node_text(key: str, review: Review, value: str) -> Term:
    matching = _digests(review)[key].search(_NODE_TEXTS[key][0](value))
    return Term(None, lambda workflow, nodes, _: matching(workflow, nodes))


def _of_workflow(test: Callable[[Workflow], object]) -> Term:
    return Term(test, lambda _, nodes, is_whole: nodes if is_whole else ())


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
    pattern = part(value)
    named = _digests(review)["node"].search(pattern)
    return Term(lambda it: pattern.fits(it.path), lambda it, nodes, is_whole: nodes if is_whole else named(it, nodes))


def _owner(review: Review, value: str) -> Term:
    """A node with no owner has its workflow's."""
    pattern = whole(value)
    fits, owned = cache(pattern.fits), _digests(review)["owner"].search(pattern)

    def matching(workflow: Workflow, nodes: Iterable[Node], is_whole: bool) -> Iterable[Node]:
        return Matching(lambda it: not it.owner or fits(it.owner), nodes) if is_whole else owned(workflow, nodes)

    return Term(lambda it: fits(it.owner), matching)


def _parameter(review: Review, value: str) -> Term:
    fits = cache(_name_or_value(value).fits)
    return _node_text("param", review, value)._replace(workflow=lambda it: any(map(fits, _parameter_texts(it))))


def _code(_: Review, value: str) -> Term:
    # Lowering bytes changes ASCII alone, and is several times faster on code with Chinese in it.
    lowered = value.encode(errors="replace").lower()
    return Term(None, lambda _, nodes, __: [it for it in nodes if lowered in it.code.encode(errors="replace").lower()])


def _workflow_text(text: Callable[[Workflow], str]) -> Callable[[Review, str], Term]:
    def term(_: Review, value: str) -> Term:
        fits = part(value).fits
        return _of_workflow(lambda it: fits(text(it)))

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
    fits = cache(whole(value).fits)
    return _of_findings(review, lambda each: fits(each.code))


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
