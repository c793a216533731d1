"""Oozie's dates and frequencies."""

import re
from datetime import datetime, timedelta
from functools import lru_cache

from lhm_tui.timing import units
from lhm_tui.timing.cron import OOZIE, parse_cron
from lhm_tui.timing.schedule import Every, Schedule, ScheduleError
from lhm_tui.timing.zones import same_clock, steady_offset, zone, zone_name

_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)T(\d\d?):(\d\d?)(Z|[+-]\d{4})")
_INTERVAL = re.compile(r"(\d{1,9})|\$\{\s*coord:(endOf)?(?i:(minute|hour|day|week|month)s)\(\s*'?(\d{1,9})'?\s*\)\s*\}")
_SUNDAY = 7


def parse_date(text: str) -> datetime:
    """In the server's processing zone, which is the only one whose offset Oozie accepts in a date."""
    if found := _DATE.fullmatch(text.strip()):
        year, month, day, hour, minute = map(int, found.groups()[:5])
        try:
            return datetime(year, month, day, tzinfo=zone(found[6])) + timedelta(hours=hour, minutes=minute)
        except ValueError, OverflowError:
            pass
    raise ScheduleError(f"{text or 'nothing'} is not a date such as 2024-03-15T02:30Z")


def interval(frequency: str) -> tuple[int, units.Unit, bool] | None:
    """The amount, its unit, and whether it falls at the unit's end. None for a cron."""
    found = _INTERVAL.fullmatch(frequency.strip())
    return found and (int(found[1] or found[4]), (found[3] or "minute").lower(), bool(found[2]))  # type: ignore[return-value]


def schedule_zone(frequency: str, timezone: str, processing: str) -> str:
    """Days and months keep their time on the wall in `timezone`. Minutes, hours and crons ignore it."""
    every = interval(frequency)
    if every is None:
        return processing
    _, unit, at_end = every
    try:
        is_steady = steady_offset(timezone) is not None
    except ScheduleError:
        if units.is_elapsed(unit):
            return processing
        raise
    if at_end or unit == "month" or not (is_steady or units.is_elapsed(unit)):
        return processing if same_clock(timezone, processing) else zone_name(timezone)
    # Either zone gives the same runs. One that is not UTC is likelier to be the workspace's.
    return zone_name(timezone) if is_steady and steady_offset(timezone) and processing == "UTC" else processing


@lru_cache(4096)
def schedule_of(frequency: str, first: datetime | None, in_zone: str) -> Schedule:
    """`first` is a time on the wall in that zone."""
    every = interval(frequency)
    if every is None:
        return Schedule(parse_cron(frequency, OOZIE), in_zone)
    if first is None:
        raise ScheduleError(f"the frequency {frequency} counts from the coordinator's start, which is not known")
    amount, unit, at_end = every
    if at_end:
        first = units.shifted(units.start_of(first, unit, _SUNDAY), 1, unit)
    if amount and unit in units.SECONDS and units.DAY % (amount * units.SECONDS[unit]) == 0:
        # Only the time of day matters, and equal schedules share all that is worked out about them.
        first = first.replace(2000, 1, 1)
    return Schedule(Every(amount, unit, first), in_zone)


def schedule_from(frequency: str, first: str, timezone: str) -> Schedule:
    """Of a coordinator or a dataset, from its attributes."""
    moment = parse_date(first)
    in_zone = schedule_zone(frequency, timezone, str(moment.tzinfo))
    return schedule_of(frequency, moment.astimezone(zone(in_zone)).replace(tzinfo=None), in_zone)
