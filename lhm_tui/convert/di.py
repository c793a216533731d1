"""Data Integration jobs: one reader, one writer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import orjson

from lhm_tui.convert.task import Task
from lhm_tui.model import DataSource, Json, Node, stable_id

Mode = Literal["append", "overwrite", "upsert", "ignore"]


@dataclass(frozen=True)
class End:
    source: DataSource
    table: str
    """Or the topic, index, collection or object path."""
    columns: Sequence[Any] = ()
    """The two ends' columns pair up by position."""
    where: str = ""
    query: str = ""
    partition: str = ""
    split_key: str = ""
    mode: Mode = "append"
    pre_sql: Sequence[str] = ()
    post_sql: Sequence[str] = ()
    options: Json = field(default_factory=dict)
    """DI's own keys, which beat those worked out here."""
    database: str = ""
    """Where the source kept the table, if it is a warehouse's."""


class Plugin(NamedTuple):
    step: str
    reads: Mapping[str, str]
    """DI's key for each attribute of `End` that the reader has, as `writes` for the writer."""
    writes: Mapping[str, str]
    modes: Mapping[str, Json]
    reader_keys: Json | None = None
    writer_keys: Json | None = None
    object_key: str = "table"


_SQL_READS = {"where": "where", "query": "querySql", "split_key": "splitPk"}
_SQL_WRITES = {"pre_sql": "preSql", "post_sql": "postSql"}
_PARTITION = {"partition": "partition"}
_INSERT = {"writeMode": "insert"}
_KAFKA = {"keyType": "bytearray", "valueType": "bytearray"}
_TEXT_FILE = {"fileFormat": "csv", "fieldDelimiter": ",", "encoding": "UTF-8"}


def _database(step: str, modes: Mapping[str, Json] | None = None, reader_keys: Json | None = None) -> Plugin:
    """These are emptied by a statement that runs first."""
    append = {} if step == "oracle" else _INSERT
    return Plugin(step, _SQL_READS, _SQL_WRITES, {"append": append, "overwrite": append, **(modes or {})}, reader_keys)


PLUGINS = {
    "odps": Plugin(
        "odps",
        _PARTITION | {"where": "where"},
        _PARTITION,
        {"append": {"truncate": False}, "overwrite": {"truncate": True}},
    ),
    "hologres": Plugin(
        "holo",
        _PARTITION | {"where": "where"},
        _PARTITION,
        {
            "append": {"conflictMode": "ignore", "truncate": False},
            "overwrite": {"conflictMode": "replace", "truncate": True},
            "upsert": {"conflictMode": "update", "truncate": False},
            "ignore": {"conflictMode": "ignore", "truncate": False},
        },
    ),
    "mysql": _database("mysql", {"upsert": {"writeMode": "update"}})._replace(writer_keys={"nullMode": "writeNull"}),
    "postgresql": _database("postgresql"),
    "oracle": _database("oracle", reader_keys={"splitMode": "randomSampling"}),
    "sqlserver": _database("sqlserver"),
    "hive": Plugin(
        "hive",
        _PARTITION | {"query": "querySql"},
        _PARTITION,
        {"append": {"writeMode": "append"}, "overwrite": {"writeMode": "truncate"}},
        {"readMode": "hdfs"},
        {"hiveConfig": {}},
    ),
    "hbase": Plugin("hbase", {}, {}, {"append": {}, "upsert": {}}, {"mode": "normal"}, {"mode": "normal"}),
    "kafka": Plugin(
        "kafka",
        {},
        {},
        {"append": {}},
        _KAFKA | {"beginOffset": "seekToLast", "endOffset": "seekToEnd"},
        _KAFKA,
        "topic",
    ),
    "mongodb": Plugin(
        "mongodb",
        {"where": "query"},
        {},
        {"append": {}, "overwrite": {"preSql": {"type": "remove"}}},
        object_key="collectionName",
    ),
    "elasticsearch": Plugin(
        "elasticsearch",
        {"where": "search"},
        {},
        {"append": {"cleanup": False}, "upsert": {"cleanup": False}, "overwrite": {"cleanup": True}},
        {"search": '{"match_all": {}}', "scroll": "5m"},
        {"actionType": "index", "primaryKeyInfo": {"type": "nopk"}},
        "index",
    ),
    "oss": Plugin(
        "oss",
        {},
        {},
        {"append": {"writeMode": "append"}, "overwrite": {"writeMode": "truncate"}},
        _TEXT_FILE,
        _TEXT_FILE,
        "object",
    ),
}
# Keys that the vendor requires without saying what they take.
_UNDOCUMENTED = {
    ("kafka", "reader"): "where reading begins and ends (beginType, endType)",
    ("hive", "writer"): "hiveConfig",
    ("elasticsearch", "writer"): "primaryKeyInfo",
}
_MEANINGS = {
    "where": "the filter",
    "query": "the query",
    "partition": "the partition",
    "pre_sql": "the statement before the load",
    "post_sql": "the statement after the load",
}


