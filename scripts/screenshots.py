"""Walks the real app through the demo and writes `screenshots/`. Needs `rsvg-convert` (librsvg) and a CJK font."""

import asyncio
import os
import re
import subprocess
import tempfile
from html import escape
from pathlib import Path

from rich.cells import cell_len
from rich.style import Style
from rich.terminal_theme import TerminalTheme

from tests.support import ROOT
from tests.tui.driver import Driver, desk

_WIDTH, _HEIGHT, _MARGIN = 9, 18, 12
_THEME = TerminalTheme(
    (24, 26, 32),
    (216, 220, 228),
    [
        (24, 26, 32),
        (240, 105, 115),
        (140, 200, 120),
        (232, 192, 110),
        (90, 150, 240),
        (200, 130, 230),
        (90, 195, 205),
        (216, 220, 228),
    ],
    [
        (96, 104, 120),
        (255, 130, 140),
        (160, 220, 140),
        (245, 210, 130),
        (110, 175, 255),
        (220, 150, 245),
        (120, 215, 225),
        (255, 255, 255),
    ],
)


def _cell_run(text: str, style: Style, column: int, row: int) -> str:
    ink = style.color.get_truecolor(_THEME).hex if style.color else _THEME.foreground_color.hex
    x, y = _MARGIN + column * _WIDTH, _MARGIN + row * _HEIGHT
    box = ""
    if style.reverse:
        box = f'<rect x="{x}" y="{y}" width="{cell_len(text) * _WIDTH}" height="{_HEIGHT}" fill="{ink}"/>'
        ink = _THEME.background_color.hex
    look = f'fill="{ink}" opacity="{0.6 if style.dim else 1}" font-weight="{"bold" if style.bold else "normal"}"'
    # Each character is placed by itself, so that Chinese keeps to the grid whatever font draws it.
    for found in re.finditer(r"\S", text):
        box += f'<text x="{x + cell_len(text[: found.start()]) * _WIDTH}" y="{y + 14}" {look}>{escape(found[0])}</text>'
    return box


def shoot(ui: Driver, name: str) -> None:
    parts = []
    for row, line in enumerate(ui.lines()):
        column = 0
        for segment in line:
            parts.append(_cell_run(segment.text, segment.style or Style(), column, row))
            column += segment.cell_length
    width, height = ui.app.size.width * _WIDTH + 2 * _MARGIN, ui.app.size.height * _HEIGHT + 2 * _MARGIN
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-size="15"'
        ' font-family="DejaVu Sans Mono, Noto Sans Mono CJK SC, monospace">'
        f'<rect width="100%" height="100%" rx="8" fill="{_THEME.background_color.hex}"/>{"".join(parts)}</svg>'
    )
    subprocess.run(["rsvg-convert", "-o", ROOT / "screenshots" / f"{name}.png"], input=svg.encode(), check=True)


async def walk() -> None:
    from lhm_tui.review.demo import prepare_demo

    package, converter = prepare_demo()
    async with desk(package, (80, 24), converter=converter, is_demo=True) as ui:
        await ui.keys("n")
        shoot(ui, "small")
    async with desk(package, (124, 30), converter=converter, is_demo=True) as ui:
        await ui.keys(*"/sales/daily_orders", "enter", "enter", "escape", *"jjj")
        shoot(ui, "workflows")
        steps = {"source": "v", "edit": "e", "graph": "gg", "exclude": "x"}
        for name, keys in steps.items():
            await ui.keys(*keys)
            shoot(ui, name)
            await ui.keys("escape")
        for name, key in {"findings": "2", "parameters": "3", "overview": "6", "sql": "7", "plan": "5"}.items():
            await ui.keys(key)
            await ui.until("proposal" if name == "sql" else "")
            shoot(ui, name)
        await ui.keys("enter", "y")
        await ui.until("verifying")
        await asyncio.sleep(1.5)
        shoot(ui, "submit")
        await ui.until("finished")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["XDG_STATE_HOME"] = folder
        os.chdir(Path(folder))
        asyncio.run(walk())
