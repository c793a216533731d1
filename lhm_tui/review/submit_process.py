"""A submit as a process of its own, which a dropped or stalled terminal neither stops nor slows.

The job arrives on stdin, so that neither the key nor the plan is in a file or the process list.
"""

import pickle
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from lhm_tui.dataworks.board import Board
from lhm_tui.dataworks.database import Database
from lhm_tui.dataworks.plan import Plan
from lhm_tui.dataworks.session import open_session
from lhm_tui.dataworks.target import Target
from lhm_tui.errors import LhmError
from lhm_tui.files.bundle import open_bundle
from lhm_tui.files.detached import Detached
from lhm_tui.model import Estate
from lhm_tui.package import store
from lhm_tui.review.submitting import refuse_unwritable, save_package, write_output

_MODULE = "lhm_tui.review.submit_process"


def _start(database: Database, job: tuple[object, ...]) -> None:
    board = Board(database)
    before = board.last_number
    process = Detached([_MODULE], database.folder / "submit.log", pickle.dumps((database.target, *job)))
    process.wait_until(lambda: board.last_number > before)


def start_submit(target: Target, package: store.Package | None, estate: Estate, plan: Plan, out: Path) -> None:
    """Returns once the run is on the board. It works from a copy, so the package may be edited meanwhile."""
    refuse_unwritable(out)
    with closing(Database(target)) as database, tempfile.TemporaryDirectory(dir=database.folder) as folder:
        copy = Path(folder, "package.zip")
        save_package(package, estate, copy)
        _start(database, ("submit", plan, copy, out.absolute()))


def start_rollback(target: Target, batch: int, paths: list[str]) -> None:
    with closing(Database(target)) as database:
        _start(database, ("rollback", batch, paths))


def _main() -> None:
    target, kind, *arguments = pickle.load(sys.stdin.buffer)
    with open_session(target) as session:
        if kind == "rollback":
            session.roll_back(*arguments)
            return
        plan, path, out = arguments
        package = store.open_package(open_bundle(path))
        session.submit(package.estate, plan, partial(write_output, package, package.estate, out), reviewed=True)


if __name__ == "__main__":
    try:
        _main()
    except LhmError as error:
        sys.exit(str(error))
