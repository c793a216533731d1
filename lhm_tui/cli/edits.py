"""Commands that edit fields: `set`, `depend`, `replace` and `owners`."""

from pathlib import Path

import click

from lhm_tui.cli import common
from lhm_tui.cli.editing import apply, node_option, places_of, writes
lazy from lhm_tui.files.bundle import read_file
lazy from lhm_tui.files.documents import decode
lazy from lhm_tui.review import bulk, dependencies
lazy from lhm_tui.review.query import select


@click.command("set")
@common.package_argument
@click.argument("glob")
@click.argument("assignments", metavar="FIELD=VALUE...", nargs=-1)
@node_option
@common.filter_option
@click.option("--unset", metavar="param.NAME", multiple=True, help="Remove a parameter.")
@click.option("--code-file", type=common.PATH, help="Take the node's code from this file.")
@writes
def set_(
    package: Path,
    glob: str,
    assignments: tuple[str, ...],
    node: str | None,
    query: str | None,
    unset: tuple[str, ...],
    code_file: Path | None,
    output: Path | None,
    dry_run: bool,
) -> None:
    """Edit fields of the workflows that match GLOB, or of their nodes.

    \b
    Both:      owner description name param.NAME
    Workflow:  cron instance_mode
    Node:      type datasource resource_group retries retry_interval timeout priority run_mode code
    """
    if not (assignments or unset or code_file) or not all("=" in each for each in assignments):
        raise click.UsageError("Give each edit as FIELD=VALUE.")
    values: dict[str, str | None] = dict(each.partition("=")[::2] for each in assignments) | dict.fromkeys(unset)
    if code_file:
        values["code"] = decode(read_file(code_file), str(code_file))
    review = common.open_review(package)
    apply(review, bulk.assign(places_of(review, glob, node, query), values), output, dry_run)


@click.command()
@common.package_argument
@click.argument("glob")
@click.argument("upstream")
@node_option
@click.option("--on-node", metavar="NAME", help="A node of UPSTREAM, and not all of it.")
@click.option("--remove", is_flag=True, help="Remove the dependency. UPSTREAM may then be an output that is absent.")
@writes
def depend(
    package: Path,
    glob: str,
    upstream: str,
    node: str | None,
    on_node: str | None,
    remove: bool,
    output: Path | None,
    dry_run: bool,
) -> None:
    """Make a workflow or node wait for the workflow at the path UPSTREAM."""
    review = common.open_review(package)
    name = f"{upstream} > {on_node}" if on_node else upstream
    make = dependencies.removing if remove else dependencies.adding
    apply(review, make(review, places_of(review, glob, node, None), name), output, dry_run)


@click.command("replace")
@common.package_argument
@click.argument("find")
@click.argument("replacement")
@click.option("--regex", is_flag=True, help=r"FIND is a regular expression, and REPLACEMENT may use \1.")
@common.filter_option
@writes
def replace_(
    package: Path, find: str, replacement: str, regex: bool, query: str | None, output: Path | None, dry_run: bool
) -> None:
    """Search and replace in code and parameter values."""
    review = common.open_review(package)
    apply(
        review, bulk.replace_text(review, select(review, query or ""), find, replacement, regex=regex), output, dry_run
    )


@click.command()
@common.package_argument
@click.argument("table", type=common.PATH)
@common.filter_option
@writes
def owners(package: Path, table: Path, query: str | None, output: Path | None, dry_run: bool) -> None:
    """Map owners by a CSV file or workbook with the columns source and target."""
    mapping = bulk.read_owner_map(table)
    review = common.open_review(package)
    apply(review, bulk.map_owners(review, select(review, query or ""), mapping), output, dry_run)
