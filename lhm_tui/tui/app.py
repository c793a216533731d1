"""The app: it wires the screens, the open review and the keys that work everywhere."""

import asyncio
import gc
import importlib
import os
import signal
from collections.abc import Callable, Iterable, Sized
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.reactive import Reactive

from lhm_tui.model import Stage
from lhm_tui.package import store
from lhm_tui.review import Edit, presence
from lhm_tui.review.bulk import Place
from lhm_tui.review.desk import Desk
from lhm_tui.text import count
from lhm_tui.tui import header, keys
from lhm_tui.tui.flow_app import FlowApp, flow
from lhm_tui.tui.panes import TABS
from lhm_tui.tui.panes.base import ListPane
from lhm_tui.tui.panes.workflows import WorkflowsPane
from lhm_tui.tui.setup import Setup
from lhm_tui.tui.spans import GOOD, PLAIN
from lhm_tui.tui.style import CSS
from lhm_tui.tui.widgets.bar import Bar
lazy from lhm_tui.dataworks.target import load_target
lazy from lhm_tui.review.triage import next_place
lazy from lhm_tui.tui.flows import packages

_COMPANY_SECONDS = 3
_ENDED = "lhm was ended, or taken over from another session. No edit is lost."


def _key(
    keys: str, flow_name: str, name: str, explanation: str, *, show: bool = False, shown: str | None = None
) -> Binding:
    return Binding(keys, f"run('{flow_name}')", name, show=show, key_display=shown, tooltip=explanation)


