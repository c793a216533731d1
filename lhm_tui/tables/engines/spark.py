"""Spark, local or through Spark Connect. Hive, MaxCompute and DLI are catalogs there."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import takewhile
from typing import Any

import orjson
from pyspark.sql.types import StructField, StructType
from sqlglot import exp

from lhm_tui.errors import InputError, LhmError
from lhm_tui.tables import sql
from lhm_tui.tables.engines import spark_session
from lhm_tui.tables.engines.base import Engine, Row
from lhm_tui.tables.engines.spark_files import Folder, partition_key, read_folders
from lhm_tui.tables.scenario import Scenario
from lhm_tui.tables.shapes import Column, Key, Name, Part, Table, TableError
from lhm_tui.tables.sql import Sql
from lhm_tui.tables.types import Kind, shape_of
from lhm_tui.tables.view import View

_HIVE_CATALOG = "spark_catalog"
_FILE_FORMATS = {"hive", "parquet", "orc", "avro", "csv", "json", "text"}
_JSON_OPTIONS = (
    *("ignoreNullFields", "false"),
    *("timestampFormat", "yyyy-MM-dd HH:mm:ss.SSSSSS"),
    *("timestampNTZFormat", "yyyy-MM-dd HH:mm:ss.SSSSSS"),
)
_NOT_IN_HIVE = re.compile(r"timestamp_ntz|interval|variant|collate|`", re.IGNORECASE)
_NOT_A_HIVE_NAME = re.compile(r"[\s,;:{}()=]")
_TAG = "lhm-tables"


class Spark(Engine):
    dialect = "spark"
    text_type = "STRING"
    instant_type = "timestamp"
    binary_collation = "UTF8_BINARY"
    sum_type = "DECIMAL(38,0)"
    has_transactions = False

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario, scenario.reveal(scenario.source), scenario.reveal(scenario.target))
        self._session = spark_session.start(scenario)

    @contextmanager
    def _asking(self) -> Iterator[Any]:
        try:
            self._session.addTag(_TAG)
            yield self._session
        except Exception as error:  # pyspark, py4j and grpc share no base class.
            raise self.refusal(getattr(error, "java_exception", error)) from None

    def _execute(self, statement: str) -> list[Row]:
        with self._asking() as session:
            return list(map(tuple, session.sql(statement).collect()))

    def databases(self, catalog: str) -> list[str]:
        # Spark would take an unknown catalog for a database of the default one.
        if catalog != _HIVE_CATALOG and not self._session.conf.get(f"spark.sql.catalog.{catalog}", None):
            raise InputError(
                f"{self.scenario.path}: no catalog {catalog}; set spark.sql.catalog.{catalog} in parameters"
            )
        names = (name for (name,) in self.run(f"SHOW NAMESPACES IN {self.render(sql.identifier(catalog))}"))
        return [name[1:-1].replace("``", "`") if name.startswith("`") else name for name in names]

    def tables(self, catalog: str, database: str) -> list[str]:
        rows = self.run(f"SHOW TABLES IN {self.render(sql.database(catalog, database))}")
        return [name for _, name, is_temporary in rows if not is_temporary]

    def _details(self, name: Name, partition: str = "") -> dict[str, Any]:
        """Empty for a table of a catalog that cannot describe itself so."""
        try:
            ((text,),) = self.run(f"DESCRIBE TABLE EXTENDED {self.render(sql.table(name))} {partition} AS JSON")
        except TableError:
            return {}
        details: dict[str, Any] = orjson.loads(text)
        return details

    def describe(self, name: Name) -> Table:
        path = self.render(sql.table(name))
        self.run(f"REFRESH TABLE {path}")
        rows = self.run(f"DESCRIBE TABLE {path}")
        with self._asking() as session:
            fields = session.table(path).schema.fields
            columns = tuple(_column(field, row) for field, row in zip(fields, rows, strict=False))
        sections = [row[0] for row in rows[len(columns) :]]
        heading = "# Partition Information"
        listed = sections[sections.index(heading) + 2 :] if heading in sections else []
        details = self._details(name)
        is_files = details.get("provider", "").lower() in _FILE_FORMATS and "storage_handler" not in str(details)
        return Table(
            name,
            columns,
            partitioned_by=tuple(takewhile(lambda each: each and not each.startswith("# "), listed)),
            is_view=details.get("type") == "VIEW",
            location=details.get("location", "").rstrip("/") if is_files else "",
            created=_created(details),
            keeps_other_partitions=is_files and "partitionoverwritemode" not in str(details).lower(),
        )

    def partitions(self, table: Table) -> dict[Key, Part] | None:
        if not table.location:
            return None
        by = [column for name in table.partitioned_by if (column := table.column(name))]
        places: dict[Key, tuple[str, float | None]] = {} if by else {(): (table.location, table.created)}
        for (path,) in self.run(f"SHOW PARTITIONS {self.render(sql.table(table.name))}") if by else ():
            if (key := partition_key(path, by)) is None:
                return None
            details = self._details(table.name, self.render(_partition(by, key)))
            places[key] = details.get("location", "").rstrip("/"), _created(details)
        folders: dict[str, Folder] = {}
        # Without a listing, as when a folder is missing, the rows are read instead.
        with suppress(TableError), self._asking() as session:
            folders = read_folders(session, {location for location, _ in places.values()}) if places else {}
        parts = {}
        for key, (location, created) in places.items():
            unknown = (0.0, time.time())
            parts[key] = Part((created, created) if created else unknown, unknown)
            if folder := folders.get(location):
                # Files that were moved into a new partition keep their older times.
                updated = max(folder.modified, created or 0)
                parts[key] = parts[key]._replace(updated=(updated, updated), size=folder.size, stamp=folder.stamp)
        return parts

    def _definitions(self, columns: Sequence[Column]) -> str:
        return ", ".join(
            f"{self.render(sql.identifier(each.name))} {each.type}"
            + (f" COMMENT {self.render(sql.literal(each.comment))}" if each.comment else "")
            for each in columns
        )

    def create_table(self, name: Name, columns: Sequence[Column], partitioned_by: Sequence[str]) -> Table:
        storage = ""
        if name.catalog == _HIVE_CATALOG:
            suits_hive = not any(_NOT_IN_HIVE.search(c.type) or _NOT_A_HIVE_NAME.search(c.name) for c in columns)
            storage = "STORED AS PARQUET" if suits_hive else "USING parquet"
        if self.scenario.table_format:
            storage = f"USING {self.scenario.table_format}"
        if partitioned_by:
            storage += f" PARTITIONED BY ({', '.join(self.render(sql.identifier(each)) for each in partitioned_by)})"
        self.run(f"CREATE TABLE {self.render(sql.table(name))} ({self._definitions(columns)}) {storage}")
        return self.describe(name)

    def add_columns(self, table: Table, columns: Sequence[Column]) -> Table:
        self.run(f"ALTER TABLE {self.render(sql.table(table.name))} ADD COLUMNS ({self._definitions(columns)})")
        return self.describe(table.name)

    def replace(self, source: View, target: View, rows: Mapping[Key, int]) -> None:
        def overwrite(keys: Sequence[Key], static: Sequence[Column]) -> None:
            fixed = {column.folded for column in static}
            values = [source.value(column) for column in target.table.columns if column.folded not in fixed]
            into = sql.table(target.table.name)
            into.set("partition", _partition(static, keys[0]) if static else None)
            self.run(exp.Insert(this=into, expression=source.select(values, keys), overwrite=True))

        # One job writes many partitions, but it would not empty one, and some catalogs would clear all the others.
        together = [key for key, count in rows.items() if count and target.table.keeps_other_partitions]
        if together:
            overwrite(together, ())
        for key in rows.keys() - together:
            overwrite([key], target.by)

    def remove(self, target: View, keys: Sequence[Key]) -> None:
        for key in keys:
            partition = self.render(_partition(target.by, key))
            self.run(f"ALTER TABLE {self.render(sql.table(target.table.name))} DROP IF EXISTS {partition}")

    def comparable(self, value: Sql, type_name: str) -> Sql:
        # Spark hashes [1, NULL] as it does [1], and neither hashes nor groups a map.
        if shape_of(type_name).kind is not Kind.OTHER:
            return value
        options = sql.call("map", *map(sql.literal, _JSON_OPTIONS))
        return sql.call("to_json", sql.call("named_struct", sql.literal("value"), value), options)

    def hash(self, value: Sql, salt: int | None = None) -> Sql:
        return sql.call("xxhash64", *([] if salt is None else [sql.literal(salt)]), value)

    def interrupt(self) -> None:
        with suppress(LhmError), self._asking() as session:
            session.interruptTag(_TAG)

    def close(self) -> None:
        """The session lasts as long as the process, since a second one costs seconds."""


def _column(field: Any, row: Row) -> Column:
    _, type_name, comment = row
    if "struct<" in type_name:  # DESCRIBE does not quote the names of fields.
        type_name = StructType([StructField("c", field.dataType)]).toDDL().removeprefix("c ")
    collated = shape_of(type_name).kind is Kind.TEXT and " collate " in type_name
    return Column(field.name, type_name, comment or "", collated)


def _created(details: Mapping[str, Any]) -> float | None:
    try:
        return datetime.fromisoformat(details["created_time"]).timestamp()
    except KeyError, ValueError:
        return None


def _partition(columns: Sequence[Column], key: Key) -> Sql:
    pairs = zip(columns, key, strict=True)
    return exp.Partition(expressions=[exp.EQ(this=sql.column(c.name), expression=sql.literal(v)) for c, v in pairs])


def connect(scenario: Scenario, writable: bool) -> Engine:
    return Spark(scenario)
