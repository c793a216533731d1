"""Asking for files."""

from pathlib import Path

from lhm_tui.errors import InputError
from lhm_tui.review.journal import has_journal
from lhm_tui.review.replaced import changes_lost
from lhm_tui.text import count
from lhm_tui.tui.dialogs.ask import Ask
from lhm_tui.tui.dialogs.choose import Confirm, Option, Pick
from lhm_tui.tui.flow_app import FlowApp
from lhm_tui.tui.spans import CAUTION, prose

_OPEN, _ENTER, _TYPE = range(3)


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _options(folder: Path, *, folders_too: bool) -> list[Option[tuple[int, Path]]]:
    entries = sorted(
        (each for each in folder.iterdir() if not each.name.startswith(".")), key=lambda it: (it.is_dir(), it.name)
    )
    return [
        *(Option((_ENTER, it), f"{it.name}/") if it.is_dir() else Option((_OPEN, it), it.name) for it in entries),
        Option((_ENTER, folder.parent), "../"),
        *([Option((_OPEN, folder), "(open this whole folder)")] if folders_too else []),
        Option((_TYPE, folder), "(type a path)"),
    ]


def _existing(text: str) -> None:
    if not text or not Path(text).expanduser().exists():
        raise InputError("no such file or folder")


async def pick_path(app: FlowApp, title: str, *, folders_too: bool = False) -> Path | None:
    folder = Path.cwd()
    while choice := await app.dialog(Pick(f"{title}: {folder}", _options(folder, folders_too=folders_too))):
        action, folder = choice
        if action == _OPEN:
            return folder
        if action == _TYPE:
            typed = await app.dialog(Ask(title, check=_existing))
            return Path(typed).expanduser() if typed else None
    return None


async def ask_output(app: FlowApp, title: str, default: Path, *, may_replace: Path | None = None) -> Path | None:
    """Any other file that exists is replaced only after a second question."""
    if not (typed := await app.dialog(Ask(title, _short(default)))):
        return None
    path = Path(typed.strip()).expanduser()
    if not path.exists() or (may_replace and path.resolve() == may_replace.resolve()):
        return path
    about = prose(f"{path} exists.")
    if has_journal(path):
        about += prose("It has unsaved edits. To keep those, open it and save it first.", CAUTION)
    if lost := await app.work(f"Looking at {path.name}", lambda _: changes_lost(path)):
        about += prose(
            f"It is a review with {count(lost, 'change')}. To keep those, open it and replay it (P) instead.", CAUTION
        )
    return path if await app.dialog(Confirm("Replace it?", about, "Replace it")) else None
