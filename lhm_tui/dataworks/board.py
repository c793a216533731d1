"""The live state of a target's latest run. The run posts to it; any other process reads it and leaves wishes."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from lhm_tui.dataworks.database import Database

Wish = Literal["", "pause", "stop"]


class Status(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    VERIFYING = "verifying"
    DEPLOYING = "deploying"
    DONE = "done"
    DEPLOYED = "deployed"
    UNCHANGED = "unchanged"
    KEPT = "kept"
    """A conflict that the operator settled for DataWorks' version."""
    DIFFERS = "differs"
    """Written, but DataWorks kept something that we did not send."""
    FAILED = "failed"
    CONFLICT = "conflict"
    HELD = "held"
    STOPPED = "stopped"

    @property
    def is_open(self) -> bool:
        return self in (Status.QUEUED, Status.SENDING, Status.VERIFYING, Status.DEPLOYING)

    @property
    def is_good(self) -> bool:
        return self in (Status.DONE, Status.DEPLOYED, Status.UNCHANGED, Status.KEPT)


class Row(NamedTuple):
    workflow: str
    path: str
    action: str
    status: Status
    detail: str = ""
    remote_id: str = ""
    request_id: str = ""

    @property
    def remark(self) -> str:
        return (
            f"{self.detail} (request {self.request_id})"
            if self.status is Status.FAILED and self.request_id
            else self.detail
        )


class Run(NamedTuple):
    id: int
    batch: int
    """The run that began the job which this one carries on. A rollback undoes a batch."""
    kind: str
    package: str
    """Its path, or in older runs its estate's name."""
    started: float
    state: str
    """`running`, `finished`, `stopped`, or `interrupted` if its process died."""
    wish: Wish
    message: str
    calls: int
    rate: float
    seconds_left: float
    output: str

    @property
    def is_live(self) -> bool:
        return self.state == "running"

    @property
    def word(self) -> str:
        return {"pause": "paused", "stop": "stopping"}.get(self.wish, self.state) if self.is_live else self.state

    @property
    def pace(self) -> str:
        return self.word if self.wish else f"{self.rate:.1f} calls/s, {duration(self.seconds_left)} left"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Board:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._seen = 0
        self.run: Run | None = None
        self.rows: dict[str, Row] = {}
        """By workflow id, in the plan's order."""
        self.counts: Counter[Status] = Counter()

    def _clear(self, seen: int) -> None:
        self.rows, self.counts, self._seen = {}, Counter(), seen

    def _put(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if old := self.rows.get(row.workflow):
                self.counts[old.status] -= 1
            self.counts[row.status] += 1
            self.rows[row.workflow] = row

    @property
    def totals(self) -> str:
        return ", ".join(f"{self.counts[it]:,} {it}" for it in Status if self.counts[it]) or "no workflows"

    @property
    def is_all_good(self) -> bool:
        return all(status.is_good for status in +self.counts)

    @property
    def progress(self) -> tuple[int, int]:
        left = sum(number for it, number in self.counts.items() if it.is_open or it is Status.STOPPED)
        return len(self.rows) - left, len(self.rows)

    def latest(self) -> Run | None:
        rows = self.database.run("select * from runs order by id desc limit 1")
        return Run(*rows[0]) if rows else None

    @property
    def last_number(self) -> int:
        """Of the latest run, or 0."""
        return run.id if (run := self.latest()) else 0

    def refresh(self) -> list[Row]:
        """Brings `run` and `rows` up to date, and returns the rows that changed."""
        run = self.latest()
        if run and run.is_live and not self.database.is_locked():
            run = self.latest()  # It may have finished just now.
            run = run._replace(state="interrupted") if run and run.is_live else run
        if run and (not self.run or self.run.id != run.id):
            self._clear(0)
        self.run = run
        found = self.database.run(
            f"select {', '.join(Row._fields)}, change from items where change > ? order by position", self._seen
        )
        self._seen = max((row[-1] for row in found), default=self._seen)
        changed = [Row._make((*row[:3], Status(row[3]), *row[4:-1])) for row in found]
        self._put(changed)
        if run and run.state == "interrupted":
            cut = [row._replace(status=Status.STOPPED) for row in self.rows.values() if row.status.is_open]
            self._put(cut)
            changed += cut
        return changed

    def ask(self, wish: Wish) -> None:
        self.database.run("update runs set wish = ? where state = 'running' and wish != 'stop'", wish)

    def begin(self, kind: str, package: Sequence[str], rows: Iterable[Row]) -> None:
        """For the holder of the lock, as are the methods below. The first of the names in `package` is recorded."""
        last, database = self.latest(), self.database
        number = last.id + 1 if last else 1
        carries_on = last and last.kind == kind and last.package in package and last.state != "finished"
        self._clear(1)
        self._put(rows)
        with database.transaction():
            values = (number, last.batch if last and carries_on else number, kind, package[0], time.time())
            database.run("insert into runs (id, batch, kind, package, started) values (?, ?, ?, ?, ?)", *values)
            database.run("delete from items")
            items = ((row.workflow, position, *row[1:]) for position, row in enumerate(self.rows.values()))
            database.run_many("insert into items values (?, ?, ?, ?, ?, ?, ?, ?, 1)", items)
        self.run = self.latest()

    def post(self, workflow: str, status: Status, detail: str = "", remote_id: str = "", request_id: str = "") -> None:
        old = self.rows[workflow]
        row = Row(*old[:3], status, detail, remote_id or old.remote_id, request_id or old.request_id)
        self._put([row])
        self._seen += 1
        self.database.run(
            "update items set status = ?, detail = ?, remote_id = ?, request_id = ?, change = ? where workflow = ?",
            *row[3:],
            self._seen,
            workflow,
        )

    def beat(self, calls: int, rate: float, seconds_left: float) -> Wish:
        statement = "update runs set calls = ?, rate = ?, seconds_left = ? where state = 'running'"
        self.database.run(statement, calls, rate, seconds_left)
        self.run = self.latest()
        return self.run.wish if self.run else ""

    def end(self, state: str, message: str, output: str = "") -> None:
        statement = "update runs set state = ?, message = ?, output = ?, rate = 0 where state = 'running'"
        self.database.run(statement, state, message, output)
        self.run = self.latest()
