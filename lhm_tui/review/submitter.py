"""One open package's dealings with one target, for a front end where a person looks at the plan before it runs."""

import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from lhm_tui.dataworks.board import Board
from lhm_tui.dataworks.database import Database
from lhm_tui.dataworks.ledger import Ledger
from lhm_tui.dataworks.plan import Item, Plan
from lhm_tui.dataworks.rollback import restorable
from lhm_tui.dataworks.sandbox.service import ensure_sandbox, sandbox_ledger
from lhm_tui.dataworks.session import open_session
from lhm_tui.dataworks.standing import Action
from lhm_tui.dataworks.target import Target, load_target
from lhm_tui.errors import RefusedError
from lhm_tui.files.state import state_folder
from lhm_tui.model import Progress
from lhm_tui.review import submit_process, submitting
from lhm_tui.review.plan_diff import diff_lines
from lhm_tui.review.session import Review

_RECENT_SECONDS = 24 * 3600


class _Inputs(NamedTuple):
    version: int
    target: Target
    type_table: bytes


class Submitter:
    def __init__(self, review: Review, config: Path | None) -> None:
        """Without a config, the target is the user's sandbox, which is started when it is needed."""
        self.review, self.config = review, config
        self.target = self._load()
        self.accepted: set[str] = set()
        self.plan: Plan | None = None
        self.only: frozenset[str] | None = None
        self._estate = review.live
        self._boards: dict[str, Board] = {}
        self._planned_with: _Inputs | None = None

    def _load(self) -> Target:
        return load_target(self.config) if self.config else sandbox_ledger()

    def _reach(self) -> Target:
        self.target = self._load()
        return self.target if self.config else ensure_sandbox()

    def _inputs(self) -> _Inputs:
        table = (target := self._load()).type_table
        return _Inputs(self.review.version, target, table.read_bytes() if table and table.is_file() else b"")

    @property
    def board(self) -> Board:
        if self.target.key not in self._boards:
            self._boards[self.target.key] = Board(Database(self.target))
        return self._boards[self.target.key]

    def is_running(self) -> bool:
        """Whether any package is being submitted to the target. Brings `board` up to date."""
        self.board.refresh()
        return bool(self.board.run and self.board.run.is_live)

    @property
    def has_just_run(self) -> bool:
        """Whether the run on `board` is this package's, from the last day."""
        run, package = self.board.run, submitting.package_key(self.review)
        return bool(run and run.package == package and time.time() - run.started < _RECENT_SECONDS)

    def make_plan(self, only: Collection[str] | None, progress: Progress, *, deploy: bool = False) -> None:
        """A deployment is planned on its own, and writes nothing."""
        earlier, self.plan = self.plan, None
        request = submitting.request_for(self.review, only, self.accepted, write=not deploy, deploy=deploy)
        self._planned_with, self._estate = self._inputs(), self.review.estate
        with open_session(self._reach()) as session:
            plan = session.plan(self._estate, request, progress)
        if earlier:
            # A choice stands only for the very version in DataWorks that it was made on.
            same = {
                key
                for key, it in plan.compared.items()
                if key in earlier.compared and earlier.compared[key].seen == it.seen
            }
            plan = plan.settled(earlier.overwrite & same, earlier.keep & same)
        self.plan, self.only = plan.worked_out(), None if only is None else frozenset(only)

    @property
    def is_edited(self) -> bool:
        return self._planned_with is not None and self._planned_with.version != self.review.version

    def outdated(self) -> str:
        """What has changed under the plan, if anything."""
        if self.is_edited:
            return "The package has been edited"
        if self._planned_with != self._inputs():
            return "The writer config or its node type table has changed"
        return "Another submit has run" if self.plan and self.plan.last_run != self.board.last_number else ""

    @property
    def conflicts(self) -> list[str]:
        return [key for key, item in self.plan.compared.items() if item.action is Action.CONFLICT] if self.plan else []

    def diff(self, plan: Plan, item: Item) -> list[str]:
        return diff_lines(self._estate, Ledger(self.board.database), plan, item)

    def _output(self) -> Path:
        """A rehearsal's results stay out of the project's folders."""
        if self.target.is_sandbox:
            return state_folder("rehearsals") / f"{self.review.path.resolve().stem}_WriterOutput.zip"
        return submitting.output_beside(self.review.path)

    def start(self) -> None:
        if not self.plan or (reason := self.outdated()):
            raise RefusedError(f"{reason if self.plan else 'Nothing has been planned'}; plan again")
        submit_process.start_submit(self._reach(), self.review.package, self._estate, self.plan, self._output())
        self.plan = None
        self.board.refresh()

    def restorable(self) -> tuple[int, list[str]]:
        return restorable(Ledger(self.board.database), lambda each: True)

    def is_latest(self, batch: int) -> bool:
        return batch == Ledger(self.board.database).latest_submit()

    def roll_back(self, batch: int, paths: list[str]) -> None:
        submit_process.start_rollback(self._reach(), batch, paths)
        self.plan = None
