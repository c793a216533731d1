"""A window on many lines that sends the terminal only those that changed."""

from itertools import zip_longest
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from lhm_tui.tui.spans import Line, to_strip

_WHEEL_LINES = 3
FAR = 10**9


class Viewport(Widget, can_focus=True, inherit_bindings=False):
    """Scrolls by itself: Textual's scrolling lays the screen out again and repaints every line."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown,ctrl+f", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("end,G", f"move({FAR})", show=False),
        Binding("home", f"move(-{FAR})", show=False),
    ]

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.top = 0
        self._shown: list[Line] = []
        self._blank = Strip([])
        """An empty line, with the sides of the frame."""
        self._framed: dict[int, Strip] = {}

    def window(self, height: int) -> list[Line]:
        """The lines from `top` on, having brought `top` into range."""
        raise NotImplementedError

    def move(self, lines: int) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        """Call after a change to what the lines show."""
        width, height = self.size
        before, self._shown = self._shown, self.window(height) if width and height else []
        changed = [y for y, (old, new) in enumerate(zip_longest(before, self._shown)) if old != new]
        for y in changed:
            self._framed.pop(y, None)
        if regions := [Region(0, y, width, 1) for y in changed if y < height]:
            self.refresh(*regions)

    def render_line(self, y: int) -> Strip:
        return Strip([])

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual draws an empty frame and we set the lines into it, since its styling of each is most of a key."""
        (width, height), gutter, outer_width = self.size, self.styles.gutter, self.region.width
        if width < 1 or height < 1:
            return super().render_lines(crop)
        *above, blank = super().render_lines(Region(0, 0, outer_width, gutter.top + 1))
        below = super().render_lines(Region(0, gutter.top + height, outer_width, gutter.bottom))
        if blank != self._blank:
            self._blank, self._framed = blank, {}
        left, right = self._blank.crop(0, gutter.left), self._blank.crop(gutter.left + width)
        filters, background = self.get_line_filters(), self.background_colors[1]
        for y, line in enumerate(self._shown[:height]):
            if y not in self._framed:
                strip = to_strip(line, width)
                for each in filters:
                    strip = strip.apply_filter(each, background)
                self._framed[y] = Strip([*left, *strip, *right], outer_width)
        strips = [*above, *(self._framed.get(y, self._blank) for y in range(height)), *below]
        return [each.crop(crop.x, crop.right) for each in strips[crop.y : crop.bottom]]

    def on_resize(self) -> None:
        self.redraw()

    def action_move(self, lines: int) -> None:
        self.move(lines)

    def action_page(self, pages: int) -> None:
        self.move(pages * max(1, self.size.height - 1))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.move(_WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.move(-_WHEEL_LINES)
