"""A ledger's SQLite file: private, versioned, and safe against a kill at any moment."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lhm_tui.errors import InputError, LhmError


class SqliteFile:
    """Safe to use from several threads, and to read while another process writes."""

    def __init__(self, path: Path, schema: str, version: int) -> None:
        """Two processes may both find the file new, so `schema` must bear being run twice."""
        self.path = path
        self._guard = threading.RLock()
        path.touch(0o600)
        with self._in_turn():
            self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
            if (found := self.run("pragma user_version")[0][0]) > version:
                raise InputError(f"{path}: written by a newer lhm (format {found}); upgrade to use it")
            self.run("pragma synchronous = normal")
            if not found:
                self.run("pragma journal_mode = wal")
                self._connection.executescript(f"begin immediate; {schema} pragma user_version = {version}; commit;")

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        try:
            with self._guard:
                yield
        except sqlite3.Error as error:
            raise LhmError(f"{self.path}: the ledger cannot be used ({error})") from error

    def run(self, statement: str, *values: object) -> list[Any]:
        with self._in_turn():
            return self._connection.execute(statement, values).fetchall()

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._in_turn():
            self._connection.executemany(statement, rows)

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """Every commit outlives a kill. A `durable` one outlives a power cut too, and waits for the disk."""
        with self._in_turn():
            self.run(f"pragma synchronous = {'full' if durable else 'normal'}")
            try:
                with self._connection:
                    self.run("begin immediate")
                    yield
            finally:
                self.run("pragma synchronous = normal")

    def close(self) -> None:
        with self._guard:
            self._connection.close()
