"""What a workflow or task says about how it runs, whatever its type."""

from dataclasses import replace

from lhm_tui.convert import nodes
from lhm_tui.convert.job import Job
from lhm_tui.convert.spark import file_name
from lhm_tui.model import Dependency, DependencyType, Node, Severity, Trigger, Workflow
from lhm_tui.sources.credentials import REMOVED
from lhm_tui.timing.schedule import Cron

_TASK_SETTINGS = {
    "timeout alert": ("setting-dropped", "it raised an alert when it ran too long"),
    "worker group": ("setting-dropped", "it ran on the worker group {}; give it a resource group if that matters"),
    "task group": ("setting-dropped", "a task group limited how many such tasks ran at once"),
    "cache": ("setting-dropped", "it was not run again while its inputs stayed the same"),
    "environment": ("resource-needed", "it ran in the environment {}, whose variables no export holds"),
    "stream": ("behaviour-lost", "it was a stream task, started by hand and never ending"),
}


def keep_offline(job: Job) -> Workflow:
    """A schedule that was not running must not start to."""
    workflow, raw = job.source, job.source.raw or {}
    # Only a schedule that was read has a failure strategy. One that the operator added is meant to run.
    if not workflow.cron or "on failure" not in raw:
        return workflow
    if "OFFLINE" not in (raw.get("state"), raw.get("schedule state")):
        if "schedule state" not in raw:
            job.report("dolphin-schedule-state", "an export does not say whether the schedule was online")
        return workflow
    if workflow.id in job.conversion.callers:
        return replace(workflow, trigger=Trigger(type="Manual"))
    what = "workflow" if raw.get("state") == "OFFLINE" else "schedule"
    job.report("dolphin-offline", f"the {what} was offline, so its nodes are paused")
    return workflow


def _paused(node: Node) -> Node:
    return replace(node, run_mode=node.run_mode or "Pause")


def _pause(job: Job) -> None:
    if any(each.code == "dolphin-offline" for each in job.findings):
        for node in list(job.nodes.values()):
            job.add(_paused(node))
        job.preludes.update({node_id: _paused(node) for node_id, node in job.preludes.items()})


def _one_run_at_a_time(job: Job, execution: str) -> None:
    rule = job.schedule.rule
    if not isinstance(rule, Cron) or len(rule.times) == 1 or job.source.id in job.conversion.callers:
        job.report("setting-dropped", f"its runs never overlapped ({execution})", subject=execution)
    elif execution == "SERIAL_WAIT":
        job.depends.append(Dependency(type=DependencyType.PREVIOUS_SELF.value))
        message = "each run waits for the one before, which must now also succeed"
        job.report("approximated", message, subject=execution)
    else:
        job.report("behaviour-lost", f"its runs never overlapped ({execution}), and now may", subject=execution)


def _delay(job: Job, source: Node, minutes: int) -> None:
    node = job.nodes[source.id]
    if node.type == "CONTROLLER_JOIN":
        job.report("behaviour-lost", f"it waited {minutes} minutes first, which a join cannot", source.id, "delay")
        return
    wait = nodes.shell(job.helper(f"{source.name}_delay", source), f"sleep {minutes * 60}\n", depends=node.depends)
    job.add(replace(node, depends=(Dependency(output=job.add(wait).id),)))


def _apply_to_task(job: Job, source: Node) -> None:
    raw, node = source.raw or {}, job.nodes[source.id]
    for name, value in raw.get("settings", {}).items():
        if name in _TASK_SETTINGS:
            code, message = _TASK_SETTINGS[name]
            job.report(code, message.format(value), source.id, name)
    for path in raw.get("resources", ()) if source.code or "mainJar" in raw else ():
        job.report("resource-needed", f"it needs {path}", source.id, file_name(path))
    written_out = 0 if source.type in ("SQOOP", "DATAX") else source.code.count(REMOVED)
    if node.type != "VIRTUAL" and node.code.count(REMOVED) > written_out:
        message = f"it would use {REMOVED} in place of a credential"
        job.report("secret-removed", message, source.id, field="code", severity=Severity.ERROR)
    if minutes := raw.get("settings", {}).get("delay"):
        _delay(job, source, minutes)


def apply_settings(job: Job) -> None:
    raw = job.source.raw or {}
    for source in job.source.nodes:
        if source.run_mode != "Skip":
            _apply_to_task(job, source)
    if raw.get("execution", "PARALLEL") != "PARALLEL":
        _one_run_at_a_time(job, raw["execution"])
    if raw.get("on failure") == "END":
        job.report("setting-dropped", "a failure stopped all its other tasks", subject="failure strategy")
    if raw.get("alerts", "NONE") != "NONE" or "timeout" in raw:
        job.report("setting-dropped", "it raised alerts; set them up in Operation Center", subject="alerts")
    _pause(job)
