"""The dates in a template's context, and what Airflow's macros and pendulum do with them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Any, NamedTuple, cast

from lhm_tui.model import Json
from lhm_tui.timing.expression import NOW, RUN, ExpressionError, Formatted, Time
from lhm_tui.timing.patterns import strftime_pattern
from lhm_tui.timing.schedule import Schedule
from lhm_tui.timing.units import MONTHS, SECONDS, Unit

DS, ISO = "%Y-%m-%d", "%Y-%m-%dT%H:%M:%S%:z"
FORMATS = {
    "ds": DS,
    "ds_nodash": "%Y%m%d",
    "ts": ISO,
    "ts_nodash": "%Y%m%dT%H%M%S",
    "ts_nodash_with_tz": "%Y%m%dT%H%M%S%z",
}
_UNKNOWN = {
    "custom": "the DAG's own timetable decides its dates",
    "passed": "whoever triggers the DAG decides its date",
}
_FIELDS = ("year", "month", "day", "hour", "minute", "second")
_PENDULUM = {"YYYY": "%Y", "YY": "%y", "MM": "%m", "M": "%-m", "DD": "%d", "D": "%-d", "HH": "%H", "H": "%-H"}
_PENDULUM |= {"hh": "%I", "mm": "%M", "ss": "%S", "T": "T", "Z": "%:z", "ZZ": "%z"}


@dataclass(frozen=True)
class Moment:
    time: Time
    pattern: str = ISO

    def printed(self, separator: str | None) -> Formatted:
        """Between date and time, pendulum 3 puts a space where the older ones put a T."""
        if "T" in self.pattern and not separator:
            raise ExpressionError("a bare date prints differently under pendulum 2 and 3; use `lhm airflow-script`")
        return self.time.strftime(self.pattern.replace("T", separator or ""))


class Delta(NamedTuple):
    steps: tuple[tuple[int, Unit], ...]
    fixed: tuple[tuple[str, int], ...] = ()
    """What a relativedelta sets outright."""

    def __neg__(self) -> Delta:
        return Delta(tuple((-amount, unit) for amount, unit in self.steps), self.fixed)


class Runs(NamedTuple):
    """All that a DAG's dates depend on."""

    scheduled: bool
    lag: bool
    """Whether the logical date is an interval behind the run."""
    covers: Delta
    """A trigger timetable may be given an interval, whose start is then the logical date."""
    origin: str
    """What decides the logical date, where the DAG's own schedule does not."""
    midnight: bool
    by_assets: bool

    @classmethod
    def of(cls, raw: Json, schedule: Schedule) -> Runs:
        given = raw.get("covers") or {}
        covers = delta(**given) if isinstance(given, dict) else delta(seconds=given)
        lag, midnight = bool(raw.get("lag")), bool(raw.get("midnight"))
        return cls(bool(schedule.rule), lag, covers, raw.get("dates", ""), midnight, "assets" in raw)


def _logical_date(runs: Runs) -> Time:
    """In UTC, as all of the context's dates are. A run by hand has no interval behind it."""
    if why := _UNKNOWN.get(runs.origin):
        raise ExpressionError(why)
    time = NOW if runs.origin == "event" else RUN.tick(-1) if runs.lag and runs.scheduled else RUN
    time = shifted(time.in_zone("UTC"), -runs.covers)
    return time.start_of("day") if runs.midnight else time


def _neighbour(runs: Runs, number: int) -> Time:
    """The logical date of the run before or after. A triggered run has only its own."""
    own = _logical_date(runs)
    if runs.origin or not runs.scheduled:
        return own
    if runs.lag:
        return (RUN if number > 0 else RUN.tick(-2)).in_zone("UTC")
    if number < 0:
        raise ExpressionError("Airflow gives None for it under a trigger timetable")
    return shifted(RUN.tick(1).in_zone("UTC"), -runs.covers)


def _interval_edge(runs: Runs, *, end: bool) -> Time:
    own = _logical_date(runs)
    if runs.by_assets:
        raise ExpressionError("the interval spans those of the runs that updated its assets")
    return RUN.in_zone("UTC") if end and not runs.origin else own


@lru_cache(1024)
def context_date(name: str, runs: Runs) -> Moment | Formatted | None:
    """None if the name is not one of the context's dates."""
    prefix, _, rest = name.partition("_")
    if prefix not in ("prev", "next", "yesterday", "tomorrow"):
        prefix, rest = "", name
    if name in ("data_interval_start", "data_interval_end"):
        return Moment(_interval_edge(runs, end=name.endswith("end")))
    if rest not in (*FORMATS, "execution_date", "logical_date"):
        return None
    if prefix in ("prev", "next"):
        time = _neighbour(runs, 1 if prefix == "next" else -1)
    else:
        time = _logical_date(runs).shift({"yesterday": -1, "tomorrow": 1}.get(prefix, 0), "day")
    return time.strftime(FORMATS[rest]) if rest in FORMATS else Moment(time)


