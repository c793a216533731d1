"""What we remember of one target: snapshots, what we wrote there, and past runs."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import orjson

from lhm_tui.files.locks import holding, is_locked
from lhm_tui.files.sqlite import SqliteFile
from lhm_tui.tables.places import identity, state_file
from lhm_tui.tables.scenario import Scenario

_FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS documents (shelf TEXT, name TEXT, body BLOB, PRIMARY KEY (shelf, name));
CREATE TABLE IF NOT EXISTS runs (
    number INTEGER PRIMARY KEY, scenario TEXT, command TEXT, started REAL, ended REAL, state TEXT,
    summary TEXT
);
CREATE TABLE IF NOT EXISTS items (
    change INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, position INTEGER, body BLOB, UNIQUE (run, position)
);
"""


class Store(SqliteFile):
    """A power cut may lose the last records. Data without a record is only ever treated as someone else's."""

    def __init__(self, scenario: Scenario) -> None:
        self.origin = identity(scenario, scenario.source)
        super().__init__(state_file(scenario, "sqlite"), _SCHEMA, _FORMAT)

    def get(self, shelf: str, name: str) -> Any:
        rows = self.run("SELECT body FROM documents WHERE shelf = ? AND name = ?", shelf, name)
        return orjson.loads(rows[0][0]) if rows else None

    def shelf(self, shelf: str) -> dict[str, Any]:
        rows = self.run("SELECT name, body FROM documents WHERE shelf = ?", shelf)
        return {name: orjson.loads(body) for name, body in rows}

    def put(
        self, shelf: str, documents: Sequence[tuple[str, object]], *, alone: bool = False, durable: bool = False
    ) -> None:
        """With `alone`, whatever else is on the shelf goes."""
        rows = [(shelf, name, orjson.dumps(body, default=list)) for name, body in documents]
        with self.transaction(durable=durable):
            if alone:
                self.run("DELETE FROM documents WHERE shelf = ?", shelf)
            self.run_many("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", rows)

    def locked(self) -> AbstractContextManager[None]:
        """Holds the target for one run."""
        refusal = "another `lhm tables` is working on this target; wait for it or stop it"
        return holding(self.path.with_suffix(".lock"), 1, refusal)

    @property
    def is_busy(self) -> bool:
        return is_locked(self.path.with_suffix(".lock"))
