"""The files of one target under the state folder: its SQLite database and its lock."""

from collections.abc import Iterator
from contextlib import contextmanager

from lhm_tui.dataworks.target import Target
from lhm_tui.files.locks import holding, is_locked
from lhm_tui.files.sqlite import SqliteFile
from lhm_tui.files.state import state_folder

_FORMAT = 1
_SCHEMA = """
create table if not exists written (
    path text primary key, local_id text, remote_id text, ids blob, outputs blob, modified text,
    sent_checksum text, landed_digest text, complete integer, sent blob, landed blob
);
create table if not exists pending (path text primary key, sent blob, before blob, before_id text, job text, at real);
create table if not exists deployed (remote_id text primary key, digest text, pipeline text, done integer);
create table if not exists snapshots (
    id integer primary key, batch integer, path text, remote_id text, ours integer, spec blob
);
create table if not exists runs (
    id integer primary key, batch integer, kind text, package text, started real, state text default 'running',
    wish text default '', message text default '', calls integer default 0, rate real default 0,
    seconds_left real default 0, output text default ''
);
create table if not exists items (
    workflow text primary key, position integer, path text, action text, status text, detail text,
    remote_id text, request_id text, change integer
);
create index if not exists items_by_change on items (change);
create table if not exists facts (name text primary key, value real);
"""


class Database(SqliteFile):
    """Any number may read while one process, the holder of the lock, writes."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.folder = state_folder("targets", target.key)
        super().__init__(self.folder / "ledger.sqlite", _SCHEMA, _FORMAT)

    @contextmanager
    def locked(self) -> Iterator[None]:
        refusal = f"another submit to {self.target.label} is running; `lhm status` follows, pauses or stops it"
        with holding(self.folder / "lock", 0.5, refusal):
            self.run("update runs set state = 'interrupted' where state = 'running'")
            yield

    def is_locked(self) -> bool:
        return is_locked(self.folder / "lock")
