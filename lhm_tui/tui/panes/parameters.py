"""The Parameters screen: each distinct rewrite, with both values at one run time."""

from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from lhm_tui.convert.binding import DERIVED, UNCHANGED
from lhm_tui.convert.rules import NAME_MAP, VALUE_MAP
from lhm_tui.errors import InputError, RefusedError
from lhm_tui.review.params import Preview, Row, parse_time, this_minute
from lhm_tui.review.rule_book import RuleBook
from lhm_tui.review.secrets import masked_value
from lhm_tui.text import count
from lhm_tui.tui.dialogs.ask import Ask
from lhm_tui.tui.dialogs.choose import Choose, Option
from lhm_tui.tui.flow_app import flow
from lhm_tui.tui.panes.base import ListPane
from lhm_tui.tui.spans import (
    BAD,
    BLANK,
    BOLD,
    DIM,
    EDITABLE,
    FILL,
    GOOD,
    PLAIN,
    SEVERITY,
    Line,
    labelled,
    padded,
    prose,
)

_WORKFLOWS_IN_DETAILS = 200
_VALUE_CELLS, _CELLS_BESIDE_A_NAME = 13, 55


def _shown(row: Row, value: str | None) -> str:
    return "?" if value is None else masked_value(row.rewrite.name, value) or "(empty)"


