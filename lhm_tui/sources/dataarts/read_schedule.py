"""A job's schedule, and the jobs that it waits for."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from lhm_tui.model import Json, Trigger
from lhm_tui.sources.dataarts.spelling import flag, listed, section, whole
from lhm_tui.timing.zones import DEFAULT_ZONE, ScheduleError, zone, zone_name

_MANUAL = ("EXECUTE_ONCE", "RUN_ONCE", "MANUAL")
LONG_INTERVALS = ("seasons", "years")
"""The manual allows no months in a cron, so it does not say how these are written."""
_MILLISECONDS = re.compile(r"\d{12,13}|25340\d{10}")
"""The second form is the end of the year 9999."""


class Upstream(NamedTuple):
    job: str
    cycles_back: int
    on_failure: str
    workspace: str = ""
    """Set only for a job of another workspace."""
    kind: str = ""
    """`dependType`, whose values are not documented."""


def _wall_time(value: Any, zone_spelling: str) -> str | None:
    if not value:
        return None
    text = str(value).strip()
    try:
        # Any other run of digits may be seconds, or a date with its time, and would move the limit by centuries.
        moment = datetime.fromtimestamp(int(text) / 1000, UTC) if _MILLISECONDS.fullmatch(text) else None
        if not moment and len(text) > 8 and text.isdecimal():
            raise ValueError
        moment = moment or datetime.fromisoformat(text.replace("/", "-"))
        if moment.tzinfo and moment.year < 9999:
            # A zone that cannot be read is the schedule's finding, not this one's.
            with suppress(ScheduleError):
                moment = moment.astimezone(zone(zone_spelling))
    except ValueError, OverflowError, OSError:
        raise ValueError(f"the schedule's time {text} is not like 2018-10-22T23:59:59+08") from None
    return f"{moment:%Y-%m-%d %H:%M:%S}"


def trigger_of(job: Json, schedule: Json, cron: Json) -> Trigger:
    kind = str(schedule.get("type") or "CRON").strip().upper()
    if str(job.get("processType")).upper() == "REAL_TIME":
        return Trigger(type="Streaming")
    if kind in _MANUAL:
        return Trigger(type="Manual")
    if kind not in ("CRON", "SCHEDULE"):
        return Trigger(type="Custom")
    spelling = str(cron.get("expressionTimeZone") or "").strip()
    with suppress(ScheduleError):
        spelling = spelling and zone_name(spelling)
    return Trigger(
        cron=" ".join(str(cron.get("expression") or "").split()) or None,
        timezone=spelling or None,
        start=_wall_time(cron.get("startTime"), spelling or DEFAULT_ZONE),
        end=_wall_time(cron.get("endTime"), spelling or DEFAULT_ZONE),
    )


def _period(group: Json) -> str:
    return str(group.get("dependPeriod") or "SAME_PERIOD").strip().upper()


def unknown_periods(cron: Json) -> list[str]:
    periods = {_period(section(group)) for group in listed(cron.get("dependJobs"))}
    return sorted(periods - {"SAME_PERIOD", "PRE_PERIOD"})


def _group(group: Json) -> Iterator[Upstream]:
    back = int(_period(group) == "PRE_PERIOD")
    policy = str(group.get("dependFailPolicy") or "FAIL").strip().upper()
    described = set()
    for key in ("sameWorkSpaceJobs", "otherWorkSpaceJobs"):
        for each in map(section, listed(group.get(key))):
            name = str(each["jobName"]).strip()
            described.add(name)
            last = flag(each.get("dependOnLastPeriod")) or back
            cycles = (whole(each.get("dependOnLastNPeriodValue"), "dependOnLastNPeriodValue") or 1) if last else 0
            other = str(each.get("workSpace") or each.get("workSpaceId") or "?") if key.startswith("other") else ""
            yield Upstream(name, cycles, policy, other, str(each.get("dependType") or ""))
    names = group.get("jobs")
    for name in names.split(",") if isinstance(names, str) else listed(names):
        if str(name).strip() not in ("", *described):
            yield Upstream(str(name).strip(), back, policy)


def upstreams_of(cron: Json) -> list[Upstream]:
    return list(dict.fromkeys(each for group in listed(cron.get("dependJobs")) for each in _group(section(group))))
