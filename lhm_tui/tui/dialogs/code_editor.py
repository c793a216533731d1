"""Edits a node's code on the whole screen."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import TextArea

from lhm_tui.tui.dialogs.base import Dialog


class CodeEditor(Dialog[str]):
    """Leaving keeps the text, since `u` can undo that and nothing could bring discarded text back."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+s", "keep", "done (u undoes it)", key_display="esc", priority=True)
    ]

    def __init__(self, title: str, code: str, typed: Callable[[str], None]) -> None:
        super().__init__(title, full=True)
        self._area = TextArea(code, show_line_numbers=True, tab_behavior="indent", soft_wrap=False, compact=True)
        self._area.cursor_blink = False
        self._unchanged = self._area.text
        self._typed = typed

    def body(self) -> Iterable[Widget]:
        return [self._area]

    def on_text_area_changed(self) -> None:
        self._typed(self._area.text)

    def action_keep(self) -> None:
        self.dismiss(None if self._area.text == self._unchanged else self._area.text)
