"""Nodes that run another job, once or for each row. No manual names their keys, so these are told by their values."""

import re
from contextlib import suppress

from lhm_tui.convert import nodes
from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.task import Task
from lhm_tui.fields import parameter_values
from lhm_tui.model import Json, Node, Workflow
from lhm_tui.sources.dataarts.notation import COPY_OF
from lhm_tui.sources.dataarts.read_node import assignments
from lhm_tui.sources.dataarts.settings import Settings, written_settings
from lhm_tui.sources.dataarts.spelling import as_text

_PASSES_VALUES = re.compile("param|arg|variable", re.IGNORECASE)
# How rounds are named, and how many run at once.
HARMLESS = re.compile("suffix|concurren|parallel|jobId|instanceName", re.IGNORECASE)


def handed_by_key(settings: Json) -> dict[str, dict[str, str]]:
    """By the key that holds them: the values that a node hands to its job. An empty one leaves the job its own."""
    found = {}
    for key, value in settings.items():
        if _PASSES_VALUES.search(key):
            values, others = assignments(value)
            if not others:
                found[key] = {name: text for name, text in values.items() if text}
    return found


def flattened(given: dict[str, dict[str, str]]) -> dict[str, str]:
    return {name: text for values in given.values() for name, text in values.items()}


def passed(caller: Workflow, node: Node, callee: Workflow) -> dict[str, str]:
    """A called job also sees those of its caller's parameters that it has no value for."""
    own = {each.name for each in callee.parameters if each.value not in ("", f"${{{each.name}}}")}
    texts = [as_text([each.code, each.raw, [value.value for value in each.parameters]]) for each in callee.nodes]
    words = set(re.findall(r"\w+", " ".join([*texts, *(each.value for each in callee.parameters)])))
    inherited = {each.name: each.value for each in caller.parameters if each.name in words and each.name not in own}
    with suppress(Unsupported):
        inherited |= flattened(handed_by_key(written_settings(node.code)))
    return inherited | parameter_values(node)


def report_keys(task: Task, name: str, *also: str) -> None:
    settings = Settings(task)
    values = settings.unread()
    known = [key for key, value in values.items() if value == name] + [*also, *handed_by_key(values)]
    message = f"the keys of this type are not documented; read by their values: {', '.join(known)}"
    task.report("key-guessed", message, task.source.type)
    settings.report_unread([*known, *filter(HARMLESS.search, values)], "setting-unknown")


def sub_job(task: Task) -> Node:
    if task.source.calls not in task.job.workflows:
        raise Unsupported("none of its settings is the name of a job in the export")
    callee = task.job.workflows[task.source.calls]
    report_keys(task, (callee.raw or {}).get(COPY_OF, callee.name))
    ours, handed = parameter_values(task.job.source), passed(task.job.source, task.source, callee)
    for each in callee.parameters:
        if each.name not in handed and ours.get(each.name, each.value) != each.value:
            message = f"it does not pass {each.name}, so {callee.name} keeps its own value, {each.value}"
            task.report("key-guessed", message, "a sub-job's own value")
    return nodes.sub_workflow(task)
