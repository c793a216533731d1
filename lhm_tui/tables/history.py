"""Runs and their results. Each is recorded as it arrives, so that a screen can follow a run in another process."""

import threading
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import orjson

from lhm_tui.errors import RefusedError
from lhm_tui.tables.store import Store


class Status(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    DROPPED = "dropped"
    SKIPPED = "skipped"
    PLANNED = "planned"
    SCHEMA = "schema"
    DATA = "copying"
    VERIFYING = "verifying"
    DONE = "done"
    PASSED = "passed"
    KEPT = "kept"
    CONFLICT = "conflict"
    FAILED = "failed"
    NOTE = "note"

    @property
    def is_trouble(self) -> bool:
        return self in (Status.CONFLICT, Status.FAILED)

    @property
    def is_under_way(self) -> bool:
        return self in (Status.SCHEMA, Status.DATA, Status.VERIFYING)


class Item(NamedTuple):
    """What one run did with one table or partition."""

    table: str
    target: str
    status: Status
    partition: str = ""
    action: str = ""
    rows: int | None = None
    detail: str = ""
    copy_seconds: float | None = None
    verify_seconds: float | None = None
    lines: tuple[str, ...] = ()
    """More to read: columns and partitions, or sample rows."""


class Run(NamedTuple):
    number: int
    command: str
    started: float
    ended: float | None
    state: str
    """`running`, `done`, `failed`, `stopped`, or `interrupted` where its process died."""
    summary: str


def tally(items: Iterable[Item]) -> str:
    totals = Counter(item.status for item in items)
    return ", ".join(f"{totals[status]:,} {status}" for status in Status if totals[status]) or "nothing in scope"


def when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


class Recorder:
    """One run, while the target is locked."""

    def __init__(self, store: Store, scenario: Path, command: str) -> None:
        self._store = store
        self._guard = threading.Lock()
        self.items: list[Item] = []
        store.run("UPDATE runs SET state = 'interrupted' WHERE state = 'running'")
        values = str(scenario.resolve()), command, time.time()
        store.run("INSERT INTO runs VALUES (NULL, ?, ?, ?, NULL, 'running', '')", *values)
        [(self.number,)] = store.run("SELECT last_insert_rowid()")

    def add(self, items: Iterable[Item]) -> range:
        """Returns their positions."""
        with self._guard:
            start = len(self.items)
            self.items.extend(items)
            positions = range(start, len(self.items))
        self.update({position: self.items[position] for position in positions})
        return positions

    def update(self, items: Mapping[int, Item]) -> None:
        for position, item in items.items():
            self.items[position] = item
        rows = [(self.number, position, orjson.dumps(tuple(item))) for position, item in items.items()]
        with self._store.transaction():
            self._store.run_many("INSERT OR REPLACE INTO items VALUES (NULL, ?, ?, ?)", rows)

    def say(self, summary: str) -> None:
        self._store.run("UPDATE runs SET summary = ? WHERE number = ?", summary, self.number)

    @property
    def is_asked_to_stop(self) -> bool:
        return bool(self._store.get("stop", str(self.number)))

    def end(self, state: str, summary: str) -> None:
        values = time.time(), state, summary, self.number
        self._store.run("UPDATE runs SET ended = ?, state = ?, summary = ? WHERE number = ?", *values)


def runs(store: Store, scenario: Path) -> list[Run]:
    """The scenario's runs, oldest first."""

    def read() -> list[Run]:
        query = "SELECT number, command, started, ended, state, summary FROM runs WHERE scenario = ? ORDER BY 1"
        return [Run(*row) for row in store.run(query, str(scenario.resolve()))]

    found = read()
    if found and found[-1].state == "running" and not store.is_busy:
        # Read again, since it may have ended just now.
        dead = found[-1].number
        found = [
            run._replace(state="interrupted") if (run.number, run.state) == (dead, "running") else run for run in read()
        ]
    return found


def ask_to_stop(store: Store, scenario: Path) -> None:
    """Through the record, since a process id may since have passed to another program."""
    found = runs(store, scenario)
    if not (found and found[-1].state == "running"):
        raise RefusedError(f"{scenario}: nothing is running")
    store.put("stop", [(str(found[-1].number), True)], alone=True)


def items_of(store: Store, run: int, after: int = 0) -> tuple[dict[int, Item], int]:
    """The items that changed since `after`, by position, and what to pass as `after` next time."""
    items = {}
    query = "SELECT change, position, body FROM items WHERE run = ? AND change > ? ORDER BY position"
    for change, position, body in store.run(query, run, after):
        item = Item(*orjson.loads(body))
        items[position] = item._replace(status=Status(item.status), lines=tuple(item.lines))
        after = max(after, change)
    return items, after
