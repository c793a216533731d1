"""The keys that act on a workflow or node, on any screen whose rows stand for one."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from lhm_tui.model import Finding
from lhm_tui.review.bulk import Place
from lhm_tui.tui.flow_app import flow
from lhm_tui.tui.panes.base import ListPane
lazy from lhm_tui.tui.dialogs.graph import GraphView
lazy from lhm_tui.tui.dialogs.side_by_side import SideBySide
lazy from lhm_tui.tui.flows import code, editing, settling


def settling_keys(*, show: bool) -> list[Binding]:
    return [
        Binding("f", "fix", "fix", show=show, tooltip="Apply the finding's quick fix"),
        Binding("a", "accept", "accept", show=show, tooltip="Accept the finding with a reason, or withdraw that"),
    ]


class PlacePane[Row](ListPane[Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "edit", "edit", tooltip="Edit its fields, or those of all that are marked"),
        Binding("g", "graph", "graph", tooltip="Draw its nodes, and the workflows around it"),
        Binding("v", "compare", "source", tooltip="Show the node's source beside its target, with values filled in"),
        Binding("i", "code(False)", "code", show=False, tooltip="Edit the node's code here"),
        Binding("E", "code(True)", "$EDITOR", show=False, tooltip="Edit the node's code in your own editor"),
        Binding("d", "depend", "dependencies", show=False, tooltip="Add or remove a dependency"),
    ]

    def place(self) -> Place:
        """Under the cursor, or a RefusedError."""
        raise NotImplementedError

    def places(self) -> list[Place]:
        return [self.place()]

    def findings_here(self) -> list[Finding]:
        workflow_id, node_id = self.place()
        return [each for each in self.review.findings.of(workflow_id) if node_id in ("", each.node)][:1]

    @flow
    async def action_edit(self) -> None:
        await editing.edit_fields(self.desk, self.places())

    @flow
    async def action_code(self, external: bool) -> None:
        await code.edit_code(self.desk, self.place(), external=external)

    @flow
    async def action_depend(self) -> None:
        await editing.edit_dependencies(self.desk, self.place())

    @flow
    async def action_fix(self) -> None:
        await settling.fix(self.desk, self.findings_here())

    @flow
    async def action_accept(self) -> None:
        await settling.accept(self.desk, self.findings_here())

    @flow
    async def action_graph(self) -> None:
        if place := await self.desk.dialog(GraphView(self.review, self.place())):
            await self.desk.go_to(place)

    @flow
    async def action_compare(self) -> None:
        await self.desk.dialog(SideBySide(self.review, self.place()))
