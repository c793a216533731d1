"""A node's script and schedule in the source, beside those in DataWorks."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import ClassVar, cast

from rich.cells import cell_len
from textual.binding import Binding, BindingType
from textual.widget import Widget

from lhm_tui.errors import RefusedError
from lhm_tui.review import Review
from lhm_tui.review.bulk import Place
from lhm_tui.review.params import parse_time
from lhm_tui.review.side_by_side import Comparison, Side
from lhm_tui.text import visible
from lhm_tui.tui.dialogs.ask import Ask
from lhm_tui.tui.dialogs.base import Dialog
from lhm_tui.tui.flow_app import FlowApp, flow
from lhm_tui.tui.highlight import code_lines
from lhm_tui.tui.spans import BLANK, BOLD, DIM, LINK, PLAIN, Line, labelled, wrap
from lhm_tui.tui.widgets.bar import Bar
from lhm_tui.tui.widgets.text_view import TextView

_WIDE = 100
_GUTTER = " | "


def _schedule_lines(title: str, side: Side) -> Iterator[Line]:
    yield [(title, LINK), (f"  {side.type}", BOLD), (f"  {side.cron or 'no schedule'}", PLAIN)]
    if side.runs:
        runs = ", ".join(f"{run:%a %m-%d %H:%M}" for run in side.runs)
        yield labelled("Runs", (runs, PLAIN), (f" {side.runs[0].tzinfo}", DIM), width=5)


def _lines(title: str, side: Side | None, why_absent: str) -> Iterable[Line]:
    if side is None:
        return [[(title, LINK), (f"  {why_absent}", DIM)]]
    return chain(_schedule_lines(title, side), code_lines(side.code, side.type))


def _columns(left: Iterable[Line], right: Iterable[Line], width: int) -> Iterator[Line]:
    half = (width - len(_GUTTER)) // 2
    for pair in zip_longest(left, right, fillvalue=BLANK):
        for one, other in zip_longest(*(wrap(line, half) for line in pair), fillvalue=BLANK):
            used = sum(cell_len(visible(text)) for text, _ in one)
            yield [*one, (" " * (half - used) + _GUTTER, DIM), *other]


class SideBySide(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "step(1)", "next run", key_display="right"),
        Binding("left,h", "step(-1)", "earlier", key_display="left"),
        Binding("t", "pick_time", "time"),
        Binding("r", "toggle_values", "raw/filled"),
        Binding("n", "turn(1)", "next node"),
        Binding("p", "turn(-1)", show=False),
        Binding("escape,q,v", "cancel", "close", key_display="esc"),
    ]

    def __init__(self, review: Review, place: Place) -> None:
        workflow = review.workflows[place[0]]
        if not workflow.nodes:
            raise RefusedError("This workflow has no nodes.")
        super().__init__(workflow.path, full=True)
        self._tasks = workflow.nodes
        wanted = (index for index, node in enumerate(self._tasks) if (node.id == place[1] if place[1] else node.code))
        self._index = next(wanted, 0)
        self._comparison = Comparison(review.estate, workflow)
        self._filled = True
        self._heading, self._view = Bar(), TextView()

    def body(self) -> Iterable[Widget]:
        return self._heading, self._view

    def on_mount(self) -> None:
        self._show()

    def _show(self, *, keep_place: bool = True) -> None:
        node, comparison = self._tasks[self._index], self._comparison
        state = f"filled in for the run at {comparison.at:%a %Y-%m-%d %H:%M}" if self._filled else "as written"
        self._heading.show([(node.name, BOLD), (f"  {state}", PLAIN)])
        source, target = comparison.source(node, filled=self._filled), comparison.target(node, filled=self._filled)

        def lines() -> Iterable[Line]:
            left = _lines("Source", source, "has no such node in this package")
            right = _lines("DataWorks", target, "not converted yet")
            if self.app.size.width < _WIDE:
                return chain(left, [BLANK], right)
            return _columns(left, right, self._view.size.width)

        self._view.show(lines, keep_place=keep_place)

    def action_step(self, direction: int) -> None:
        self._comparison.step(direction)
        self._show()

    def action_toggle_values(self) -> None:
        self._filled = not self._filled
        self._show()

    def action_turn(self, direction: int) -> None:
        self._index = (self._index + direction) % len(self._tasks)
        self._show(keep_place=False)

    @flow
    async def action_pick_time(self) -> None:
        ask = Ask(
            "Run time", f"{self._comparison.at:%Y-%m-%d %H:%M}", check=lambda text: f"{parse_time(text):%A %F %T}"
        )
        if typed := await cast(FlowApp, self.app).dialog(ask):
            self._comparison.go_to(parse_time(typed))
            self._filled = True
            self._show()
