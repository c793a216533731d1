"""Writes the pages of the manual that come from the code's own tables. A test fails when one is out of date."""

import importlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

import click
from textual.binding import Binding

from lhm_tui.cli import COMMANDS, lhm
from lhm_tui.model.kinds import AREAS
from lhm_tui.sources import type_rows
from lhm_tui.tui.app import LhmApp
from lhm_tui.tui.panes import TABS
from tests.support import ROOT

MARKER = "<!-- `make docs` writes everything below this line. -->"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield f"| {' | '.join(header)} |\n|{'---|' * len(header)}"
    yield from ("| " + " | ".join(cell.replace("|", "\\|").replace("\n", " ") for cell in row) + " |" for row in rows)


def _findings() -> Iterator[str]:
    for area, kinds in AREAS.items():
        yield f"\n## {area}\n"
        yield from _table(
            ("Code", "Severity", "What happened", "Risk", "What to do"),
            ((f"`{code}`", it.severity.value, it.title, it.risk, it.advice) for code, it in kinds.items()),
        )


def _types() -> Iterator[str]:
    for title, rows in groupby(type_rows(), key=lambda row: row[0]):
        yield f"\n### {title}\n"
        yield from _table(("Source type", "Target", "What is lost"), (row[1:] for row in rows))


def _command(command: click.Command, path: str) -> Iterator[str]:
    context = click.Context(command, info_name=path)
    if isinstance(command, click.Group):
        yield from (line for name, each in command.commands.items() for line in _command(each, f"{path} {name}"))
        return
    yield f"\n### `{' '.join([path, *command.collect_usage_pieces(context)[1:]])}`\n"
    text, _, verbatim = (command.help or "").partition("\b")
    yield " ".join(text.split())
    if verbatim:
        yield "\n```\n" + "\n".join(line.strip() for line in verbatim.strip().splitlines()) + "\n```"
    if options := [
        record for each in command.params if (record := each.get_help_record(context)) and record[0][0] == "-"
    ]:
        yield ""
        yield from _table(("Option", "Meaning"), ((f"`{flags}`", meaning) for flags, meaning in options))


def _commands() -> Iterator[str]:
    for name in COMMANDS:
        yield from _command(lhm.get_command(click.Context(lhm), name), f"lhm {name}")


def _bindings(owner: type) -> Iterator[str]:
    bases = (base for base in reversed(owner.__mro__) if not base.__module__.startswith("textual."))
    declared = [each for base in bases for each in vars(base).get("BINDINGS", ())]
    ours = {each.key: each for each in declared if isinstance(each, Binding) and each.tooltip}
    rows = ((f"`{each.key_display or each.key.split(',')[0]}`", each.tooltip) for each in ours.values())
    yield from _table(("Key", "Does"), rows)


def _keys() -> Iterator[str]:
    yield "\n## Everywhere\n"
    yield from _bindings(LhmApp)
    for number, tab in enumerate(TABS, 1):
        yield f"\n## {number} {tab.title}\n"
        module = importlib.import_module(f"lhm_tui.tui.panes.{tab.title.lower()}")
        yield from _bindings(getattr(module, f"{tab.title}Pane"))


PAGES: dict[str, Callable[[], Iterator[str]]] = {
    "findings": _findings,
    "sources": _types,
    "commands": _commands,
    "keys": _keys,
}


def page(name: str) -> str:
    by_hand = (ROOT / "docs" / f"{name}.md").read_text().partition(MARKER)[0]
    return "\n".join([by_hand + MARKER, *PAGES[name](), ""])


if __name__ == "__main__":
    for each in PAGES:
        (ROOT / "docs" / f"{each}.md").write_text(page(each))
