"""`lhm airflow-script`."""

from pathlib import Path
lazy from importlib.resources import files

import click

from lhm_tui.cli.common import output_option, overwrite_option, refuse_existing, say
lazy from lhm_tui.files.output import write_file


@click.command("airflow-script")
@output_option
@overwrite_option
def airflow_script(output: Path, overwrite: bool) -> None:
    """Write the script that exports Airflow's DAGs."""
    script = files("lhm_tui.sources.airflow").joinpath("export_script.py").read_bytes()
    refuse_existing(output, overwrite=overwrite or (output.is_file() and output.read_bytes() == script))
    write_file(output, script)
    say(f"Wrote {output}. With Airflow's own Python, run `python {output.name} DAG_FOLDER -o dags.json`.")
