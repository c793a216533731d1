"""Which of a table's partitions are in scope: by time, or from a list."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property

from lhm_tui.tables import sql
from lhm_tui.tables.job import Job
from lhm_tui.tables.lists import Wanted
from lhm_tui.tables.scope import Route
from lhm_tui.tables.shapes import Column, Key, Part, Span, TableError, in_order
from lhm_tui.tables.survey import Snapshot, Surveyor
from lhm_tui.tables.view import View
from lhm_tui.tables.window import Window, day_of

OUT_OF_RANGE = "nothing in the time range"
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_WITH_MONTH_NAME = ("%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_EXCEL_EPOCH = date(1899, 12, 30)
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")


class Selection:
    def __init__(self, job: Job, route: Route, view: View) -> None:
        self._job, self._route, self._view = job, route, view
        self._window = job.scenario.time
        self.is_whole = not (route.wanted or self._window)
        self.problems: list[str] = []
        """Rows of the list that name no partition."""

    def survey(self) -> tuple[Snapshot, Snapshot | None, list[Key]]:
        """Takes the source's snapshot. Returns it, the one before it, and the partitions in scope."""
        surveyor = Surveyor(self._job.store, self._job.store.origin, self._view)
        snapshot = surveyor.take(self._choose)
        if surveyor.earlier and (
            any(snapshot.changes(surveyor.earlier)) or snapshot.columns != surveyor.earlier.columns
        ):
            self._job.ledger.doubt(self._route.source, self._route.target)
        keys = self._choose(snapshot.parts)
        if self._window and any(self._times.get(key, snapshot.parts[key]).updated[0] == 0 for key in keys):
            self._job.note(
                f"{self._route.source}: when its rows changed is unknown, so they count as in the time range; "
                "name a time column in the scenario"
            )
        return snapshot, surveyor.earlier, keys

    def _choose(self, parts: dict[Key, Part]) -> list[Key]:
        keys = self._listed(parts) if self._route.wanted else set(parts)
        if window := self._window:
            keys = {key for key in keys if window.covers(self._times.get(key, parts[key]), self._job.started)}
        return in_order(keys)

    @cached_property
    def _times(self) -> dict[Key, Part]:
        window, view = self._window, self._view
        if not (window and (column := view.table.column(window.column))):
            return {}
        ends = [sql.cast(sql.call(end, view.value(column)), view.engine.text_type) for end in ("min", "max")]
        return {
            key: Part(self._moment(first, column, window), self._moment(last, column, window))
            for key, (first, last) in view.by_partition(ends).items()
            if first is not None
        }

    def _moment(self, text: str, column: Column, window: Window) -> Span:
        try:
            if len(text) <= len("2024-06-05") and (day := day_of(text)):
                start = datetime.combine(day, time(), window.zone)
                return start.timestamp(), (start + timedelta(days=1, microseconds=-1)).timestamp()
            moment = datetime.fromisoformat(text)
            if moment.tzinfo is None:
                moment = moment.replace(tzinfo=UTC if column.type == self._view.engine.instant_type else window.zone)
            return moment.timestamp(), moment.timestamp()
        except ValueError, OverflowError:
            raise TableError(f"the time column {column.name} holds '{text}', which is not a date or time") from None

    def _listed(self, keys: Collection[Key]) -> set[Key]:
        levels = {
            column.folded: _Level(keys, index)
            for index, column in enumerate(self._view.by)
            if column.range_bits is None
        }
        self.problems = []
        chosen: set[Key] = set()
        for wanted in self._route.wanted:
            try:
                chosen |= _matching(wanted, levels)
            except ValueError as error:
                self.problems.append(f"{error} ({wanted.table.where})")
        return chosen


class _Level:
    """One partition column's values, found as they are typed or as a spreadsheet has respelled them."""

    def __init__(self, keys: Collection[Key], index: int) -> None:
        self._keys: dict[str, set[Key]] = defaultdict(set)
        self._spellings: dict[object, set[str]] = defaultdict(set)
        for key in keys:
            value = "NULL" if key[index] is None else str(key[index])
            self._keys[value].add(key)
            self._spellings[_meaning(value)].add(value)

    def find(self, text: str) -> set[Key]:
        if text in self._keys:
            return self._keys[text]
        values = self._spellings.get(_meaning(text)) or self._spellings.get(_respelled_day(text), set())
        if len(values) > 1:
            raise ValueError(f"'{text}' could be {' or '.join(sorted(values))}")
        return {key for value in values for key in self._keys[value]}


def _meaning(text: str) -> object:
    return day_of(text) or (Decimal(text) if _NUMBER.fullmatch(text) else text.strip().lower())


def _respelled_day(text: str) -> date | None:
    if re.fullmatch(r"\d{5}", text):
        return _EXCEL_EPOCH + timedelta(days=int(text))
    for form in _WITH_MONTH_NAME:
        with suppress(ValueError):
            return datetime.strptime(" ".join(re.findall(r"\w+", text)), form).date()
    if not (found := _YEAR_LAST.fullmatch(text)):
        return None
    first, separator, second, year = found.groups()
    # Only day-first countries write dates with dots.
    orders = [(second, first)] if separator == "." else [(second, first), (first, second)]
    days = {day for month, number in orders if (day := day_of(f"{year}-{month}-{number}"))}
    if len(days) > 1:
        raise ValueError(f"'{text}' could be {' or '.join(map(str, sorted(days)))}; write the year first")
    return next(iter(days), None)


def _matching(wanted: Wanted, levels: dict[str, _Level]) -> set[Key]:
    for name in wanted.values.keys() - levels.keys():
        raise ValueError(f"{name} is not a partition column of both the source and the target")
    found = set.intersection(*(levels[name].find(text) for name, text in wanted.values.items()))
    if not found:
        raise ValueError(f"the source has no partition {'/'.join(map('='.join, wanted.values.items()))}")
    return found
