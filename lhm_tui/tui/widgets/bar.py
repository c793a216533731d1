"""One line of text."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from lhm_tui.tui.spans import BLANK, Line, to_strip


class Bar(Widget):
    DEFAULT_CSS = "Bar { height: 1; }"
    ALLOW_SELECT = False

    def __init__(self, line: Line = BLANK, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.line = line
        self._drawn: tuple[Line, Region, list[Strip]] | None = None

    def show(self, line: Line) -> None:
        if line != self.line:
            self.line = line
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual asks every widget in each frame, and a bar seldom changes."""
        if not self._drawn or self._drawn[:2] != (self.line, crop):
            self._drawn = self.line, crop, super().render_lines(crop)
        return self._drawn[2]

    def render_line(self, y: int) -> Strip:
        return to_strip(self.line, self.size.width)
