"""What the Submit screen shows: a plan, or a run, which it follows through the ledger."""

import time
from collections.abc import Iterable, Sequence

from lhm_tui.dataworks.board import Board
from lhm_tui.dataworks.plan import Item, Plan
from lhm_tui.dataworks.standing import Action
from lhm_tui.review.submitter import Submitter
from lhm_tui.text import count
from lhm_tui.tui.panes import submit_rows
from lhm_tui.tui.panes.base import ListPane
from lhm_tui.tui.spans import BLANK, BOLD, CAUTION, Line, diff_lines

_SUMMARY = ""
"""The first row. The others are workflow ids."""
_FOLLOW_SECONDS = 0.5
_BYTES_PER_SECOND = 3000
_LINE_OVERHEAD = 130


class SubmitView(ListPane[str]):
    FILTER_HELP = "Part of a path, status or reason"

    def __init__(self) -> None:
        super().__init__()
        self._submitter: Submitter | None = None
        self._shown_plan: Plan | None = None
        """The submitter's own may change in another thread."""
        self._items: dict[str, Item] = {}
        self._quiet_until = 0.0
        self._run: Board | None = None
        """Set while a run is shown, and not a plan."""

    def on_mount(self) -> None:
        self._timer = self.set_interval(_FOLLOW_SECONDS, self._follow, pause=True)

    @property
    def _is_live(self) -> bool:
        return bool(self._run and self._run.run and self._run.run.is_live)

    def _parts(self, row: str) -> tuple[str, str, str]:
        if self._run:
            return (found := self._run.rows[row]).status, found.path, found.detail
        assert self._shown_plan
        return submit_rows.word_for(self._shown_plan, item := self._items[row]), item.path, item.remark

    def rows(self) -> Sequence[str]:
        plan = self._shown_plan = self._submitter.plan if self._submitter and not self._run else None
        self._items = {item.workflow: item for item in plan.items} if plan else {}
        self.list.empty_text = "p makes a plan. Nothing is sent until you confirm it."
        self._show_banner()
        if self._run:
            ids = list(self._run.rows)
        elif plan:
            # What needs a decision comes first, and stays in its place once it has one.
            order = {Action.CONFLICT: 0, Action.HELD: 1, Action.UNCHANGED: 3}
            ids = sorted(self._items, key=lambda each: order.get(plan.compared[each].action, 2))
        else:
            return []
        if words := self.filter_text.lower().split():
            return [each for each in ids if all(word in " ".join(self._parts(each)).lower() for word in words)]
        return [_SUMMARY, *ids]

    def _show_banner(self) -> None:
        if submitter := self._submitter:
            self.banner.display = True
            if self._run:
                self.banner.show(submit_rows.run_banner(submitter.target, self._run))
            else:
                self.banner.show(
                    submit_rows.plan_banner(submitter.target, self._shown_plan, is_edited=submitter.is_edited)
                )

    def heading(self) -> str:
        if self._run and self._run.run:
            return self._run.run.kind.capitalize()
        only = self._submitter.only if self._submitter and self._items else None
        return "Plan" if only is None else f"Plan for {count(len(only), 'chosen workflow')}"

    def draw(self, row: str) -> Line:
        is_known = row in (self._run.rows if self._run else self._items)
        return submit_rows.row_line(*self._parts(row)) if is_known else [(" Summary" * (row == _SUMMARY), BOLD)]

    def details(self, row: str) -> Iterable[Line]:
        if not (submitter := self._submitter):
            return
        if self._run:
            found = self._run.rows.get(row)
            yield from submit_rows.row_details(found) if found else submit_rows.run_summary(submitter.target, self._run)
        elif (plan := self._shown_plan) and (item := self._items.get(row)):
            yield from (*submit_rows.item_details(plan, item), BLANK, *diff_lines(submitter.diff(plan, item)))
        elif plan:
            yield from submit_rows.plan_summary(submitter.target, plan)

    def _show(self, run: Board | None) -> None:
        self._run = run
        if run:
            run.refresh()
        self._timer.resume() if self._is_live else self._timer.pause()
        self.reload()
        self.desk.show_state()

    def _follow(self) -> None:
        if not (self._run and self.display) or time.monotonic() < self._quiet_until:
            return
        before = self._run.run
        changed, after = self._run.refresh(), self._run.run
        # The more lines go to the terminal, the longer it is left alone, so that a slow link keeps up.
        shown = set(self.list.rows[self.list.top : self.list.top + self.list.size.height])
        lines = len(shown) if self.filter_text else sum(row.workflow in shown for row in changed)
        self._quiet_until = time.monotonic() + (lines + 2) * (self.app.size.width + _LINE_OVERHEAD) / _BYTES_PER_SECOND
        if not (before and after) or (before.id, before.word) != (after.id, after.word) or self.filter_text:
            self._show(self._run)
            if after and after.message:
                self.desk.say(after.message, CAUTION)
            return
        self._show_banner()
        self.list.redraw()
        if any(row.workflow == self.list.current for row in changed):
            self.show_details()