def _plugin(task: Task, end: End) -> Plugin:
    kind = end.source.type.lower()
    if kind and kind not in PLUGINS:
        message = f"the settings of a {kind} reader or writer are not known, so a database's are used"
        task.report("unproven-form", message, f"DI {kind}")
    return PLUGINS.get(kind) or _database(kind or "mysql")


def _kept(task: Task, end: End, keys: Mapping[str, str], names: Sequence[str]) -> Iterator[tuple[str, object]]:
    for name in names:
        value = getattr(end, name)
        text = value if isinstance(value, str) else "; ".join(value)
        if value and name in keys:
            yield keys[name], value if isinstance(value, str) else list(value)
        elif value and name in _MEANINGS:
            message = f"DI's {end.source.type} plugin has no place for {_MEANINGS[name]}: {text}"
            task.report("behaviour-lost", message, f"DI {end.source.type} {name}")


def _common(task: Task, end: End, plugin: Plugin, role: str) -> Json:
    if doubt := _UNDOCUMENTED.get((plugin.step, role)):
        task.report("unproven-form", f"check {doubt} in the {plugin.step} {role}", f"DI {plugin.step} {role}")
    keys: Json = {"datasource": end.source.name, plugin.object_key: end.table, "column": list(end.columns) or ["*"]}
    if plugin.step == "hbase" and task.rules.config.hbase_version:
        keys["hbaseVersion"] = task.rules.config.hbase_version
    return keys


def _reader(task: Task, end: End) -> Json:
    plugin = _plugin(task, end)
    if plugin.step == "hive" and end.where and not end.query:
        filters = [f"({end.where})", *(_as_filter(end.partition) if end.partition else ())]
        query = f"SELECT {', '.join(map(str, end.columns)) or '*'} FROM {end.table} WHERE {' AND '.join(filters)}"
        end = End(end.source, end.table, end.columns, query=query, options=end.options)
    elif end.partition and plugin.reads is _SQL_READS and "=" in end.partition and not end.query:
        where = " AND ".join([*([f"({end.where})"] if end.where else ()), *_as_filter(end.partition)])
        end = End(end.source, end.table, end.columns, where, split_key=end.split_key, options=end.options)
    keys = _common(task, end, plugin, "reader") | (plugin.reader_keys or {})
    keys.update(_kept(task, end, plugin.reads, ("where", "query", "partition", "split_key")))
    if plugin.step == "hive" and end.query:
        keys["readMode"] = "jdbc"
    if plugin.step == "odps" and end.where:
        keys["enableWhere"] = True
    for key in {"odps": ["partition"], "oss": ["object"]}.get(plugin.step, ()):
        if key in keys:
            keys[key] = [keys[key]]
    return {"stepType": plugin.step, "name": "Reader", "category": "reader", "parameter": keys | end.options}


