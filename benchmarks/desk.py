"""Every command and screen on M and L, beside today's route: unzip, load and save the report in VisiData, zip."""

import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.estates import dataarts_export
from benchmarks.harness import LHM, print_table, run, scratch
from benchmarks.terminal import time_ui

SIZES = {"M": 1_000, "L": 10_000}

_VISIDATA = """
import sys, visidata
vd = visidata.vd
vd.options.overwrite = "y"
book = vd.openSource(sys.argv[1])
book.ensureLoaded(); vd.sync()
for sheet in book.rows:
    sheet.ensureLoaded()
vd.sync()
assert sum(len(sheet.rows) for sheet in book.rows) > 1000
vd.sync(vd.saveSheets(visidata.Path(sys.argv[1]), *book.rows, confirm_overwrite=False))
"""

# Through the same calls as the UI, on a package that is already open.
_EDITS = """
import sys, time
from pathlib import Path
from lhm_tui.review import Edit, bulk, query
from lhm_tui.review.desk import Desk
desk = Desk.open(Path("c.zip")); desk.sit_down(); desk.findings
def timed(edits):
    started = time.perf_counter(); assert desk.edit("", edits); return time.perf_counter() - started
sql = [(each, node) for each, match in query.select(desk, "type:ODPS_SQL").items() for node in match.nodes]
places = [(each.id, node.id) for each in desk.workflows.values() for node in each.nodes]
results = [
    sorted(timed([Edit(each, node.id, "code", node.code + "select 1;")]) for each, node in sql[:9])[4],
    sorted(timed([Edit(each, node.id, "param.dt", "$[yyyymmdd-3]")]) for each, node in sql[9:18])[4],
    timed(bulk.assign(places[:: len(places) // 10_000], {"retries": "7"})),
    timed([Edit(each, node.id, "param.dt", "$[yyyymmdd-2]") for each, node in sql[:1_000]]),
    timed([Edit(each, node.id, "code", node.code + "select 2;") for each, node in sql[:1_000]]),
]
desk.discard_unsaved(); desk.leave()
Path("edits.txt").write_text(" ".join(map(str, results)))
"""

_COMMANDS = {
    "show --json": ["show", "c.zip", "--json"],
    "check": ["check", "c.zip"],
    "overview": ["overview", "c.zip"],
    "graph": ["graph", "c.zip", "*00010", "--around"],
    "changes": ["changes", "s.zip"],
    "params": ["params", "c.zip"],
    "config": ["config", "r.zip"],
    "exclude": ["exclude", "c.zip", "*0001*", "--with-dependents", "-o", "o.zip"],
    "include": ["include", "c.zip", "*0001*", "--with-upstreams", "-o", "o.zip"],
    "depend": ["depend", "c.zip", "*0090*", "order/组0/job_00000", "-o", "o.zip"],
    "owners": ["owners", "c.zip", "owners.csv", "-o", "o.zip"],
    "accept": ["accept", "c.zip", "ran-on-host", "--reason", "checked", "-o", "o.zip"],
    "replace": ["replace", "c.zip", "dim.order_price", "dim.price", "-o", "o.zip"],
    "export": ["export", "c.zip", "-o", "e.zip"],
    "inspect": ["inspect", "c.zip"],
    "batches": ["batches", "c.zip"],
    "diff": ["diff", "c.zip", "s.zip"],
    "replay": ["replay", "s.zip", "c.zip", "-o", "o.zip"],
    "handover": ["handover", "s.zip", "-o", "h.xlsx"],
}


def _todays_route(folder: Path) -> float:
    unpacked = folder / "unpacked"
    seconds = run("unzip", "-q", "c.zip", "-d", unpacked, cwd=folder).seconds
    seconds += run(sys.executable, "-c", _VISIDATA, next(unpacked.rglob("*.xlsx"))).seconds
    seconds += run("zip", "-qr", "../by_hand.zip", ".", cwd=unpacked).seconds
    shutil.rmtree(unpacked)
    (folder / "by_hand.zip").unlink()
    return seconds


def _time_commands(folder: Path, workflows: int) -> Iterator[tuple[str, str]]:
    def lhm(*arguments: object) -> str:
        (folder / "o.zip").unlink(missing_ok=True)
        cost = run(LHM, *arguments, cwd=folder, statuses=(0, 1))
        return f"{cost.seconds:.2f} s, {cost.peak_mb:.0f} MB"

    config = dataarts_export(folder / "export.zip", workflows)
    (folder / "owners.csv").write_text("source,target\nteam_1,someone\n")
    yield "`lhm --help`", f"{statistics.median(run(LHM, '--help').seconds for _ in range(5)):.2f} s"
    yield "`lhm read`", lhm("read", "-f", "export.zip", "-o", "r.zip")
    yield "`lhm convert`", lhm("convert", "-f", "r.zip", "-c", config, "-o", "c.zip")
    edit = (LHM, "set", "c.zip", "*0001*", "owner=someone", "-o")
    ours, theirs = statistics.median(run(*edit, f"{it}.zip", cwd=folder).seconds for it in "stu"), _todays_route(folder)
    yield "Open, edit and save: `lhm set`", f"{ours:.2f} s"
    yield "Open, edit and save: today's route", f"{theirs:.2f} s ({theirs / ours:.1f}x)"
    for name, arguments in _COMMANDS.items():
        yield f"`lhm {name}`", lhm(*arguments)
    run(sys.executable, "-c", _EDITS, cwd=folder)
    labels = (
        "One edit of code, with its recheck",
        "One edit of a date, with its recheck",
        "A bulk edit of 10,000 nodes",
        "A bulk edit of 1,000 dates",
        "A bulk edit of 1,000 scripts",
    )
    for label, seconds in zip(labels, (folder / "edits.txt").read_text().split(), strict=True):
        yield label, f"{float(seconds) * 1000:.0f} ms"


def _collect(rows: Iterator[tuple[str, str]]) -> dict[str, str]:
    """Shows each as it comes, since L takes minutes."""
    return {label: print(f"{label}: {value}", file=sys.stderr) or value for label, value in rows}


def _ui_medians(package: Path) -> dict[str, str]:
    """Of three visits, each with a state folder of its own."""
    visits = []
    for _ in range(3):
        with scratch():
            visits.append(_collect(time_ui(package)))
    return {label: sorted((it[label] for it in visits), key=lambda it: float(it.split()[0]))[1] for label in visits[0]}


def main(sizes: list[str]) -> None:
    commands, screens = [], []
    for size in sizes:
        with scratch() as folder:
            commands.append(_collect(_time_commands(folder, SIZES[size])))
            screens.append(_ui_medians(folder / "c.zip"))
    for title, columns in (("Commands", commands), ("The UI", screens)):
        print_table(title, ["", *sizes], ([label, *(each[label] for each in columns)] for label in columns[0]))


if __name__ == "__main__":
    main(sys.argv[1:] or list(SIZES))
