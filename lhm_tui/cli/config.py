"""`lhm config`: a starter converter config for one estate."""

from pathlib import Path

import click

from lhm_tui.cli import common
from lhm_tui.text import count
lazy from lhm_tui.convert.rules import LINKS, Rules
lazy from lhm_tui.convert.starter import needs_of, starter_text
lazy from lhm_tui.files.output import write_file
lazy from lhm_tui.sources import pipeline


@click.command()
@common.package_argument
@click.option("-o", "--output", type=common.PATH, help="The file to write. Printed, if left out.")
@click.option("-c", "--config", "base", type=common.PATH, help="A config whose entries are kept.")
@common.overwrite_option
def config(package: Path, output: Path | None, base: Path | None, overwrite: bool) -> None:
    """Write a converter config that lists every link and variable the estate needs."""
    if output:
        common.refuse_existing(output, overwrite=overwrite)
    estate = pipeline.unfolded(common.open_review(package).estate)
    rules = Rules.load(base) if base else Rules.from_document(estate.rules or {})
    conversion = pipeline.conversion_of(estate, rules)
    with common.progress_bar() as progress:
        needs = needs_of(pipeline.convert_all(conversion, progress))
    text = starter_text(estate.name, needs, rules, conversion.link_types)
    if output is None:
        common.print_lines(text.splitlines())
        return
    write_file(output, text.encode())
    links, variables = count(len(needs[LINKS]), "link"), count(len(needs["variables"]), "variable")
    common.say(f"Wrote {output}: {links} and {variables} to fill in.")
