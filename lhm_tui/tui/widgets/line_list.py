"""A list with a cursor, which costs the same at ten rows and at 100,000."""

from collections.abc import Callable, Hashable, Sequence

from textual import events

from lhm_tui.tui.spans import CURSOR, DIM, Line, prose
from lhm_tui.tui.widgets.viewport import Viewport


class LineList[Row](Viewport):
    def __init__(
        self,
        draw: Callable[[Row], Line],
        *,
        identity: Callable[[Row], Hashable] = lambda row: row,
        moved: Callable[[], None] = lambda: None,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._identity = identity
        self._moved = moved
        self._drawn: dict[int, Line] = {}
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        self.empty_text = ""
        self.follows_row = True
        """Otherwise new rows put the cursor at the top, which spares searching them for its old one."""

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def set_rows(self, rows: Sequence[Row]) -> None:
        """The cursor stays on its row, at the same height, or else where that row was."""
        current, before = (self.current, self.cursor) if self.follows_row else (None, 0)
        self.rows = rows
        found = None if current is None else self.index_of(self._identity(current))
        self.cursor = max(0, min(before, len(rows) - 1)) if found is None else found
        self.top += self.cursor - before
        self.go_to(self.cursor)

    def index_of(self, identity: Hashable) -> int | None:
        if self.cursor < len(self.rows) and self._identity(self.rows[self.cursor]) == identity:
            return self.cursor
        return next((index for index, row in enumerate(self.rows) if self._identity(row) == identity), None)

    def _put_cursor(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.rows) - 1))
        super().redraw()
        self._moved()

    def go_to(self, index: int) -> None:
        self._drawn = {}
        self._put_cursor(index)

    def redraw(self) -> None:
        self._drawn = {}
        super().redraw()

    def action_move(self, lines: int) -> None:
        """An arrow changes no row, so those on screen are not drawn again."""
        self._put_cursor(self.cursor + lines)

    def move(self, lines: int) -> None:
        self.go_to(self.cursor + lines)

    def window(self, height: int) -> list[Line]:
        if not self.rows:
            return prose(self.empty_text, DIM)
        # Jumping half a screen, and not a line at a time, leaves most moves with two lines to send.
        if not self.top <= self.cursor < self.top + height:
            self.top = self.cursor - height // 2
        self.top = max(0, min(self.top, len(self.rows) - height))
        shown = enumerate(self.rows[self.top : self.top + height], self.top)
        self._drawn = {index: self._drawn.get(index) or self._draw(row) for index, row in shown}
        lines = list(self._drawn.values())
        lines[self.cursor - self.top] = [CURSOR, *lines[self.cursor - self.top]]
        return lines

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.go_to(self.top + offset.y)
