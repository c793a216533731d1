"""When a DAG runs."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import cast

from lhm_tui.model import Json, Severity, Trigger, Workflow
from lhm_tui.timing.cron import UNIX, parse_cron
from lhm_tui.timing.schedule import Cron, Every, Schedule, ScheduleError, wall_time
from lhm_tui.timing.units import DAY, MONTHS, SECONDS, Unit
from lhm_tui.timing.zones import zone_name
lazy from lhm_tui.convert.job import Job
lazy from lhm_tui.convert.rules import Rules

_EVERY = re.compile(r"@every (\d{1,9}) (second|minute|hour|day|month)s?")
_MOMENT = timedelta(microseconds=1)


def every(delta: Json) -> str:
    """A timedelta's or relativedelta's fields, as the workflow's cron. No schedule is made of any other form."""
    amounts = {name: amount for name, amount in delta.items() if amount}
    units = {name.removesuffix("s") for name in amounts if name.endswith("s")}
    if len(units) == len(amounts) and units <= SECONDS.keys():
        seconds = int(sum(amount * SECONDS[name[:-1]] for name, amount in amounts.items()))
        unit = next(each for each in ("day", "hour", "minute", "second") if seconds % SECONDS[each] == 0)
        number = seconds // SECONDS[unit]
    elif len(units) == len(amounts) and units <= MONTHS.keys():
        number, unit = int(sum(amount * MONTHS[name[:-1]] for name, amount in amounts.items())), "month"
    else:
        return "@every " + ", ".join(f"{name}={amount}" for name, amount in amounts.items())
    return f"@every {number} {unit}{'s' * (number != 1)}"


def is_interval(cron: str | None) -> bool:
    return (cron or "").strip().startswith("@every")


def rule_of(cron: str, start: datetime | None) -> Cron | Every:
    if not is_interval(cron):
        return parse_cron(cron, UNIX)
    if not (found := _EVERY.fullmatch(" ".join(cron.split()))):
        raise ScheduleError("expected a fixed interval, such as @every 4 hours")
    if start is None:
        raise ScheduleError("an interval counts from start_date, and there is none")
    if found[2] == "month" and start.day > 28:
        raise ScheduleError("Airflow adds a month to the last run, so a short month moves all later runs")
    return Every(int(found[1]), cast(Unit, found[2]), start)


def _moment(text: str | None, trigger: Trigger, place: Schedule) -> datetime | None:
    """An export that names no zone gives its times in UTC."""
    moment = wall_time(text)
    return moment and place.local(moment if trigger.timezone else moment.replace(tzinfo=UTC))


def schedule(workflow: Workflow, rules: Rules) -> Schedule | None:
    trigger = workflow.trigger
    if not (trigger and trigger.cron and trigger.type == "Scheduler"):
        return None
    place = Schedule(None, zone_name(trigger.timezone or rules.config.settings.source_zone or "UTC"))
    start = _moment(trigger.start, trigger, place)
    return replace(place, rule=rule_of(trigger.cron, start and start.replace(tzinfo=None)))


def _check_anchor(job: Job, rule: Every, start: datetime) -> None:
    """Without catchup, an interval counts from when the DAG was switched on, or in later 2.x from 1970."""
    raw = job.source.raw or {}
    catchup = raw.get("catchup")
    on_grid = raw.get("lag") and rule.unit != "month" and start.timestamp() % rule.rough_seconds == 0
    if catchup or (on_grid and catchup is None):
        return
    message = f"{job.source.cron} now counts from start_date ({start:%a %H:%M}), as Airflow does only with catchup on"
    severity = Severity.WARNING if on_grid else None
    job.report("airflow-schedule-doubt", message, subject="catchup", field="cron", severity=severity)


def _check_zone(job: Job, start: datetime | None) -> None:
    # A start_date is nearly always a midnight, and is exported in UTC.
    looks_utc = start is not None and start.timestamp() % DAY == 0
    message = "the export names no time zone, so Airflow's default, UTC, is assumed"
    message += "" if looks_utc or not start else f", although its start_date is at {start:%H:%M} UTC"
    job.report(
        "airflow-time-zone", message, subject="source.timezone", severity=Severity.WARNING if looks_utc else None
    )


def with_run_times(job: Job) -> Workflow:
    """Airflow's start and end bound the logical date. DataWorks' bound the time of the run, an interval later."""
    workflow, trigger = job.source, job.source.trigger
    own = job.schedule_of(workflow)
    if not (own and trigger):
        return workflow
    start, end = (_moment(text, trigger, own) for text in (trigger.start, trigger.end))
    if not (trigger.timezone or job.rules.config.settings.source_zone):
        _check_zone(job, start)
    if start and isinstance(own.rule, Every):
        _check_anchor(job, own.rule, start)
    if (workflow.raw or {}).get("lag"):
        start, end = start and own.tick(start - _MOMENT, 2), end and own.tick(end, 1)
    first, last = (f"{each:%Y-%m-%d %H:%M:%S}" if each else None for each in (start, end))
    return replace(workflow, trigger=replace(trigger, timezone=own.zone, start=first, end=last))
