"""Where a review reaches back into conversion. The converters are imported only when it does."""

from collections.abc import Collection, Iterable

from lhm_tui.model import Change, Estate, Json, Workflow
from lhm_tui.review.edits import RULE, rule_entry
lazy from lhm_tui.convert.rules import Rules
lazy from lhm_tui.sources import pipeline


def parse(document: Json | None) -> Rules:
    return Rules.from_document(document or {})


def with_changes(document: Json | None, changes: Iterable[Change], *, undone: bool = False) -> Rules:
    """The rules with the changes that concern rules made, or taken back."""
    result = parse(document)
    for change in changes:
        if change.field.startswith(RULE):
            result = result.with_entry(*rule_entry(change.field), change.before if undone else change.after)
    return result


def _mentions(workflow: Workflow, key: str) -> bool:
    rewrites = (rewrite for item in (workflow, *workflow.nodes) for rewrite in item.rewrites)  # type: ignore[attr-defined]
    return (
        any(each.subject.lower() == key for each in workflow.findings)
        or any(key == each.name.lower() or key in each.old.lower() for each in rewrites)
        or any(
            key == node.source_type.lower() or (node.datasource and key.startswith(node.datasource.name.lower()))
            for node in workflow.nodes
        )
    )


def affected(estate: Estate, section: str, key: str, *, is_new: bool) -> list[str]:
    """The converted workflows that a change to this rule may change."""
    converted = [workflow for workflow in estate.workflows.values() if workflow.original]
    # A link or variable that was already set has left no trace of its name in what it was used for.
    if is_new or section.startswith("param."):
        converted = [workflow for workflow in converted if _mentions(workflow, key.lower())]
    return [workflow.id for workflow in converted]


def reconvert(estate: Estate, document: Json | None, ids: Collection[str]) -> dict[str, Workflow]:
    return pipeline.reconvert(estate, parse(document), ids)
