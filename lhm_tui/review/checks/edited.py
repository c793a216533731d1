"""What the operator's edits make of the findings of reading and conversion."""

import re
from collections.abc import Callable, Iterator, Mapping

import orjson

from lhm_tui.fields import PARAM
from lhm_tui.model import Change, Finding, Node, Rewrite, Severity, Workflow, finding
from lhm_tui.model.node_types import node_type
from lhm_tui.review.edits import Key
lazy from lhm_tui.sources.trace import Tracer

Changes = Mapping[Key, Change]


def _is_settled(stored: Finding, changes: Changes) -> bool:
    change = changes.get((stored.workflow, stored.node, stored.field))
    if not change or stored.field != "code":
        return bool(change)
    # Code is edited for many reasons, and a renamed table must not clear a wrong date.
    before, after = change.before or "", change.after or ""
    return not before.strip() or bool(stored.subject and stored.subject in before and stored.subject not in after)


def _edited_value(rewrite: Rewrite, edits: list[Change]) -> tuple[str, str] | None:
    """The field that was edited, and the whole value now. One with a space lives in `name_1`, `name_2` and so on."""
    field, value = "", rewrite.new
    for each in edits:
        stem, _, part = each.field.rpartition("_")
        if each.field == PARAM + rewrite.name and each.after is not None:
            return each.field, each.after
        is_part = stem == PARAM + rewrite.name and part.isdecimal()
        # An expression that stood in code is named by the placeholders that took its place.
        is_part = is_part or f"${{{each.field.removeprefix(PARAM)}}}" in rewrite.name
        if is_part and each.before and each.before in value:
            field, value = each.field, value.replace(each.before, each.after or "", 1)
    return (field, value) if field else None


def _moved_values(
    tracer: Callable[[], Tracer], workflow: Workflow, stored: list[Finding], changes: Changes
) -> Iterator[Finding]:
    """A typed value is held against the source. After a new cron all are, as some were exact only at the old times."""
    is_rescheduled = (workflow.id, "", "cron") in changes
    edits = [each for each in changes.values() if each.field.startswith(PARAM)]
    if not (edits or is_rescheduled):
        return
    reported = {each.subject for each in stored}
    for node_id, rewrites in (("", workflow.rewrites), *((node.id, node.rewrites) for node in workflow.nodes)):
        for rewrite in rewrites:
            typed = _edited_value(rewrite, [each for each in edits if each.node == node_id])
            was_wrong = not reported.isdisjoint((rewrite.old, rewrite.name))
            if not typed and (was_wrong or not is_rescheduled or rewrite.old == rewrite.new):
                continue
            field, value = typed or (PARAM + rewrite.name, rewrite.new)
            if difference := tracer().difference(workflow, rewrite, value):
                yield finding(
                    "edited-value-differs",
                    f"{rewrite.name}={value}: {difference}",
                    workflow=workflow.id,
                    node=node_id,
                    subject=rewrite.old,
                    field=field,
                    # Changing a value that was right is taken as meant. A failed fix, or a side effect, is not.
                    severity=None if typed and not was_wrong else Severity.ERROR,
                )


def _is_json(code: str) -> bool:
    try:
        orjson.loads(re.sub(r"\$\{[^{}]*\}", "0", code))
    except orjson.JSONDecodeError:
        return False
    return True


def _language(type_name: str | None) -> str:
    return known.extension if (known := node_type(type_name or "")) else ""


def _broken_code(node: Node, retyped: Change | None, recoded: Change | None) -> tuple[str, str] | None:
    """The code and message of a finding, if an edit has left a node's type and code at odds."""
    if node.type == "VIRTUAL":
        return ("edited-node-idle", f"it was {retyped.before}, and is now VIRTUAL") if retyped else None
    if retyped and retyped.before == "VIRTUAL" and not (recoded and node.code.strip()):
        return "code-needed", f"it is now {node.type}, and has only the placeholder's code"
    if recoded and not node.code.strip():
        return "edited-node-idle", "its code is now empty"
    if node.type == "DI" and not _is_json(node.code):
        return "code-needed", "a DI job is JSON, and this code is not"
    if retyped and not recoded and _language(retyped.before) not in ("", _language(node.type)):
        return "edited-node-idle", f"it is now {node.type}, with code that was written for {retyped.before}"
    return None


def after_edits(
    tracer: Callable[[], Tracer], workflow: Workflow, stored: list[Finding], changes: Changes
) -> list[Finding]:
    found = []
    for each in stored:
        if not _is_settled(each, changes):
            found.append(each)
        elif each.code == "expression-untranslated":
            message = f"what was typed in place of {each.subject} cannot be checked against it"
            found.append(
                finding("edited-value-unchecked", message, workflow=each.workflow, node=each.node, subject=each.subject)
            )
    for node_id in dict.fromkeys(key[1] for key in changes if key[2] in ("type", "code")):
        node, edits = workflow.node(node_id), (changes.get((workflow.id, node_id, it)) for it in ("type", "code"))
        if node and node_type(node.type) and (problem := _broken_code(node, *edits)):
            found.append(finding(*problem, workflow=workflow.id, node=node_id, field="code"))
    return [*found, *_moved_values(tracer, workflow, stored, changes)]
