"""What the workflows of one estate share while they are converted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from lhm_tui.convert.binding import Binding, Problem
from lhm_tui.convert.converter import Converter
from lhm_tui.convert.limits import legal_name
from lhm_tui.convert.rules import Rules
from lhm_tui.convert.scope import Scope
from lhm_tui.model import Estate, Node, Workflow
from lhm_tui.model.links import outputs_of
from lhm_tui.timing.schedule import Schedule
from lhm_tui.timing.zones import ScheduleError
lazy from lhm_tui.convert.task import Task

NodeRule = Callable[["Task"], Node | None]
# DataWorks allows five levels of calls, and a check reports more.
_DEEPEST_CALL = 8


class _Originals(Mapping[str, Workflow]):
    """The workflows as they were read. In a converted package each stays on disk until it is needed."""

    def __init__(self, workflows: Mapping[str, Workflow]) -> None:
        self._workflows = workflows
        self._loaded: dict[str, Workflow] = {}

    def __getitem__(self, key: str) -> Workflow:
        if key not in self._loaded:
            workflow = self._workflows[key]
            self._loaded[key] = workflow.original.get() if workflow.original else workflow
        return self._loaded[key]

    def __contains__(self, key: object) -> bool:
        return key in self._workflows

    def __iter__(self) -> Iterator[str]:
        return iter(self._workflows)

    def __len__(self) -> int:
        return len(self._workflows)


class Conversion:
    def __init__(self, estate: Estate, converter: Converter, rules: Rules, node_rules: Sequence[NodeRule] = ()) -> None:
        self.converter, self.rules, self.node_rules = converter, rules, node_rules
        self.raw = estate.raw or {}
        self.workflows = _Originals(estate.workflows)
        self.link_types: dict[str, str] = {}
        """The source's type of each unmapped connection."""
        self.derived: dict[tuple[str, str], Binding] = {}
        """By expression and zone, those that hold under every schedule. Most do, and most are written many times."""
        self._current = estate.workflows
        self._caller_scopes: dict[str, Scope] = {}

    @cached_property
    def callers(self) -> dict[str, list[tuple[str, str]]]:
        """For each called workflow, the ids of each calling workflow and node."""
        found = defaultdict(list)
        for workflow in self._current.values():
            for node in workflow.nodes:
                if node.calls in self._current:
                    found[node.calls].append((workflow.id, node.id))
        return dict(found)

    @cached_property
    def called_outputs(self) -> dict[str, str]:
        """The called workflow that produces each such output."""
        return {output: called for called in self.callers for output in outputs_of(self._current[called])}

    @cached_property
    def _paths(self) -> Counter[tuple[str, str]]:
        workflows = self._current.values()
        return Counter((each.folder, legal_name(each.name).removesuffix(f"_{each.id[-6:]}")) for each in workflows)

    def name_of(self, workflow: Workflow) -> str:
        name = legal_name(workflow.name)
        is_taken = name != workflow.name and self._paths[workflow.folder, name] > 1
        return legal_name(name, f"_{workflow.id[-6:]}") if is_taken else name

    def own_schedule(self, workflow: Workflow) -> Schedule | None:
        try:
            return self.converter.schedule_of(workflow, self.rules)
        except ScheduleError:
            return None

    def scope_of(self, workflow: Workflow, chain: tuple[str, ...] = ()) -> Scope:
        """A called workflow takes its run times, and some of its values, from its callers."""
        chain = (*chain, workflow.id)
        calls = [
            (self._caller_scope(caller, chain), node_id)
            for caller, node_id in self.callers.get(workflow.id, ())
            if caller not in chain and len(chain) < _DEEPEST_CALL
        ]
        schedules = list(dict.fromkeys(scope.schedule for scope, _ in calls))
        schedule = self.own_schedule(workflow) if not calls else schedules[0] if len(schedules) == 1 else None
        scope = Scope(
            self, workflow, schedule or Schedule(None, schedules[0].zone if calls else self.rules.source_zone)
        )
        if calls and self.converter.passed:
            handed = [self._handed_down(caller, node_id, workflow) for caller, node_id in calls]
            names = dict.fromkeys(name for each in handed for name in each)
            scope = scope.receiving({name: _agreed(name, [each.get(name) for each in handed], scope) for name in names})
        return scope

    def values_in_call(self, caller: str, node_id: str, callee: Workflow) -> dict[str, str]:
        """What one call changes in the called workflow."""
        scope = self._caller_scope(caller, (callee.id,))
        own = Scope(self, callee, scope.schedule)
        handed = ((name, each.new, own.find(name)) for name, each in self._handed_down(scope, node_id, callee).items())
        return {name: new for name, new, kept in handed if not kept or kept.new != new}

    def _caller_scope(self, workflow_id: str, chain: tuple[str, ...]) -> Scope:
        if workflow_id not in self._caller_scopes:
            self._caller_scopes[workflow_id] = self.scope_of(self.workflows[workflow_id], chain)
        return self._caller_scopes[workflow_id]

    def _handed_down(self, caller: Scope, node_id: str, callee: Workflow) -> dict[str, Binding]:
        node = caller.workflow.node(node_id)
        if node is None or self.converter.passed is None:
            return {}
        own = {each.name: each.value for each in caller.workflow.parameters}
        scope = caller.of_node(node)
        return {
            name: (own.get(name) == text and caller.find(name)) or scope.bind(name, text)
            for name, text in self.converter.passed(caller.workflow, node, callee).items()
        }


def _agreed(name: str, offers: list[Binding | None], callee: Scope) -> Binding:
    """A caller that passes nothing leaves the callee its own value."""
    bindings = [each or callee.find(name) for each in offers]
    first = next(each for each in bindings if each)
    values = sorted({each.new if each else "nothing" for each in bindings})
    if len(values) == 1:
        return first
    message = f"its callers pass {' and '.join(values[:4])}; all now get {first.new}"
    return replace(first, problems=[*first.problems, Problem("sub-workflow-parameter", message, name)])
