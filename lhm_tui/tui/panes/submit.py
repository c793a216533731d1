"""The Submit screen's keys."""

from collections.abc import Collection
from typing import ClassVar

from textual.binding import Binding, BindingType

from lhm_tui.dataworks.board import Wish
from lhm_tui.dataworks.standing import Action
from lhm_tui.errors import RefusedError
from lhm_tui.review import submitting
from lhm_tui.review.submitter import Submitter
from lhm_tui.tui.dialogs.choose import Confirm
from lhm_tui.tui.dialogs.show import Show
from lhm_tui.tui.flow_app import flow
from lhm_tui.tui.flows import submitting as questions
from lhm_tui.tui.panes.submit_view import SubmitView
from lhm_tui.tui.spans import prose


class SubmitPane(SubmitView):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "submit", key_display="enter", tooltip="Carry out this plan, after a question"),
        Binding("f", "settle", "settle", tooltip="Settle this conflict, or release this hold"),
        Binding("space", "wish('pause')", "pause", key_display="space", tooltip="Finish what is in flight, then wait"),
        Binding("r", "wish('')", "resume", tooltip="Go on after a pause"),
        Binding("x", "stop", "stop", tooltip="Finish what is in flight, then end"),
        Binding("R", "retry", "retry", tooltip="Plan again for what failed, was held or was not reached"),
        Binding("p", "plan", "plan", tooltip="Plan again: the marked or filtered workflows, or else all"),
        Binding("D", "deploy", "deploy", tooltip="Plan putting what was submitted on the schedule"),
        Binding("B", "roll_back", "roll back", tooltip="Put back what the last submit replaced"),
        Binding("d", "diff", "diff", show=False, tooltip="This workflow's diff, on the whole screen"),
        Binding("g", "go", "go there", show=False, tooltip="Go to this workflow"),
        Binding("t", "target", "target", tooltip="Choose a writer config, or the sandbox"),
    ]
    _last_scope: frozenset[str] | None = None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        wish = self._run.run.wish if self._run and self._run.run else ""
        if action in ("wish", "stop"):
            return self._is_live and wish != "stop" and parameters != (wish,)
        if action in ("submit", "settle", "diff"):
            return bool(self._items)
        if action == "retry":
            return bool(self._run and not self._is_live and not self._run.is_all_good)
        return not self._is_live or action not in ("plan", "deploy", "roll_back")

    def _scope(self) -> frozenset[str] | None:
        workflows = self.desk.workflows
        return frozenset(workflows.scope()) if workflows.marked or workflows.filter_text else None

    def _unfinished(self) -> list[str]:
        rows = self._run.rows.values() if self._run else ()
        return [row.workflow for row in rows if not row.status.is_good and row.workflow in self.review.workflows]

    def _use(self, submitter: Submitter) -> bool:
        """Whether there is a run to show: one that is going on, or this package's from the last day."""
        self._submitter, self.desk.target = submitter, submitter.target.short_label
        self._show(
            submitter.board if submitter.is_running() or (submitter.has_just_run and self._scope() is None) else None
        )
        return self._run is not None

    @flow
    async def entered(self) -> None:
        submitter, setup, scope = self._submitter, self.desk.setup, self._scope()
        last_scope, self._last_scope = self._last_scope, scope
        if not submitter:
            submitter = Submitter(self.review, setup.writer)
            is_chosen = setup.writer or setup.is_demo or submitter.is_running()
            await self._begin(submitter if is_chosen else await questions.choose_target(self.desk))
        elif not self._is_live and (scope != last_scope or (submitter.is_edited and submitter.target.is_sandbox)):
            # A real target's calls are rationed, so there an edit alone does not spend any.
            await self._plan(scope)

    async def _begin(self, submitter: Submitter | None) -> None:
        if submitter and not self._use(submitter):
            await self._plan(self._scope())

    async def _plan(self, only: Collection[str] | None, *, deploy: bool = False) -> bool:
        if not (submitter := self._submitter):
            await self._begin(await questions.choose_target(self.desk))
            return False
        if submitting.is_for_the_vendor(self.review):
            await questions.hand_to_vendor(self.desk)
            return False
        if self.review.live.needs_conversion and not self.review.is_vendors:
            raise RefusedError("This package is still in its source's form. c converts it.")
        if submitter.is_running():
            self._show(submitter.board)
            return False
        self._run, self._shown_plan, self._items = None, None, {}
        self.list.set_rows([])
        try:
            await self.desk.work(
                "Planning", lambda it: submitter.make_plan(only, it, deploy=deploy), in_background=True
            )
        finally:
            self.desk.target = submitter.target.short_label
            self._show(None)
        return True

    async def _start(self) -> None:
        submitter = self._submitter
        assert submitter and submitter.plan
        if reason := submitter.outdated():
            if await self.desk.dialog(Confirm("This plan is out of date", prose(f"{reason} since."), "Plan again")):
                await self._plan(submitter.only, deploy=submitter.plan.deploy)
        elif await questions.confirm_and_start(self.desk, submitter):
            self._show(submitter.board)
            self.list.go_to(0)

    @flow
    async def action_target(self) -> None:
        await self._begin(await questions.choose_target(self.desk))

    @flow
    async def action_plan(self) -> None:
        await self._plan(self._scope())

    @flow
    async def action_submit(self) -> None:
        if self._shown_plan:
            await self._start()

    @flow
    async def action_deploy(self) -> None:
        if await self._plan(self._scope(), deploy=True):
            await self._start()

    @flow
    async def action_retry(self) -> None:
        was_deploying = bool(self._run and self._run.run and self._run.run.kind == "deploy")
        if not (unfinished := self._unfinished()):
            self.desk.say("What did not land is not in this package.")
        elif await self._plan(unfinished, deploy=was_deploying):
            await self._start()

    @flow
    async def action_settle(self) -> None:
        submitter, item = self._submitter, self._items.get(self.list.current or "")
        if not (submitter and submitter.plan and item):
            self.desk.say("Move to a workflow that conflicts or is held.")
        elif item.workflow in submitter.conflicts:
            await questions.settle_conflict(self.desk, submitter, item)
            self.reload()
        elif item.codes:
            if await questions.accept_problems(self.desk, submitter, item):
                await self._plan(submitter.only, deploy=submitter.plan.deploy)
        elif item.action is Action.HELD:
            await self.desk.go_to((item.workflow, ""))
            self.desk.say(f"Held: {item.reason}")
        else:
            self.desk.say("There is nothing to settle here.")

    @flow
    async def action_roll_back(self) -> None:
        path = self._parts(self.list.current)[1] if self.list.current else ""
        if self._submitter and await questions.roll_back(self.desk, self._submitter, path):
            self._show(self._submitter.board)

    def _ask(self, wish: Wish) -> None:
        self.review.refuse_if_read_only()
        if self._run:
            self._run.ask(wish)
            self._show(self._run)

    @flow
    async def action_wish(self, wish: Wish) -> None:
        self._ask(wish)

    @flow
    async def action_stop(self) -> None:
        about = prose("What is in flight finishes first. Submitting again carries on from there.")
        if await self.desk.dialog(Confirm("Stop the run?", about, "Stop it")):
            self._ask("stop")

    @flow
    async def action_diff(self) -> None:
        if (row := self.list.current) is not None:
            await self.desk.dialog(Show("What the plan would change", lambda: self.details(row)))

    @flow
    async def action_go(self) -> None:
        if self.list.current in self.review.workflows:
            await self.desk.go_to((self.list.current, ""))
