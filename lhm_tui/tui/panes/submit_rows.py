"""How the Submit screen words a plan and a run."""

import time
from collections.abc import Iterator
from pathlib import Path

from lhm_tui.dataworks.board import Board, Row, Status
from lhm_tui.dataworks.plan import Item, Plan
from lhm_tui.dataworks.standing import Action
from lhm_tui.dataworks.target import Target
from lhm_tui.tui.spans import BAD, BLANK, BOLD, CAUTION, DIM, FILL, GOOD, LINK, PLAIN, Line, Span, labelled, prose

_STYLES = (
    dict.fromkeys((Action.CREATE, Status.DONE, Status.DEPLOYED), GOOD)
    | dict.fromkeys((Action.UPDATE, Status.SENDING, Status.VERIFYING, Status.DEPLOYING, "deploy"), LINK)
    | dict.fromkeys((Action.OVERWRITE, Status.HELD, Status.DIFFERS, Status.STOPPED), CAUTION)
    | dict.fromkeys((Status.CONFLICT, Status.FAILED), BAD)
)
_ADVICE = {
    Action.CONFLICT: "f settles it: overwrite, or keep DataWorks' version.",
    Action.OVERWRITE: "DataWorks' version is saved first, and B puts it back.",
    Action.HELD: "f shows what would release it.",
}


def word_for(plan: Plan, item: Item) -> str:
    if item.action is Action.UNCHANGED:
        return "deploy" if plan.deploys(item) else item.status
    return item.action


def row_line(word: str, path: str, remark: str) -> Line:
    return [(f" {word:10}", _STYLES.get(word, DIM)), (path, PLAIN), (f"  {remark}", DIM)]


def _target(target: Target) -> Span:
    return (
        " SANDBOX " if target.is_sandbox else f" {target.short_label} ",
        f"reverse {CAUTION if target.is_sandbox else BAD}",
    )


def _where(target: Target) -> Line:
    return labelled(
        "Target", ("the sandbox on this machine; nothing runs there" if target.is_sandbox else target.label, BOLD)
    )


def plan_banner(target: Target, plan: Plan | None, *, is_edited: bool) -> Line:
    if not plan:
        return [_target(target)]
    if is_edited:
        return [_target(target), (" Edited since this plan was made. p plans again.", CAUTION)]
    return [_target(target), (f" Plan: {plan.totals}", BOLD), FILL, (f"{plan.cost} ", DIM)]


def run_banner(target: Target, board: Board) -> Line:
    assert board.run
    done, total = board.progress
    state = board.run.pace if board.run.is_live else board.run.word
    return [
        _target(target),
        (f" {done:,} / {total:,}  ", BOLD),
        (board.totals, PLAIN),
        FILL,
        (f"{state} ", BOLD),
    ]


def plan_summary(target: Target, plan: Plan) -> Iterator[Line]:
    yield _where(target)
    yield labelled("Plan", (plan.totals, PLAIN))
    yield labelled("Cost", (plan.cost, PLAIN))
    for note in plan.notes:
        yield labelled("Note", (note, CAUTION))


def run_summary(target: Target, board: Board) -> Iterator[Line]:
    run = board.run
    assert run
    yield _where(target)
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started))
    yield labelled(run.kind.capitalize(), (f"{Path(run.package).name}, begun {started}, {run.word}", PLAIN))
    if run.is_live:
        yield from (BLANK, *prose("It is a process of its own: quitting or losing the connection does not stop it."))
        return
    yield labelled("Calls", (f"{run.calls:,}", PLAIN))
    if run.output:
        yield labelled("Results", (run.output, PLAIN))
    yield from (BLANK, *prose(run.message, CAUTION)) if run.message else ()
    if run.state == "interrupted":
        yield from (
            BLANK,
            *prose("Its process died. R carries on from where it was, and sends nothing twice.", CAUTION),
        )
    if run.kind == "submit" and board.counts[Status.DONE]:
        yield from (BLANK, *prose("Nothing that was written is on the schedule until D deploys it."))


def item_details(plan: Plan, item: Item) -> Iterator[Line]:
    word = word_for(plan, item)
    yield [(item.path, BOLD), (f"  {word}", _STYLES.get(word, DIM))]
    yield from prose(item.remark) if item.remark else ()
    yield from prose(_ADVICE[item.action], DIM) if item.action in _ADVICE else ()


def row_details(row: Row) -> Iterator[Line]:
    yield [(row.path, BOLD), (f"  {row.status}", _STYLES.get(row.status, DIM))]
    yield from prose(row.detail) if row.detail else ()
    facts = {"Planned": row.action, "Id": row.remote_id, "Request": row.request_id}
    yield from (labelled(name, (value, PLAIN)) for name, value in facts.items() if value)
