"""What we know of a table, on any engine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lhm_tui.errors import LhmError

Key = tuple[str | None, ...]
"""A partition's values as the engine prints them. A table with no partition columns has one partition, `()`."""


class TableError(LhmError):
    """One table cannot be read, copied or compared. The others go ahead."""


class StoppedError(LhmError):
    """The operator stopped the run."""


class Name(NamedTuple):
    catalog: str
    database: str
    table: str

    def __str__(self) -> str:
        return f"{self.database}.{self.table}"

    @property
    def folded(self) -> str:
        return str(self).lower()


class Column(NamedTuple):
    name: str
    type: str
    """In the engine's own spelling."""
    comment: str = ""
    collated: bool = False
    """Whether the engine may call two different texts equal."""
    inexact: str = ""
    """Why the engine cannot read it without loss."""
    range_bits: int | None = None
    """Set where the column splits a large table into ranges of 2 ** range_bits values, which act as partitions."""

    @property
    def folded(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Table:
    name: Name
    columns: tuple[Column, ...]
    partitioned_by: tuple[str, ...] = ()
    """The engine's own partition columns."""
    is_view: bool = False
    """Also true of a PostgreSQL partition, whose rows are read through its parent."""
    location: str = ""
    """The folder of a table whose files tell whether it changed."""
    created: float | None = None
    keeps_other_partitions: bool = False
    """Whether an overwrite with dynamic partitions is known to leave the others alone."""

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.folded: column for column in reversed(self.columns)}

    def column(self, name: str) -> Column | None:
        return self._by_name.get(name.lower())


class Fingerprint(NamedTuple):
    """Independent of the order of rows and of columns, and of any column that holds only nulls."""

    rows: int = 0
    checksum: int = 0

    @classmethod
    def total(cls, parts: Iterable[Fingerprint]) -> Fingerprint:
        return cls(*map(sum, zip(*parts, strict=True)))

    @classmethod
    def parse(cls, text: str) -> Fingerprint:
        return cls(*map(int, text.split(":")))

    def __str__(self) -> str:
        return f"{self.rows}:{self.checksum}"


EMPTY = Fingerprint()

Span = tuple[float, float]
"""The earliest and the latest moment, in Unix time, at which something can have happened."""


class Part(NamedTuple):
    """One partition, or the whole of a table that has none."""

    created: Span
    updated: Span
    fingerprint: Fingerprint | None = None
    """None while it is out of scope, and so was not read."""
    size: int | None = None
    stamp: str = ""
    """Changes whenever its files do. Empty where the engine cannot tell."""


def bounds(range_bits: int, value: str) -> tuple[int, int]:
    first = int(value) << range_bits
    return first, first + (1 << range_bits) - 1


def label(columns: Sequence[Column], key: Key) -> str:
    def level(column: Column, value: str | None) -> str:
        if value is not None and column.range_bits is not None:
            value = "..".join(map(str, bounds(column.range_bits, value)))
        return f"{column.name} is null" if value is None else f"{column.name}={value}"

    return "/".join(map(level, columns, key, strict=False))


def in_order(keys: Iterable[Key]) -> list[Key]:
    return sorted(keys, key=lambda key: [(value is None, len(value or ""), value) for value in key])
