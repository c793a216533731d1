"""What the commands that edit a package share. Each writes OUT, or with `--dry-run` only prints its diff."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lhm_tui.cli import common
from lhm_tui.errors import InputError
from lhm_tui.text import count
lazy from lhm_tui.review import Edit, Review
lazy from lhm_tui.review.bulk import Place
lazy from lhm_tui.review.changes import lines
lazy from lhm_tui.review.query import by_glob, matches_glob, select

_MOST_CHANGES_SHOWN = 20


def writes[Command: Callable[..., Any]](command: Command) -> Command:
    output = click.option("-o", "--output", type=common.PATH, help="Where to write the result. May be PACKAGE itself.")
    dry_run = click.option("-n", "--dry-run", is_flag=True, help="Print the diff and write nothing.")
    return output(dry_run(command))


def apply(review: Review, edits: list[Edit], output: Path | None, dry_run: bool) -> None:
    if not (output or dry_run):
        raise click.UsageError("Give -o OUT, or --dry-run to see the diff.")
    changes = review.edit("", edits)
    if output and not dry_run:
        common.save_review(review, output)
    common.print_lines(lines(review, changes if dry_run else changes[:_MOST_CHANGES_SHOWN]))
    common.say(count(len(changes), "change") + ("; nothing was written" if dry_run else f"; wrote {output}"))


def places_of(review: Review, glob: str, node_glob: str | None, query: str | None) -> list[Place]:
    selection = select(review, query or "")
    ids = [each for each in by_glob(review, glob) if each in selection]
    if node_glob is None:
        places = [(each, "") for each in ids]
    else:
        places = [
            (each, node.id) for each in ids for node in selection[each].nodes if matches_glob(node.name, node_glob)
        ]
    if not places:
        raise InputError(f"nothing in {glob} matches {' '.join(filter(None, (node_glob, query)))}")
    return places


node_option = click.option("--node", metavar="GLOB", help="Its nodes with this name, and not the workflow.")
