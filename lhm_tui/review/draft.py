"""Works out what some edits do, without touching the review that they are for."""

from contextlib import suppress
from dataclasses import dataclass, replace

from lhm_tui.errors import InputError
from lhm_tui.model import Change, Estate, Json, Lazy, Node, Progress, Workflow, no_progress
from lhm_tui.review import conflicts, rules
from lhm_tui.review.edits import (
    ACCEPT,
    CONFLICT,
    EXCLUDED,
    NOTES,
    RULE,
    SOURCE,
    Edit,
    Key,
    field_of,
    item_of,
    key_of,
    rule_entry,
    with_item,
)
from lhm_tui.review.merging import merged_text
from lhm_tui.review.record import ChangeRecord
lazy from lhm_tui.convert.sql import hook

_UNTOUCHED_BY_CONVERSION = (SOURCE, ACCEPT, EXCLUDED, CONFLICT + SOURCE)


@dataclass(frozen=True)
class State:
    """The parts of a review that one step touches, on one side of that step."""

    workflows: dict[str, Workflow]
    record: dict[Key, Change | None]
    rules: Json | None


@dataclass(frozen=True)
class Step:
    """One undo step."""

    label: str
    changes: list[Change]
    """What the operator asked for, with the values just before it."""
    before: State
    after: State


class MissingTargetError(InputError):
    pass


