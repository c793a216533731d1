"""DataX and Sqoop tasks. Their forms are turned into what DolphinScheduler would run."""

import re

lazy import sqlglot

from lhm_tui.convert import di, nodes
from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.datax import datax as datax_job
from lhm_tui.convert.di import End
from lhm_tui.convert.sqoop import sqoop as sqoop_command
from lhm_tui.convert.sqoop import sqoop_arguments
from lhm_tui.convert.task import Task
from lhm_tui.model import DataSource, Json, Node
from lhm_tui.sources.dolphinscheduler.tasks import code_of

_SQOOP_VALUES = {
    "--export-dir": "exportDir",
    "--target-dir": "targetPath hiveTargetDir",
    "--compression-codec": "compressionCodec",
    "--fields-terminated-by": "fieldsTerminated",
    "--lines-terminated-by": "linesTerminated",
    "--hive-delims-replacement": "replaceDelimiter",
    "--hive-partition-key": "hivePartitionKey",
    "--hive-partition-value": "hivePartitionValue",
    "--hive-database": "hiveDatabase",
}
_SQOOP_SWITCHES = {
    "--delete-target-dir": "deleteTargetDir",
    "--create-hive-table": "createHiveTable",
    "--hive-drop-import-delims": "dropDelimiter",
    "--hive-overwrite": "hiveOverWrite",
    "--map-column-hive": "mapColumnHive",
    "--map-column-java": "mapColumnJava",
}


def _selected(task: Task, query: str) -> list[str]:
    """DolphinScheduler writes each column of the query to the target's column of the same name."""
    try:
        tree = sqlglot.parse_one(re.sub(r"\$\{[^}]*\}|\$\[[^\]]*\]", "x", query), read="mysql")
        names = tree.named_selects if isinstance(tree, sqlglot.exp.Query) else []
    except sqlglot.errors.SqlglotError:
        names = []
    if names and "*" not in names and len(names) == len(tree.selects):  # type: ignore[attr-defined]
        return names
    message = "DolphinScheduler paired the query's columns by name, and DI pairs them by position; list the writer's"
    task.report("behaviour-lost", message, "DATAX columns", "code")
    return []


def datax(task: Task) -> Node:
    raw = task.raw
    if "from" not in raw:
        # DataX is given the parameters too, and fills in `$name` without braces.
        job = re.sub(r"\$(\w+)", lambda use: f"${{{use[1]}}}" if task.scope.has(use[1]) else use[0], code_of(task))
        return datax_job(task, task.text(job))

    def linked(side: Json) -> DataSource:
        return task.link(side["name"], side["type"], side["database"])

    def statements(key: str) -> list[str]:
        return [task.text(each) for each in raw.get(key, ()) if each]

    query, columns = code_of(task), _selected(task, task.source.code)
    table = task.text(raw.get("targetTable", ""))
    reader = End(linked(raw["from"]), "", columns, query=task.text(query.strip().rstrip(";")))
    writer = End(
        linked(raw["to"]), table, columns, pre_sql=statements("preStatements"), post_sql=statements("postStatements")
    )
    rate = int(raw.get("jobSpeedByte", 0))
    return di.sync(task, reader, writer, mbps=round(rate / (1 << 20), 3) if rate > 0 else None)


def _database_words(form: Json, imports: bool) -> list[str]:
    if not imports:
        words = ["--table", form.get("targetTable", ""), "--columns", form.get("targetColumns", "")]
        updates = ["--update-key", form.get("targetUpdateKey", ""), "--update-mode", form.get("targetUpdateMode", "")]
        return words + (updates if form.get("isUpdate") else [])
    if str(form.get("srcQueryType")) == "1":
        return ["--query", form.get("srcQuerySql", "").strip().rstrip(";")]
    columns = form.get("srcColumns", "") if str(form.get("srcColumnType")) == "1" else ""
    return ["--table", form.get("srcTable", ""), "--columns", columns]


def _form_words(raw: Json) -> list[str]:
    form, imports = raw.get("form", {}), raw.get("modelType") == "import"
    words = [raw.get("modelType", ""), "-m", str(raw.get("concurrency", 1)), *_database_words(form, imports)]
    words += ["--split-by", raw["splitBy"]] if imports and "splitBy" in raw else []
    for option, keys in _SQOOP_VALUES.items():
        words += [word for key in keys.split() if key in form for word in (option, form[key].strip("'"))]
    words += [f"{option}=" for option, key in _SQOOP_SWITCHES.items() if form.get(key)]
    words += [form["fileType"]] if "fileType" in form else []
    if "HIVE" in (raw.get("sourceType"), raw.get("targetType")):
        words += [*(["--hive-import", "--hive-table"] if imports else ["--hcatalog-table"]), form.get("hiveTable", "")]
    words += [f"-D{each['prop']}={each.get('value')}" for each in raw.get("hadoopCustomParams", ())]
    for each in raw.get("sqoopAdvancedParams", ()):
        words += filter(None, (each["prop"], (each.get("value") or "").strip("'\"")))
    return words


def sqoop(task: Task) -> Node:
    if task.raw.get("jobType") != "CUSTOM":
        if not task.source.datasource:
            raise Unsupported("it names no data source")
        return sqoop_command(task, [task.text(word) for word in _form_words(task.raw)], task.source.datasource)
    script = task.text(code_of(task), shell=True)
    if words := sqoop_arguments(script):
        return sqoop_command(task, words)
    task.report("resource-needed", "it is more than one Sqoop command, so it stays a script that needs Sqoop", "sqoop")
    return nodes.shell(task, script)
