"""The filter language: terms such as `sales/* type:DI -owner:admin code:"drop table"`, all of which must hold."""

import fnmatch
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from lhm_tui.errors import InputError
from lhm_tui.model import Node, Workflow
from lhm_tui.review.session import Review
from lhm_tui.review.terms import KEYS, Term, by_name

_TERM = re.compile(r"""(-?)(?:([A-Za-z]+)[:：])?(?:"([^"]*)"?|'([^']*)'?|([^\s"']*))\s*""")
_MOST_TERMS = 100
_Typed = tuple[bool, str, str]
"""Negated or not, key, value."""


class Match(NamedTuple):
    whole: bool
    """Whether the workflow itself matches, and not only some of its nodes."""
    nodes: Iterable[Node]


Selection = dict[str, Match]


def _parse(query: str) -> list[_Typed]:
    """Code is searched last, in what the cheap terms leave."""
    terms = [(bool(it[1]), (it[2] or "").lower(), it[3] or it[4] or it[5]) for it in _TERM.finditer(query.strip())]
    if len(terms) > _MOST_TERMS:
        raise InputError(f"a filter takes at most {_MOST_TERMS} terms")
    for _, key, _ in terms:
        if key and key not in KEYS:
            raise InputError(f"{key}: is not one of {', '.join(each + ':' for each in KEYS)}")
    return sorted((term for term in terms if term[2]), key=lambda term: term[1] == "code")


def searches_code(query: str) -> bool:
    return any(key == "code" for _, key, _ in _parse(query))


def _without(nodes: Iterable[Node], others: Iterable[Node]) -> Iterable[Node]:
    ids = {node.id for node in others}
    return [node for node in nodes if node.id not in ids] if ids else nodes


def _narrow(workflows: Mapping[str, Workflow], selection: Selection, term: Term, *, negated: bool) -> Selection:
    narrowed = {}
    test_workflow, test_nodes = term
    for workflow_id, match in selection.items():
        workflow = workflows[workflow_id]
        whole = bool(test_workflow and test_workflow(workflow))
        nodes = test_nodes(workflow, match.nodes, whole)
        if not negated:
            if whole and nodes is match.nodes:
                narrowed[workflow_id] = match
            elif nodes or (whole and match.whole):
                narrowed[workflow_id] = Match(whole and match.whole, nodes)
        elif test_workflow:
            if not (whole or nodes):
                narrowed[workflow_id] = match
        elif others := _without(match.nodes, nodes):
            narrowed[workflow_id] = Match(False, others)
    return narrowed


@lru_cache(maxsize=1)
def _remembered(review: Review, _version: int) -> dict[tuple[_Typed, ...], Selection]:
    """What the last query's first terms selected, since typing changes only its end."""
    in_order = sorted(review.workflows.values(), key=attrgetter("path"))
    return {(): {each.id: Match(True, each.nodes) for each in in_order}}


def select(review: Review, query: str) -> Selection:
    """In order of path. Not to be changed, since it may be shared."""
    terms, known = tuple(_parse(query)), _remembered(review, review.version)
    for stale in [each for each in known if each != terms[: len(each)]]:
        del known[stale]
    for done, (negated, key, value) in enumerate(terms):
        if terms[: done + 1] not in known:
            term = KEYS.get(key, by_name)(review, value)
            known[terms[: done + 1]] = _narrow(review.workflows, known[terms[:done]], term, negated=negated)
    return known[terms]


def matches_glob(name: str, glob: str) -> bool:
    return name == glob or fnmatch.fnmatchcase(name, glob)


def by_glob(review: Review, glob: str) -> list[str]:
    """The workflows whose full path matches, which must be some."""
    glob = glob.strip("/")
    if ids := [each.id for each in review.workflows.values() if matches_glob(each.path, glob)]:
        return ids
    named = [each.path for each in review.workflows.values() if glob.strip("*").lower() in each.path.lower()]
    raise InputError(f"no workflow's full path matches {glob}" + (f"; did you mean {named[0]}?" if named else ""))
