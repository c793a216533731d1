"""Starts runs in a process of their own, which outlives the terminal, and follows them through their records."""

import threading
from pathlib import Path

import orjson

from lhm_tui.errors import RefusedError
from lhm_tui.files.detached import Detached
from lhm_tui.tables.history import Item, Run, items_of, runs
from lhm_tui.tables.request import Request
from lhm_tui.tables.scenario import Scenario
from lhm_tui.tables.store import Store


class Monitor:
    """`poll` may run in another thread: it replaces `runs`, `run` and `items`, and never changes them in place."""

    def __init__(self, path: Path) -> None:
        self.scenario = Scenario.load(path)
        self.store = Store(self.scenario)
        self.runs: list[Run] = []
        self.run: Run | None = None
        self.items: dict[int, Item] = {}
        self.chosen: int | None = None
        """The number of the run to show. The latest by default."""
        self.failure = ""
        """Why the last process that we started died without recording a cause."""
        self._change = self._runs_before = 0
        self._process: Detached | None = None
        self._guard = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._process is not None or bool(self.runs and self.runs[-1].state == "running")

    def launch(self, request: Request) -> None:
        self.poll()
        if self.is_running or self.store.is_busy:
            raise RefusedError("A run is under way on this target. Wait for it, or stop it.")
        arguments = ["lhm_tui.tables.perform", str(self.scenario.path.absolute())]
        with self._guard:
            self._process = Detached(arguments, self.store.path.with_suffix(".log"), orjson.dumps(tuple(request)))
            self._runs_before = len(self.runs)
            self.chosen, self.failure = None, ""

    def poll(self) -> bool:
        """Returns whether anything changed."""
        with self._guard:
            before = self.runs, self.run, self._change, self._process
            status = self._process.exit_status if self._process else None
            self.runs = runs(self.store, self.scenario.path)
            if self._process and status is not None:
                if status and (len(self.runs) == self._runs_before or self.runs[-1].state == "interrupted"):
                    self.failure = f"{self._process.last_words or 'It was killed'} (see {self._process.log})"
                self._process = None
            run = next((run for run in reversed(self.runs) if self.chosen in (None, run.number)), None)
            is_same = run and self.run and run.number == self.run.number
            if run:
                changed, self._change = items_of(self.store, run.number, self._change if is_same else 0)
                if changed or not is_same:
                    self.items = (self.items if is_same else {}) | changed
            self.run = run
            return before != (self.runs, self.run, self._change, self._process)
