"""A review that someone sits at: its unsaved edits outlive the process, and others are told that it is open."""

from dataclasses import replace
from pathlib import Path
from typing import Self

from lhm_tui.model import DATAWORKS, Change, Estate, Progress, no_progress
from lhm_tui.model.links import Links
from lhm_tui.package.changes import merged
from lhm_tui.review import presence
from lhm_tui.review.edits import Edit, key_of
from lhm_tui.review.findings import Findings
from lhm_tui.review.journal import Entry, Journal, fingerprint, net_changes
from lhm_tui.review.session import Review, entry_of


class Desk(Review):
    _journal: Journal | None = None
    _claim: presence.Claim | None = None
    _unsaved: tuple[Change, ...] = ()
    is_preview = False

    @property
    def unsaved(self) -> int:
        """How many fields differ from the saved package."""
        return len(self._unsaved)

    @classmethod
    def empty(cls) -> Self:
        return cls(Estate(name="", engine=DATAWORKS), Path("(no package)"))

    @classmethod
    def preview(cls, headers: Estate, path: Path) -> Self:
        """Workflows without their nodes or findings, to look at while the package loads."""
        desk = cls(headers, path)
        desk.is_preview = True
        desk.links = Links()
        desk.findings = Findings(replace(headers, workflows={}, findings=()), desk.links, desk.record, {})
        return desk

    def sit_down(self, *, read_only: bool = False) -> None:
        """Claims the package and brings back unsaved edits. If someone else is editing it, we only read."""
        self._claim = presence.Claim(self.path, editing=not read_only, is_export=not self.package)
        if read_only:
            self.read_only = "opened with --read-only"
        elif other := presence.editor(self.path):
            self.read_only = f"{other} is editing it"
            self._claim.release()
            self._claim = presence.Claim(self.path, editing=False, is_export=not self.package)
        else:
            journal = Journal(self.path)
            self._recover(journal)
            self._journal = journal

    def leave(self) -> None:
        if self._claim:
            self._claim.release()

    def _recover(self, journal: Journal) -> None:
        edited_fingerprint, entries = journal.read()
        if edited_fingerprint == self._fingerprint:
            for entry in entries:
                self._repeat(entry)
        elif entries:
            self.carry("Recovered edits", net_changes(entries), {})
            entries = [entry_of("do", step) for step in self.done]
            journal.rewrite(entries, self._fingerprint)
        self._unsaved = net_changes(entries)

    def _repeat(self, entry: Entry) -> None:
        stack = {"undo": self.done, "redo": self.undone}.get(entry.action)
        if stack and entry_of(entry.action, stack[-1]) == entry:
            self.undo() if entry.action == "undo" else self.redo()
            return
        # A new step, or the undoing of one from before the last save, which the journal no longer holds.
        draft = self.draft()
        for change in entry.changes:
            draft.put(Edit(*key_of(change), change.after))
        self.commit(entry.label, draft)

    def _remember(self, entry: Entry) -> None:
        if self._journal:
            self._journal.append(entry, self._fingerprint)
            self._unsaved = merged(self._unsaved, entry.changes)

    def save_as(self, out: Path, progress: Progress = no_progress) -> str:
        """Saves, and goes on with the saved package as the open one."""
        note = self.save(out, progress)
        self.discard_unsaved()
        if self._journal:
            self.leave()
            self.path, self._fingerprint = out, fingerprint(out)
            self._claim = presence.Claim(out, editing=True)
            self._journal = Journal(out)
            self._journal.clear()
        return note

    def discard_unsaved(self) -> None:
        """Forgets the journal. What is in memory stays."""
        if self._journal:
            self._journal.clear()
        self._unsaved = ()
