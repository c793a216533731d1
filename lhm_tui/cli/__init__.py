"""The command line. A command's module is imported when it is run, and imports the layers below lazily."""

import gc
import importlib
import io
import os
import sys

import click

from lhm_tui import __version__
from lhm_tui.errors import LhmError
from lhm_tui.text import visible

# Each command, with the module that defines it.
COMMANDS = {
    "open": "desk",
    "demo": "desk",
    "read": "stages",
    "convert": "stages",
    "template": "template",
    "airflow-script": "airflow",
    "write": "write",
    "status": "runs",
    "rollback": "runs",
    "show": "reports",
    "check": "reports",
    "changes": "reports",
    "overview": "reports",
    "graph": "reports",
    "params": "params",
    "config": "config",
    "set": "edits",
    "depend": "edits",
    "replace": "edits",
    "owners": "edits",
    "exclude": "blacklist",
    "include": "blacklist",
    "fix": "triage",
    "accept": "triage",
    "diff": "rounds",
    "replay": "rounds",
    "batches": "rounds",
    "handover": "rounds",
    "sql": "sql",
    "export": "packages",
    "inspect": "packages",
    "sandbox": "sandbox",
    "tables": "tables",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{COMMANDS[cmd_name]}")
        return next(each for each in vars(module).values() if isinstance(each, click.Command) and each.name == cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`lhm PACKAGE` is short for `lhm open PACKAGE`."""
        first = args[0] if args else ""
        is_ours = first in (*COMMANDS, "-h", "--help", "--version")
        is_mistyped_command = first.isalpha() and not os.path.exists(first)
        if not (is_ours or is_mistyped_command or ctx.resilient_parsing):
            args = ["open", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="lhm")
def lhm() -> None:
    """Review, patch and submit a migration of scheduled workflows into DataWorks.

    `lhm PACKAGE` opens the review desk; `lhm demo` opens it on a bundled estate.
    """


def main() -> None:
    # An estate is millions of long-lived objects, which the default thresholds would walk again and again.
    gc.set_threshold(200_000)
    # Looking for pydantic's plugins is slow, and one would be shown every config that we validate, keys included.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        lhm(prog_name="lhm")
    except LhmError as error:
        click.echo(f"lhm: {visible(str(error), keep_lines=True)}", err=True)
        sys.exit(error.exit_status)
    except OSError as error:
        click.echo(f"lhm: {error}", err=True)
        sys.exit(1)
