"""One open package: its current state, the steps that led there, and its findings."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from lhm_tui.errors import InputError, RefusedError
from lhm_tui.files.bundle import open_bundle
from lhm_tui.model import Change, Estate, Finding, Progress, Severity, Workflow, no_progress
from lhm_tui.model.links import Links, reachable
from lhm_tui.package import store
from lhm_tui.review.checks import check_missing
from lhm_tui.review.edits import DEPENDS, EXCLUDED, RULE, SOURCE, Edit, key_of
from lhm_tui.review.findings import Findings
from lhm_tui.review.journal import Action, Entry, fingerprint
from lhm_tui.review.record import ChangeRecord
from lhm_tui.text import count, some
lazy from lhm_tui.review import conflicts, guards, presence, replaced, validation
lazy from lhm_tui.review.draft import Draft, State, Step
lazy from lhm_tui.sources.pipeline import read_source


class Review:
    def __init__(self, estate: Estate, path: Path, package: store.Package | None = None) -> None:
        self.path = path
        self.package = package
        self.live = replace(estate, rules=None, changes=(), checked={})
        """The estate at no cost: its workflows follow each edit. `estate` is the whole of it, frozen."""
        self.workflows = self.live.workflows
        self.rules = estate.rules
        self.record = ChangeRecord(estate.changes)
        self.read_only = ""
        """Why edits are refused, if they are."""
        self.version = 0
        """Goes up with every step, undo and redo."""
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._checked = dict(estate.checked)
        self._fingerprint = fingerprint(path)

    @classmethod
    def open(cls, path: Path, progress: Progress = no_progress) -> Self:
        """A package, or a raw export, which is read first."""
        bundle = open_bundle(path)
        if store.is_package(bundle):
            package = store.open_package(bundle, progress)
            return cls(package.estate, path, package)
        return cls(read_source(path, progress=progress), path)

    @property
    def estate(self) -> Estate:
        """A snapshot that later edits do not reach."""
        return replace(self.live, rules=self.rules, changes=tuple(self.record), checked=self._checked)

    @property
    def is_vendors(self) -> bool:
        return bool(self.package and self.package.vendor)

    @cached_property
    def links(self) -> Links:
        return Links(self.workflows.values())

    @cached_property
    def findings(self) -> Findings:
        return Findings(self.live, self.links, self.record, self._checked, self.rules)

    def place(self, workflow_id: str, node_id: str = "") -> str:
        if not (workflow := self.workflows.get(workflow_id)):
            return "(package)"
        node = workflow.node(node_id) if node_id else None
        return f"{workflow.path} > {node.name}" if node else workflow.path

    def holds(self, accept: Collection[str] = ()) -> dict[str, str]:
        """Why each workflow with an open error is held back, leaving aside these codes, or `all`."""
        errors: dict[str, list[Finding]] = {}
        for each in () if "all" in accept else self.findings.open():
            if each.severity is Severity.ERROR and each.workflow and each.code not in accept:
                errors.setdefault(each.workflow, []).append(each)
        return {
            workflow_id: f"{count(len(found), 'open error')}: {some(list(dict.fromkeys(each.code for each in found)))}"
            for workflow_id, found in errors.items()
        }

    def held(self) -> set[str]:
        """The workflows with an open error."""
        return {each for each in self.workflows if self.findings.worst(each) is Severity.ERROR}

    def waiting(self) -> set[str]:
        """The included workflows that are not held themselves, and are downstream of one that is."""
        held = self.held()
        behind = reachable(held, self.links.downstream_ids)
        return {each for each in behind if each not in held and not self.workflows[each].excluded}

    def refuse_if_read_only(self) -> None:
        if self.read_only:
            raise RefusedError(f"Read-only: {self.read_only}")

    def draft(self, edits: Iterable[Edit] = ()) -> Draft:
        """What the edits would change, or an InputError for the first bad value."""
        draft = Draft(self.live, self.rules, self.record)
        for typed in edits:
            guards.refuse_unstorable(self.package, typed)
            is_on_item = typed.workflow and not typed.field.startswith(SOURCE)
            item = draft.item(typed.workflow, typed.node) if is_on_item else None
            # What a field held when it arrived may always be put back, however odd.
            is_revert = (row := self.record.get(key_of(typed))) and row.before == typed.value
            for edit in [typed] if is_revert else validation.cleaned(self.live, item, typed):
                draft.put(edit)
        return draft

    def edit(self, label: str, edits: Iterable[Edit]) -> list[Change]:
        """Makes the edits as one undo step, or none of them. Returns those that changed something."""
        draft = self.draft(edits)
        if any(change.field.startswith((EXCLUDED, DEPENDS)) for change in draft.changes):
            guards.refuse_stranding(self.workflows, self.links, draft, whole_groups=self.is_vendors)
        return self.commit(label, draft)

    def carry(self, label: str, changes: Iterable[Change], places: Mapping[tuple[str, str], str]) -> list[Change]:
        """Makes changes from another state of this estate, where they had these `places`. Clashes become conflicts."""
        draft = self.draft()
        for change in sorted(conflicts.unwound(changes), key=lambda each: not each.field.startswith((RULE, SOURCE))):
            if not change.field.startswith((RULE, SOURCE)):
                draft.convert_again()
            for edit in draft.carry(change, places.get(key_of(change)[:2], "")):
                draft.put(edit)
        return self.commit(label, draft)

    def commit(self, label: str, draft: Draft) -> list[Change]:
        """Takes a draft as it is, even one that strands a workflow."""
        if draft.changes:
            step = draft.finish(label)
            self._move(Entry("do", label, step.changes), step.after)
            self.done.append(step)
            self.undone.clear()
        return draft.changes

    def undo(self) -> Step:
        return self._travel("undo", self.done, self.undone)

    def redo(self) -> Step:
        return self._travel("redo", self.undone, self.done)

    def _travel(self, action: Action, taken_from: list[Step], added_to: list[Step]) -> Step:
        if not taken_from:
            raise RefusedError(f"Nothing to {action}")
        step = taken_from[-1]
        self._move(entry_of(action, step), step.before if action == "undo" else step.after)
        added_to.append(taken_from.pop())
        return step

    def _remember(self, entry: Entry) -> None:
        """Called before each move, which does not happen if this fails."""

    def _move(self, entry: Entry, state: State) -> None:
        self.refuse_if_read_only()
        self._remember(entry)
        pairs = [(self.workflows[workflow_id], new) for workflow_id, new in state.workflows.items()]
        self.workflows.update(state.workflows)
        self.rules = state.rules
        for key, change in state.record.items():
            self.record.put(key, change)
        self._follow(pairs, {key[0] for key in state.record})
        self.version += 1

    def _follow(self, pairs: list[tuple[Workflow, Workflow]], noted: set[str]) -> None:
        """Brings up to date whichever indexes have been built."""
        if "findings" in vars(self):
            self.findings.update(pairs, noted, self.rules)
            return
        vars(self).pop("links", None)
        for _, workflow in pairs:
            self._checked.pop(workflow.id, None)

    def save(self, out: Path, progress: Progress = no_progress) -> str:
        """Returns a note for the operator, if the file that was there had changes of its own."""
        presence.refuse_if_edited(out)
        is_in_place = out.resolve() == self.path.resolve()
        if is_in_place:
            if not self.package and not store.is_package(open_bundle(out)):
                raise InputError(f"{out} is the export itself; name a new file for the package")
            if fingerprint(out) != self._fingerprint:
                raise RefusedError(f"{out} has changed since it was opened; save to another file, or open it again")
        note = "" if is_in_place and self.package else replaced.keep_copy(out, self.record)
        self._checked |= check_missing(self.live, self._checked)
        if self.package:
            self.package.save(self.estate, out, progress)
        else:
            store.write_package(self.estate, out, progress)
        if is_in_place:
            self._fingerprint = fingerprint(out)
        return note


def entry_of(action: Action, step: Step) -> Entry:
    if action != "undo":
        return Entry(action, step.label, step.changes)
    return Entry(action, step.label, [replace(it, before=it.after, after=it.before) for it in reversed(step.changes)])
