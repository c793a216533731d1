"""`lhm export` and `lhm inspect`."""

from pathlib import Path

import click

from lhm_tui.cli.common import open_review, output_option, package_argument, print_lines, progress_bar, say
from lhm_tui.errors import InputError
from lhm_tui.text import count, some
lazy from lhm_tui.files.bundle import open_bundle
lazy from lhm_tui.package.export import export_estate
lazy from lhm_tui.package.outline import outline
lazy from lhm_tui.review import presence, replaced


@click.command()
@package_argument
@output_option
def export(package: Path, output: Path) -> None:
    """Write the included workflows as a flat zip of DataWorks Spec files, code inline.

    The vendor's tool reads it with `read -t dw-newidea-reader`.
    """
    if output.resolve() == package.resolve():
        raise InputError(f"{output}: an export holds less than its package, so it cannot take its place")
    review = open_review(package)
    presence.refuse_if_edited(output)
    note = replaced.keep_copy(output, ())
    with progress_bar() as progress:
        exported = export_estate(review.estate, output, progress)
    if note:
        say(f"Note: {note}")
    say(f"Exported {count(exported, 'workflow')} to {output}")
    if held := [review.workflows[each].path for each in review.holds()]:
        say(f"Open errors remain in {some(held)}, and the vendor's tool will not hold them back. See `lhm check`.")


@click.command()
@package_argument
def inspect(package: Path) -> None:
    """Print a package's file, key and column names, without any value.

    Use it to correct the key map for a vendor's package, or to show us one.
    """
    with progress_bar() as progress:
        lines = list(outline(open_bundle(package), progress))
    print_lines(lines)
