"""Picks one of a few answers by its key, or one of many by typing part of it."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.widget import Widget

from lhm_tui.tui.dialogs.base import Dialog
from lhm_tui.tui.spans import BLANK, BOLD, DIM, FILL, PLAIN, Line
from lhm_tui.tui.widgets.line_input import LineInput
from lhm_tui.tui.widgets.line_list import LineList


class Option[Value](NamedTuple):
    value: Value | None
    label: str
    key: str = ""
    note: str = ""


CANCEL = "Cancel"


class _Options[Value](Dialog[Value]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "answer", "choose", key_display="enter", priority=True)]

    def __init__(self, title: str, options: Sequence[Option[Value]]) -> None:
        super().__init__(title)
        self._options = options
        self._list: LineList[Option[Value]] = LineList(self._draw)
        self._list.rows = options

    @staticmethod
    def _draw(option: Option[Value]) -> Line:
        return [(f" {option.key} " if option.key else "", BOLD), (f" {option.label}", PLAIN), FILL, (option.note, DIM)]

    def action_answer(self) -> None:
        if self._list.current:
            self.dismiss(self._list.current.value)


class Choose[Value](_Options[Value]):
    """The cursor starts on Cancel, so that a doubled key or Enter does nothing."""

    AUTO_FOCUS = "LineList"

    def __init__(self, title: str, about: Sequence[Line], options: Sequence[Option[Value]]) -> None:
        super().__init__(title, [*options, Option(None, CANCEL, "n")])
        self._about = [*about, BLANK] if about else []
        self._list.cursor = len(options)
        self._list.styles.height = len(self._options)

    def body(self) -> Iterable[Widget]:
        return self.note(self._about, leave_rows=len(self._options) + 1), self._list

    def on_key(self, event: events.Key) -> None:
        if option := next((each for each in self._options if each.key and each.key == event.character), None):
            event.stop()
            self.dismiss(option.value)


class Confirm(Choose[bool]):
    def __init__(self, title: str, about: Sequence[Line], action: str) -> None:
        super().__init__(title, about, [Option(True, action, "y")])


class Pick[Value](_Options[Value]):
    AUTO_FOCUS = "LineInput"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("pageup", "move(-10)", show=False),
    ]

    def body(self) -> Iterable[Widget]:
        self._list.can_focus, self._list.empty_text = False, "Nothing matches."
        self._list.styles.height = max(1, min(len(self._options), self.app.size.height - 7))
        return LineInput(placeholder="Type to narrow the list"), self._list

    def on_input_changed(self, event: LineInput.Changed) -> None:
        words = event.value.lower().split()
        found = [it for it in self._options if all(word in f"{it.label} {it.note}".lower() for word in words)]
        self._list.rows = sorted(found, key=lambda it: not it.label.lower().startswith(event.value.lower()))
        self._list.go_to(0)

    def action_move(self, lines: int) -> None:
        self._list.move(lines)
