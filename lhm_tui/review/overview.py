"""How far a migration has come, as counts that each lead to a filter."""

from collections import Counter
from typing import NamedTuple

from lhm_tui.model import Severity
from lhm_tui.model.kinds import kind_of
from lhm_tui.review.session import Review


class Count(NamedTuple):
    label: str
    number: int
    query: str
    severity: Severity | None = None


class Section(NamedTuple):
    title: str
    rows: list[Count]


def _readiness(review: Review) -> list[Count]:
    held, waiting = len(review.held()), len(review.waiting())
    excluded = sum(each.excluded for each in review.workflows.values())
    return [
        Count("ready", len(review.workflows) - excluded - held - waiting, "is:ready"),
        Count("held by an open error", held, "is:error", Severity.ERROR),
        Count("downstream of a held one", waiting, "is:waiting", Severity.WARNING),
        Count("excluded", excluded, "is:excluded"),
    ]


def _node_types(review: Review) -> list[Count]:
    included = (each for each in review.workflows.values() if not each.excluded)
    pairs = Counter((node.source_type, node.type) for each in included for node in each.nodes)
    return [
        Count(f"{old} -> {new}" if old not in ("", new) else new, number, f'type:"{old or new}" type:"{new}"')
        for (old, new), number in pairs.most_common()
    ]


def _causes(review: Review) -> list[Count]:
    codes = Counter((each.severity, each.code) for each in review.findings.open()).most_common()
    return [
        Count(f"{severity}: {kind_of(code).title}", number, f"finding:{code}", severity)
        for wanted in Severity
        for (severity, code), number in codes
        if severity is wanted
    ]


def sections(review: Review) -> list[Section]:
    return [
        Section("Workflows", _readiness(review)),
        Section("Findings by cause", _causes(review)),
        Section("Node types", _node_types(review)),
    ]
