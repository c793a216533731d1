"""The conversion of one workflow: what its source's handlers may read and change."""

from collections.abc import Iterable, Mapping

from lhm_tui.convert.marks import plain
from lhm_tui.convert.parameters import Namer, Use
from lhm_tui.convert.scope import Scope
from lhm_tui.convert.task import Task
from lhm_tui.model import Finding, Json, Node, Severity, Workflow, finding, stable_id
from lhm_tui.timing.schedule import Schedule
lazy from lhm_tui.convert.conversion import Conversion


class Job:
    def __init__(self, conversion: Conversion, source: Workflow) -> None:
        self.conversion, self.source, self.rules = conversion, source, conversion.rules
        self.scope = conversion.scope_of(source)
        self.nodes: dict[str, Node] = {}
        self.depends = list(source.depends)
        self.findings: list[Finding] = []
        self.namer = Namer()
        self.uses: dict[str, list[Use]] = {}
        """By node id, with "" for the workflow."""
        self.node_scopes: dict[str, Scope] = {}
        self.rewired: dict[str, dict[str, list[str]]] = {}
        self.preludes: dict[str, Node] = {}
        """By a node's id, the first part of its work, where that takes a node of its own."""

    @property
    def schedule(self) -> Schedule:
        """When it runs: for a called workflow, when its caller does. It has no rule if that may be any time."""
        return self.scope.schedule

    @property
    def raw(self) -> Json:
        return self.conversion.raw

    @property
    def workflows(self) -> Mapping[str, Workflow]:
        return self.conversion.workflows

    def schedule_of(self, workflow: Workflow) -> Schedule | None:
        return self.conversion.own_schedule(workflow)

    def report(
        self,
        code: str,
        message: str,
        node: str = "",
        subject: str = "",
        field: str = "",
        severity: Severity | None = None,
        suggestion: str = "",
    ) -> None:
        place = {"workflow": self.source.id, "node": node, "suggestion": suggestion}
        self.findings.append(
            finding(code, plain(message), subject=plain(subject), field=field, severity=severity, **place)
        )

    def helper(self, name: str, like: Node | None = None) -> Task:
        """For a node that the source does not have. It sees the parameters of `like`, and shares its run mode."""
        node = Node(
            id=stable_id(self.source.id, "helper", like.id if like else "", name),
            name=name,
            type="",
            owner=like.owner if like else self.source.owner,
            parent=like.parent if like else "",
            run_mode=like.run_mode if like else None,
        )
        return Task(self, node, like)

    def add(self, node: Node) -> Node:
        self.nodes[node.id] = node
        return node

    def rewire(self, node_id: str, old_output: str, new_outputs: Iterable[str]) -> None:
        """Once all nodes exist, the node waits for `new_outputs` in place of `old_output`."""
        self.rewired.setdefault(node_id, {}).setdefault(old_output, []).extend(new_outputs)
