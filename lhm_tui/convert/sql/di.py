"""The tables that a DI job names, found by position so that its JSON keeps its layout."""

import re
from contextlib import suppress
from typing import NamedTuple

import orjson

from lhm_tui.convert.sql.edits import Span

_TABLE_KEYS = ("table", "tableName")
_DATABASE_KEYS = ("schema", "database", "project", "dbName")
_SQL_KEYS = ("querySql", "preSql", "postSql", "presql", "postsql")
_WANTED = (*_TABLE_KEYS, *_DATABASE_KEYS, *_SQL_KEYS, "stepType", "plugin", "name", "category", "datasource")
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
# Most of a job: a list of column names, and other keys with plain values.
_PASSED_OVER = (
    rf'[\s,]++|"column"\s*:\s*\[(?:[\s,]++|{_STRING})*+\]'
    rf'|"(?!(?:{"|".join(_WANTED)})")\w++"\s*:\s*(?:{_STRING}|[\w.-]++)'
)
# A string or a bracket, perhaps after its key. A placeholder may stand for a number, and its braces are no brackets.
_TOKEN = re.compile(
    rf"(?:(?P<key>{_STRING})\s*:\s*)?"
    rf"(?:(?P<string>{_STRING})|\$\{{[^{{}}]*\}}|(?P<open>[{{\[])|(?P<close>[}}\]])|[\w.-]++)(?:{_PASSED_OVER})*+"
)
WAREHOUSES = ("odps", "holo", "hive")


class Value(NamedTuple):
    text: str
    span: Span


class Step(NamedTuple):
    kind: str
    """`odps`, `mysql`, ..."""
    is_writer: bool
    datasource: str
    database: Value | None
    tables: list[Value]
    scripts: list[Value]


def steps_of(text: str) -> list[Step]:
    """Of DataWorks' `steps`, and of DataX's `reader` and `writer`."""
    groups: dict[tuple[str, int], dict[str, list[Value]]] = {}
    # For each open bracket: its key, the step that it lies in with that one's offset, and whether it is in `column`.
    opened: list[tuple[str, tuple[str, int] | None, bool]] = []
    key, step, in_columns = "", None, False
    for found in _TOKEN.finditer(text):
        if found["key"]:
            key = found["key"][1:-1]
        if found.lastgroup == "open":
            opened.append((key, step, in_columns))
            step = (key, found.start("open")) if key in ("steps", "reader", "writer") else step
            in_columns = in_columns or key == "column"
        elif found.lastgroup == "close" and opened:
            key, step, in_columns = opened.pop()
        elif found.lastgroup == "string" and step and not in_columns and key in _WANTED:
            with suppress(orjson.JSONDecodeError):
                value = Value(orjson.loads(found["string"]), found.span("string"))
                groups.setdefault(step, {}).setdefault(key, []).append(value)
    return [_step(key, values) for (key, _), values in groups.items()]


def _step(key: str, values: dict[str, list[Value]]) -> Step:
    def every(*keys: str) -> list[Value]:
        return [value for each in keys if each in values for value in values[each] if value.text.strip()]

    def first(*keys: str) -> str:
        found = every(*keys)
        return found[0].text.lower() if found else ""

    return Step(
        kind=re.sub("(?:reader|writer)$", "", first("stepType", "plugin", "name")),
        is_writer=(first("category", "name") if key == "steps" else key) == "writer",
        datasource=first("datasource"),
        database=next(iter(every(*_DATABASE_KEYS)), None),
        tables=every(*_TABLE_KEYS),
        scripts=every(*_SQL_KEYS),
    )
