"""`lhm [PACKAGE]` and `lhm demo`: the UI."""

import gc
import os
import sys
from pathlib import Path

import click

from lhm_tui.cli import common
from lhm_tui.errors import InputError
lazy from lhm_tui.review.demo import prepare_demo
lazy from lhm_tui.tui.app import LhmApp
lazy from lhm_tui.tui.setup import Setup

_mouse_option = click.option(
    "--mouse", is_flag=True, help="Take clicks and the wheel, at the cost of native selection."
)


def _run(setup: Setup, *, mouse: bool) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("the UI needs a terminal (over SSH, add -t); `lhm --help` lists the commands for scripts")
    # Some shells export these, and Textual would then keep that size whatever the window does.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    # Starting up makes no garbage. The app turns the collector on again.
    gc.disable()
    # A collection stops the keys for half a millisecond per 1,000 objects, so only the young ones are searched.
    gc.set_threshold(10_000, 4, 2**30)
    # Loading and saving run in threads, and a key must not wait 5 ms for each turn it needs.
    sys.setswitchinterval(0.0005)
    app = LhmApp(setup)
    app.run(mouse=mouse)
    sys.exit(app.return_code)


@click.command("open")
@click.argument("package", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("-c", "--config", "configs", type=common.PATH, multiple=True, help="A converter, writer or table config.")
@click.option("--read-only", is_flag=True, help="Look, and neither edit nor submit.")
@_mouse_option
def open_(package: Path | None, configs: tuple[Path, ...], read_only: bool, mouse: bool) -> None:
    """Review a package or an export in the UI. `open` may be left out."""
    setup = Setup(package, read_only=read_only)
    setup.add_configs(configs)
    _run(setup, mouse=mouse)


@click.command()
@click.option("--reset", is_flag=True, help="Start again, without your edits from last time.")
@_mouse_option
def demo(reset: bool, mouse: bool) -> None:
    """Open the UI on a bundled estate, submitting to the sandbox."""
    package, converter = prepare_demo(reset=reset)
    _run(Setup(package, converter, is_demo=True), mouse=mouse)
