"""A source table and its target, brought to the same columns, types and partitions."""

from dataclasses import replace
from typing import NamedTuple

from lhm_tui.tables import sql
from lhm_tui.tables.engines.base import Engine
from lhm_tui.tables.scope import Route
from lhm_tui.tables.shapes import Column, Table, TableError
from lhm_tui.tables.types import Kind, holds, shape_of
from lhm_tui.tables.view import View

_MOST_RANGES = 1000


class Pair(NamedTuple):
    route: Route
    source: View
    """In the target's types."""
    target: View | None
    """The source's columns only."""

    @property
    def missing(self) -> list[Column]:
        """The source's columns that an existing target lacks."""
        return [each for each in self.source.columns if self.target and not self.target.table.column(each.name)]

    @property
    def extra(self) -> list[Column]:
        return (
            [each for each in self.target.table.columns if not self.source.table.column(each.name)]
            if self.target
            else []
        )

    def onto(self, target: Table) -> Pair:
        return self._replace(target=replace(self.source, table=target))


def source_view(engine: Engine, route: Route, table: Table) -> View:
    """The table in its own types, split by its own partitions, else the scenario's, else by ranges if large."""
    for column in table.columns:
        if column.inexact:
            raise TableError(f"column {column.name} would lose precision: {column.inexact}")
    view = View(engine, table, table.columns)
    names = table.partitioned_by or route.partition_columns
    by = tuple(filter(None, map(table.column, names)))
    if len(by) == len(names) and by:
        return replace(view, by=by)
    if route.must_partition and not table.partitioned_by and names:
        raise TableError(f"it has no column {next(name for name in names if not table.column(name))} to partition by")
    return replace(view, by=_ranges(view))


def _ranges(view: View) -> tuple[Column, ...]:
    """The first integer column that spreads a large table. An engine without transactions spreads the work itself."""
    shapes = [(column, shape_of(column.type)) for column in view.columns]
    integers = [column for column, shape in shapes if shape.kind is Kind.INTEGER and shape.size <= 64]
    if not (integers and view.engine.has_transactions):
        return ()
    (rows,) = view.by_partition([sql.count_rows()])[()]
    pieces = min(_MOST_RANGES, -(-rows // view.engine.scenario.split_rows))
    for column in integers if pieces > 1 else ():
        low, high = view.by_partition([sql.call(end, view.value(column)) for end in ("min", "max")])[()]
        if low is not None and (width := (high - low + 1) // pieces):
            # A power of two, so that the ranges stay where they are as the table grows.
            return (column._replace(range_bits=width.bit_length() - 1),)
    return ()


def pair_up(engine: Engine, route: Route, table: Table) -> Pair:
    source = source_view(engine, route, table)
    if not route.target_exists:
        return Pair(route, source, None)
    target = engine.describe(route.target)
    if target.is_view:
        raise TableError(f"{route.target} is a view")
    if table.location and target.location and _is_nested(table.location, target.location):
        raise TableError(f"{route.target} keeps its files in the source's own folder, {table.location}")
    columns = {column.folded: _in_target_type(column, target) for column in table.columns}
    if not engine.has_transactions:
        if unknown := [name for name in target.partitioned_by if name.lower() not in columns]:
            raise TableError(f"{route.target} is partitioned by {unknown[0]}, which is not a column of the source")
        by = tuple(columns[name.lower()] for name in target.partitioned_by)
    elif source.is_split_by_range:
        by = tuple(each for each in source.by if (own := target.column(each.name)) and own.type == each.type)
    else:
        # Until the target has the column, its rows would all seem to lie in a partition that the source has dropped.
        is_known = all(target.column(each.name) for each in source.by)
        by = tuple(columns[each.folded] for each in source.by) if is_known else ()
    return Pair(route, replace(source, columns=tuple(columns.values()), by=by), None).onto(target)


def _is_nested(one: str, other: str) -> bool:
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")


def _in_target_type(column: Column, target: Table) -> Column:
    there = target.column(column.name)
    if there is None:
        return column
    if there.inexact or not holds(there.type, column.type):
        cause = there.inexact or f"{column.type} in the source, {there.type} in the target"
        raise TableError(f"column {column.name} would lose precision: {cause}")
    return column._replace(type=there.type)
