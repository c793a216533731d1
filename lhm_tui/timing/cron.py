"""Reading cron expressions. Dialects differ by data."""

import re
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from lhm_tui.model import Trigger
from lhm_tui.timing.schedule import Cron, Days, Schedule
from lhm_tui.timing.zones import DEFAULT_ZONE, FIRST_YEAR, ScheduleError, zone_name
lazy from lhm_tui.timing.cron_spelling import impossible

WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_MONTH_NUMBERS = {name: number for number, name in enumerate(_MONTHS, 1)}
_TERM = re.compile(r"(?:[*?]|(\w+)(?:-(\w+))?)?(?:/(\d{1,4}))?", re.ASCII)
_PRESETS = {
    "@HOURLY": "0 * * * *",
    "@DAILY": "0 0 * * *",
    "@MIDNIGHT": "0 0 * * *",
    "@WEEKLY": "0 0 * * SUN",
    "@MONTHLY": "0 0 1 * *",
    "@QUARTERLY": "0 0 1 */3 *",
    "@YEARLY": "0 0 1 1 *",
    "@ANNUALLY": "0 0 1 1 *",
}


class Dialect(NamedTuple):
    layouts: tuple[str, ...]
    """The fields in order, by their first letters, with M for the month."""
    monday: int
    lowest_weekday: int = 1
    either_day: bool = False
    """Whether a day of the month and a weekday may both be given, so that either fires."""


QUARTZ = Dialect(("smhdMw", "smhdMwy"), monday=2)
DATAARTS = QUARTZ
OOZIE = Dialect(("mhdMw",), monday=2, either_day=True)
UNIX = Dialect(("mhdMw", "mhdMws"), monday=1, lowest_weekday=0, either_day=True)
DATAWORKS = Dialect(("smhdMw",), monday=1)
_NAMES = {"s": "second", "m": "minute", "h": "hour", "d": "day", "M": "month", "w": "weekday", "y": "year"}


def _numbers(text: str, what: str, low: int, high: int, names: dict[str, int] | None = None) -> tuple[int, ...]:
    def number(word: str) -> int:
        value = int(word) if word.isdecimal() and len(word) < 5 else (names or {}).get(word, -1)
        if not low <= value <= high:
            raise ScheduleError(f"the {what} must be from {low} to {high}, not {word}")
        return value

    # Where both 0 and 7 are Sunday, the week still has seven days.
    top = 6 if (low, high) == (0, 7) else high
    found: set[int] = set()
    for term in text.split(","):
        match = _TERM.fullmatch(term)
        if not term or not match:
            raise ScheduleError(f"the {what} {text} is not a number, range, list or step")
        first = number(match[1]) if match[1] else low
        last = number(match[2]) if match[2] else max(first, top) if match[3] or not match[1] else first
        span = [*range(first, last + 1)] if first <= last else [*range(first, top + 1), *range(low, last + 1)]
        # Quartz takes a step of 0 as no step.
        found.update(span[:: int(match[3] or 1)] if int(match[3] or 1) else span[:1] if match[1] else span)
    return tuple(sorted(found))


def _month_days(text: str) -> tuple[tuple[int, ...], bool]:
    nearest = text.endswith("W")
    days: list[int] = []
    for term in text.removesuffix("W").split(","):
        last = re.fullmatch(r"L(?:-([12]?[0-9]|30))?", term)
        days += [-1 - int(last[1] or 0)] if last else _numbers(term, "day", 1, 31)
    if nearest and len(days) > 1:
        raise ScheduleError("W follows one day only")
    return (() if set(days) >= set(range(1, 32)) else tuple(sorted(set(days)))), nearest


def _weekdays(text: str, dialect: Dialect) -> tuple[tuple[int, int], ...]:
    low = dialect.lowest_weekday
    names = {name: (dialect.monday + index - low) % 7 + low for index, name in enumerate(WEEKDAYS)}
    found: set[tuple[int, int]] = set()
    for term in text.split(","):
        place = 0
        if term == "L":
            term = "SAT"
        elif marked := re.fullmatch(r"L([0-9])|(\w+)(?:#([1-5])|L)", term):
            term, place = marked[1] or marked[2], int(marked[3] or -1)
        found.update(((n - dialect.monday) % 7 + 1, place) for n in _numbers(term, "weekday", low, 7, names))
    return () if found >= {(day, 0) for day in range(1, 8)} else tuple(sorted(found))


@lru_cache(4096)
def _days(day: str, month: str, weekday: str, dialect: Dialect) -> Days:
    of_month, nearest = _month_days(day)
    of_week = _weekdays(weekday, dialect)
    months = _numbers(month, "month", 1, 12, _MONTH_NUMBERS)
    if of_month and of_week and not dialect.either_day:
        raise ScheduleError("give a day of the month or a weekday, and ? for the other")
    either = dialect.either_day and not {day, weekday} & {"*", "?", "*/1"}
    if either and not (of_month and of_week):
        return Days(months)
    days = Days(months, of_month, nearest, of_week, either)
    if next(days.starting(date(FIRST_YEAR, 1, 1)), None) is None:
        raise ScheduleError("that day never comes")
    return days


@lru_cache(16384)
def parse_cron(text: str, dialect: Dialect) -> Cron:
    text = text.strip().upper()
    words = (_PRESETS.get(text, text) if dialect == UNIX else text).split()
    layout = next((each for each in dialect.layouts if len(each) == len(words)), None)
    if layout is None:
        usual = dialect.layouts[0]
        raise ScheduleError(f"expected {len(usual)} fields ({', '.join(map(_NAMES.__getitem__, usual))})")
    field = {"s": "0", "y": "*"} | dict(zip(layout, words, strict=True))
    return Cron(
        _numbers(field["s"], "second", 0, 59),
        _numbers(field["m"], "minute", 0, 59),
        _numbers(field["h"], "hour", 0, 23),
        _days(field["d"], field["M"], field["w"], dialect),
        () if field["y"] in ("*", "?", "*/1") else _numbers(field["y"], "year", 1970, 2199),
    )


@lru_cache(4096)
def dataworks_cron_problem(text: str) -> str | None:
    """Why DataWorks cannot run this cron."""
    try:
        return impossible(parse_cron(text, DATAWORKS))
    except ScheduleError as error:
        return str(error)


def trigger_schedule(trigger: Trigger | None) -> Schedule:
    """A DataWorks trigger's schedule. It has no rule if the trigger has no cron that can be read."""
    name = DEFAULT_ZONE
    try:
        name = zone_name((trigger and trigger.timezone) or name)
        if trigger and trigger.cron and trigger.type == "Scheduler":
            return Schedule(parse_cron(trigger.cron, DATAWORKS), name)
    except ScheduleError:
        pass
    return Schedule(None, name)


def next_runs(trigger: Trigger | None, after: datetime, count: int) -> list[datetime]:
    """In the trigger's zone, which is also that of an `after` without one."""
    return trigger_schedule(trigger).next_runs(after, count, trigger.start, trigger.end) if trigger else []
