"""Options and output that commands share. Data goes to stdout, everything else to stderr."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
lazy import orjson
lazy from rich import progress
lazy from rich.cells import cell_len
lazy from rich.console import Console

from lhm_tui.errors import RefusedError
from lhm_tui.text import visible
lazy from lhm_tui.model import Progress, no_progress
lazy from lhm_tui.review import Review
lazy from lhm_tui.review.journal import has_journal

PATH = click.Path(path_type=Path)

package_argument = click.argument("package", type=PATH)
input_option = click.option("-f", "--file", "source", type=PATH, required=True, help="A zip, folder or single file.")
output_option = click.option("-o", "--output", type=PATH, required=True, help="Where to write the result.")
config_option = click.option("-c", "--config", type=PATH, help="A config file. Comments are allowed.")
plugin_option = click.option("-t", "--plugin", help="The vendor's plugin name. Told from the input if left out.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace the output file if it exists.")
filter_option = click.option("--filter", "query", help="Only what matches, such as 'type:DI is:error'.")


def refuse_existing(output: Path, *, overwrite: bool) -> None:
    """For a file that people go on to fill in."""
    if output.exists() and not overwrite:
        raise RefusedError(f"{output} exists; name another file, or add --overwrite")


def say(message: str) -> None:
    click.echo(visible(message, keep_lines=True), err=True)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{visible(line, keep_lines=True)}\n" for line in lines)


def print_json(document: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Aligned in terminal cells and never cut, so that it suits both eyes and grep."""
    table = [[visible(cell) for cell in row] for row in (header, *rows)]
    widths = [min(60, max(map(cell_len, column))) for column in zip(*table, strict=True)]
    print_lines(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in table
    )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on stderr, where that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", visible=False)
        yield lambda step, done, total: bar.update(task, description=step, completed=done, total=total, visible=True)


def open_review(path: Path) -> Review:
    """The package as it was saved. A raw export is read first."""
    with progress_bar() as progress:
        review = Review.open(path, progress)
    if has_journal(path):
        say(f"Note: {path} has unsaved edits from the UI, which are left out. Open it there and save to include them.")
    return review


def save_review(review: Review, output: Path) -> None:
    with progress_bar() as progress:
        note = review.save(output, progress)
    if note:
        say(f"Note: {note}")
