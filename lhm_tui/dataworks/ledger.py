"""What we wrote to a target, what is on its way there, and what it replaced."""

import time
import zlib
from typing import NamedTuple

import orjson

from lhm_tui.dataworks.database import Database
from lhm_tui.dataworks.workspace import Copy


def pack(copy: Copy | None) -> bytes | None:
    return zlib.compress(copy.spec, 1) if copy else None


def unpack(packed: bytes, remote_id: str = "", modified: str = "") -> Copy:
    return Copy(zlib.decompress(packed), remote_id, modified)


class Written(NamedTuple):
    local_id: str
    remote_id: str
    ids: dict[str, str]
    """DataWorks' id for each of the package's."""
    outputs: list[str]
    modified: str
    sent_checksum: str
    landed_digest: str
    complete: bool
    """False where something that was sent did not arrive, or something else stayed."""
    is_foreign: bool
    """It was found to match the package's, so nothing was sent."""


class Pending(NamedTuple):
    """An import that was sent, or was about to be, and has not been read back."""

    sent: Copy
    before: Copy | None
    job: str
    at: float


class Snapshot(NamedTuple):
    path: str
    ours: bool
    """Whether it was as we had written it."""
    copy: Copy


class Ledger:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._run = database.run

    def written(self) -> dict[str, Written]:
        """By path."""
        rows = self._run(
            f"select path, {', '.join(Written._fields[:-1])}, sent_checksum != '' and sent is null from written"
        )
        return {
            path: Written(local_id, remote_id, orjson.loads(ids), orjson.loads(outputs), *rest)
            for path, local_id, remote_id, ids, outputs, *rest in rows
        }

    def last_write(self, path: str) -> tuple[Copy | None, Copy | None]:
        """What was sent, and what was read back."""
        [(sent, landed)] = self._run("select sent, landed from written where path = ?", path) or [(None, None)]
        return sent and unpack(sent), landed and unpack(landed)

    def record(
        self,
        path: str,
        local_id: str,
        ids: dict[str, str],
        sent: Copy | None,
        landed: Copy,
        complete: bool,
        *,
        is_foreign: bool = False,
    ) -> None:
        """`sent` is None where what landed is ours, and yet not a whole copy of any package's workflow."""
        row = (path, local_id, landed.id, orjson.dumps(ids), orjson.dumps(landed.outputs), landed.modified)
        with self.database.transaction():
            rest = (
                sent.checksum if sent else "",
                landed.digest,
                complete,
                None if is_foreign else pack(sent),
                pack(landed),
            )
            self._run("replace into written values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row, *rest)
            self.clear_pending(path)

    def distrust(self, path: str) -> None:
        """Makes even a plan that saves calls read it."""
        self._run("update written set complete = 0 where path = ?", path)

    def disown(self, path: str) -> None:
        """What is there now is someone else's work."""
        self._run("delete from written where path = ?", path)
        self.clear_pending(path)

    def pending(self) -> dict[str, Pending]:
        return {
            path: Pending(unpack(sent), before and unpack(before, before_id), job, at)
            for path, sent, before, before_id, job, at in self._run("select * from pending")
        }

    def mark_pending(self, path: str, sent: Copy, before: Copy | None) -> None:
        row = (path, pack(sent), pack(before), before and before.id, time.time())
        self._run("replace into pending values (?, ?, ?, ?, '', ?)", *row)

    def note_job(self, path: str, job: str) -> None:
        self._run("update pending set job = ? where path = ?", job, path)

    def clear_pending(self, path: str) -> None:
        self._run("delete from pending where path = ?", path)

    @property
    def longest_job(self) -> float:
        return float(self._run("select coalesce(max(value), 0) from facts where name = 'longest job'")[0][0])

    def note_job_seconds(self, seconds: float) -> None:
        if seconds > self.longest_job:
            self._run("replace into facts values ('longest job', ?)", seconds)

    def save_snapshot(self, batch: int, path: str, copy: Copy, ours: bool) -> None:
        """Of what is about to be replaced. It may have been deployed in the console, so no pipeline of ours counts."""
        with self.database.transaction(durable=True):
            self._run("insert into snapshots values (null, ?, ?, ?, ?, ?)", batch, path, copy.id, ours, pack(copy))
            self._run("update deployed set digest = '' where remote_id = ?", copy.id)

    def snapshot_paths(self) -> list[tuple[int, str, float, str]]:
        """The batch, its kind and start time, and the path of each, newest first."""
        return self._run(
            "select distinct snapshots.batch, kind, started, path from snapshots "
            "join runs on runs.id = snapshots.batch order by 1 desc, 4"
        )

    def latest_submit(self) -> int:
        """Its batch, or 0."""
        return self._run("select max(batch) from runs where kind = 'submit'")[0][0] or 0

    def snapshot(self, batch: int, path: str) -> Snapshot:
        """Someone else's latest work if the batch replaced any; else the state that it began from."""
        [(remote_id, ours, spec)] = self._run(
            "select remote_id, ours, spec from snapshots where batch = ? and path = ? "
            "order by ours, case when ours then id else -id end limit 1",
            batch,
            path,
        )
        return Snapshot(path, bool(ours), unpack(spec, remote_id))

    def deployment(self, remote_id: str) -> tuple[str, str, bool]:
        """The digest of the version last handed to a pipeline, that pipeline's id, and whether it succeeded."""
        rows = self._run("select digest, pipeline, done from deployed where remote_id = ?", remote_id)
        return (rows[0][0], rows[0][1], bool(rows[0][2])) if rows else ("", "", False)

    def note_deployment(self, remote_id: str, digest: str, pipeline: str, *, done: bool) -> None:
        self._run("replace into deployed values (?, ?, ?, ?)", remote_id, digest, pipeline, done)
