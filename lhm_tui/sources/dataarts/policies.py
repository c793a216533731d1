"""What a job's policies mean in DataWorks: which upstream run it waits for, and what a failure or overlap does."""

from dataclasses import replace
from datetime import time
from itertools import pairwise

from lhm_tui.convert.job import Job
from lhm_tui.model import Dependency, DependencyType, Json
from lhm_tui.model.links import inner_edges
from lhm_tui.model.order import groups_in_order
from lhm_tui.sources.dataarts.workspace import DEPENDENCY_MODE
from lhm_tui.timing.schedule import ALL_MONTHS, Cron, Days, Schedule
from lhm_tui.timing.zones import same_clock

# By key in the workflow's `raw`: the finding, and what the setting did.
_JOB_SETTINGS = {
    "calendarScheduling": (
        "behaviour-lost",
        "it did a dry run on the days off of the calendar {}, and now runs on them",
    ),
    "monitorObsPath": ("dependency-lost", "it waited for a file in OBS ({}), and now starts without it"),
    "requireManualConfirmBeforeExecute": ("behaviour-lost", "each run waited for a person to confirm it"),
    "scheduleOffset": ("setting-unknown", "its scheduleOffset is {}, where every known export has 1"),
    "isSkipSelfDepJob": ("setting-dropped", "runs that were still waiting were skipped; now each one runs"),
    "instanceTimeout": ("setting-dropped", "an alert was sent when a run took over {} minutes"),
    "priority": ("setting-dropped", "it had the low priority {}; DataWorks sets priorities through baselines"),
    "executeUser": ("setting-dropped", "it ran as the user {}"),
    "agency": ("setting-dropped", "it ran with the agency {}"),
    "encrypt": ("setting-dropped", "it was encrypted in DataArts, and is not in DataWorks"),
}


def _rank(cron: Cron) -> int:
    """Minutes, hours, days, weeks and months, from 0 up."""
    if cron.days != Days():
        return 3 if cron.days.of_week else 4
    return 0 if len(cron.minutes) > 1 else 1 if len(cron.hours) > 1 else 2


def _runs_just_before(upstream: tuple[time, ...], own: tuple[time, ...]) -> bool:
    """Then the latest run so far, which the traditional mode takes, is also the one that DataWorks pairs it with."""
    later = (*upstream[1:], time.max)
    return len(upstream) == len(own) and all(a <= b < c for a, b, c in zip(upstream, own, later, strict=True))


def _report_dry_run(job: Job, name: str) -> None:
    message = f"it waited for the last run of {name}, whose previous cycle in DataWorks is yesterday's dry run"
    job.report("dependency-lost", message, subject=name)


def _same_cycle(job: Job, edge: Dependency, upstream: Schedule, own: Schedule) -> Dependency:
    theirs, ours = upstream.rule, own.rule
    assert isinstance(theirs, Cron) and isinstance(ours, Cron)
    name, their_rank, our_rank = edge.label, _rank(theirs), _rank(ours)
    if not same_clock(upstream.zone, own.zone):
        job.report("approximated", f"{name} runs in another time zone, where the day may be another", subject=name)
    if their_rank == our_rank > 2 and theirs.days != ours.days:
        message = f"{name} runs on other days, and DataWorks would wait only for its dry run of the same day"
        job.report("dependency-lost", message, subject=name)
        return edge
    # Only the natural mode lets a job wait for one that runs less often.
    if their_rank > our_rank or (their_rank == our_rank and _runs_just_before(theirs.times, ours.times)):
        return edge
    why = f"which run of {name} it waits for depends on the workspace's dependency mode"
    if DEPENDENCY_MODE.ask(job, why) == "natural":
        return edge
    if our_rank != 2 and not (their_rank == our_rank and len(theirs.times) == len(ours.times)):
        message = f"it waited for the runs of {name} in its own previous period, and now waits for the current one"
        job.report("dependency-lost", message, subject=name)
        return edge
    if their_rank > 2:
        _report_dry_run(job, name)
    elif their_rank < 2:
        job.report("approximated", f"it waits for the previous cycle of {name}, as DataWorks counts that", subject=name)
    return replace(edge, type=DependencyType.PREVIOUS_OTHER.value)


