"""The help and the command palette, both made from the keys that work here."""

from collections.abc import Iterator

from lhm_tui.review import terms
from lhm_tui.tui import keys
from lhm_tui.tui.app import LhmApp
from lhm_tui.tui.dialogs.choose import Option, Pick
from lhm_tui.tui.dialogs.show import Show
from lhm_tui.tui.spans import BAD, BLANK, BOLD, CAUTION, EDITABLE, HANG, PLAIN, Line, padded

_SIGNS = [
    ("Owner*", EDITABLE, "An editable field"),
    ("2E", BAD, "Open errors, which hold a workflow back from a submit"),
    ("1W", CAUTION, "Warnings"),
    ("[x] [ ]", PLAIN, "Included, excluded"),
    ("+  *", PLAIN, "Marked (before a row), edited (after a name)"),
]


def _entry(sign: str, text: str, style: str = BOLD) -> Line:
    return [(padded(f"  {sign}", 12), style), HANG, (text, PLAIN)]


def _lines(app: LhmApp, active: list[keys.Key]) -> Iterator[Line]:
    for title, is_global in (("On this screen", False), ("Everywhere", True)):
        yield [(title, BOLD)]
        if is_global:
            yield _entry("j k", "Down and up, as do the arrows; also PgDn, PgUp, Home and End")
        yield from (_entry(it.shown, it.explanation or it.name) for it in active if (it.owner is app) == is_global)
        yield BLANK
    yield [("Filters", BOLD)]
    yield _entry("word", "Part of a path or node name, or a glob such as sales/*. All terms must hold; - negates one")
    yield _entry("key:value", " ".join(f"{key}:" for key in terms.KEYS))
    yield _entry("is:", " ".join(terms.STATES))
    yield from (BLANK, [("Signs", BOLD)])
    yield from (_entry(sign, text, style) for sign, style, text in _SIGNS)


async def show_help(app: LhmApp) -> None:
    active = keys.active_keys(app.screen)
    await app.dialog(Show("Help", lambda: _lines(app, active)))


async def show_palette(app: LhmApp) -> None:
    options = [Option(key, key.explanation or key.name, note=key.shown) for key in keys.active_keys(app.screen)]
    if key := await app.dialog(Pick("Commands", options)):
        await app.run_action(key.action, key.owner)
