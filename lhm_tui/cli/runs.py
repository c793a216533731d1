"""Following, steering and undoing a submit."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from lhm_tui.cli import common
from lhm_tui.cli.common import PATH, say
from lhm_tui.errors import RefusedError
lazy from lhm_tui.dataworks.board import Board
lazy from lhm_tui.dataworks.database import Database
lazy from lhm_tui.dataworks.ledger import Ledger
lazy from lhm_tui.dataworks.rollback import refuse_if_earlier, restorable
lazy from lhm_tui.dataworks.sandbox.service import sandbox_ledger
lazy from lhm_tui.dataworks.session import open_session
lazy from lhm_tui.dataworks.target import Target, load_target
lazy from lhm_tui.review.query import matches_glob

target_option = click.option("-c", "--config", type=PATH, required=True, help="The writer config.")


@contextmanager
def showing_progress(target: Target, after_run: int) -> Iterator[None]:
    """From a thread that reads the ledger, so that a stalled terminal does not stall the submit."""
    over = threading.Event()

    def follow() -> None:
        with closing(Database(target)) as database, common.progress_bar() as progress:
            board = Board(database)
            while not over.wait(0.5):
                board.refresh()
                if board.run and board.run.id > after_run:
                    progress(board.run.pace, *board.progress)

    thread = threading.Thread(target=follow, daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield
    finally:
        over.set()
        if thread.is_alive():
            thread.join()


def report(target: Target, board: Board, *, as_json: bool) -> None:
    assert board.run
    run, rows = board.run, list(board.rows.values())
    if as_json:
        workflows = [{key: value for key, value in row._asdict().items() if key != "workflow"} for row in rows]
        summary = {"target": target.label, "run": run.batch, "state": run.word, "message": run.message}
        common.print_json(summary | {"calls": run.calls, "output": run.output, "workflows": workflows})
    else:
        common.print_lines(f"{row.status:9}  {row.path}  {row.remark}".rstrip() for row in rows)
    sys.stdout.flush()
    say(f"{run.kind.capitalize()} to {target.label} {run.word}: {board.totals}; {run.calls:,} calls")
    for line in filter(None, (run.pace if run.is_live else "", run.message, run.output and f"Results: {run.output}")):
        say(line)
    if not run.is_live and (run.message or not board.is_all_good):
        sys.exit(1)


@click.command()
@target_option
@click.option("--only", multiple=True, metavar="GLOB", help="Only these workflows.")
@click.option("--run", "batch", type=int, help="The run to undo, from --list. By default, the latest submit.")
@click.option("--list", "list_only", is_flag=True, help="List the saved Specs, and write nothing.")
@click.option("--overwrite", is_flag=True, help="Also where DataWorks has changed since. That Spec is saved first.")
@common.json_option
def rollback(
    config: Path, only: tuple[str, ...], batch: int | None, list_only: bool, overwrite: bool, as_json: bool
) -> None:
    """Put back the workflows that a submit replaced. Those that it created stay."""

    def is_wanted(path: str) -> bool:
        return not only or any(matches_glob(path, glob.strip("/")) for glob in only)

    target = load_target(config)
    if list_only:
        with closing(Database(target)) as database:
            saved = [
                (str(number), kind, time.strftime("%Y-%m-%d %H:%M", time.localtime(started)), path)
                for number, kind, started, path in Ledger(database).snapshot_paths()
                if is_wanted(path)
            ]
        header = ("run", "kind", "started", "replaced")
        if as_json:
            common.print_json([dict(zip(header, row, strict=True)) for row in saved])
        else:
            common.print_table(header, saved)
        return
    with open_session(target) as session:
        number, paths = restorable(session.ledger, is_wanted, batch)
        if not (batch or only):
            refuse_if_earlier(session.ledger, number, paths)
        with showing_progress(target, session.board.last_number):
            session.roll_back(number, paths, overwrite=overwrite)
    report(target, session.board, as_json=as_json)


@click.command()
@click.option("-c", "--config", type=PATH, help="The writer config. Without it, the sandbox.")
@click.option("--pause", "wish", flag_value="pause", help="Finish what is in flight, then wait.")
@click.option("--resume", "wish", flag_value="resume", help="Go on after a pause.")
@click.option("--stop", "wish", flag_value="stop", help="Finish what is in flight, then end.")
@click.option("--wait", is_flag=True, help="Follow it to its end.")
@common.json_option
def status(config: Path | None, wish: str | None, wait: bool, as_json: bool) -> None:
    """Show, pause, resume or stop a target's latest submit. Makes no call to DataWorks."""
    target = load_target(config) if config else sandbox_ledger()
    with closing(Database(target)) as database:
        board = Board(database)
        board.refresh()
        if not board.run or (wish and not board.run.is_live):
            raise RefusedError(f"no submit to {target.label} {'is running' if wish else 'has been made from here'}")
        if wish:
            board.ask("pause" if wish == "pause" else "stop" if wish == "stop" else "")
        with showing_progress(target, 0):
            board.refresh()
            while wait and board.run.is_live:
                time.sleep(0.25)
                board.refresh()
    report(target, board, as_json=as_json)