def _as_filter(partition: str) -> list[str]:
    """A `*` stands for any text, as it does in a partition."""
    pairs = (each.partition("=") for each in re.split(r"[,/](?=[^,/=]+=)", partition.strip("/")))
    values = {name.strip(): value.strip(" '") for name, _, value in pairs}
    return [
        f"{name} LIKE '{value.replace('*', '%')}'" if "*" in value else f"{name} = '{value}'"
        for name, value in values.items()
    ]


def _listed_partition(task: Task, end: End) -> str:
    table = (task.constant(end.table) or end.table).lower()
    names = (table, table.rpartition(".")[2])
    found = (each.partition for name in names for each in task.rules.config.tables if each.table.lower() == name)
    return next(found, "") if table else ""


def _writer(task: Task, end: End) -> Json:
    plugin = _plugin(task, end)
    keys = _common(task, end, plugin, "writer") | (plugin.writer_keys or {})
    if plugin.step == "oss":
        del keys["column"]
    keys.update(_kept(task, end, plugin.writes, ("partition", "pre_sql", "post_sql")))
    if plugin.step == "holo" and (partition := _listed_partition(task, end)):
        keys["partition"] = task.text(partition)
    if end.mode not in plugin.modes:
        message = f"DI's {plugin.step} writer has no {end.mode} mode, so it would append to {end.table}"
        task.report("behaviour-lost", message, f"DI {plugin.step} {end.mode}")
    keys |= plugin.modes.get(end.mode, plugin.modes["append"])
    if end.mode == "overwrite" and plugin.writes is _SQL_WRITES:
        keys["preSql"] = [*end.pre_sql, f"TRUNCATE TABLE {end.table}"]
    return {"stepType": plugin.step, "name": "Writer", "category": "writer", "parameter": keys | end.options}


def _add_prelude(task: Task, writer: End) -> None:
    """The Hologres writer runs no statement before its load."""
    name = f"{task.source.name}_before"
    code = "".join(f"{each.rstrip().rstrip(';')};\n" for each in writer.pre_sql)
    own = {"id": stable_id(task.source.id, "before"), "name": name, "outputs": (), "source_type": ""}
    task.job.preludes[task.source.id] = task.build("HOLOGRES_SQL", code, datasource=writer.source, **own)
    message = (
        f"its statement before the load is now the node {name}; the load is not retried alone, so rerun from there"
    )
    task.report("approximated", message, "DI hologres pre_sql")


def sync(
    task: Task,
    reader: End,
    writer: End,
    concurrency: int = 1,
    error_limit: int = 0,
    mbps: float | None = None,
    database: str = "",
) -> Node:
    """`database` is where the source kept the warehouse table that an end names without one."""
    database = database or writer.database or reader.database
    if reader.columns and writer.columns and "*" not in (*reader.columns, *writer.columns):
        sizes = len(reader.columns), len(writer.columns)
        if sizes[0] != sizes[1] and writer.source.type != "hbase" and not reader.query:
            task.report("behaviour-lost", "it reads {} columns and writes {}".format(*sizes), "DI columns")
    retries = task.source.retries
    if writer.pre_sql and writer.source.type.lower() == "hologres":
        _add_prelude(task, writer)
        writer, retries = replace(writer, pre_sql=()), 0
    speed = {"concurrent": min(max(concurrency, 1), 32), "throttle": bool(mbps)} | ({"mbps": str(mbps)} if mbps else {})
    document = {
        "type": "job",
        "version": "2.0",
        "steps": [_reader(task, reader), _writer(task, writer)],
        "order": {"hops": [{"from": "Reader", "to": "Writer"}]},
        "setting": {"speed": speed, "errorLimit": {"record": str(error_limit)}},
        "extend": {"mode": "code", "__new__": True, "formatType": "datax", "resourceGroup": "", "cu": "0.5"},
    }
    code = orjson.dumps(document, option=orjson.OPT_INDENT_2).decode()
    return task.build("DI", code, database=task.constant(database) or "", retries=retries)
