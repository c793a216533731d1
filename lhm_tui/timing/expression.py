"""The neutral form of a time expression, and its value at a run time.

A `Time` is the run's time and steps from it; a `Value` is text with formatted times in it. All are hashable, so
whatever is worked out about one can be cached.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from lhm_tui.timing import units
from lhm_tui.timing.patterns import NUMBERS, ExpressionError, Field, Pattern, java_pattern, render, strftime_pattern
from lhm_tui.timing.schedule import Schedule
from lhm_tui.timing.units import Unit
from lhm_tui.timing.zones import ScheduleError, zone, zone_name

__all__ = [
    "NOW",
    "RUN",
    "Computed",
    "ExpressionError",
    "Formatted",
    "Part",
    "RunId",
    "Time",
    "Unknown",
    "Value",
    "computed",
    "constant",
    "evaluate",
    "fixed",
]
_MOST_TICKS = 1000


@dataclass(frozen=True, slots=True)
class Shift:
    amount: int
    unit: Unit
    wall: bool = False

    def apply(self, moment: datetime, _: Schedule) -> datetime:
        return units.shifted(moment, self.amount, self.unit, wall=self.wall)


@dataclass(frozen=True, slots=True)
class Edge:
    """The first or last second of a period."""

    unit: Unit
    week_start: int
    last: bool

    def apply(self, moment: datetime, _: Schedule) -> datetime:
        start = units.start_of(moment, self.unit, self.week_start)
        return units.shifted(start, 1, self.unit, wall=True) - timedelta(seconds=1) if self.last else start


@dataclass(frozen=True, slots=True)
class Set:
    values: tuple[tuple[str, int], ...]

    def apply(self, moment: datetime, _: Schedule) -> datetime:
        return moment.replace(**dict(self.values))  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class InZone:
    name: str

    def apply(self, moment: datetime, _: Schedule) -> datetime:
        return moment.astimezone(zone(self.name))


@dataclass(frozen=True, slots=True)
class Tick:
    number: int
    of: Schedule | None

    def apply(self, moment: datetime, schedule: Schedule) -> datetime:
        if abs(self.number) > _MOST_TICKS:
            raise ExpressionError(f"it counts more than {_MOST_TICKS:,} runs away")
        if found := (self.of or schedule).tick(moment, self.number):
            return found.astimezone(moment.tzinfo)
        raise ExpressionError("it counts runs of a schedule, and there is none")


@dataclass(frozen=True, slots=True)
class Fixed:
    moment: datetime

    def apply(self, _: datetime, schedule: Schedule) -> datetime:
        return self.moment if self.moment.tzinfo else schedule.local(self.moment)


Step = Shift | Edge | Set | InZone | Tick | Fixed


@dataclass(frozen=True, slots=True)
class Time:
    steps: tuple[Step, ...] = ()
    clock: bool = False
    """Counts from when the run really starts, which no DataWorks parameter knows."""

    def _then(self, step: Step) -> Time:
        return Time((*self.steps, step), self.clock)

    def shift(self, amount: int, unit: Unit, *, wall: bool = False) -> Time:
        return self._then(Shift(amount, unit, wall)) if amount else self

    def start_of(self, unit: Unit, week_start: int = 1) -> Time:
        return self._then(Edge(unit, week_start, last=False))

    def end_of(self, unit: Unit, week_start: int = 1) -> Time:
        return self._then(Edge(unit, week_start, last=True))

    def set(self, **values: int) -> Time:
        return self._then(Set(tuple(values.items())))

    def in_zone(self, name: str) -> Time:
        try:
            return self._then(InZone(zone_name(name)))
        except ScheduleError as error:
            raise ExpressionError(str(error)) from error

    def tick(self, number: int, of: Schedule | None = None) -> Time:
        """The run `number` away from the latest at or before this time, of the job's own schedule unless told."""
        return self._then(Tick(number, of))

    def java(self, pattern: str) -> Formatted:
        return Formatted(self, java_pattern(pattern))

    def strftime(self, pattern: str) -> Formatted:
        return Formatted(self, strftime_pattern(pattern))

    def field(self, name: str, width: int = 1) -> Formatted:
        if name not in NUMBERS:
            raise ExpressionError(f"a time has no {name}")
        return Formatted(self, (Field(name, width),))

    def epoch(self, *, millis: bool = False) -> Formatted:
        return self.field("epoch_millis" if millis else "epoch")

    def at(self, run: datetime, schedule: Schedule) -> datetime:
        try:
            for step in self.steps:
                run = step.apply(run, schedule)
        except (ValueError, OverflowError, TypeError) as error:
            raise ExpressionError(str(error)) from error
        return run


RUN = Time()
NOW = Time(clock=True)


def fixed(moment: datetime) -> Time:
    return Time((Fixed(moment),))


@dataclass(frozen=True, slots=True)
class Formatted:
    time: Time
    pattern: Pattern


@dataclass(frozen=True, slots=True)
class Computed:
    """A function of the text of other values."""

    function: Callable[..., str]
    arguments: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class RunId:
    of: Literal["workflow", "node", "run"]


@dataclass(frozen=True, slots=True)
class Unknown:
    """Something whose value cannot be told from the run time."""

    why: str


Part = str | Formatted | Computed | RunId | Unknown
Value = tuple[Part, ...]


def constant(value: Value) -> str | None:
    texts = [part for part in value if isinstance(part, str)]
    return "".join(texts) if len(texts) == len(value) else None


def computed(function: Callable[..., str], *arguments: Value) -> Part:
    part = Computed(function, arguments)
    if any(constant(each) is None for each in arguments):
        return part
    try:
        return evaluate((part,), datetime(2000, 1, 1))
    except ExpressionError as error:
        return Unknown(str(error))


def leaves(value: Value) -> Iterator[Part]:
    """Every part, with a function's arguments in its place."""
    for part in value:
        if isinstance(part, Computed):
            for argument in part.arguments:
                yield from leaves(argument)
        else:
            yield part


def evaluate(value: Value, at: datetime, schedule: Schedule | None = None) -> str:
    """The text for a run that is scheduled at `at` and starts on time."""
    if schedule is None:
        schedule = Schedule()
        at = at if at.tzinfo else schedule.local(at)
    else:
        at = schedule.local(at)
    text = ""
    for part in value:
        if isinstance(part, str):
            text += part
        elif isinstance(part, Formatted):
            text += render(part.pattern, part.time.at(at, schedule))
        elif isinstance(part, Computed):
            arguments = [evaluate(each, at, schedule) for each in part.arguments]
            try:
                text += part.function(*arguments)
            except (ValueError, ArithmeticError, LookupError, TypeError) as error:
                raise ExpressionError(str(error)) from error
        elif isinstance(part, RunId):
            text += f"<{part.of}-id>"
        else:
            raise ExpressionError(part.why)
    return text
