"""The `time` section of a scenario: T-N or one day, by the time of update or of creation."""

import re
from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator

from lhm_tui.tables.rules import Section
from lhm_tui.tables.shapes import Part, Span

_DAYS_BACK = re.compile(r"t *- *([1-9]\d{0,4})", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d\d)(\d\d))(?:[ T]0?0:00(?::00)?)?")


def day_of(text: str) -> date | None:
    """A date with its year first, in any spelling."""
    found = _YEAR_FIRST.fullmatch(text)
    try:
        return found and date(*(int(number) for number in found.groups() if number))
    except ValueError:
        return None


def _checked_range(text: str) -> str:
    if not (_DAYS_BACK.fullmatch(text.strip()) or day_of(text.strip())):
        raise ValueError("expected T-N, such as T-1, or a date with its year first, such as 2024-06-05")
    return text.strip()


def _checked_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except LookupError, ValueError, OSError:
        raise ValueError("expected a time zone such as Asia/Shanghai") from None


def _event(value: object) -> object:
    return {"upda": "update", "crea": "creation"}.get(str(value).lower()[:4], value)


class Window(Section):
    range: Annotated[str, AfterValidator(_checked_range)]
    by: Annotated[Literal["update", "creation"], BeforeValidator(_event)] = "update"
    timezone: Annotated[str, AfterValidator(_checked_zone)] | None = None
    """Of a date in `range`, and of a `column` that has none. This machine's by default."""
    column: str = ""
    """In tables that have it, its first and last values are a partition's times of creation and update."""

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    def span(self, now: float) -> Span:
        if day := day_of(self.range):
            start = datetime.combine(day, time(), self.zone)
            return start.timestamp(), (start + timedelta(days=1)).timestamp()
        return now - 86400 * int(self.range.partition("-")[2]), float("inf")

    def covers(self, part: Part, now: float) -> bool:
        """True also where the time is known only so roughly that it may lie in the window."""
        start, end = self.span(now)
        earliest, latest = part.updated if self.by == "update" else part.created
        return earliest < end and latest >= start