def delta(**amounts: float) -> Delta:
    """From the keywords of a relativedelta or pendulum's add."""
    if stray := [key for key in amounts if key not in _FIELDS and key[:-1] not in (*MONTHS, *SECONDS)]:
        raise ExpressionError(f"a shift by {stray[0]} is not known")
    months, days, seconds = (
        sum(amounts.get(f"{unit}s", 0) * size for unit, size in sizes.items())
        for sizes in (MONTHS, {"week": 7, "day": 1}, {"hour": 3600, "minute": 60, "second": 1})
    )
    seconds += days % 1 * SECONDS["day"]
    steps = (int(months), "month"), (int(days // 1), "day"), (round(seconds), "second")
    fixed = tuple((key, int(amounts[key])) for key in _FIELDS if key in amounts)
    return Delta(cast(tuple[tuple[int, Unit], ...], steps), fixed)


def _timedelta(*amounts: float, **named: float) -> Delta:
    return delta(seconds=timedelta(*amounts, **named).total_seconds())


def shifted(time: Time, by: Delta) -> Time:
    """A relativedelta adds its months, then sets its fields, then adds the rest."""
    fixed = dict(by.fixed)
    if fixed.keys() & {"year", "month"} or fixed.get("day", 1) in (29, 30):
        raise ExpressionError("a relativedelta that sets the year, the month or a late day is not known")
    time = time.shift(*by.steps[0])
    if fixed.get("day", 1) > 30:
        time = time.set(day=1).shift(1, "month").shift(-1, "day")
        del fixed["day"]
    time = time.set(**fixed) if fixed else time
    return time.shift(*by.steps[1]).shift(*by.steps[2])


def parsed(text: object, pattern: str) -> Time:
    """What strptime makes of a date that was formatted with the same pattern."""
    if not (isinstance(text, Formatted) and text.pattern == strftime_pattern(pattern)):
        raise ExpressionError(f"it reads a date that is not known to be in the form {pattern}")
    given = [code in pattern.replace("%y", "%Y") for code in ("%Y", "%m", "%d", "%H", "%M", "%S")]
    if not given[0] or given != sorted(given, reverse=True):
        raise ExpressionError(f"{pattern} is only a part of a date")
    return text.time.start_of(cast(Unit, _FIELDS[sum(given) - 1]))


def _reformatted(ds: object, input_format: str, output_format: str, days: int = 0) -> Formatted:
    time = parsed(ds, input_format)
    # Where the time of day is not shown, a plain shift says the same, and needs no fitting.
    if isinstance(ds, Formatted) and "%d" in input_format and not re.search("%[^Yymd]", output_format):
        time = ds.time
    return time.shift(days, "day").strftime(output_format)


def _pendulum_format(time: Time, text: str) -> Formatted:
    def code(found: re.Match[str]) -> str:
        if found[0] not in _PENDULUM:
            raise ExpressionError(f"{found[0]} is not a known token of pendulum's")
        return _PENDULUM[found[0]]

    # Pendulum 1, which Airflow 1.10 has, takes strftime's codes.
    return time.strftime(text if "%" in text else re.sub(r"([A-Za-z])\1*|\[", code, text))


def _unit(name: str) -> Unit:
    if name not in (*MONTHS, *SECONDS):
        raise ExpressionError(f"{name} is not a known period")
    return cast(Unit, name)


def _replaced(time: Time, microsecond: int = 0, **values: int) -> Moment:
    if microsecond or values.keys() - set(_FIELDS):
        raise ExpressionError("only the fields from year to second can be replaced")
    return Moment(time.set(**values))


def _in_zone(time: Time, tz: str) -> Moment:
    return Moment(time.in_zone(tz))


METHODS: dict[str, Callable[..., Any]] = {
    "strftime": lambda time, pattern: time.strftime(pattern),
    "format": _pendulum_format,
    "isoformat": lambda time: time.strftime(ISO),
    "date": lambda time: Moment(time.start_of("day"), DS),
    "to_date_string": lambda time: time.strftime(DS),
    "to_datetime_string": lambda time: time.strftime("%Y-%m-%d %H:%M:%S"),
    "add": lambda time, **amounts: Moment(shifted(time, delta(**amounts))),
    "subtract": lambda time, **amounts: Moment(shifted(time, -delta(**amounts))),
    "start_of": lambda time, unit: Moment(time.start_of(_unit(unit))),
    "end_of": lambda time, unit: Moment(time.end_of(_unit(unit)), "%Y-%m-%dT%H:%M:%S.999999%:z"),
    "replace": _replaced,
    "set": _replaced,
    **dict.fromkeys(("in_timezone", "in_tz", "astimezone"), _in_zone),
}
_NAIVE = "%Y-%m-%d %H:%M:%S"
MACROS: dict[str, Callable[..., Any]] = {
    "macros.ds_add": lambda ds, days: _reformatted(ds, DS, DS, int(days)),
    "macros.ds_format": _reformatted,
    "macros.timedelta": _timedelta,
    "macros.dateutil.relativedelta.relativedelta": delta,
    "macros.dateutil.tz.gettz": str,
    "macros.datetime.strptime": lambda text, pattern: Moment(parsed(text, pattern), _NAIVE),
    "macros.datetime.now": lambda: Moment(NOW, _NAIVE),
    "macros.datetime.utcnow": lambda: Moment(NOW.in_zone("UTC"), _NAIVE),
}
