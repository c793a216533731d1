"""`lhm sql`: table mapping, dialect conversion and lineage."""

from collections.abc import Iterator
from pathlib import Path

import click

from lhm_tui.cli import common
from lhm_tui.text import count, some
lazy from lhm_tui.convert.sql.dialects import DIALECTS, usual_name
lazy from lhm_tui.convert.sql.table_map import TableMap
lazy from lhm_tui.review import sql as proposals
lazy from lhm_tui.review.changes import text_diff
lazy from lhm_tui.review.query import select
lazy from lhm_tui.review.sql import Script


def _dialect(_context: click.Context, _parameter: click.Parameter, typed: str | None) -> str:
    if typed and usual_name(typed) not in DIALECTS:
        raise click.BadParameter(f"expected one of {', '.join(DIALECTS)}")
    return usual_name(typed or "")


def _lines(scripts: list[Script], diffs: dict[str, str]) -> Iterator[str]:
    for script in scripts:
        if script.node.id in diffs:
            yield f"~ {script.place}  ({script.route}: {', '.join(script.causes)})"
            yield diffs[script.node.id]
        yield from (f"! {script.place}  {severity}: {message}" for severity, message in script.notes)


def _document(scripts: list[Script], diffs: dict[str, str]) -> object:
    return [
        {
            "workflow": script.workflow.path,
            "node": script.node.name,
            "from": script.job.source,
            "to": script.job.target,
            "reads": script.analysis.reads,
            "writes": script.analysis.writes,
            "causes": script.causes,
            "diff": diffs[script.node.id].split("\n") if script.node.id in diffs else [],
            "notes": [{"severity": severity, "message": message} for severity, message in script.notes],
        }
        for script in scripts
        if script.analysis.statements or script.analysis.reads or script.analysis.writes or script.analysis.notes
    ]


@click.command()
@common.package_argument
@click.option("--table-map", type=common.PATH, help="A CSV file or workbook with the columns source and target.")
@click.option("--from", "dialect", metavar="DIALECT", callback=_dialect, help="For nodes that do not name their own.")
@click.option("--cause", "causes", multiple=True, help="Only these changes, such as 'table map' or 'NVL()'.")
@common.filter_option
@click.option("--lineage", is_flag=True, help="List who writes and reads each table, and no diffs.")
@common.json_option
@click.option("--apply", is_flag=True, help="Make the changes, and write the result to OUT.")
@click.option("-o", "--output", type=common.PATH, help="With --apply. May be PACKAGE itself.")
def sql(
    package: Path,
    table_map: Path | None,
    dialect: str,
    causes: tuple[str, ...],
    query: str | None,
    lineage: bool,
    as_json: bool,
    apply: bool,
    output: Path | None,
) -> None:
    """Convert the SQL in nodes and map its table names.

    Prints a diff for each node, and changes nothing without --apply.
    """
    if apply != bool(output):
        raise click.UsageError("--apply and -o OUT go together.")
    if apply and lineage:
        raise click.UsageError("--lineage shows no diffs, so it cannot go with --apply.")
    survey = proposals.Survey(TableMap.load(table_map) if table_map else None, dialect)
    review = common.open_review(package)
    chosen = proposals.node_ids(select(review, query)) if query else None
    wanted = {cause.lower() for cause in causes}
    everything: list[Script] = []
    scripts: list[Script] = []
    taken: list[tuple[Script, str]] = []
    diffs: dict[str, str] = {}
    with common.progress_bar() as progress:
        # Each diff is made while other processes read the scripts that follow.
        for script in survey.each_script(review.estate, progress):
            everything.append(script)
            if chosen is not None and script.node.id not in chosen:
                continue
            scripts.append(script)
            if own := [each for each in script.causes if not wanted or each.lower() in wanted]:
                taken.append((script, script.proposed(own)))
                diffs[script.node.id] = "\n".join(text_diff(script.job.code, taken[-1][1]))
    known = {cause.lower(): cause for cause in proposals.by_cause(scripts)}
    if unknown := [cause for cause in causes if cause.lower() not in known]:
        common.say(f"Nothing is proposed for {some(unknown)}; the causes are: {', '.join(known.values()) or 'none'}")

    if as_json:
        common.print_json(_document(scripts, diffs))
    elif lineage:
        rows = ((table, how, script.place) for table, how, script in proposals.lineage(scripts))
        common.print_table(("TABLE", "USE", "NODE"), rows)
    else:
        common.print_lines(_lines(scripts, diffs))
    if unused := survey.unused_rows(everything):
        common.say(f"No code names {some(unused)}, which the table map lists: a slip, or mapped already.")
    if output:
        with common.progress_bar() as progress:
            proposals.take(review, "SQL", taken, progress)
        common.save_review(review, output)
    outcome = f"changed; wrote {output}" if output else "to change; nothing was written"
    common.say(f"{proposals.coverage(scripts)}; {count(len(taken), 'node')} {outcome}")
