"""A table as we read it: some of its columns, in agreed types, split by the columns that partition it."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from sqlglot import exp

from lhm_tui.tables import sql
from lhm_tui.tables.engines.base import Engine, Row
from lhm_tui.tables.shapes import Column, Fingerprint, Key, Table, TableError, bounds, label
from lhm_tui.tables.sql import Sql
from lhm_tui.tables.types import Kind, shape_of

MAX_PARTITIONS = 100_000
KEYS_PER_STATEMENT = 500


@dataclass(frozen=True)
class View:
    engine: Engine
    table: Table
    columns: tuple[Column, ...]
    """Where a type differs from the table's own, the values are cast to it."""
    by: tuple[Column, ...] = ()

    @property
    def layout(self) -> list[str]:
        """Two views with the same layout give their partitions the same keys."""
        return [f"{column.folded} {column.type} {column.range_bits}" for column in self.by]

    @property
    def is_split_by_range(self) -> bool:
        return any(column.range_bits is not None for column in self.by)

    def of(self, columns: Sequence[Column]) -> View:
        return replace(self, columns=tuple(columns))

    def label(self, key: Key) -> str:
        return label(self.by, key)

    def value(self, column: Column) -> Sql:
        own = self.table.column(column.name)
        if own is None:
            return sql.cast(exp.Null(), column.type)
        return sql.column(own.name) if own.type == column.type else sql.cast(sql.column(own.name), column.type)

    def _exact(self, value: Sql, column: Column) -> Sql:
        own = self.table.column(column.name)
        if own and own.collated:
            return exp.Collate(this=value, expression=sql.identifier(self.engine.binary_collation))
        return value

    def comparable(self, column: Column) -> Sql:
        return self._exact(self.engine.comparable(self.value(column), column.type), column)

    def text(self, column: Column) -> Sql:
        if column.range_bits is not None:
            number = exp.BitwiseRightShift(this=self.value(column), expression=sql.literal(column.range_bits))
            return sql.cast(number, self.engine.text_type)
        return self._exact(sql.cast(self.value(column), self.engine.text_type), column)

    def where(self, keys: Collection[Key] | None) -> Sql | None:
        """Picks these partitions, or every row for None."""
        if keys is None or not self.by:
            return None
        # One IN list over the most varied column is far quicker than a term for each partition.
        listed = max(range(len(self.by)), key=lambda index: len({key[index] for key in keys}))
        others = self.by[:listed] + self.by[listed + 1 :]
        groups: dict[Key, list[str | None]] = defaultdict(list)
        for key in keys:
            groups[key[:listed] + key[listed + 1 :]].append(key[listed])
        terms = [
            [self._among(self.by[listed], values), *(self._among(c, [v]) for c, v in zip(others, rest, strict=True))]
            for rest, values in groups.items()
        ]
        return sql.fold(exp.Or, [sql.fold(exp.And, each) for each in terms])

    def _among(self, column: Column, values: Sequence[str | None]) -> Sql:
        texts = [sql.literal(value) for value in values if value is not None]
        terms = [sql.is_null(self.value(column))] if None in values else []
        if column.range_bits is not None:
            for first, last in (bounds(column.range_bits, value) for value in values if value is not None):
                terms.append(exp.Between(this=self.value(column), low=sql.literal(first), high=sql.literal(last)))
        elif texts and shape_of(column.type).kind in (Kind.INTEGER, Kind.DATE):
            # In the column's own type, so that the engine can skip the other partitions unread.
            terms.append(exp.In(this=self.value(column), expressions=[sql.cast(text, column.type) for text in texts]))
        elif texts:
            terms.append(exp.In(this=self.text(column), expressions=texts))
        return sql.fold(exp.Or, terms)

    def select(self, values: Sequence[Sql], keys: Collection[Key] | None, group_by_first: int = 0) -> exp.Select:
        return sql.select(values, sql.table(self.table.name), self.where(keys), group_by_first)

    def rows(self, keys: Collection[Key] | None) -> exp.Select:
        return self.select([sql.named(self.value(column), column.name) for column in self.columns], keys)

    def by_partition(self, aggregates: Sequence[Sql], keys: Collection[Key] | None = None) -> dict[Key, Row]:
        """The aggregates of each partition that has rows, or of the whole of a table with no partition columns."""
        width = len(self.by)
        found: dict[Key, Row] = {}
        for some in [None] if keys is None else batched(keys, KEYS_PER_STATEMENT, strict=False):
            query = self.select([*map(self.text, self.by), *aggregates], some, width)
            rows = self.engine.run(query.limit(MAX_PARTITIONS + 1, copy=False))
            if len(rows) > MAX_PARTITIONS:
                names = ", ".join(column.name for column in self.by)
                raise TableError(
                    f"{names} splits it into more than {MAX_PARTITIONS:,} partitions; choose other columns"
                )
            found.update((row[:width], row[width:]) for row in rows)
        return found

    def checksum(self) -> Sql:
        """Each value is hashed with its column's name, then each row as a whole, so that no swap goes unseen."""
        cells = [
            sql.choose(
                sql.is_null(self.value(each)), sql.literal(0), self.engine.hash(self.comparable(each), _salt(each))
            )
            for each in self.columns
        ]
        row = self.engine.hash(sql.fold(exp.BitwiseXor, cells)) if cells else sql.literal(0)
        return sql.call("sum", sql.cast(row, self.engine.sum_type) if self.engine.sum_type else row)

    def fingerprints(self, keys: Collection[Key] | None = None) -> dict[Key, Fingerprint]:
        found = self.by_partition([sql.count_rows(), self.checksum()], keys)
        return {key: Fingerprint(rows, int(checksum or 0)) for key, (rows, checksum) in found.items()}


def _salt(column: Column) -> int:
    return int.from_bytes(hashlib.blake2b(column.folded.encode(), digest_size=7).digest()) | 1 << 56