class LhmApp(FlowApp, inherit_bindings=False):
    CSS = CSS
    TITLE = "lhm"
    ENABLE_COMMAND_PALETTE = False
    # As the default: setting it would have every style parsed twice.
    theme = Reactive("ansi-dark")
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (100, "wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "convert", "convert", tooltip="Convert the package for DataWorks"),
        Binding("n", "next_finding", "next finding", tooltip="Go to the next open finding, errors first"),
        Binding("u", "travel(True)", "undo", tooltip="Undo"),
        Binding("U,ctrl+r", "travel(False)", "redo", show=False, tooltip="Redo"),
        _key("s,ctrl+s", "packages.save", "save", "Save the package", show=True),
        _key("o", "packages.pick_and_open", "open", "Open another package or export"),
        _key("W", "rounds.plan_waves", "waves", "Split the estate into waves, and submit or save one"),
        _key("P", "rounds.replay_on_fresh", "replay", "Replay this review on a fresh export"),
        _key("C", "rounds.compare_with", "compare", "Compare with another package"),
        _key("H", "rounds.hand_over", "hand over", "Write the findings and changes as a workbook"),
        *(
            Binding(str(number), f"tab('{tab.title}')", tab.title, show=False, tooltip=f"The {tab.title} screen")
            for number, tab in enumerate(TABS, 1)
        ),
        _key("colon,ctrl+p", "help.show_palette", "commands", "The command palette", shown=":"),
        Binding("question_mark,fullwidth_question_mark", "help", "help", key_display="?", tooltip="This help"),
        Binding("q", "quit", "quit", tooltip="Quit"),
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True),
    ]

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.animation_level = "none"
        self.setup = setup
        self.review = Desk.empty()
        self.workflows = WorkflowsPane()
        self.panes: dict[str, ListPane[Any]] = {"Workflows": self.workflows}
        self.tab = "Workflows"
        self.target = "sandbox" if setup.is_demo else "..." if setup.writer else "no target"
        """Where a submit would go, as the header names it."""
        self.written: set[Path] = set()
        self._company = ""
        self._bars = {name: Bar(id=name) for name in ("title", "tabs", "status", "footer")}

    def compose(self) -> ComposeResult:
        title, tabs, status, footer = self._bars.values()
        yield from (title, tabs, Container(self.workflows, id="panes"), status, footer)

    def on_mount(self) -> None:
        gc.freeze()
        gc.enable()
        loop = asyncio.get_running_loop()
        # Every edit is on disk already, and after a hangup nothing can be written to the terminal.
        loop.add_signal_handler(signal.SIGHUP, self._hang_up)
        loop.add_signal_handler(signal.SIGTERM, lambda: self.exit(message=_ENDED))
        self.set_interval(_COMPANY_SECONDS, self._look_for_company)
        self.screen.screen_layout_refresh_signal.subscribe(self, lambda _: self.show_state())
        self.workflows.list.focus()
        if self.setup.package:
            self.preview(self.setup.package)
        self._begin()

    @flow
    async def _begin(self) -> None:
        if self.setup.package:
            await packages.open_package(self, self.setup.package)
        elif self.setup.scenario:
            await self.show_tab("Tables")
        else:
            await packages.pick_and_open(self)
        if self.setup.writer:
            self.target = load_target(self.setup.writer).short_label
            self.show_state()

    def _hang_up(self) -> None:
        self.review.leave()
        os._exit(128 + signal.SIGHUP)

    def on_unmount(self) -> None:
        self.review.leave()

    def _look_for_company(self) -> None:
        company = ", ".join(each.login.partition("@")[0] for each in presence.visitors(self.review.path))
        if company != self._company:
            self._company = company
            self.show_state()

    def say(self, message: str, style: str = PLAIN) -> None:
        self._bars["status"].show([(f" {message}", style)])

    def show_state(self) -> None:
        """Redraws the header and the footer."""
        width = self._bars["title"].size.width or self.size.width
        self._bars["title"].show(header.title_line(self.review, self.target, self._company, width))
        self._bars["tabs"].show(header.tabs_line(self.review, self.tab, width))
        self._bars["footer"].show(keys.footer(keys.active_keys(self.screen_stack[0]), width))

    def on_descendant_focus(self) -> None:
        self.show_state()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        estate = self.review.live
        if self.review.read_only and (action in ("travel", "convert") or parameters == ("packages.save",)):
            return False
        return (
            action != "convert" or estate.needs_conversion or bool(estate.stage is Stage.READ and self.setup.converter)
        )

    def use(self, review: Desk) -> None:
        """Makes this the open review. Screens that held state of the one before start afresh."""
        if review.path != self.review.path:
            self.workflows.forget()
        if self.tab != "Workflows" or len(self.panes) > 1:
            for title in list(self.panes)[1:]:
                self.panes.pop(title).remove()
            self.tab, self.workflows.display = "Workflows", True
            self.workflows.list.focus()
        self.review = review
        self.changed()

    def preview(self, path: Path) -> None:
        """Lists a package's workflows at once, where it has them ready."""
        if headers := store.preview(path):
            self.use(Desk.preview(headers, path))

    def changed(self) -> None:
        self.panes[self.tab].reload()
        self.show_state()

    async def change(self, label: str, make: Callable[[], Sized]) -> None:
        """Runs something that edits the review, and shows the result. Only within a flow."""
        changes = await self.work(label, lambda _: make())
        self.changed()
        self.say(f"{label}: {count(len(changes), 'change')}. u undoes it." if changes else "Nothing changed.", GOOD)

    async def edit(self, label: str, edits: Iterable[Edit]) -> None:
        await self.change(label, lambda: self.review.edit(label, edits))

    async def show_tab(self, title: str) -> None:
        if title not in self.panes:
            module = importlib.import_module(f"lhm_tui.tui.panes.{title.lower()}")
            self.panes[title] = getattr(module, f"{title}Pane")()
            await self.query_one("#panes").mount(self.panes[title])
        self.tab, pane = title, self.panes[title]
        # Its rows may be of things that an edit has removed since, and must not be drawn before they are replaced.
        pane.reload()
        for each in self.panes.values():
            each.display = each is pane
        pane.list.focus()
        self.show_state()
        pane.entered()

    async def go_to(self, place: Place) -> None:
        await self.show_tab("Workflows")
        self.workflows.go_to(place)

    @flow
    async def action_run(self, name: str) -> None:
        """Flows are imported when they are first used, which keeps the start quick."""
        module, function = name.split(".")
        await getattr(importlib.import_module(f"lhm_tui.tui.flows.{module}"), function)(self)

    @flow
    async def action_tab(self, title: str) -> None:
        await self.show_tab(title)

    @flow
    async def action_travel(self, back: bool) -> None:
        if not (self.review.done if back else self.review.undone):
            self.say(f"Nothing to {'undo' if back else 'redo'}.")
            return
        step = await self.work("Working", lambda _: self.review.undo() if back else self.review.redo())
        self.changed()
        self.say(f"{'Undid' if back else 'Redid'}: {step.label}")

    @flow
    async def action_next_finding(self) -> None:
        row = self.workflows.list.current
        if place := next_place(self.review, row.place if row else None):
            await self.go_to(place)
        else:
            self.say("No error or warning is open.", GOOD)

    def action_convert(self) -> None:
        self.action_run("packages.convert")

    def action_help(self) -> None:
        self.action_run("help.show_help")

    async def action_quit(self) -> None:
        if len(self.screen_stack) > 1:
            self.say("Esc closes this first.")
        else:
            self.action_run("packages.leave")
