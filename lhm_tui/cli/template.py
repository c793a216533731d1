"""`lhm template`."""

from pathlib import Path

import click

from lhm_tui.cli.common import output_option, overwrite_option, refuse_existing, say
from lhm_tui.errors import InputError
lazy from lhm_tui.sources.template.writer import write_template


@click.command()
@output_option
@overwrite_option
def template(output: Path, overwrite: bool) -> None:
    """Write a workbook to fill in for any other engine."""
    if output.suffix.lower() != ".xlsx":
        raise InputError(f"{output}: the template is a workbook, so its name must end in .xlsx")
    refuse_existing(output, overwrite=overwrite)
    write_template(output)
    say(f"Wrote {output}. Fill it in, then give it to `lhm read -f`.")
