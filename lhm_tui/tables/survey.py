"""Snapshots: each partition's fingerprint, size and times, read again only where it may have changed."""

import time
from collections.abc import Callable
from typing import NamedTuple

from lhm_tui.tables.shapes import EMPTY, Fingerprint, Key, Part
from lhm_tui.tables.store import Store
from lhm_tui.tables.view import View

Choice = Callable[[dict[Key, Part]], list[Key]]


class Snapshot(NamedTuple):
    at: float
    columns: list[list[str]]
    parts: dict[Key, Part]

    def changes(self, earlier: Snapshot) -> tuple[list[Key], list[Key], list[Key]]:
        """The partitions that are new, changed and gone."""
        old = earlier.parts
        return (
            [key for key in self.parts if key not in old],
            [key for key, part in self.parts.items() if key in old and _differ(part, old[key])],
            [key for key in old if key not in self.parts],
        )


def _differ(one: Part, other: Part) -> bool:
    if one.fingerprint is None or other.fingerprint is None:
        return one.stamp != other.stamp
    return one.fingerprint != other.fingerprint


class Surveyor:
    """Keeps the latest snapshot of one view of a table."""

    def __init__(self, store: Store, shelf: str, view: View) -> None:
        self._store, self._shelf, self._view = store, f"snapshots {shelf}", view
        self._name = " ".join([view.table.name.folded, *view.layout])
        self.earlier: Snapshot | None = None
        if body := store.get(self._shelf, self._name):
            parts = {
                tuple(key): Part(tuple(created), tuple(updated), found and Fingerprint.parse(found), size, stamp)
                for key, created, updated, found, size, stamp in body["parts"]
            }
            self.earlier = Snapshot(body["at"], body["columns"], parts)

    def take(self, choose: Choice = list) -> Snapshot:
        """Where the engine lists partitions, only those that `choose` picks are read."""
        view, now = self._view, time.time()
        own = [view.table.column(name) for name in view.table.partitioned_by]
        listed = view.engine.partitions(view.table) if own == list(view.by) else None
        columns = [[column.name, column.type] for column in view.columns]
        parts = self._scan(now) if listed is None else self._fill(listed, choose, columns)
        rows = [(key, *part[:2], part.fingerprint and str(part.fingerprint), *part[3:]) for key, part in parts.items()]
        self._store.put(self._shelf, [(self._name, {"at": now, "columns": columns, "parts": rows})])
        return Snapshot(now, columns, parts)

    def _scan(self, now: float) -> dict[Key, Part]:
        """With no times from the engine, a change is dated between the last snapshot and this one."""
        old = self.earlier.parts if self.earlier else {}
        since = (self.earlier.at if self.earlier else 0.0, now)
        parts = {}
        for key, fingerprint in self._view.fingerprints().items():
            part = old.get(key, Part(since, since))
            parts[key] = part if part.fingerprint == fingerprint else Part(part.created, since, fingerprint)
        return parts

    def _fill(self, parts: dict[Key, Part], choose: Choice, columns: list[list[str]]) -> dict[Key, Part]:
        old = self.earlier.parts if self.earlier and self.earlier.columns == columns else {}
        for key, part in parts.items():
            if part.stamp and key in old and old[key].stamp == part.stamp:
                parts[key] = part._replace(fingerprint=old[key].fingerprint)
        unread = [key for key in choose(parts) if key in parts and parts[key].fingerprint is None]
        found = self._view.fingerprints(unread)
        return parts | {key: parts[key]._replace(fingerprint=found.get(key, EMPTY)) for key in unread}
