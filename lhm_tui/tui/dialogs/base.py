"""The frame that every dialog shares."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from lhm_tui.tui import keys
from lhm_tui.tui.spans import Line, literal, wrap
from lhm_tui.tui.widgets.bar import Bar
from lhm_tui.tui.widgets.text_view import TextView

WIDTH = 100
_FRAME_WIDTH = 4


class Dialog[Result](ModalScreen[Result | None]):
    """Its result is None when it is cancelled. With the class `full` it takes the whole screen."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "cancel", key_display="esc")]

    def __init__(self, title: str, *, full: bool = False) -> None:
        super().__init__(classes="full" if full else None)
        self._title = title
        self.answered: Callable[[Result | None], None] = lambda _: None

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        # At once, and not through the message queue, so that no key slips in before the flow goes on.
        self.answered(result)
        return super().dismiss(result)

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def note(self, lines: list[Line], *, leave_rows: int) -> TextView:
        """Text above a question, as tall as it needs while that leaves room for the rest."""
        view = TextView(lambda: lines, more="more: tab, then down")
        width = min(WIDTH, self.app.size.width - 2) - _FRAME_WIDTH
        room = max(2, self.app.size.height - leave_rows - 4)
        needed = sum(1 for line in lines[: room + 1] for _ in wrap(line, width))
        view.styles.height, view.can_focus = min(needed, room), needed > room
        return view

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title = literal(self._title)
            yield from self.body()
            yield Bar(id="keys")

    def on_descendant_focus(self) -> None:
        self.query_one("#keys", Bar).show(keys.footer(keys.active_keys(self), self.app.size.width - _FRAME_WIDTH))

    def action_cancel(self) -> None:
        self.dismiss(None)
