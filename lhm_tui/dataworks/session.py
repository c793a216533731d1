"""One process's turn at a target: it holds the lock, and plans, submits or rolls back."""

import asyncio
import signal
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from lhm_tui.dataworks import rollback
from lhm_tui.dataworks.board import Board, Row, Status
from lhm_tui.dataworks.client import Client
from lhm_tui.dataworks.database import Database
from lhm_tui.dataworks.deploying import Deployer
from lhm_tui.dataworks.failures import CallError, HaltError
from lhm_tui.dataworks.ledger import Ledger
from lhm_tui.dataworks.plan import Item, Plan
from lhm_tui.dataworks.planner import Planner, Request
from lhm_tui.dataworks.scheduler import Scheduler
from lhm_tui.dataworks.sending import Sender
from lhm_tui.dataworks.standing import Action
from lhm_tui.dataworks.target import Target
from lhm_tui.dataworks.workspace import Workspace
from lhm_tui.errors import LhmError, RefusedError
from lhm_tui.model import Estate, Progress, no_progress

_SETTLED = {Action.CONFLICT: Status.CONFLICT, Action.KEEP: Status.KEPT, Action.HELD: Status.HELD}


def _first_row(item: Item) -> Row:
    status = Status.QUEUED if item.action.writes else _SETTLED.get(item.action, item.status)
    return Row(item.workflow, item.path, item.action, status, item.reason, item.remote_id)


class Session:
    def __init__(self, database: Database, runner: asyncio.Runner) -> None:
        self._runner = runner
        self._client = Client(database.target, database.folder / "last-call")
        self._workspace = Workspace(self._client)
        self.ledger, self.board = Ledger(database), Board(database)

    def close(self) -> None:
        self._runner.run(self._client.close())

    def _run[T](self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return self._runner.run(work)
        except CallError as error:
            raise LhmError(f"{self._client.target.label}: {error.with_advice}") from None

    def plan(self, estate: Estate, request: Request, progress: Progress = no_progress) -> Plan:
        return self._run(Planner(estate, request, self._workspace, self.ledger).plan(progress))

    def _on_signal(self) -> None:
        """The first lets what is in flight finish. The second does not wait, which is as safe as a kill."""
        if self.board.run and self.board.run.wish == "stop":
            self._client.halt("Stopped at once. The same command carries on from here")
        self.board.ask("stop")
        self.board.run = self.board.latest()

    async def _drive(self, work: Callable[[Scheduler], Awaitable[None]]) -> str:
        loop, scheduler = asyncio.get_running_loop(), Scheduler(self._client, self.board)
        is_main = threading.current_thread() is threading.main_thread()
        stoppers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if is_main else ()
        heeded = [each for each in stoppers if signal.getsignal(each) != signal.SIG_IGN]
        for each in heeded:
            loop.add_signal_handler(each, self._on_signal)
        try:
            await work(scheduler)
        except (HaltError, CallError) as error:
            return str(error)
        finally:
            for each in heeded:
                loop.remove_signal_handler(each)
        return scheduler.stopped

    def _carry_out(
        self,
        kind: str,
        package: Sequence[str],
        rows: Iterable[Row],
        work: Callable[[Scheduler], Awaitable[None]],
        save: Callable[[list[Row]], str] | None = None,
    ) -> None:
        self.board.begin(kind, package, rows)
        stopped = self._run(self._drive(work))
        for row in list(self.board.rows.values()):
            if row.status.is_open:
                detail = row.detail if row.status is Status.QUEUED else "cut short; the next run looks at what arrived"
                self.board.post(row.workflow, Status.STOPPED, detail)
        state = "stopped" if stopped else "finished"
        try:
            output = save(list(self.board.rows.values())) if save else ""
        except LhmError as error:
            self.board.end(state, ". ".join(filter(None, (stopped, str(error)))))
        else:
            self.board.end(state, stopped, output)

    def submit(
        self, estate: Estate, plan: Plan, save: Callable[[list[Row]], str] | None = None, *, reviewed: bool = False
    ) -> None:
        """`save` stores the results before the run is marked as over, and returns where."""
        if self.board.last_number != plan.last_run:
            raise RefusedError("another submit has run since this plan was made; plan again")
        self._client.calls = max(self._client.calls, plan.spent)
        parts = (plan, self._workspace, self.ledger, self.board)

        async def work(scheduler: Scheduler) -> None:
            sender = Sender(estate, *parts, reviewed=reviewed)
            await sender.prepare()
            await scheduler.run(sender.steps())
            if plan.deploy and not scheduler.stopped:
                await scheduler.run(Deployer(*parts).steps())

        kind = "submit" if plan.write else "deploy"
        self._carry_out(kind, (plan.package, estate.name), map(_first_row, plan.items), work, save)

    def roll_back(self, batch: int, paths: list[str], *, overwrite: bool = False) -> None:
        restorer = rollback.Restorer(batch, paths, self._workspace, self.ledger, self.board, overwrite=overwrite)
        self._carry_out(rollback.KIND, [f"run {batch}"], restorer.rows, lambda it: it.run(restorer.steps()))


@contextmanager
def open_session(target: Target) -> Iterator[Session]:
    with (
        closing(Database(target)) as database,
        database.locked(),
        asyncio.Runner() as runner,
        closing(Session(database, runner)) as session,
    ):
        yield session
