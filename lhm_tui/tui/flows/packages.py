"""Opening, saving, converting and leaving a package."""

import gc
from pathlib import Path

from lhm_tui.errors import RefusedError
from lhm_tui.model import Progress, Stage
from lhm_tui.package import store
from lhm_tui.review import presence, terms, unfinished
from lhm_tui.review.desk import Desk
from lhm_tui.text import count
from lhm_tui.tui import highlight
from lhm_tui.tui.app import LhmApp
from lhm_tui.tui.spans import CAUTION, GOOD, prose
lazy from lhm_tui.convert.rules import Rules
lazy from lhm_tui.review import stages
lazy from lhm_tui.tui.dialogs.choose import Choose, Option
lazy from lhm_tui.tui.flows.code import edit_code
lazy from lhm_tui.tui.flows.paths import ask_output, pick_path

_STAGE_SUFFIXES = ("_reviewed", "_ReaderOutput", "_ConverterOutput", "_WriterOutput")


def named_after(app: LhmApp, suffix: str) -> Path:
    """A file for something made from the open package: beside it, or for the demo's in the current folder."""
    stem = app.review.path.resolve().stem
    for old in _STAGE_SUFFIXES:
        stem = stem.removesuffix(old)
    return (Path.cwd() if app.setup.is_demo else app.review.path.resolve().parent) / f"{stem}{suffix}"


def _load(path: Path, progress: Progress, *, read_only: bool) -> Desk:
    # A collection over all that is being loaded would stall the keys.
    with store.collector_off():
        desk = Desk.open(path, progress)
        desk.sit_down(read_only=read_only)
        desk.findings  # noqa: B018
    return desk


def _warm_up(desk: Desk) -> None:
    highlight.warm_up()
    terms.warm_up(desk)


async def _offer_take_over(app: LhmApp, path: Path) -> None:
    other = presence.editor(path)
    about = prose(
        f"You are editing it in another lhm: {other}.\nTaking over ends that one and keeps its unsaved edits."
    )
    options = [Option(True, "Take over", "t"), Option(False, "Only read", "r")]
    if await app.dialog(Choose(f"{path.name} is open", about, options)):
        await app.work("Taking over", lambda _: presence.take_over(path))


async def open_package(app: LhmApp, path: Path) -> None:
    read_only = app.setup.read_only
    if not read_only and (other := presence.editor(path)) and other.is_same_login:
        await _offer_take_over(app, path)
    before = Desk.empty() if app.review.is_preview else app.review
    if not app.review.is_preview:
        app.preview(path)
    await app.painted()
    try:
        desk = await app.work(
            f"Opening {path.name}", lambda it: _load(path, it, read_only=read_only), in_background=True
        )
    except BaseException:
        app.use(before)
        raise
    before.leave()
    app.use(desk)
    app.run_worker(lambda: _warm_up(desk), thread=True)
    if before.workflows:
        # Closed dialogs and screens hold the old review in cycles, which only a full collection frees.
        await app.painted()
        gc.unfreeze()
        gc.collect()
    if desk.read_only and not read_only:
        await app.tell("Read-only", f"{desk.read_only}, so you can look and not edit.")
    elif desk.unsaved:
        app.say(f"Recovered {count(desk.unsaved, 'unsaved edit')}. 4 lists them; u undoes.", CAUTION)
    elif desk.live.needs_conversion:
        app.say("This is the source as it was read. c converts it for DataWorks.")
    if not desk.read_only and (place := unfinished.first_place(desk)):
        await app.go_to(place)
        await edit_code(app, place)


async def pick_and_open(app: LhmApp) -> None:
    if path := await pick_path(app, "Open a package or an export", folders_too=True):
        app.setup.is_demo = False
        await open_package(app, path)


async def save(app: LhmApp) -> bool:
    """Asks where, and offers the open file only once it is one that we wrote."""
    review = app.review
    review.refuse_if_read_only()
    is_ours = app.setup.is_demo or review.path.resolve() in app.written or review.path.stem.endswith("_reviewed")
    default = review.path if is_ours else review.path.resolve().with_name(f"{review.path.resolve().stem}_reviewed.zip")
    if not (out := await ask_output(app, "Save as", default, may_replace=review.path)):
        return False
    await app.work("Saving", lambda progress: review.save_as(out, progress), in_background=True)
    app.written.add(out.resolve())
    app.show_state()
    app.say(f"Saved {out}", GOOD)
    return True


async def convert(app: LhmApp) -> None:
    review, config = app.review, app.setup.converter
    review.refuse_if_read_only()
    if review.live.stage is not Stage.READ:
        raise RefusedError("It is converted already. Quick fixes and the Parameters screen change its rules.")
    title = f"Convert with {config.name if config else 'the default rules'}, and save as"
    if out := await ask_output(app, title, named_after(app, "_ConverterOutput.zip")):
        document = Rules.load(config).document if config else None
        await app.work("Converting", lambda it: stages.convert(review, document, it).save(out, it), in_background=True)
        app.written.add(out.resolve())
        review.discard_unsaved()  # They are in the converted package now.
        await open_package(app, out)


async def leave(app: LhmApp) -> None:
    if app.review.unsaved:
        about = prose(f"{count(app.review.unsaved, 'edit')} not yet saved to a package.")
        options = [
            Option("save", "Save and quit", "s"),
            Option("keep", "Quit, and bring them back when this package is next opened", "y"),
            Option("discard", "Discard them and quit", "D"),
        ]
        choice = await app.dialog(Choose("Quit", about, options))
        if not choice or (choice == "save" and not await save(app)):
            return
        if choice == "discard":
            app.review.discard_unsaved()
    app.exit()
