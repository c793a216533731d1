"""DuckDB, embedded. The source and the target are database files, or PostgreSQL or MySQL servers."""

import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
from sqlglot import exp

from lhm_tui.errors import InputError, LhmError
from lhm_tui.files.output import replacing
from lhm_tui.tables import sql
from lhm_tui.tables.engines.base import Engine, Row
from lhm_tui.tables.engines.duck_catalog import read_catalog
from lhm_tui.tables.places import Server, duckdb_place, state_file
from lhm_tui.tables.scenario import Scenario
from lhm_tui.tables.shapes import Column, Key, Name, Table, TableError
from lhm_tui.tables.sql import Sql
from lhm_tui.tables.types import Kind, shape_of
from lhm_tui.tables.view import View

_NO_DOWNLOADS = {"autoinstall_known_extensions": "false"}


class DuckDb(Engine):
    dialect = "duckdb"
    text_type = "VARCHAR"
    instant_type = "TIMESTAMP WITH TIME ZONE"
    binary_collation = "binary"
    sum_type = ""
    has_transactions = True
    has_row_order = True

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario, "source", "target")
        # By default DuckDB spills into the working folder, which may be read-only or shared. The name is the
        # target's, so that the next run clears the rows that a killed one left there.
        self._spill = state_file(scenario, "spill")
        shutil.rmtree(self._spill, ignore_errors=True)
        self._connection = duckdb.connect(config={"temp_directory": str(self._spill), **_NO_DOWNLOADS})
        self._cursors: dict[int, duckdb.DuckDBPyConnection] = {}
        self._tables: dict[str, dict[str, dict[str, Table]]] = {}
        self._servers: dict[str, Server] = {}

    def open(self, writable: bool) -> None:
        source, target = (duckdb_place(self.scenario, each) for each in (self.scenario.source, self.scenario.target))
        if isinstance(source, Path) and not source.is_file():
            raise InputError(f"{self.scenario.path}: the source {source} does not exist")
        if isinstance(source, Path) and isinstance(target, Path) and target.exists() and source.samefile(target):
            raise InputError(f"{self.scenario.path}: the source is never written, so the target must be another file")
        for key, value in (self.scenario.settings() | _NO_DOWNLOADS | {"TimeZone": "UTC"}).items():
            with self._blaming(f"the parameter {key}"):
                self.run(f"SET GLOBAL {self.render(sql.identifier(key))} = {self.render(sql.literal(value))}")
        self._attach(self.source, source, read_only=True)
        if isinstance(target, Path) and not target.exists():
            if not writable:
                self._tables[self.target] = {}
                return
            # A kill while DuckDB writes a new file's header would leave a file that it refuses to open.
            with replacing(target) as draft, self._blaming("the target"):
                self.run(f"ATTACH {self.render(sql.literal(str(draft)))} AS draft (TYPE duckdb); DETACH draft")
        self._attach(self.target, target, read_only=not writable)

    @contextmanager
    def _blaming(self, what: str) -> Iterator[None]:
        try:
            yield
        except TableError as error:
            raise InputError(f"{self.scenario.path}: {what}: {error}") from None

    def _attach(self, catalog: str, place: Path | Server, *, read_only: bool) -> None:
        kind, address = ("duckdb", str(place)) if isinstance(place, Path) else place
        if isinstance(place, Server):
            self._servers[catalog] = place
            with self._blaming(f"DuckDB's {kind} extension is needed; run INSTALL {kind} in DuckDB once"):
                self.run(f"LOAD {kind}")
        with self._blaming(f"the {catalog} cannot be opened"):
            options = f"TYPE {kind}{', READ_ONLY' * read_only}"
            self.run(f'ATTACH {self.render(sql.literal(address))} AS "{catalog}" ({options})')
            self._tables[catalog] = read_catalog(self, catalog, self._servers.get(catalog))

    def _execute(self, statement: str) -> list[Row]:
        thread = threading.get_ident()
        try:
            if thread not in self._cursors:
                self._cursors[thread] = self._connection.cursor()
                self._cursors[thread].execute("SET enable_progress_bar = false")
            rows: list[Any] = self._cursors[thread].execute(statement).fetchall()
        except duckdb.Error as error:
            raise self.refusal(error) from None
        return rows

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with suppress(LhmError):
                self._execute("ROLLBACK")
            raise

    def databases(self, catalog: str) -> list[str]:
        return list(self._tables[catalog])

    def tables(self, catalog: str, database: str) -> list[str]:
        return list(self._tables[catalog][database])

    def describe(self, name: Name) -> Table:
        return self._tables[name.catalog][name.database][name.table]

    def create_table(self, name: Name, columns: Sequence[Column], partitioned_by: Sequence[str]) -> Table:
        with self.transaction():
            schema = exp.Schema(this=sql.table(name), expressions=list(map(_definition, columns)))
            self.run(exp.Create(kind="TABLE", this=schema))
            self._comment(name, columns)
        return Table(name, _as_created(columns))

    def add_columns(self, table: Table, columns: Sequence[Column]) -> Table:
        with self.transaction():
            for column in columns:
                self.run(exp.Alter(kind="TABLE", this=sql.table(table.name), actions=[_definition(column)]))
            self._comment(table.name, columns)
        return replace(table, columns=table.columns + _as_created(columns))

    def _comment(self, name: Name, columns: Sequence[Column]) -> None:
        for column in columns:
            if column.comment and name.catalog not in self._servers:
                path = exp.Dot(this=sql.table(name), expression=sql.identifier(column.name))
                self.run(exp.Comment(kind="COLUMN", this=path, expression=sql.literal(column.comment)))

    def replace(self, source: View, target: View, rows: Mapping[Key, int]) -> None:
        self.remove(target, list(rows))
        into = exp.Schema(
            this=sql.table(target.table.name), expressions=[sql.identifier(c.name) for c in source.columns]
        )
        self.run(exp.Insert(this=into, expression=source.rows(rows)))

    def remove(self, target: View, keys: Sequence[Key]) -> None:
        where = target.where(keys)
        self.run(exp.Delete(this=sql.table(target.table.name), where=where and exp.Where(this=where)))

    def comparable(self, value: Sql, type_name: str) -> Sql:
        # DuckDB hashes [] as it does NULL, a month as 30 days, and a 128-bit -1 as 0. Their texts differ.
        shape = shape_of(type_name)
        is_wide = shape.size > {Kind.DECIMAL: 18, Kind.INTEGER: 64}.get(shape.kind, shape.size)
        return sql.cast(value, self.text_type) if is_wide or shape.kind in (Kind.OTHER, Kind.LABEL) else value

    def hash(self, value: Sql, salt: int | None = None) -> Sql:
        # hash(value, salt) only XORs the salt in, which would let two columns of a row trade places unseen.
        if salt is not None:
            value = exp.BitwiseXor(this=sql.call("hash", value), expression=sql.cast(sql.literal(salt), "UBIGINT"))
        return sql.call("hash", value)

    def interrupt(self) -> None:
        for cursor in list(self._cursors.values()):
            cursor.interrupt()

    def close(self) -> None:
        self._connection.close()
        shutil.rmtree(self._spill, ignore_errors=True)


def _definition(column: Column) -> Sql:
    return exp.ColumnDef(this=sql.identifier(column.name), kind=sql.data_type(column.type))


def _as_created(columns: Sequence[Column]) -> tuple[Column, ...]:
    return tuple(column._replace(collated=False) for column in columns)


def connect(scenario: Scenario, writable: bool) -> Engine:
    engine = DuckDb(scenario)
    try:
        engine.open(writable)
    except BaseException:
        engine.close()
        raise
    return engine