class ParametersPane(ListPane[Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "edit_rule", "rule", tooltip="Set or remove the rule for this parameter"),
        Binding("t", "pick_time", "time", tooltip="Pick the run time at which values are shown"),
        Binding("w", "write_rules", "write config", tooltip="Save the edited rules to the converter config"),
        Binding("enter", "go", "go there", key_display="enter", tooltip="Go to a node that has this parameter"),
    ]
    FILTER_HELP = "Words of a name, value, rule or problem"

    def __init__(self) -> None:
        super().__init__()
        self._at = this_minute()
        self._preview: Preview | None = None
        self._previewed: object = None
        self._longest_name = 0

    @property
    def _book(self) -> RuleBook:
        return RuleBook(self.review, self.desk.setup.converter)

    def reload(self) -> None:
        if self._previewed != (state := (id(self.review), self.review.version)):
            self._previewed = state
            self._work_out()
        super().reload()

    @flow
    async def _work_out(self) -> None:
        estate, rules = self.review.estate, self._book.rules()
        self._preview = await self.desk.work("Checking", lambda it: Preview(estate, rules, it), in_background=True)
        super().reload()

    def rows(self) -> Sequence[Row]:
        self.list.empty_text = "Nothing matches." if self.filter_text else "No parameters." if self._preview else ""
        rows = self._preview.matching(self.filter_text) if self._preview else []
        self._longest_name = max((len(row.rewrite.name) for row in rows), default=0)
        return rows

    def identity(self, row: Row) -> Hashable:
        return row.rewrite.name, row.rewrite.old, row.example.id

    def heading(self) -> str:
        wrong = sum(row.is_wrong for row in self.list.rows)
        tally = f"{len(self.list.rows):,}" + (f", {wrong:,} wrong" if wrong else "")
        return f"{tally}: source, target at {self._at:%Y-%m-%d %H:%M}"

    def draw(self, row: Row) -> Line:
        assert self._preview
        values = self._preview.values(row, self._at)
        sign = (f" {row.severity[0].upper()} ", SEVERITY[row.severity]) if row.severity else ("   ", PLAIN)
        rewrite = row.rewrite
        source, target = (padded(_shown(row, each), _VALUE_CELLS) for each in (values.source, values.target))
        between = (" != ", BAD) if values.differ else (" -> " if None in values else "  = ", DIM)
        old = "" if rewrite.old == values.source else f"  {_shown(row, rewrite.old)}"
        rule = "" if rewrite.rule in (DERIVED, UNCHANGED) else rewrite.rule
        name = padded(rewrite.name, min(self._longest_name, self.list.size.width - _CELLS_BESIDE_A_NAME))
        left = [sign, (f"{name} ", BOLD), (source, PLAIN), between, (target, PLAIN), (old, DIM)]
        return [*left, FILL, (f"{rule} {row.nodes:3,} ", DIM)]

    def details(self, row: Row) -> Iterable[Line]:
        assert self._preview
        rewrite, values = row.rewrite, self._preview.values(row, self._at)
        reach = f"{count(row.nodes, 'node')} in {count(len(row.workflows), 'workflow')}"
        yield [(rewrite.name, BOLD), (f"  {rewrite.rule}, {reach}", DIM)]
        yield labelled("Old", (_shown(row, rewrite.old), PLAIN), width=7)
        yield labelled("New*", (_shown(row, rewrite.new), EDITABLE), width=7)
        yield labelled(
            "Values",
            (_shown(row, values.source), BOLD),
            (" in the source, ", DIM),
            (_shown(row, values.target), BAD if values.differ else BOLD),
            (f" in DataWorks, for a run at {values.at:%Y-%m-%d %H:%M}", DIM),
            width=7,
        )
        if row.severity:
            yield labelled(row.severity.title(), (row.problem, SEVERITY[row.severity]), width=7)
        yield BLANK
        for workflow_id in list(row.workflows)[:_WORKFLOWS_IN_DETAILS]:
            yield [(self.review.place(workflow_id), DIM)]

    def _row(self) -> Row:
        if not self.list.current:
            raise RefusedError("There is no parameter here.")
        return self.list.current

    @flow
    async def action_go(self) -> None:
        row = self._row()
        node = next((each for each in row.example.nodes if row.rewrite in each.rewrites), None)
        workflow = self.review.workflows.get(row.example.id)
        if workflow is None:
            raise RefusedError("Conversion adds this workflow, so it is not in the package yet.")
        await self.desk.go_to((workflow.id, node.id if node and workflow.node(node.id) else ""))

    @flow
    async def action_pick_time(self) -> None:
        about = prose("The scheduled time of a run, on each workflow's own clock. Try midnight and a month's end.", DIM)
        ask = Ask(
            "Show values at", f"{self._at:%Y-%m-%d %H:%M}", about=about, check=lambda it: f"{parse_time(it):%A %F %T}"
        )
        if typed := await self.desk.dialog(ask):
            self._at = parse_time(typed)
            self.reload()

    async def _config_path(self) -> Path | None:
        typed = await self.desk.dialog(Ask("Converter config", str(self.desk.setup.converter or "converter.json")))
        return Path(typed.strip()).expanduser() if typed else None

    @flow
    async def action_edit_rule(self) -> None:
        self.review.refuse_if_read_only()
        row, rules, preview = self._row(), self._book.rules(), self._preview
        assert preview
        name, old = row.rewrite.name, row.rewrite.old.strip()
        keys = {NAME_MAP: name, VALUE_MAP: old} if preview.is_named(row) else {VALUE_MAP: old}
        labels = {NAME_MAP: (f"Every parameter named {name}", "p"), VALUE_MAP: ("Every use of this old value", "v")}
        options = [Option((section, True), *labels[section], section) for section in keys]
        in_force = next((section for section, key in keys.items() if rules.entry(section, key) is not None), None)
        if in_force:
            options.append(Option((in_force, False), "Remove the rule", "r", in_force))
        about = [labelled("Old", (_shown(row, old), PLAIN), width=5)]
        if not (choice := await self.desk.dialog(Choose(f"Rule for {name}", about, options))):
            return
        section, value = choice[0], None

        def check(text: str) -> str:
            if not text.strip():
                raise InputError("it needs a value")
            rules.with_entry(section, keys[section], text.strip())
            return preview.verdict(row, text.strip(), self._at)

        if choice[1]:
            if not (
                typed := await self.desk.dialog(Ask(f"{section}: new value", row.rewrite.new, about=about, check=check))
            ):
                return
            value = typed.strip()
        if self._book.is_in_file and not self.desk.setup.converter:
            self.desk.setup.converter = await self._config_path()
        await self.desk.work("Converting again", lambda _: self._book.put(section, keys[section], value))
        self._previewed = None
        self.desk.changed()
        kept = (
            f"Saved to {self.desk.setup.converter}."
            if self._book.is_in_file
            else "u undoes it; w saves it to the config."
        )
        self._then_say(f"Rule {'set' if value else 'removed'}. {kept}")

    @flow
    async def _then_say(self, message: str) -> None:
        """As a flow, it waits for the progress messages of a new preview to end."""
        self.desk.say(message, GOOD)

    @flow
    async def action_write_rules(self) -> None:
        self.review.refuse_if_read_only()
        if path := await self._config_path():
            number = self._book.save(path)
            self.desk.setup.converter = path
            self.desk.say(f"Saved {count(number, 'edited rule')} to {path}.", GOOD)
