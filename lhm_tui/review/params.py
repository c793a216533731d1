"""The parameter preview: each distinct rewrite, with both values at a time that the operator picks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

lazy from dateutil import parser

from lhm_tui.convert.binding import UNCHANGED, UNTRANSLATED
from lhm_tui.convert.positional import NO_VALUE
from lhm_tui.convert.rules import Rules
from lhm_tui.errors import InputError
from lhm_tui.fields import PARAM, parameter_values
from lhm_tui.model import Estate, Finding, Node, Progress, Rewrite, Severity, Workflow, no_progress
from lhm_tui.sources import pipeline
from lhm_tui.sources.trace import Tracer
from lhm_tui.timing import dataworks

EDITED = "edited"
_RANK = {Severity.ERROR: 0, Severity.WARNING: 1, Severity.INFO: 2, None: 2}


@dataclass
class Row:
    rewrite: Rewrite
    example: Workflow
    """One that has it: the first in which it is worst."""
    severity: Severity | None = None
    problem: str = ""
    nodes: int = 0
    workflows: dict[str, None] = field(default_factory=dict)
    """Their ids, in order."""

    @property
    def is_wrong(self) -> bool:
        return self.severity is Severity.ERROR


class Values(NamedTuple):
    at: datetime
    source: str | None
    """None if it cannot be told from the run time, like `target`."""
    target: str | None

    @property
    def differ(self) -> bool:
        return None not in (self.source, self.target) and self.source != self.target


def this_minute() -> datetime:
    """Without a zone, so that every workflow reads it on its own clock."""
    return datetime.now().replace(second=0, microsecond=0)


def parse_time(text: str) -> datetime:
    """As people type it, year first. Without a zone it is read on each workflow's own clock."""
    cleaned = text.strip().replace("：", ":")
    try:
        if cleaned[:4].isdecimal():
            moment = parser.parse(cleaned, yearfirst=True, default=datetime(2000, 1, 1))
            # dateutil reads GMT+8 as POSIX does: eight hours west.
            if 1970 <= moment.year < 9000 and not any(
                f"{name}{sign}" in cleaned for name in ("GMT", "UTC") for sign in "+-"
            ):
                return moment
    except ValueError, OverflowError:
        pass
    raise InputError(f"{text} is not a time; expected one such as 2027-03-01 02:30")


def _about(finding: Finding, rewrite: Rewrite) -> bool:
    return finding.field == PARAM + rewrite.name or finding.message.startswith(f"{rewrite.name}: ")


def _current(item: Workflow | Node) -> Iterator[Rewrite]:
    """An item's rewrites, with the operator's later edits."""
    values = parameter_values(item)
    for each in item.rewrites:
        value = values.get(each.name, each.new)
        is_listed_twice = value != each.new and sum(other.name == each.name for other in item.rewrites) > 1
        yield (
            each
            if value in (each.new, NO_VALUE) or is_listed_twice
            else Rewrite(name=each.name, old=each.old, new=value, rule=EDITED)
        )


class Preview:
    """Of any stage. Unless the package was converted with these very rules, it is converted in memory first."""

    def __init__(self, estate: Estate, rules: Rules | None = None, progress: Progress = no_progress) -> None:
        estate = pipeline.unfolded(estate)
        self._tracer = Tracer(estate, rules)
        is_done = any(each.original for each in estate.workflows.values())
        is_done = is_done and self._tracer.rules.document == (estate.rules or {})
        workflows = estate.workflows.values() if is_done else pipeline.convert_all(self._tracer.conversion, progress)
        self._rows: dict[tuple[str, ...], Row] = {}
        for workflow in workflows:
            if not workflow.excluded:
                self._count(workflow)
        self.rows = sorted(
            self._rows.values(),
            key=lambda row: (_RANK[row.severity], row.rewrite.rule == UNCHANGED, -row.nodes, row.rewrite.name),
        )
        """Differences first."""

    def _count(self, workflow: Workflow) -> None:
        findings: dict[str, list[Finding]] = {}
        for each in workflow.findings:
            findings.setdefault(each.node, []).append(each)
        items: tuple[Workflow | Node, ...] = (workflow, *workflow.nodes)
        for item in items:
            for rewrite in _current(item) if item.rewrites else ():
                key = (rewrite.name, rewrite.old, rewrite.new, rewrite.rule)
                row = self._rows.get(key) or self._rows.setdefault(key, Row(rewrite, workflow))
                row.nodes += item is not workflow
                row.workflows[workflow.id] = None
                self._judge(row, workflow, findings.get("" if item is workflow else item.id, []))

    def _judge(self, row: Row, workflow: Workflow, findings: list[Finding]) -> None:
        rewrite = row.rewrite
        problems = [(each.severity, each.message) for each in findings if _about(each, rewrite)]
        if rewrite.rule == EDITED and row.severity is None:
            difference = self._tracer.difference(workflow, rewrite, rewrite.new)
            problems = [(Severity.ERROR, difference)] if difference else []
        for severity, message in problems:
            if _RANK[severity] < _RANK[row.severity]:
                row.severity, row.problem, row.example = severity, message.removeprefix(f"{rewrite.name}: "), workflow

    def matching(self, words: str) -> list[Row]:
        def text(row: Row) -> str:
            each = row.rewrite
            return f"{each.name} {each.old} {each.new} {each.rule} {row.severity or ''} {row.problem}".lower()

        return [row for row in self.rows if all(word in text(row) for word in words.lower().split())]

    def is_named(self, row: Row) -> bool:
        """Whether the source has this name. `param.map` cannot reach one that conversion made up."""
        binding = self._tracer.binding(row.example, row.rewrite)
        return binding is None or binding.name == row.rewrite.name

    def verdict(self, row: Row, value: str, at: datetime) -> str:
        """What a rule with this value would do."""
        if difference := self._tracer.difference(row.example, row.rewrite, value):
            return f"Differs: {difference}"
        return f"At {at:%Y-%m-%d %H:%M} it gives {dataworks.evaluate(value, at)}"

    def values(self, row: Row, at: datetime) -> Values:
        """A value that is exact only at its job's run times is shown for the last run up to `at`."""
        rewrite, workflow = row.rewrite, row.example
        if rewrite.rule == UNCHANGED and "$" not in rewrite.new:
            return Values(at, rewrite.new, rewrite.new)
        binding, schedule = self._tracer.binding(workflow, rewrite), self._tracer.schedule(workflow)

        def both(moment: datetime) -> Values:
            target = None if rewrite.rule == UNTRANSLATED else dataworks.evaluate(rewrite.new, moment)
            return Values(moment, self._tracer.value(workflow, binding, moment), target)

        found = both(schedule.local(at))
        if found.differ and not row.is_wrong and (run := schedule.tick(found.at, 0)):
            return both(run)
        return found
