"""The SQL screen: proposed changes to code, to take or leave one by one or by cause."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.worker import Worker, WorkerCancelled, get_current_worker

from lhm_tui.convert.sql.dialects import DIALECTS
from lhm_tui.convert.sql.table_map import TableMap
from lhm_tui.errors import LhmError, RefusedError
from lhm_tui.model import Estate, Severity
from lhm_tui.review import changes, query, sql
from lhm_tui.review.sql import Script
from lhm_tui.text import count
from lhm_tui.tui.dialogs.choose import Confirm, Option, Pick
from lhm_tui.tui.flow_app import flow
from lhm_tui.tui.flows.paths import pick_path
from lhm_tui.tui.panes.base import ListPane
from lhm_tui.tui.spans import BLANK, BOLD, DIM, FILL, PLAIN, SEVERITY, Line, diff_lines, labelled, prose

_ALL, _BY_HAND = "All proposals", "To settle by hand"
_SCRIPTS_IN_DETAILS = 50


class Row(NamedTuple):
    group: str
    """A cause, `_ALL` or `_BY_HAND`."""
    scripts: list[Script]
    is_group: bool


class SQLPane(ListPane[Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", key_display="enter", tooltip="Open a cause, or go to the node"),
        Binding("t", "take", "take", tooltip="Take this proposal, or all of this cause that were not left"),
        Binding("x", "leave", "leave", tooltip="Leave this proposal out of what t takes, or put it back"),
        Binding("m", "table_map", "table map", tooltip="Choose a table map, or read it again"),
        Binding("F", "dialect", "dialect", show=False, tooltip="Name the dialect of the nodes that have none"),
        Binding("right,l", "fold(True)", show=False),
        Binding("left,h", "fold(False)", show=False),
    ]
    FILTER_HELP = "path, glob, table:dwd.sale reads:ods.* writes:sale; - negates"

    def __init__(self) -> None:
        super().__init__()
        self._survey: sql.Survey | None = None
        self._dialect = ""
        self._scripts: list[Script] = []
        self._about = ""
        """Shown while the list is empty: what was read, or why nothing was."""
        self._version = -1
        self._reading: Worker[None] | None = None
        self._open = {_ALL}
        self._left: set[tuple[str, str]] = set()
        """Node ids, each with a cause."""

    def reload(self) -> None:
        if self._version != self.review.version:
            self._version, estate = self.review.version, self.review.estate
            self.list.empty_text = "Reading the SQL..."
            self._reading = self.run_worker(lambda: self._read(estate), "sql", "sql", exclusive=True, thread=True)
        super().reload()

    def _read(self, estate: Estate) -> None:
        """In a thread, on a snapshot, so every key keeps working meanwhile."""
        worker = get_current_worker()

        def progress(step: str, done: int, total: int) -> None:
            if worker.is_cancelled:
                raise RefusedError("superseded")
            self.list.empty_text = f"{step}: {done:,} of {total:,}"
            self.call_later(self.list.redraw)

        def keeping(scripts: Iterable[Script]) -> Iterator[Script]:
            """The others are only counted, since all of an estate's code is too much to hold."""
            for script in scripts:
                if script.analysis.edits or script.analysis.notes:
                    kept.append(script)
                yield script

        kept: list[Script] = []
        try:
            path = self.desk.setup.table_map
            survey = self._survey or sql.Survey(TableMap.load(path) if path else None, self._dialect)
            coverage = sql.coverage(keeping(survey.each_script(estate, progress)))
            self.call_later(self._show, worker, survey, kept, f"{coverage}. m chooses a table map.")
        except LhmError as error:
            self.call_later(self._show, worker, None, [], str(error))

    def _show(self, worker: Worker[None], survey: sql.Survey | None, scripts: list[Script], about: str) -> None:
        if worker is self._reading:
            self._survey, self._reading = survey, None
            self._scripts = scripts
            self._about = about
            self.list.empty_text = "Nothing matches." if self._scripts else "Nothing to propose."
            self.reload()

    def rows(self) -> Sequence[Row]:
        scripts = self._scripts
        if self.filter_text:
            scripts = sql.within(scripts, query.select(self.review, self.filter_text))
        groups = {_ALL: [each for each in scripts if each.analysis.edits], **sql.by_cause(scripts)}
        groups[_BY_HAND] = [each for each in scripts if each.analysis.notes]
        rows = []
        for group, members in groups.items():
            rows += [Row(group, members, True)] if members else []
            rows += [Row(group, [each], False) for each in members] if group in self._open else []
        return rows

    def identity(self, row: Row) -> Hashable:
        return row.group, "" if row.is_group else row.scripts[0].node.id

    def heading(self) -> str:
        path = self.desk.setup.table_map
        proposals = count(sum(bool(each.analysis.edits) for each in self._scripts), "proposal")
        return f"{'reading...' if self._reading else proposals}  {path.name if path else 'no table map'}"

    def _causes(self, group: str, script: Script) -> list[str]:
        return script.causes if group == _ALL else [] if group == _BY_HAND else [group]

    def _not_left(self, group: str, script: Script) -> list[str]:
        return [cause for cause in self._causes(group, script) if (script.node.id, cause) not in self._left]

    def draw(self, row: Row) -> Line:
        if row.is_group:
            fold = f" {'v' if row.group in self._open else '>'} "
            return [(fold, DIM), (row.group, BOLD), FILL, (f"{len(row.scripts):,} ", BOLD)]
        script = row.scripts[0]
        is_left = row.group != _BY_HAND and not self._not_left(row.group, script)
        state = "left " if is_left else "excluded " if script.workflow.excluded else ""
        return [(f"     {script.place}", DIM if is_left else PLAIN), FILL, (state, DIM)]

    def show_details(self) -> None:
        super().show_details()
        if not self.list.rows:
            self.detail.show(lambda: prose(self._about))

    def details(self, row: Row) -> Iterable[Line]:
        for script in row.scripts[:_SCRIPTS_IN_DETAILS]:
            yield from self._script_lines(row, script)
            yield BLANK
        if len(row.scripts) > _SCRIPTS_IN_DETAILS:
            yield [(f"And {len(row.scripts) - _SCRIPTS_IN_DETAILS:,} more; enter lists them.", DIM)]

    def _script_lines(self, row: Row, script: Script) -> Iterator[Line]:
        yield [(script.place, BOLD), (f"  {script.route}", DIM)]
        causes = self._not_left(row.group, script) or self._causes(row.group, script)
        if causes:
            yield from diff_lines(changes.text_diff(script.job.code, script.proposed(causes)))
        for severity, message in script.notes if row.group in (_ALL, _BY_HAND) else ():
            yield labelled(severity, (message, SEVERITY[Severity(severity)]), width=8)
        for label, names in (("Changes", causes), ("Reads", script.analysis.reads), ("Writes", script.analysis.writes)):
            if names and not row.is_group:
                yield labelled(label, (", ".join(names), PLAIN), width=8)

    async def _row(self) -> Row:
        """The row under the cursor, once the list is up to date."""
        while self._reading:
            with suppress(WorkerCancelled):
                await self._reading.wait()
            await self.wait_for_refresh()
        if not self.list.current:
            raise RefusedError("There is no proposal here.")
        return self.list.current

    def action_fold(self, is_open: bool) -> None:
        if row := self.list.current:
            self.list.go_to(self.list.index_of((row.group, "")) or 0)
            self._open.add(row.group) if is_open else self._open.discard(row.group)
            self.reload()

    @flow
    async def action_open(self) -> None:
        row = await self._row()
        if row.is_group:
            self.action_fold(row.group not in self._open)
        else:
            await self.desk.go_to((row.scripts[0].workflow.id, row.scripts[0].node.id))

    @flow
    async def action_leave(self) -> None:
        row = await self._row()
        keys = {(script.node.id, cause) for script in row.scripts for cause in self._causes(row.group, script)}
        self._left = self._left - keys if keys <= self._left else self._left | keys
        self.list.move(not row.is_group)

    @flow
    async def action_take(self) -> None:
        row = await self._row()
        chosen = [(each, causes) for each in row.scripts if (causes := self._not_left(row.group, each))]
        if not chosen:
            raise RefusedError("Edit these by hand." if row.group == _BY_HAND else "This was left; x puts it back.")
        about = prose(f"{row.group}: this changes the code of {count(len(chosen), 'node')}.")
        if row.is_group and not await self.desk.dialog(Confirm("Take them?", about, "Take them")):
            return
        label = "SQL" if row.group == _ALL else f"SQL, {row.group}"
        await self.desk.change(
            label, lambda: sql.take(self.review, label, [(each, each.proposed(causes)) for each, causes in chosen])
        )

    def _start_over(self) -> None:
        self._survey, self._version = None, -1
        self.reload()

    @flow
    async def action_table_map(self) -> None:
        if path := await pick_path(self.desk, "Table map"):
            await self.desk.work("Reading the map", lambda _: TableMap.load(path))
            self.desk.setup.table_map = path
            self._start_over()

    @flow
    async def action_dialect(self) -> None:
        options = [Option("", "(that of each node's type)"), *(Option(each, each) for each in DIALECTS)]
        if (dialect := await self.desk.dialog(Pick("Nodes with no dialect are written in", options))) is not None:
            self._dialect = dialect
            self._start_over()
