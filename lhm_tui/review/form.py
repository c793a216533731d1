"""What an edit form holds, and what a value would mean."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from lhm_tui import fields
from lhm_tui.errors import LhmError
from lhm_tui.model import Node, Workflow
from lhm_tui.model.node_types import NODE_TYPES
from lhm_tui.review import guards
from lhm_tui.review.bulk import Place
from lhm_tui.review.edits import Edit, field_of, item_of
from lhm_tui.review.session import Review
lazy from lhm_tui.sources.pipeline import source_next_runs
lazy from lhm_tui.timing import cron
lazy from lhm_tui.timing.dataworks import evaluate

_RUNS_SHOWN = 3
_EXPECTED = {
    "cron": "Second, minute, hour, day, month, weekday: 00 30 02 * * ?",
    "instance_mode": "T_PLUS_1 starts on the day after deployment; IMMEDIATELY at once",
    "retries": "0 to 10",
    "retry_interval": "60s to 30m",
    "timeout": "With its unit, such as 90m or 4h; 0 for DataWorks' default",
    "priority": "1 to 8; higher goes first",
    "run_mode": "Normal; Skip succeeds without running; Pause fails and blocks what follows",
    "type": "A DataWorks node type; the right arrow takes the suggestion",
}


class Row(NamedTuple):
    field: str
    label: str
    value: str | None
    """None where the items differ."""
    suggestions: Sequence[str]


def label_of(field: str) -> str:
    return field.removeprefix(fields.PARAM) if field.startswith(fields.PARAM) else field.replace("_", " ").capitalize()


def is_editable(review: Review, place: Place, field: str) -> bool:
    try:
        guards.refuse_unstorable(review.package, Edit(*place, field, ""))
    except LhmError:
        return False
    return True


def suggestions(review: Review, item: Workflow | Node, field: str) -> Sequence[str]:
    if field == "type" and not review.live.needs_conversion:
        return [each.command for each in NODE_TYPES]
    return [each.name for each in review.live.datasources] if field == "datasource" else field_of(item, field).choices


def rows(review: Review, places: Sequence[Place]) -> list[Row]:
    """For workflows or for nodes. Of several, only the parameters that all have."""
    items = [item for workflow_id, node_id in places if (item := item_of(review.workflows[workflow_id], node_id))]
    first = items[0]
    table = fields.NODE_FIELDS if isinstance(first, Node) else fields.WORKFLOW_FIELDS
    names = [each.name for each in table if each is not fields.PARAMETERS] + ["name"] * (len(items) == 1)
    result = []
    for name in (*names, *(fields.PARAM + each.name for each in first.parameters)):
        values = set(map(field_of(first, name).get, items))
        if None not in values and is_editable(review, places[0], name):
            label = f"${{{label_of(name)}}}" if name.startswith(fields.PARAM) else label_of(name)
            result.append(
                Row(name, label, values.pop() if len(values) == 1 else None, suggestions(review, first, name))
            )
    return result


def next_runs(review: Review, workflow: Workflow, count: int = _RUNS_SHOWN) -> list[datetime]:
    """None where it has no schedule, or one that cannot be read."""
    if not workflow.trigger or not workflow.cron:
        return []
    now = datetime.now(UTC)
    try:
        if review.live.needs_conversion:
            return source_next_runs(review.live.engine, workflow, now, count)
        return cron.next_runs(workflow.trigger, now, count)
    except LhmError, ValueError:
        return []


def describe_runs(runs: Sequence[datetime]) -> str:
    return ", ".join(f"{run:%a %Y-%m-%d %H:%M}" for run in runs)


def value_at(value: str, at: datetime) -> str | None:
    """What a DataWorks parameter comes to, if it is an expression that we can work out."""
    try:
        result = evaluate(value, at)
    except LhmError, ValueError:
        return None
    return None if result == value else result


def expected(field: str) -> str:
    return _EXPECTED.get(field, "")


def hint(review: Review, place: Place, field: str, value: str | None) -> str:
    """What the value would mean. Raises if it is not valid."""
    workflow = review.draft([Edit(*place, field, value)]).item(place[0], "")
    assert isinstance(workflow, Workflow)
    if value is None:
        return "The parameter will be removed"
    runs = next_runs(review, workflow)
    if field == "cron":
        return f"Next runs: {describe_runs(runs)}" if runs else ""
    if field.startswith(fields.PARAM) and not review.live.needs_conversion:
        at = runs[0] if runs else datetime.now()
        if result := value_at(value.strip(), at):
            return f"In the run of {describe_runs([at])} it is {result}"
    return ""
