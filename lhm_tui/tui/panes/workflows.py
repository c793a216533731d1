"""The Workflows screen: the dependency tree."""

from collections.abc import Hashable, Iterable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from lhm_tui.errors import InputError, RefusedError
from lhm_tui.review import query
from lhm_tui.review.bulk import Place
from lhm_tui.review.query import Match, Selection
from lhm_tui.text import count
from lhm_tui.tui import describe
from lhm_tui.tui.flow_app import flow
from lhm_tui.tui.panes import workflow_rows
from lhm_tui.tui.panes.place_keys import PlacePane, settling_keys
from lhm_tui.tui.panes.workflow_rows import Row
from lhm_tui.tui.spans import BOLD, CAUTION, DIM, Line
lazy from lhm_tui.tui.dialogs.choose import Option, Pick
lazy from lhm_tui.tui.flows import blacklist, bulk

# A filter opens the workflows whose nodes it matched, unless that would bury the list.
_MOST_OPENED_BY_FILTER = 300


class WorkflowsPane(PlacePane[Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", key_display="enter", show=False, tooltip="Open a workflow, or follow a link"),
        Binding("right,l", "fold(True)", show=False),
        Binding("left,h", "fold(False)", show=False),
        *settling_keys(show=False),
        Binding("x", "exclude", "exclude", tooltip="Exclude it, or include it again"),
        Binding("space", "mark", "mark", tooltip="Mark it, for editing or submitting many at once"),
        Binding(
            "asterisk", "mark_all", "mark all", key_display="*", show=False, tooltip="Mark all that match, or none"
        ),
        Binding("left_square_bracket", "follow(True)", "upstream", key_display="[", show=False, tooltip="Go upstream"),
        Binding(
            "right_square_bracket", "follow(False)", "downstream", key_display="]", show=False, tooltip="Go downstream"
        ),
        Binding("R", "replace", "replace", show=False, tooltip="Search and replace in code and parameters"),
        Binding("O", "owners", "owners", show=False, tooltip="Map owners from a CSV file"),
    ]
    FILTER_HELP = "name, glob, type:DI owner:admin is:error table:ods.orders code:text; - negates"

    def __init__(self) -> None:
        super().__init__()
        self.marked: dict[Place, None] = {}
        self._selection: Selection = {}
        self._selected_for: Hashable = None
        self._open: dict[str, bool] = {}
        self._opened_by_filter: set[str] = set()
        self._heads: dict[str, Row] = {}
        self._history: list[tuple[str, Hashable]] = []

    def forget(self) -> None:
        """Another package has been opened."""
        self.marked.clear()
        self._history.clear()

    def _state(self, text: str) -> Hashable:
        return self.review, self.review.version, text

    def _keep(self, text: str, found: Selection) -> None:
        self._selection, self._selected_for = found, self._state(text)
        in_part = [each for each, match in found.items() if not match.whole]
        self._opened_by_filter = set(in_part if len(in_part) <= _MOST_OPENED_BY_FILTER else ())

    def _is_open(self, workflow_id: str) -> bool:
        return self._open.get(workflow_id, workflow_id in self._opened_by_filter)

    def rows(self) -> Sequence[Row]:
        if self._selected_for != self._state(self.filter_text):
            self._keep(self.filter_text, query.select(self.review, self.filter_text))
        self.list.empty_text = "Nothing matches. Esc clears the filter." if self.filter_text else ""
        if len(self._heads) != len(self.review.workflows) or not self._heads.keys() >= self._selection.keys():
            self._heads = {each: Row(each) for each in self.review.workflows}
        opened = {each for each in (*self._open, *self._opened_by_filter) if self._is_open(each)}
        rows = []
        for workflow_id in self._selection:
            rows.append(self._heads[workflow_id])
            if workflow_id in opened:
                rows += self._inner_rows(workflow_id)
        return rows

    def _inner_rows(self, workflow_id: str) -> Iterable[Row]:
        return workflow_rows.inner_rows(self.review, self.review.workflows[workflow_id], self._selection[workflow_id])

    def identity(self, row: Row) -> Hashable:
        return row.identity

    def draw(self, row: Row) -> Line:
        return workflow_rows.draw(self.review, row, is_open=self._is_open(row.workflow), marked=self.marked)

    def heading(self) -> str:
        total = len(self.review.workflows)
        shown = f"{len(self._selection):,} of {total:,}" if self.filter_text else count(total, "workflow")
        return shown + (f", {len(self.marked):,} marked" if self.marked else "")

    def details(self, row: Row) -> Iterable[Line]:
        workflow = self.review.workflows.get(row.target or row.workflow)
        if workflow is None:
            yield [(f"{row.target} is not in the package.", CAUTION)]
            return
        yield [(workflow.path, BOLD), (f" > {row.branch.node.name}" if row.branch else "", BOLD)]
        if self.review.is_preview:
            yield [("Loading...", DIM)]
        elif row.branch:
            yield from describe.node_lines(self.review, workflow, row.branch.node)
        else:
            yield from describe.workflow_lines(self.review, workflow)

    def is_slow_filter(self, text: str) -> bool:
        try:
            return query.searches_code(text)
        except InputError:
            return False

    def set_filter(self, text: str) -> None:
        self._open = {each: True for each, is_open in self._open.items() if is_open}
        if self.is_slow_filter(text):
            self._search_code(text)
        else:
            super().set_filter(text)

    @flow
    async def _search_code(self, text: str) -> None:
        self._keep(text, await self.desk.work("Searching the code", lambda _: query.select(self.review, text)))
        super().set_filter(text)

    def place(self) -> Place:
        if not self.list.current:
            raise RefusedError("There is nothing under the cursor.")
        return self.list.current.place

    def places(self) -> list[Place]:
        return list(self.marked) or [self.place()]

    def scope(self) -> Selection:
        """What is marked, or else all that the filter shows."""
        if not self.marked:
            return self._selection
        scope = {}
        for workflow_id in dict.fromkeys(each for each, _ in self.marked):
            whole, nodes = (workflow_id, "") in self.marked, self.review.workflows[workflow_id].nodes
            scope[workflow_id] = Match(whole, [it for it in nodes if whole or (workflow_id, it.id) in self.marked])
        return scope

    def go_to(self, place: Place) -> None:
        """Esc comes back."""
        if self.list.current:
            self._history.append((self.filter_text, self.list.current.identity))
        self._open[place[0]] = True
        self.reload()
        if self.list.index_of(place) is None:
            self.set_filter("")
        self.list.go_to(self.list.index_of(place) or 0)

    def action_back(self) -> None:
        if self.detail.has_focus or not self._history:
            super().action_back()
            return
        text, identity = self._history.pop()
        if text != self.filter_text:
            super().set_filter(text)
        self.list.go_to(self.list.index_of(identity) or 0)

    def action_open(self) -> None:
        row = self.list.current
        if row and row.target in self.review.workflows:
            self.go_to((row.target, ""))
        elif row and row.branch:
            self.detail.focus()
        elif row and not row.relation:
            self.action_fold(not self._is_open(row.workflow))

    def action_fold(self, is_open: bool) -> None:
        """Changes only this workflow's rows, so that it costs the same in any estate."""
        if not (row := self.list.current):
            return
        rows = self.list.rows
        head = end = self.list.cursor
        while head and rows[head - 1].workflow == row.workflow:
            head -= 1
        while end < len(rows) and rows[end].workflow == row.workflow:
            end += 1
        self._open[row.workflow] = is_open
        self.list.rows = [*rows[: head + 1], *(self._inner_rows(row.workflow) if is_open else ()), *rows[end:]]
        self.list.go_to(self.list.cursor if is_open else head)

    def action_mark(self) -> None:
        if (row := self.list.current) and not row.relation:
            if self.marked.pop(row.place, True):
                self.marked[row.place] = None
            self.show_heading()
        self.list.move(1)

    def action_mark_all(self) -> None:
        matches = self._selection.items()
        places = [(each, node) for each, it in matches for node in ([""] if it.whole else [n.id for n in it.nodes])]
        self.mark(() if self.marked.keys() == set(places) else places)

    def mark(self, places: Iterable[Place]) -> None:
        self.marked = dict.fromkeys(places)
        self.reload()

    @flow
    async def action_follow(self, upstream: bool) -> None:
        links, side = self.review.links, "upstream" if upstream else "downstream"
        ids = (links.upstream_ids if upstream else links.downstream_ids)(self.place()[0])
        options = [Option(each, self.review.workflows[each].path) for each in ids]
        if not ids:
            self.desk.say(f"It has no {side} workflow in the package.")
        elif len(ids) == 1:
            self.go_to((ids[0], ""))
        elif target := await self.desk.dialog(Pick[str](f"Go {side}", options)):
            self.go_to((target, ""))

    @flow
    async def action_exclude(self) -> None:
        await blacklist.toggle(self.desk, list(dict.fromkeys(each for each, _ in self.places())))

    @flow
    async def action_replace(self) -> None:
        await bulk.search_and_replace(self.desk, self.scope())

    @flow
    async def action_owners(self) -> None:
        await bulk.map_owners(self.desk, self.scope())