class Draft:
    def __init__(self, estate: Estate, rules: Json | None, record: ChangeRecord) -> None:
        self._estate = estate
        self._record = record
        self._rules = self._rules_before = rules
        self._workflows: dict[str, Workflow] = {}
        # Edited nodes wait here, so that a workflow is rebuilt once however many of its nodes change.
        self._nodes: dict[str, dict[str, Node]] = {}
        self._rows: dict[Key, Change | None] = {}
        self._stale: set[str] = set()
        self._recoded: dict[str, set[str]] = {}
        self.changes: list[Change] = []
        self.progress: Progress = no_progress

    def _workflow(self, workflow_id: str) -> Workflow:
        workflow = self._workflows.get(workflow_id) or self._estate.workflows.get(workflow_id)
        if workflow is None:
            raise MissingTargetError(f"no workflow has the id {workflow_id}")
        if edited := self._nodes.pop(workflow_id, None):
            workflow = self._workflows[workflow_id] = replace(workflow, nodes=tuple(edited.values()))
        return workflow

    def item(self, workflow_id: str, node_id: str) -> Workflow | Node:
        if not node_id:
            return self._workflow(workflow_id)
        if workflow_id not in self._nodes:
            self._nodes[workflow_id] = {node.id: node for node in self._workflow(workflow_id).nodes}
        if node_id not in self._nodes[workflow_id]:
            raise MissingTargetError(f"no node has the id {node_id}")
        return self._nodes[workflow_id][node_id]

    def _source_item(self, workflow_id: str, node_id: str) -> tuple[Workflow, Workflow | Node]:
        stored = self._workflow(workflow_id).original
        original = stored.get() if stored else None
        if not original or not (item := item_of(original, node_id)):
            raise MissingTargetError(f"the source has nothing with the id {node_id or workflow_id}")
        return original, item

    def _row(self, key: Key) -> Change | None:
        return self._rows[key] if key in self._rows else self._record.get(key)

    def value(self, key: Key) -> str | None:
        workflow_id, node_id, name = key
        if name.startswith(RULE):
            return rules.parse(self._rules).entry(*rule_entry(name))
        if name.startswith(SOURCE):
            _, item = self._source_item(workflow_id, node_id)
            return field_of(item, name.removeprefix(SOURCE)).get(item)
        if name.startswith(NOTES):
            if workflow_id:
                self.item(workflow_id, node_id)
            return row.after if (row := self._row(key)) else None
        item = self.item(workflow_id, node_id)
        return field_of(item, name).get(item)

    def put(self, edit: Edit) -> None:
        if change := self._set(edit):
            self.changes.append(change)

    def _set(self, edit: Edit) -> Change | None:
        key = key_of(edit)
        before = self.value(key)
        if before == edit.value:
            return None
        self._write(edit, before)
        after = edit.value if edit.field.startswith(NOTES) else self.value(key)
        change = Change(workflow=edit.workflow, node=edit.node, field=edit.field, before=before, after=after)
        net = replace(change, before=earlier.before) if (earlier := self._row(key)) else change
        self._rows[key] = net if net.before != net.after else None
        return change if change.before != change.after else None

    def _write(self, edit: Edit, before: str | None) -> None:
        workflow_id, node_id, name, value = edit
        if name.startswith(RULE):
            section, entry = rule_entry(name)
            self._rules = rules.parse(self._rules).with_entry(section, entry, value).document
            self._stale.update(rules.affected(self._estate, section, entry, is_new=before is None))
        elif name.startswith(SOURCE):
            original, item = self._source_item(workflow_id, node_id)
            edited = with_item(original, field_of(item, name.removeprefix(SOURCE)).put(item, value))
            self._workflows[workflow_id] = replace(self._workflow(workflow_id), original=Lazy(edited))
            self._stale.add(workflow_id)
        elif not name.startswith(NOTES):
            item = self.item(workflow_id, node_id)
            if node_id:
                self._nodes[workflow_id][node_id] = field_of(item, name).put(item, value)
                if name in ("code", "type"):
                    self._recoded.setdefault(workflow_id, set()).add(node_id)
            else:
                self._workflows[workflow_id] = field_of(item, name).put(item, value)

    def carry(self, change: Change, place: str = "") -> list[Edit]:
        """The edits that make `change` again here, with a conflict where its field has changed or gone."""
        edit = Edit(*key_of(change), change.after)
        try:
            current = self.value(key_of(change))
        except MissingTargetError:
            holder = change.workflow if change.workflow in self._estate.workflows else ""
            return conflicts.of_missing(change, place or change.node or change.workflow, holder)
        if current in (change.before, change.after) or change.field.startswith(NOTES):
            return [edit]
        return [edit, conflicts.of_both_sides(change, current)]

    def convert_again(self) -> None:
        """Converts the workflows whose rules or source changed, and makes the operator's edits on the result."""
        stale, self._stale = self._stale, set()
        if not stale:
            return
        current = self._estate.workflows | {each: self._workflow(each) for each in stale}
        converted = rules.reconvert(replace(self._estate, workflows=current), self._rules, stale)
        rows: dict[Key, Change | None] = {key: row for each in stale for key, row in self._record.of(each).items()}
        rows |= {key: row for key, row in self._rows.items() if key[0] in stale}
        self._workflows |= converted
        edits = [row for row in rows.values() if row and not row.field.startswith(_UNTOUCHED_BY_CONVERSION)]
        self._rows |= dict.fromkeys(map(key_of, edits))
        for row in conflicts.unwound(edits):
            node = current[row.workflow].node(row.node)
            for edit in self.carry(self._merged(row), node.name if node else ""):
                self._set(edit)

    def _merged(self, row: Change) -> Change:
        """A rule and an edit of code are both the operator's, so where they touch different lines both hold."""
        with suppress(MissingTargetError):
            converted = self.value(key_of(row)) if row.field == "code" else None
            if converted and (code := merged_text(row.before or "", row.after or "", converted)):
                return replace(row, before=converted, after=code)
        return row

    def finish(self, label: str) -> Step:
        self.convert_again()
        after = {each: self._workflow(each) for each in self._workflows | self._nodes}
        if self._recoded and not self._estate.needs_conversion:
            recoded = [after[each] for each in self._recoded]
            for done, workflow in enumerate(hook.annotate(recoded, set().union(*self._recoded.values())), 1):
                after[workflow.id] = workflow
                self.progress("Reading SQL", done, len(recoded))
        return Step(
            label,
            self.changes,
            State(
                {each: self._estate.workflows[each] for each in after},
                {key: self._record.get(key) for key in self._rows},
                self._rules_before,
            ),
            State(after, self._rows, self._rules),
        )
