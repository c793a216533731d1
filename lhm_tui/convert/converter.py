"""What a source tells the shared conversion about itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lhm_tui.convert.rules import Rules
from lhm_tui.convert.targets import type_key
from lhm_tui.model import Estate, Json, Node, Workflow
from lhm_tui.timing.cron import QUARTZ, Dialect, parse_cron
from lhm_tui.timing.schedule import Schedule
from lhm_tui.timing.zones import zone_name
lazy from lhm_tui.convert.job import Job
lazy from lhm_tui.convert.scope import Piece, Scope
lazy from lhm_tui.convert.task import Task


class Unsupported(Exception):
    """Raised by a task type's handler for a task that it cannot convert. The message says why."""


class TaskType(NamedTuple):
    convert: Callable[[Task], Node]
    target: str
    """By default. With `lost`, it makes the type's row in the manual."""
    lost: str = ""


@dataclass(frozen=True, kw_only=True)
class Converter:
    parse: Callable[[str, Scope], Sequence[Piece]]
    """Splits any of the source's text into plain text, variables and expressions."""
    types: Mapping[str, TaskType]
    fallback: Callable[[str], TaskType | None] | None = None
    cron: Dialect = QUARTZ
    schedule: Callable[[Workflow, Rules], Schedule | None] | None = None
    """For a source whose schedules are more than a cron. May raise ScheduleError."""
    precedence: tuple[str, ...] = ("node", "workflow", "variables")
    late_binding: bool = False
    """Whether a workflow's value that refers to another name sees the node's own value of that name."""
    defaults: Callable[[Workflow, Json], Mapping[str, str]] | None = None
    """Names of the lowest precedence, from the workflow and the estate's `raw`."""
    passed: Callable[[Workflow, Node, Workflow], Mapping[str, str]] | None = None
    """What a caller's node hands to the workflow that it calls."""
    unfold: Callable[[Estate, Converter], Estate] | None = None
    """Adds the workflows that DataWorks needs beyond the source's own."""
    prepare: Callable[[Job], Workflow] | None = None
    finish: Callable[[Job], None] | None = None
    whole: Callable[[Job], Workflow] | None = None
    """Takes the place of all the usual steps."""

    @cached_property
    def _by_key(self) -> dict[str, TaskType]:
        return {type_key(name): row for name, row in self.types.items()}

    def task_type(self, name: str) -> TaskType | None:
        return self._by_key.get(type_key(name)) or (self.fallback(name) if self.fallback else None)

    def schedule_of(self, workflow: Workflow, rules: Rules) -> Schedule | None:
        if self.schedule:
            return self.schedule(workflow, rules)
        trigger = workflow.trigger
        if not (trigger and trigger.cron and trigger.type == "Scheduler"):
            return None
        return Schedule(parse_cron(trigger.cron, self.cron), zone_name(trigger.timezone or rules.source_zone))
