"""What the numbered screens share: a list, the details of its current row, and a filter."""

from collections.abc import Hashable, Iterable, Sequence
from typing import ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widget import Widget

from lhm_tui.errors import InputError
from lhm_tui.tui.spans import BAD, Line, literal
from lhm_tui.tui.widgets.bar import Bar
from lhm_tui.tui.widgets.line_input import LineInput
from lhm_tui.tui.widgets.line_list import LineList
from lhm_tui.tui.widgets.text_view import TextView
lazy from lhm_tui.review.desk import Desk
lazy from lhm_tui.tui.app import LhmApp


class _FilterBox(LineInput):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "submit", "keep the filter", key_display="enter"),
        Binding("escape", "drop", "clear it", key_display="esc"),
    ]

    async def action_drop(self) -> None:
        self.clear()
        await self.action_submit()


class ListPane[Row](Widget):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash,ideographic_comma", "filter", "filter", key_display="/", tooltip="Filter the list as you type"),
        Binding("tab", "screen.focus_next", "details", show=False, tooltip="Move between the list and the details"),
        Binding("escape", "back", "back", key_display="esc", show=False, tooltip="Go back, or clear the filter"),
    ]
    FILTER_HELP = "Type to filter"

    def __init__(self) -> None:
        super().__init__()
        self.filter_text = ""
        self.banner = Bar(id="banner")
        """A line above the list, hidden until `display` is set."""
        self.list: LineList[Row] = LineList(self.draw, identity=self.identity, moved=self.show_details, id="list")
        self.detail = TextView(more="more: tab", id="detail")
        self._filter_box = _FilterBox(placeholder=self.FILTER_HELP)
        self._filter_box.id = "filter"
        self._filter_problem = ""
        self._detailed: Hashable = None

    @property
    def desk(self) -> LhmApp:
        return cast("LhmApp", self.app)

    @property
    def review(self) -> Desk:
        return self.desk.review

    def rows(self) -> Sequence[Row]:
        """Under `filter_text`. An InputError says what is wrong with that."""
        raise NotImplementedError

    def draw(self, row: Row) -> Line:
        raise NotImplementedError

    def details(self, row: Row) -> Iterable[Line]:
        raise NotImplementedError

    def identity(self, row: Row) -> Hashable:
        """The cursor follows this when the rows change."""
        return row

    def heading(self) -> str:
        """The list's title."""
        return ""

    def entered(self) -> None:
        """Called each time the operator comes to this screen, after `reload`."""

    def compose(self) -> ComposeResult:
        self.banner.display = self._filter_box.display = False
        yield self.banner
        yield Container(self.list, self.detail, id="split")
        yield self._filter_box

    def reload(self) -> None:
        """Called after each change to the review while this screen is shown, and on coming back to it."""
        try:
            self.list.set_rows(self.rows())
            self._filter_problem = ""
        except InputError as error:
            self._filter_problem = str(error)
            self.desk.say(self._filter_problem, BAD)
        self.show_heading()

    def show_heading(self) -> None:
        title = literal("  ".join(filter(None, (self.heading(), self.filter_text and f"/{self.filter_text}"))))
        if title.plain != self.list.border_title:
            self.list.border_title = title

    def show_details(self) -> None:
        row = self.list.current
        before, self._detailed = self._detailed, None if row is None else self.identity(row)
        self.detail.show(lambda: () if row is None else self.details(row), keep_place=before == self._detailed)

    def set_filter(self, text: str) -> None:
        with self._filter_box.prevent(LineInput.Changed):
            self._filter_box.value = self.filter_text = text
        self.list.follows_row = False
        self.reload()
        self.list.follows_row = True

    def action_filter(self) -> None:
        self._filter_box.display = True
        self._filter_box.focus()

    def is_slow_filter(self, text: str) -> bool:
        """Such a filter waits for Enter."""
        return False

    def on_input_changed(self, event: LineInput.Changed) -> None:
        if event.value != self.filter_text and not self.is_slow_filter(event.value):
            self.set_filter(event.value)

    def on_input_submitted(self, event: LineInput.Submitted) -> None:
        if self._filter_problem and event.value and event.value == self.filter_text:
            # The list still shows what an earlier filter matched, which must not pass for this one's result.
            self.desk.say(self._filter_problem, BAD)
            return
        self.list.focus()
        self._filter_box.display = False
        if event.value != self.filter_text:
            self.set_filter(event.value)

    def action_back(self) -> None:
        if self.detail.has_focus:
            self.list.focus()
        elif self.filter_text:
            with self._filter_box.prevent(LineInput.Changed):
                self._filter_box.value = self.filter_text = ""
            self.reload()

    def on_descendant_focus(self) -> None:
        self.set_class(self.detail.has_focus, "reading")
