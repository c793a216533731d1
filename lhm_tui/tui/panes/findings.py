"""The Findings screen: causes, the worst first, each of which opens to its findings."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType

from lhm_tui.errors import RefusedError
from lhm_tui.model import Finding
from lhm_tui.model.kinds import kind_of
from lhm_tui.review import changes, query, summary, triage
from lhm_tui.review.bulk import Place
from lhm_tui.text import count
from lhm_tui.tui import describe
from lhm_tui.tui.flow_app import flow
from lhm_tui.tui.panes.place_keys import PlacePane, settling_keys
from lhm_tui.tui.spans import BLANK, BOLD, DIM, FILL, HANG, LINK, PLAIN, SEVERITY, Line, diff_lines, labelled

_MEMBERS_IN_DETAILS = 200
_SUBJECT_CELLS = 14
_ACCEPTED = "accepted"


class Row(NamedTuple):
    key: tuple[Hashable, ...]
    depth: int
    label: str
    findings: list[Finding]
    is_group: bool

    @property
    def is_accepted(self) -> bool:
        return self.key[0] == _ACCEPTED


class FindingsPane(PlacePane[Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", key_display="enter", tooltip="Open a cause, or go to a finding's place"),
        *settling_keys(show=True),
        Binding("right,l", "fold(True)", show=False),
        Binding("left,h", "fold(False)", show=False),
    ]
    FILTER_HELP = "path, glob, owner:admin finding:unmapped-link; - negates"

    def __init__(self) -> None:
        super().__init__()
        self._open: set[Hashable] = set()
        self._reasons: dict[Finding, str] = {}
        self._causes: dict[str, list[triage.Cause]] = {}
        self._grouped_for: Hashable = None

    def _group(self, key: tuple[Hashable, ...], depth: int, label: str, causes: list[triage.Cause]) -> Iterator[Row]:
        found = [each for cause in causes for each in cause.findings]
        yield Row(key, depth, label, found, True)
        if key not in self._open:
            return
        for cause in causes:
            if len(causes) > 1 and len(cause.findings) > 1:
                yield from self._group((*key, cause.subject), depth + 1, cause.subject or "(others)", [cause])
            else:
                yield from (Row((*key, each), depth + 1, "", [each], False) for each in cause.findings)

    def _regroup(self) -> None:
        selection = query.select(self.review, self.filter_text) if self.filter_text else None
        self._reasons = dict(self.review.findings.accepted())
        pools = {"open": self.review.findings.open(), _ACCEPTED: iter(self._reasons)}
        self._causes = {state: triage.causes(summary.within(pool, selection)) for state, pool in pools.items()}

    def rows(self) -> Sequence[Row]:
        if self._grouped_for != (wanted := (self.review.version, self.filter_text)):
            self._regroup()
            self._grouped_for = wanted
        self.list.empty_text = "Nothing matches." if self.filter_text else "No findings."
        rows: list[Row] = []
        for state, found in self._causes.items():
            for key, group in groupby(found, key=lambda cause: cause[:2]):
                causes = list(group)
                rows += self._group((state, *key), 0, causes[0].kind.title, causes)
        return rows

    def identity(self, row: Row) -> Hashable:
        return row.key

    def heading(self) -> str:
        return summary.tally(self.review.findings.totals)

    def draw(self, row: Row) -> Line:
        first = row.findings[0]
        if not row.is_group:
            place = self.review.place(first.workflow, first.node)
            return [("     " + "  " * row.depth + place, PLAIN), (f"  {first.subject}", DIM)]
        sign = (" ok", DIM) if row.is_accepted else (f" {first.severity[0].upper()} ", SEVERITY[first.severity])
        fold = (f" {'  ' * row.depth}{'v' if row.key in self._open else '>'} ", DIM)
        label = (row.label, DIM if row.is_accepted else PLAIN)
        is_one_subject = not row.depth and first.subject == row.findings[-1].subject
        subject = (first.subject[:_SUBJECT_CELLS] if is_one_subject else "", LINK)
        return [("   ", PLAIN) if row.depth else sign, fold, label, FILL, subject, (f" {len(row.findings):>3,} ", BOLD)]

    def details(self, row: Row) -> Iterable[Line]:
        first, review = row.findings[0], self.review
        yield [
            (f"{first.severity} ", SEVERITY[first.severity]),
            (kind_of(first.code).title, BOLD),
            (f"  {first.code}", DIM),
        ]
        yield labelled("What", (f"{review.place(first.workflow, first.node)}: ", BOLD), (first.message, PLAIN), width=6)
        if row.is_accepted:
            yield labelled("Accepted", (self._reasons[first], PLAIN), ("  (a withdraws that)", DIM))
        else:
            yield from describe.explanation(review, first)
        yield BLANK
        workflow = review.workflows.get(first.workflow)
        if len(row.findings) > 1:
            yield [(f"And {count(len(row.findings) - 1, 'more finding')}:", DIM)]
            for each in row.findings[1:_MEMBERS_IN_DETAILS]:
                yield [
                    ("  ", PLAIN),
                    HANG,
                    (f"{review.place(each.workflow, each.node)}: ", BOLD),
                    (each.message, PLAIN),
                ]
        elif first.code == "edit-conflict" and (
            conflict := review.record.get((first.workflow, first.node, first.field))
        ):
            yield from diff_lines(changes.diff_of(conflict))
        elif workflow and (node := workflow.node(first.node)):
            yield from describe.node_lines(review, workflow, node, with_findings=False)

    def _row(self) -> Row:
        if not self.list.current:
            raise RefusedError("There is no finding here.")
        return self.list.current

    def findings_here(self) -> list[Finding]:
        return self._row().findings

    def places(self) -> list[Place]:
        if places := list(dict.fromkeys((each.workflow, each.node) for each in self.findings_here() if each.workflow)):
            return places
        raise RefusedError("This finding is about the whole package.")

    def place(self) -> Place:
        return self.places()[0]

    def action_fold(self, is_open: bool) -> None:
        if row := self.list.current:
            key = row.key if row.is_group and (is_open or row.key in self._open or not row.depth) else row.key[:-1]
            self.list.go_to(self.list.index_of(key) or 0)
            self._open.add(key) if is_open else self._open.discard(key)
            self.reload()

    @flow
    async def action_open(self) -> None:
        row = self._row()
        if row.is_group and len(row.findings) > 1:
            self.action_fold(row.key not in self._open)
        else:
            await self.desk.go_to(self.place())
