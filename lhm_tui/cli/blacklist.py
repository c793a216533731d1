"""`lhm exclude` and `lhm include`."""

from pathlib import Path

import click

from lhm_tui.cli import common
from lhm_tui.cli.editing import apply, places_of, writes
from lhm_tui.errors import RefusedError
lazy from lhm_tui.review import Edit, Review, blacklist
lazy from lhm_tui.review.blacklist import Reach


def _toggle(
    package: Path, glob: str, query: str | None, needed: bool, group: bool, *, exclude: bool
) -> tuple[Review, list[Edit]]:
    review = common.open_review(package)
    ids = [workflow_id for workflow_id, _ in places_of(review, glob, None, query)]
    reach = Reach.GROUP if group else Reach.NEEDED if needed else Reach.ALONE
    if ties := blacklist.ties(review, blacklist.members(review, ids, reach, exclude=exclude), exclude=exclude):
        flags = {Reach.NEEDED: "--with-dependents" if exclude else "--with-upstreams", Reach.GROUP: "--with-group"}
        ways = " or ".join(flags[each] for each in blacklist.offered(review))
        raise RefusedError("\n  ".join([f"that would cut these ties; add {ways}:", *ties]))
    return review, blacklist.edits(review, ids, reach, exclude=exclude)


group_option = click.option("--with-group", is_flag=True, help="Also every workflow that is linked to them in any way.")


@click.command()
@common.package_argument
@click.argument("glob")
@click.option("--with-dependents", is_flag=True, help="Also everything that waits for or calls them.")
@group_option
@common.filter_option
@writes
def exclude(
    package: Path,
    glob: str,
    with_dependents: bool,
    with_group: bool,
    query: str | None,
    output: Path | None,
    dry_run: bool,
) -> None:
    """Put workflows on the blacklist. Exits 1 if that would strand another."""
    apply(*_toggle(package, glob, query, with_dependents, with_group, exclude=True), output, dry_run)


@click.command()
@common.package_argument
@click.argument("glob")
@click.option("--with-upstreams", "--with-dependents", "needed", is_flag=True, help="Also everything that they need.")
@group_option
@common.filter_option
@writes
def include(
    package: Path, glob: str, needed: bool, with_group: bool, query: str | None, output: Path | None, dry_run: bool
) -> None:
    """Take workflows off the blacklist. Exits 1 if they need one that stays on it."""
    apply(*_toggle(package, glob, query, needed, with_group, exclude=False), output, dry_run)