def _dependency(job: Job, edge: Dependency) -> Dependency:
    if edge.output not in job.workflows:
        return edge
    upstream, own = job.schedule_of(job.workflows[edge.output]), job.schedule_of(job.source)
    if own and not upstream and edge.output not in job.conversion.callers:
        job.report("dependency-lost", f"it waits for {edge.label}, which has no schedule", subject=edge.label)
    if upstream and own and edge.type == DependencyType.NORMAL:
        return _same_cycle(job, edge, upstream, own)
    if upstream and isinstance(upstream.rule, Cron) and _rank(upstream.rule) > 2:
        _report_dry_run(job, edge.label)
    return edge


def _report_upstream(job: Job, upstream: Json) -> None:
    name = upstream["job"]
    if upstream["on_failure"] not in ("FAIL", "SUSPEND"):
        job.report(
            "behaviour-lost", f"it ran even when {name} failed, and now waits for it to succeed", subject="IGNORE"
        )
    if upstream["cycles_back"] > 1:
        message = f"it waited for {name} of {upstream['cycles_back']} cycles ago, and now waits for the last one"
        job.report("dependency-lost", message, subject=name)
    if upstream["kind"]:
        message = (
            f"its dependency on {name} has the undocumented dependType {upstream['kind']}, read as an ordinary one"
        )
        job.report("key-guessed", message, subject="dependType")


def _is_chain(job: Job) -> bool:
    edges = inner_edges(job.source)
    order = [group[0] for group in groups_in_order([node.id for node in job.source.nodes], edges)]
    return set(pairwise(order)) <= set(edges)


def _report_nodes(job: Job) -> None:
    stopping = []
    for node in job.source.nodes:
        raw = node.raw or {}
        if raw.get("failPolicy") == "FAIL":
            stopping.append(node.name)
        elif raw.get("failPolicy") not in (None, "IGNORE", "SUSPEND"):
            job.report(
                "failure-policy", f"its failure policy {raw['failPolicy']} is not known", node.id, raw["failPolicy"]
            )
        if raw.get("execTimeOutRetry") and node.retries:
            job.report("setting-dropped", "it was retried after a timeout too", node.id, "execTimeOutRetry")
        if "eventTrigger" in raw or "cronTrigger" in raw:
            job.report(
                "behaviour-lost", "it had a trigger of its own, and now runs with its workflow", node.id, "trigger"
            )
    if stopping and not _is_chain(job):
        message = f"a failure of {stopping[0]} stopped the whole job; nodes that do not wait for it may now run on"
        job.report("failure-policy", message, subject="FAIL")


def checked_dependencies(job: Job) -> tuple[Dependency, ...]:
    """Reports each policy that is lost, and returns what the job must wait for."""
    raw = job.source.raw or {}
    for key, (code, what) in _JOB_SETTINGS.items():
        if key in raw:
            job.report(code, what.format(raw[key]), subject=key)
    for upstream in raw.get("upstreams", ()):
        _report_upstream(job, upstream)
    rule = job.schedule.rule
    if "intervalType" in raw and isinstance(rule, Cron) and rule.days.months == ALL_MONTHS:
        message = f"its intervalType is {raw['intervalType']}, and its cron fires in every month; now it does too"
        job.report("setting-unknown", message, subject="intervalType", field="cron")
    waits_for_itself = any(each.type == DependencyType.PREVIOUS_SELF for each in job.source.depends)
    if "concurrent" in raw and isinstance(rule, Cron) and _rank(rule) < 2 and not waits_for_itself:
        message = f"at most {raw['concurrent']} of its runs went at once; now a slow one may overlap with the next"
        job.report("setting-dropped", message, subject="concurrent")
    _report_nodes(job)
    return tuple(_dependency(job, each) for each in job.source.depends)
