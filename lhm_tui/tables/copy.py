"""`copy`: takes each unit of a plan through schema, data and verification."""

import threading
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from lhm_tui.tables.batches import Batch, subtasks
from lhm_tui.tables.checks import checks_for, compare, mismatch
from lhm_tui.tables.history import Status
from lhm_tui.tables.holdings import whole
from lhm_tui.tables.job import Job
from lhm_tui.tables.ledger import Entry, State
from lhm_tui.tables.plan import Action, TablePlan, Unit
from lhm_tui.tables.rules import Mode
from lhm_tui.tables.shapes import EMPTY, Fingerprint, Key, TableError
from lhm_tui.tables.view import View


def copy(job: Job, plans: Sequence[TablePlan]) -> None:
    copier = _Copier(job)
    ready = job.each("Creating tables", copier.prepare, plans)
    plans_ready = [plan for plan, is_ready in zip(plans, ready, strict=True) if is_ready]
    job.each("Copying", copier.run, subtasks(plans_ready, job.scenario.split_rows, job.scenario.group_rows))


class _Copier:
    def __init__(self, job: Job) -> None:
        self._job, self._engine = job, job.engine
        self._guard = threading.Lock()
        self._databases: set[str] = set()
        self._writers: dict[str, AbstractContextManager[object]] = {}
        self._left: dict[str, int] = {}

    def _show(self, units: Sequence[Unit], status: Status, **fields: Any) -> None:
        items = self._job.recorder.items
        self._job.recorder.update(
            {each.position: items[each.position]._replace(status=status, **fields) for each in units}
        )

    def _finish(self, plan: TablePlan, units: Sequence[Unit], failure: str = "") -> None:
        """Gives the table its verdict once its last unit has ended."""
        route, ledger = plan.pair.route, self._job.ledger
        self._show(units, Status.FAILED if failure else Status.DONE, **({"detail": failure} if failure else {}))
        with self._guard:
            left = self._left[route.target.folded] = self._left.get(route.target.folded, len(plan.units)) - len(units)
            if failure:
                plan.is_held = True
                ledger.judge(route.source, route.target, State.FAILED)
            elif not left and plan.pair.target and plan.is_verified:
                ledger.judge(route.source, route.target, State.VERIFIED)
            elif not left and plan.units and ledger.state(route.source, route.target) is State.NOT_COPIED:
                ledger.judge(route.source, route.target, State.PARTIAL)

    def prepare(self, plan: TablePlan) -> bool:
        """The schema phase. Returns whether the table's data can follow."""
        pair, name = plan.pair, plan.pair.route.target
        if not plan.units:
            self._finish(plan, [])
            return False
        # Spark's writers share a scratch folder in the table.
        self._writers[name.folded] = nullcontext() if self._engine.has_transactions else threading.Lock()
        self._show(plan.units, Status.SCHEMA)
        try:
            if pair.target is None:
                with self._guard:
                    if name.database.lower() not in self._databases:
                        self._engine.create_database(name)
                        self._databases.add(name.database.lower())
                plan.pair = pair.onto(
                    self._engine.create_table(name, pair.source.columns, [c.name for c in pair.source.by])
                )
            elif pair.missing:
                plan.pair = pair.onto(self._engine.add_columns(pair.target.table, pair.missing))
        except TableError as error:
            self._finish(plan, plan.units, f"schema: {error}")
            return False
        self._job.ledger.claim(name, plan.claim, plan.entries)
        self._show(plan.units, Status.PLANNED)
        self._finish(plan, [unit for unit in plan.units if unit.action is Action.SCHEMA])
        return True

    def run(self, subtask: Sequence[Batch]) -> None:
        waiting = list(reversed(subtask))
        while waiting:
            plan, units = waiting.pop()
            started = time.monotonic()
            try:
                with self._engine.transaction():
                    entries, verifying = self._attempt(plan, units)
            except TableError as error:
                if len(units) > 1 and self._engine.has_transactions:
                    # Halving finds the partitions at fault, and lets the others through.
                    waiting += [Batch(plan, units[len(units) // 2 :]), Batch(plan, units[: len(units) // 2])]
                else:
                    is_verifying = self._job.recorder.items[units[0].position].status is Status.VERIFYING
                    self._finish(plan, units, f"{'verification' if is_verifying else 'data'}: {error}")
            else:
                self._record(plan, entries)
                # Units that shared a statement share its time.
                copying, verifying = (
                    round(s / len(units), 4) for s in (time.monotonic() - started - verifying, verifying)
                )
                self._show(units, Status.VERIFYING, copy_seconds=copying, verify_seconds=verifying)
                self._finish(plan, units)

    def _record(self, plan: TablePlan, entries: dict[Key, Entry], *, durable: bool = False) -> None:
        self._job.ledger.write(plan.pair.route.target, entries, durable=durable)
        plan.entries.update(entries)

    def _attempt(self, plan: TablePlan, units: Sequence[Unit]) -> tuple[dict[Key, Entry], float]:
        """The data and verification phases. Returns what to record once committed, and the seconds spent verifying."""
        source, target = plan.pair.source, plan.pair.target
        assert target is not None
        keys = [unit.key for unit in units]
        before = {key: plan.entries.get(key, Entry()) for key in keys}
        writes = units[0].action is not Action.VERIFY
        if writes:
            self._show(units, Status.DATA)
            # A long run leaves time for someone to write where the plan saw nothing of theirs.
            marks = whole(target).fingerprints(keys) if plan.pair.route.target_exists else {}
            if any(marks.get(unit.key, EMPTY) != unit.mark for unit in units):
                raise TableError("the target changed after the plan was made; nothing was written")
            intents = {
                u.key: before[u.key]._replace(source=u.source, is_verified=False, is_being_written=True) for u in units
            }
            # With no transaction to undo half a write, even a power cut must not leave the table down as verified.
            self._record(plan, intents, durable=not self._engine.has_transactions)
            with self._writers[target.table.name.folded]:
                if units[0].action is Action.DELETE:
                    self._engine.remove(target, keys)
                else:
                    self._engine.replace(source, target, {unit.key: unit.source.rows for unit in units})
        written = time.monotonic()
        self._show(units, Status.VERIFYING)
        found = target.fingerprints(keys)
        marks = whole(target).fingerprints(keys) if plan.pair.extra else found
        entries = {}
        for key, old in before.items():
            mark, rows = marks.get(key, EMPTY), found.get(key, EMPTY)
            is_ours = writes or (old.is_ours and old.mark == mark) or (old.is_being_written and old.source == rows)
            entries[key] = Entry(mark, rows, is_ours)
        if not self._engine.has_transactions:
            self._record(plan, entries)  # It stays there, and is ours to replace, even if it proves wrong.
        if units[0].action is not Action.DELETE:
            self._verify(source, target, {unit.key: unit.source for unit in units}, found)
        return {key: entry._replace(is_verified=True) for key, entry in entries.items()}, time.monotonic() - written

    def _verify(
        self, source: View, target: View, expected: dict[Key, Fingerprint], found: dict[Key, Fingerprint]
    ) -> None:
        """A copy must be exact, whatever the scenario tolerates. The scenario's other modes come on top."""
        if doubtful := [key for key in expected if expected[key] != found.get(key, EMPTY)]:
            now = source.fingerprints(doubtful)  # The source may have moved on since the plan.
            for key in doubtful:
                if now.get(key, EMPTY) != found.get(key, EMPTY):
                    where = f"{source.label(key)}: " if len(expected) > 1 else ""
                    raise TableError(where + mismatch(now.get(key, EMPTY), found.get(key, EMPTY)))
        checks = [
            each
            for each in checks_for(self._job.scenario.verify, source)
            if each.rule.mode not in (Mode.COUNT, Mode.WEAK)
        ]
        if problems := compare(source, target, checks, expected if source.by else None, samples=0).problems:
            raise TableError("; ".join(problems))
