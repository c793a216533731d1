"""What a target table holds now, and which of it is ours to replace."""

from collections.abc import Sequence

from lhm_tui.tables.job import Job
from lhm_tui.tables.ledger import Claim, Entry
from lhm_tui.tables.pair import Pair
from lhm_tui.tables.rows import differing_rows
from lhm_tui.tables.shapes import Fingerprint, Key
from lhm_tui.tables.survey import Surveyor
from lhm_tui.tables.view import View
from lhm_tui.text import some


def whole(target: View) -> View:
    """With the columns that only the target has, since they too hold someone's data."""
    known = {column.folded for column in target.columns}
    return target.of([*target.columns, *(column for column in target.table.columns if column.folded not in known)])


class Holdings:
    def __init__(self, job: Job, pair: Pair, keys: Sequence[Key] | None) -> None:
        """Given `keys`, other partitions are read only if that costs nothing more."""
        self._job, self._pair = job, pair
        route, layout = pair.route, pair.source.layout
        earlier, self.entries = job.ledger.read(route.target)
        self.rival = ""
        """The other source table from which we copied this target, if any."""
        if earlier and earlier.owner != (job.store.origin, route.source.folded):
            self.rival = f"{'.'.join(earlier.source)} of {earlier.origin}"
            earlier, self.entries = None, {}
        is_split_anew = earlier is not None and earlier.layout != layout
        keys = None if is_split_anew else keys

        self.unread: set[Key] = set()
        self.found = self._survey("target", pair.target, keys) if pair.target else {}
        """Over the source's columns."""
        self.marks = (
            self._survey("whole target", whole(pair.target), keys) if pair.target and pair.extra else self.found
        )
        """Over all of the target's."""
        if is_split_anew:
            self.entries = self._entries_split_anew()
        self._lost = [column.folded for column in pair.extra if earlier and column.folded in earlier.columns]
        columns = [column.folded for column in pair.source.columns] + self._lost
        self.claim = Claim(job.store.origin, [*route.source[1:]], str(route.target), layout, columns)

    def _survey(self, shelf: str, view: View, keys: Sequence[Key] | None) -> dict[Key, Fingerprint]:
        parts = Surveyor(self._job.store, shelf, view).take(lambda parts: list(parts if keys is None else keys)).parts
        self.unread |= {key for key, part in parts.items() if part.fingerprint is None}
        return {key: part.fingerprint for key, part in parts.items() if part.fingerprint}

    def _entries_split_anew(self) -> dict[Key, Entry]:
        """Fingerprints add up, so a table that is all ours is known to be so however it is partitioned."""
        ours = Fingerprint.total(entry.mark for entry in self.entries.values() if entry.is_ours)
        if ours != Fingerprint.total(self.marks.values()):
            return {}
        return {key: Entry(mark, is_ours=True) for key, mark in self.marks.items()}

    def objection(self, key: Key) -> str:
        """Why the rows that the target has there are not ours to replace."""
        mark, found, entry = self.marks[key], self.found.get(key), self.entries.get(key, Entry())
        if self._lost and mark != found:
            return f"the source has dropped the column {some(self._lost)}, whose values the target would lose"
        if entry.is_ours and entry.mark == mark:
            return ""
        if entry.is_being_written and self._is_our_unfinished_write(key):
            return ""
        if entry.is_being_written and not self._job.engine.has_transactions:
            return "a copy was cut short there, and it has rows that the source lacks"
        if entry.is_ours:
            return "the target was changed after we wrote it"
        return "the target has rows that we did not write"

    def _is_our_unfinished_write(self, key: Key) -> bool:
        """After a kill in mid-write: it is what we were writing, or else a part of the source, which loses nothing."""
        source, target = self._pair.source, self._pair.target
        if target is None or self.marks[key] != self.found.get(key):
            return False
        return self.found[key] == self.entries[key].source or not differing_rows(source, target, [key], 0).surplus
