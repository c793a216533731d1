"""`lhm tables`: explore, plan, copy and verify table data."""

import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NoReturn

import click

from lhm_tui.cli import common
from lhm_tui.errors import InputError
from lhm_tui.text import some, visible
lazy from lhm_tui.model import Workflow
lazy from lhm_tui.tables import export
lazy from lhm_tui.tables.coverage import needs, tables_read, with_tables
lazy from lhm_tui.tables.export import csv_text
lazy from lhm_tui.tables.history import Item, ask_to_stop, items_of, runs, tally, when
lazy from lhm_tui.tables.perform import Result, perform
lazy from lhm_tui.tables.request import Request
lazy from lhm_tui.tables.scenario import Scenario
lazy from lhm_tui.tables.store import Store

_MODES = ("count", "metrics", "weak", "full", "nulls", "custom")

scenario_option = click.option("-c", "--config", type=common.PATH, required=True, help="The scenario file.")
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace target data that lhm did not write.")
prune_option = click.option("--prune", is_flag=True, help="Delete target partitions that the source no longer has.")


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    only = click.option("--only", multiple=True, metavar="DB.TABLE", help="Only these tables; * matches any text.")
    package = click.option("--package", type=common.PATH, help="Only the tables that this package's workflows read.")
    return scenario_option(only(package(common.json_option(command))))


@click.group()
def tables() -> None:
    """Copy table data from a source to a target, and verify it.

    \b
    The smallest scenario file:
      {"engine": "duckdb", "source": "src.duckdb", "target": "dst.duckdb", "databases": {"ods": "lake"}}
    """


def _workflows(package: Path) -> list[Workflow]:
    estate = common.open_review(package).estate
    return with_tables(estate, estate.workflows)


def _perform(command: str, config: Path, only: tuple[str, ...], package: Path | None, **options: Any) -> Result:
    scenario = Scenario.load(config)
    read = None
    if package:
        read = tables_read(_workflows(package))
    with common.progress_bar() as progress:
        result = perform(scenario, Request(command, only, read, **options), common.say, progress)
    click.get_current_context().call_on_close(lambda: common.say(f"{command.capitalize()}: {tally(result.items)}."))
    return result


def _print_items(items: Iterable[Item], as_json: bool) -> None:
    ordered = sorted(items, key=lambda item: item.table.lower())
    if as_json:
        common.print_json([item._asdict() for item in ordered])
    elif ordered:
        header = ("STATUS", "ACTION", "TABLE", "TARGET", "PARTITION", "ROWS", "DETAIL")
        rows = [
            (i.status, i.action, i.table, i.target, i.partition, "" if i.rows is None else f"{i.rows:,}", i.detail)
            for i in ordered
        ]
        used = [index for index in range(len(header)) if any(row[index] for row in rows)]
        common.print_table([header[index] for index in used], ([row[index] for index in used] for row in rows))


def _print_work(result: Result, as_json: bool) -> NoReturn:
    _print_items((item for item in result.items if as_json or item.status != "unchanged"), as_json)
    sys.exit(result.exit_status)


@tables.command()
@run_options
def explore(as_json: bool, **options: Any) -> None:
    """Take a snapshot of the source, and show what changed since the last one."""
    result = _perform("explore", **options)
    if as_json:
        described = {document["table"] for document in result.snapshots}
        common.print_json(result.snapshots + [item._asdict() for item in result.items if item.table not in described])
    else:
        _print_items(result.items, as_json)
    sys.exit(result.exit_status)


@tables.command()
@run_options
@overwrite_option
@prune_option
def plan(as_json: bool, **options: Any) -> None:
    """Show what a copy would do. Changes nothing; exits 1 if the copy would hold something back."""
    _print_work(_perform("plan", **options), as_json)


@tables.command()
@run_options
@overwrite_option
@prune_option
def copy(as_json: bool, **options: Any) -> None:
    """Copy and verify whatever the target lacks. Run it again to resume, retry or catch up."""
    _print_work(_perform("copy", **options), as_json)


@tables.command()
@run_options
@click.option("--mode", type=click.Choice(_MODES, case_sensitive=False), help="Compare every table in this mode.")
def verify(as_json: bool, **options: Any) -> None:
    """Compare the source with the target. Names each failing table on stdout, and then exits 1."""
    result = _perform("verify", **options)
    if as_json:
        _print_work(result, as_json)
    for item in result.items:
        heading = visible(f"{item.table}{' -> ' * bool(item.target)}{item.target}: {item.detail}")
        if item.status.is_trouble:
            common.print_lines([heading, *(f"    {visible(line)}" for line in item.lines)])
        elif item.detail:
            common.say(heading)
    sys.exit(result.exit_status)


@tables.command()
@scenario_option
def stop(config: Path) -> None:
    """Stop the scenario's run, such as a copy that the Tables screen started."""
    with closing(Store(Scenario.load(config))) as store:
        ask_to_stop(store, config)


@tables.command()
@click.argument("number", metavar="[RUN]", type=int, required=False)
@scenario_option
@click.option("-o", "--output", type=common.PATH, help="Export every table and partition as .csv or .json.")
@common.json_option
def history(number: int | None, config: Path, output: Path | None, as_json: bool) -> None:
    """List the scenario's runs, or the results of one. Works while a run is under way."""
    with closing(Store(Scenario.load(config))) as store:
        chosen = [run for run in runs(store, config) if number in (None, run.number)]
        if number is not None and not chosen:
            raise InputError(f"{config} has no run {number}")
        if output:
            export.export_history(store, chosen, output)
        elif as_json:
            common.print_json([export.run_document(store, run) for run in chosen])
        elif number is not None:
            _print_items(items_of(store, number)[0].values(), as_json)
        else:
            rows = ((str(run.number), when(run.started), run.command, run.state, run.summary) for run in chosen)
            common.print_table(("RUN", "STARTED", "COMMAND", "STATE", "SUMMARY"), rows)


@tables.command()
@common.package_argument
def scope(package: Path) -> None:
    """Print the tables that a package's workflows read, as a CSV file for a scenario's "tables"."""
    names = tables_read(_workflows(package))
    plain = [name for name in names if "." in name and "${" not in name]
    common.print_lines(csv_text([("database", "table"), *(name.split(".")[-2:] for name in plain)]).splitlines())
    if vague := sorted(set(names) - set(plain)):
        common.say(f"Left out, since the code does not give their full names: {some(vague, 20)}")


@tables.command()
@common.package_argument
@scenario_option
@common.json_option
def workflows(package: Path, config: Path, as_json: bool) -> None:
    """Name the package's workflows that read a table with no verified data, and then exit 1."""
    with closing(Store(Scenario.load(config))) as store:
        found = needs(_workflows(package), store)
    waiting = [need for need in found if need.lacking]
    if as_json:
        common.print_json([{"path": n.workflow.path, "ready": not n.lacking, "tables": n.tables} for n in found])
    elif waiting:
        rows = ((need.workflow.path, name, state) for need in waiting for name, state in need.lacking.items())
        common.print_table(("WORKFLOW", "TABLE", "STATE"), rows)
    common.say(f"Workflows that lack verified data: {len(waiting):,} of {len(found):,}.")
    sys.exit(int(bool(waiting)))
