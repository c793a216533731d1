"""`verify`: compares the source with the target as both are now, whoever wrote it."""

import time

from lhm_tui.errors import InputError
from lhm_tui.tables.checks import checks_for, compare
from lhm_tui.tables.explore import VIEW, dropped_tables
from lhm_tui.tables.history import Item, Status
from lhm_tui.tables.job import Job
from lhm_tui.tables.ledger import State
from lhm_tui.tables.pair import pair_up
from lhm_tui.tables.rules import Mode, Verification
from lhm_tui.tables.scope import Route
from lhm_tui.tables.selection import OUT_OF_RANGE, Selection
from lhm_tui.tables.shapes import Key, TableError
from lhm_tui.tables.view import View
from lhm_tui.text import count, some


def verify(job: Job) -> None:
    mode = Mode(job.request.mode) if job.request.mode else None
    verification = job.scenario.verify.only(mode) if mode else job.scenario.verify
    if mode is Mode.CUSTOM and not verification.rules:
        raise InputError(f"{job.scenario.path}: the mode custom needs a rule with its sql under verify")
    routes = job.scope.routes
    for number, rule in enumerate(job.scenario.verify.rules, 1):
        if not any(rule.table.matches(str(route.source), route.source.table) for route in routes):
            job.note(f"verification rule {number} matches no table of this run")
    positions = job.recorder.add(route.item(Status.PLANNED) for route in routes)
    # A quick look in a weaker mode can find a fault, but cannot clear a table.
    can_clear = mode in (None, Mode.WEAK, Mode.FULL)

    def work(index: int) -> None:
        route, started = routes[index], time.monotonic()
        job.recorder.update({positions[index]: route.item(Status.VERIFYING)})
        try:
            item, is_whole = _verify(job, route, verification)
        except TableError as error:
            item, is_whole = route.item(Status.FAILED)._replace(detail=str(error)), True
        job.recorder.update({positions[index]: item._replace(verify_seconds=round(time.monotonic() - started, 3))})
        if item.status is Status.FAILED:
            job.ledger.judge(route.source, route.target, State.FAILED if route.target_exists else State.NOT_COPIED)
        elif item.status is Status.PASSED and is_whole and can_clear:
            job.ledger.judge(route.source, route.target, State.VERIFIED)
        elif item.status is Status.PASSED and job.ledger.state(route.source, route.target) is State.NOT_COPIED:
            job.ledger.judge(route.source, route.target, State.PARTIAL)

    job.each("Verifying", work, range(len(routes)))
    job.recorder.add(dropped_tables(job))


def _refuse_half_written(job: Job, route: Route, source: View, target: View, keys: list[Key] | None) -> None:
    """With no transactions, a copy that was cut short may have left part of a unit, which a tolerance could pass."""
    if job.engine.has_transactions:
        return
    claim, entries = job.ledger.read(route.target)
    if not (claim and (cut := [key for key, entry in entries.items() if entry.is_being_written])):
        return
    if claim.layout == source.layout:
        keys = cut if keys is None else list(set(cut).intersection(keys))
    if source.fingerprints(keys) != target.fingerprints(keys):
        raise TableError("a copy was cut short, and left it incomplete; run copy again")


def _verify(job: Job, route: Route, verification: Verification) -> tuple[Item, bool]:
    table = job.engine.describe(route.source)
    if table.is_view:
        return route.item(Status.SKIPPED)._replace(detail=VIEW), False
    pair = pair_up(job.engine, route, table)
    selection = Selection(job, route, pair.source)
    keys = None if selection.is_whole else selection.survey()[2]
    if selection.problems:
        raise TableError("; ".join(selection.problems))
    if keys == []:
        return route.item(Status.SKIPPED)._replace(detail=OUT_OF_RANGE), False
    if pair.target is None:
        raise TableError(f"the target has no table {route.target}")
    if pair.missing:
        raise TableError(f"the target has no column {some([column.name for column in pair.missing])}")
    _refuse_half_written(job, route, pair.source, pair.target, keys)
    checks = checks_for(verification, pair.source)
    outcome = compare(pair.source, pair.target, checks, keys, verification.samples)
    notes = (
        [f"the target's own column {some([column.name for column in pair.extra])} was not compared"]
        if pair.extra
        else []
    )
    item = route.item(Status.FAILED if outcome.problems else Status.PASSED)._replace(
        partition=count(len(keys), "partition") if keys and pair.source.by else "",
        action="+".join(dict.fromkeys(check.rule.mode for check in checks)),
        rows=outcome.rows,
        detail="; ".join(outcome.problems or notes),
        lines=outcome.samples,
    )
    return item, selection.is_whole
