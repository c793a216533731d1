"""A scenario's lists of databases, tables and partitions: written in it, or in one of MgC's CSV templates."""

import re
from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from lhm_tui.errors import InputError
from lhm_tui.files import sheets
from lhm_tui.tables.scenario import Scenario
from lhm_tui.text import some

_DATABASE = ("db", "dbname", "database name", "project", "project name", "MaxCompute project name", "schema")
_DATABASE_ZH = ("库", "库名", "数据库", "数据库名", "数据库名称", "项目", "项目名", "项目名称", "MaxCompute项目名称")
_SPELLINGS = {
    "database": (*_DATABASE, *_DATABASE_ZH, "source", "source database", "source db", "源库", "源库名", "源端数据库"),
    "target": ("target database", "target db", "target project", "目标库", "目标库名", "目标项目", "目标端数据库"),
    "table": ("table name", "表", "表名", "表名称", "数据表"),
    "field": ("partition field", "partition column", "分区字段"),
    "key": ("partition key", "partition value", "value", "分区键", "分区值"),
}


class Pattern(NamedTuple):
    """`db.table` in any letter case, where `*` stands for any text."""

    text: str
    where: str

    def matches(self, folded: str) -> bool:
        return bool(re.fullmatch(".*".join(map(re.escape, self.text.lower().split("*"))), folded, re.DOTALL))


class Patterns:
    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.all = patterns
        self._exact = {each.text.lower(): each for each in patterns if "*" not in each.text}
        self._wild = [each for each in patterns if "*" in each.text]

    def matching(self, folded: str) -> list[Pattern]:
        """The closest first."""
        exact = [self._exact[folded]] if folded in self._exact else []
        return exact + sorted((each for each in self._wild if each.matches(folded)), key=lambda p: -len(p.text))


class Wanted(NamedTuple):
    """The partitions that have these values, whatever their other columns hold."""

    table: Pattern
    values: dict[str, str]


def pattern(text: str, where: str) -> Pattern:
    if "." not in text.strip(". "):
        raise InputError(f"{where}: expected db.table or db.*, not '{text}'")
    return Pattern(text.strip(), where)


class Lists:
    """A template's header may say anything, so the source's `databases` tell a first row of data from it."""

    def __init__(self, scenario: Scenario, databases: Collection[str], note: Callable[[str], object]) -> None:
        self._scenario = scenario
        self._databases = databases
        self._note = note

    def _records(self, name: str, columns: Sequence[str]) -> list[tuple[str, list[str]]]:
        path = self._scenario.file(name)
        every_sheet = sheets.read_sheets(path)
        spellings = {column: _SPELLINGS[column] for column in columns}
        found = (sheets.find_table(rows, spellings, columns) for rows in every_sheet)
        table = next(filter(None, found), None) or self._by_position(path, every_sheet[0], columns)
        records = []
        for line, cells in table.records():
            where = f"{path}, line {line}"
            row = list(sheets.trimmed({column: cells[column] for column in columns}, where).values())
            if row[0].startswith("#") or [*map(sheets.header_key, row)] == self._header(table, columns):
                continue
            if "table" in columns and len(columns) == 2 and not row[1] and "." in row[0]:
                row = row[0].split(".", 1)
            if not all(row):
                raise InputError(f"{where}: expected {', '.join(columns)}; {columns[row.index('')]} is empty")
            records.append((where, row))
        return records

    @staticmethod
    def _header(table: sheets.Table, columns: Sequence[str]) -> list[str]:
        """Lists that were pasted together repeat it."""
        row = table.rows[table.header] if table.header >= 0 else []
        return [sheets.header_key(row[table.columns[name]]) for name in columns if table.columns[name] < len(row)]

    def _by_position(self, path: Path, rows: sheets.Rows, columns: Sequence[str]) -> sheets.Table:
        filled = [(index, row) for index, row in enumerate(rows) if any(map(str.strip, row))]
        for index, row in filled:
            margin = next(position for position, cell in enumerate(row) if cell.strip())
            if row[margin].strip().lower().partition(".")[0] in self._databases:
                for skipped, cells in filled[: filled.index((index, row))]:
                    self._note(f"{path}, line {skipped + 1}: taken for a heading: {', '.join(cells)}")
                return sheets.Table(rows, index - 1, {name: margin + n for n, name in enumerate(columns)})
        if not filled:
            raise InputError(f"{path}: empty; a list with no entries still has its header row")
        if len(filled) > 1:
            raise InputError(f"{path}: no row starts with a database of the source; expected {', '.join(columns)}")
        self._note(f"{path}: has no entries; its only row was taken for a heading")
        return sheets.Table([], -1, {name: n for n, name in enumerate(columns)})

    def databases(self) -> dict[str, str] | None:
        """Each source database in lower case, with its target."""
        given = self._scenario.databases
        if given is None:
            return None
        if isinstance(given, str):
            records = self._records(given, ("database", "target"))
        else:
            pairs = given.items() if isinstance(given, dict) else zip(given, given, strict=True)
            records = [(f"{self._scenario.path}: databases", [one.strip(), other.strip()]) for one, other in pairs]
        mapping: dict[str, str] = {}
        for where, (source, target) in records:
            if source.lower() not in self._databases:
                close = get_close_matches(source.lower(), self._databases) or sorted(self._databases)
                raise InputError(f"{where}: the source has no database {source}; it has {some(close)}")
            if not target:
                raise InputError(f"{where}: {source} has no target")
            if mapping.setdefault(source.lower(), target).lower() != target.lower():
                raise InputError(f"{where}: {source} is mapped twice")
        return mapping

    def tables(self, key: str, given: list[str] | str) -> Patterns:
        if isinstance(given, str):
            return Patterns(
                [Pattern(".".join(row), where) for where, row in self._records(given, ("database", "table"))]
            )
        return Patterns([pattern(text, f"{self._scenario.path}: {key}") for text in given])

    def partitions(self, given: dict[str, list[str]] | str) -> list[Wanted]:
        if isinstance(given, str):
            records = self._records(given, ("database", "table", "field", "key"))
            return [
                Wanted(Pattern(f"{db}.{table}", where), _levels(field, key, where))
                for where, (db, table, field, key) in records
            ]
        where = f"{self._scenario.path}: partitions"
        return [Wanted(pattern(table, where), _spec(spec, where)) for table, specs in given.items() for spec in specs]


def _spec(text: str, where: str) -> dict[str, str]:
    """`dt=2024-06-05/hour=1`. A slash that no `name=` follows belongs to the value."""
    levels = [level.partition("=") for level in re.split(r"[/,](?=[^/,=]+=)", text)]
    if not all(name.strip() and sign for name, sign, _ in levels):
        raise InputError(f"{where}: expected column=value, as in dt=20240605, not '{text}'")
    return {name.strip().lower(): value.strip() for name, _, value in levels}


def _levels(field: str, key: str, where: str) -> dict[str, str]:
    """Several levels share a row as `dt/hour` and `20240605/01`."""
    names = [name.strip().lower() for name in field.split("/")]
    if key.lower().startswith(f"{names[0]}="):
        return _spec(key, where)
    values = key.rsplit("/", len(names) - 1)
    if len(values) != len(names):
        raise InputError(f"{where}: {field} needs {len(names)} values with slashes between them, not '{key}'")
    return dict(zip(names, map(str.strip, values), strict=True))
