"""The Overview screen: readiness, causes and node types, each of which leads to its workflows."""

from collections.abc import Hashable, Iterable, Sequence
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType

from lhm_tui.review import overview, query, summary
from lhm_tui.review.overview import Count
from lhm_tui.text import count
from lhm_tui.tui import describe
from lhm_tui.tui.flow_app import flow
from lhm_tui.tui.panes.base import ListPane
from lhm_tui.tui.spans import BLANK, BOLD, DIM, FILL, GOOD, PLAIN, SEVERITY, Line

_BAR_CELLS = 12


class Row(NamedTuple):
    section: str
    counted: Count | None = None
    share: float = 0


class OverviewPane(ListPane[Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "show", "show them", key_display="enter", tooltip="List these workflows"),
    ]

    _counted: tuple[int, list[overview.Section]] | None = None

    def rows(self) -> Sequence[Row]:
        if not self._counted or self._counted[0] != self.review.version:
            self._counted = self.review.version, overview.sections(self.review)
        rows = []
        for title, counts in self._counted[1]:
            total = sum(each.number for each in counts) or 1
            wanted = [each for each in counts if self.filter_text.lower() in each.label.lower()]
            rows += [Row(title), *(Row(title, each, each.number / total) for each in wanted)]
        return rows

    def identity(self, row: Row) -> Hashable:
        return row.section, row.counted and row.counted.label

    def heading(self) -> str:
        return "Overview"

    def draw(self, row: Row) -> Line:
        if not row.counted:
            return [(f" {row.section}", BOLD)]
        label, number, _, severity = row.counted
        bar = ("#" * max(bool(number), round(row.share * _BAR_CELLS))).ljust(_BAR_CELLS)
        return [(f"   {label}", PLAIN), FILL, (f"{number:,} ", BOLD), (bar, SEVERITY[severity] if severity else GOOD)]

    def details(self, row: Row) -> Iterable[Line]:
        estate = self.review.live
        if not row.counted:
            yield from (
                [(estate.name, BOLD), (f"  from {estate.engine}", DIM)],
                [(summary.headline(self.review), PLAIN)],
            )
            assets = {"Data sources": estate.datasources, "Resources": estate.resources, "Functions": estate.functions}
            for title, listed in assets.items():
                if listed:
                    yield from (BLANK, [(title, BOLD)])
                    yield from ([(f"  {each.name}", PLAIN), FILL, (each.type, DIM)] for each in listed)
            return
        selection = query.select(self.review, row.counted.query)
        yield [(count(len(selection), "workflow"), BOLD), (f"  /{row.counted.query}", DIM)]
        for each in selection:
            yield [(self.review.workflows[each].path, PLAIN), *describe.badge(self.review.findings.of(each))]

    @flow
    async def action_show(self) -> None:
        if (row := self.list.current) and row.counted:
            await self.desk.show_tab("Workflows")
            self.desk.workflows.set_filter(row.counted.query)
