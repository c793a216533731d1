"""The live state of a target's latest run. The run posts to it; any other process reads it and leaves wishes."""

import time
from collections import Counter
from collections.abc import Iterable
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


def totals(rows: Iterable[Row]) -> str:
    counts = Counter(row.status for row in rows)
    return ", ".join(f"{counts[status]:,} {status}" for status in Status if counts[status]) or "no workflows"


class Board:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._seen = 0
        self.run: Run | None = None
        self.rows: dict[str, Row] = {}
        """By workflow id, in the plan's order."""

    @property
    def progress(self) -> tuple[int, int]:
        left = sum(row.status.is_open or row.status is Status.STOPPED for row in self.rows.values())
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
            self.rows, self._seen = {}, 0
        self.run = run
        found = self.database.run(
            f"select {', '.join(Row._fields)}, change from items where change > ? order by position", self._seen
        )
        self._seen = max((row[-1] for row in found), default=self._seen)
        changed = [Row(*row[:-1])._replace(status=Status(row[3])) for row in found]
        self.rows.update((row.workflow, row) for row in changed)
        if run and run.state == "interrupted":
            cut = [row._replace(status=Status.STOPPED) for row in self.rows.values() if row.status.is_open]
            self.rows.update((row.workflow, row) for row in cut)
            changed += cut
        return changed

    def ask(self, wish: Wish) -> None:
        self.database.run("update runs set wish = ? where state = 'running' and wish != 'stop'", wish)

    def begin(self, kind: str, package: str, rows: Iterable[Row]) -> Run:
        """For the holder of the lock, as are the methods below."""
        last, run = self.latest(), self.database.run
        number = last.id + 1 if last else 1
        carries_on = last and (last.kind, last.package) == (kind, package) and last.state != "finished"
        self.rows, self._seen = {row.workflow: row for row in rows}, 1
        with self.database.transaction():
            values = (number, last.batch if last and carries_on else number, kind, package, time.time())
            run("insert into runs (id, batch, kind, package, started) values (?, ?, ?, ?, ?)", *values)
            run("delete from items")
            for position, row in enumerate(self.rows.values()):
                run("insert into items values (?, ?, ?, ?, ?, ?, ?, ?, 1)", row.workflow, position, *row[1:])
        self.run = self.latest()
        assert self.run
        return self.run

    def post(self, workflow: str, status: Status, detail: str = "", remote_id: str = "", request_id: str = "") -> None:
        old = self.rows[workflow]
        row = Row(*old[:3], status, detail, remote_id or old.remote_id, request_id or old.request_id)
        self.rows[workflow] = row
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
