"""Operators that run SQL or Spark, or move data."""

import re
from functools import partial

from lhm_tui.convert import di, nodes, targets
from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.sqoop import sqoop as sqoop_node
from lhm_tui.convert.task import Task
from lhm_tui.model import DataSource, Node
from lhm_tui.sources.airflow.arguments import argument, code, connection, report_unseen, text, texts
from lhm_tui.sources.airflow.dags import listed
from lhm_tui.sources.airflow.templates import rendered
from lhm_tui.sources.hive_script import hive_node

_DIALECTS = {"POSTGRESQL": "postgres", "HOLOGRES": "postgres", "SQLSERVER": "tsql"}
_HIVE_CONTEXT = {"dag_id": "{{ dag.dag_id }}", "task_id": "{{ task.task_id }}", "execution_date": "{{ ts }}"}
_SPARK_OPTIONS = (
    *("name", "driver_class_path", "packages", "exclude_packages", "repositories", "total_executor_cores"),
    *("executor_cores", "executor_memory", "driver_memory", "num_executors", "proxy_user", "principal", "keytab"),
    "properties_file",
)
_SQOOP_OPTIONS = {
    "import": ("table", "query", "target_dir", "append", "columns", "where", "split_by", "direct", "driver"),
    "export": (
        *("table", "export_dir", "input_null_string", "input_null_non_string", "staging_table", "batch"),
        *("clear_staging_table", "enclosed_by", "escaped_by", "input_fields_terminated_by", "relaxed_isolation"),
        *("input_lines_terminated_by", "input_optionally_enclosed_by"),
    ),
}
_SQOOP_SHARED = ("num_mappers", "hcatalog_database", "hcatalog_table", "create_hcatalog_table")
_SQOOP_FORMATS = {"avro": "--as-avrodatafile", "sequence": "--as-sequencefile", "parquet": "--as-parquetfile"}
_PLAIN_SELECT = re.compile(
    r"\s*select\s+(\*|\w+(?:\s*,\s*\w+)*)\s+from\s+(?:(\w+)\.)?(\w+)(?:\s+where\s+(.+?))?\s*;?\s*", re.I | re.S
)
_MORE_THAN_A_FILTER = re.compile(r"\b(?:select|limit|group|order|union|having)\b", re.IGNORECASE)


def hive(task: Task) -> Node:
    report_unseen(task, "schema", "hiveconfs")
    values = texts(task, "hiveconfs")
    given = {f"hiveconf:airflow.ctx.{name}": partial(task.text, value) for name, value in _HIVE_CONTEXT.items()}
    given |= {f"hiveconf:{name}": partial(str, value) for name, value in values.items()}
    script = code(task)
    if (tag := argument(task, "script_begin_tag")) and tag in script:
        # What comes before the tag is for trying the script by hand, and Airflow does not run it.
        script = "\n".join(script.split(tag)[1:])
    settings = [f"{name}={value}" for name, value in values.items() if "." in name and f":{name}}}" not in script]
    if task.raw.get("mapred_queue"):
        task.report("setting-dropped", f"it ran in the queue {task.raw['mapred_queue']}", "queue")
    return hive_node(task, given, settings, text(task, "schema", "default"), script)


def spark_sql(task: Task) -> Node:
    report_unseen(task, "conf")
    conf = argument(task, "conf", "")
    pairs = [f"{key}={value}" for key, value in conf.items()] if isinstance(conf, dict) else conf.split(",")
    settings = "".join(f"SET {each};\n" for each in pairs if each)
    return nodes.sql(task, settings + code(task), dialect="spark", link_type="SPARK")


def sql(task: Task, kind: str = "", usual_connection: str = "") -> Node:
    """With no `kind`, the operator runs on whatever its connection is, which only the user's map can say."""
    if task.raw.get("parameters"):
        raise Unsupported("it binds parameters, which a SQL node cannot")
    if not task.source.datasource:
        report_unseen(task, "conn_id")
    link = connection(task, usual_connection)
    if not (kind or link):
        raise Unsupported("its connection is not in the export; use `lhm airflow-script`")
    kind = kind or targets.source_type(task.link(link).type)
    if not kind:
        raise Unsupported(f"the kind of database that {link} is must be given in di.datasource.map")
    if kind in ("ODPS", "EMR", "CDH"):
        kind = "HIVE"
    database = text(task, "database") or text(task, "schema")
    dialect = _DIALECTS.get(kind, kind.lower())
    return nodes.sql(task, code(task), dialect=dialect, database=database, link=link, link_type=kind)


def _options(task: Task, names: tuple[str, ...]) -> list[str]:
    words = []
    for name in (name for name in names if argument(task, name)):
        words += [f"--{name.replace('_', '-')}", *([] if task.raw[name] is True else [text(task, name)])]
    return words


def spark_submit(task: Task) -> Node:
    report_unseen(task, "java_class", "archives", "executor_memory")
    places = ("spark.yarn.appMasterEnv", "spark.executorEnv")
    environment = {f"{place}.{name}": value for name, value in texts(task, "env_vars").items() for place in places}
    files = {name: [*filter(None, text(task, name).split(","))] for name in ("jars", "py_files", "files", "archives")}
    job = nodes.SparkJob(
        text(task, "application"),
        text(task, "java_class"),
        [rendered(task, each) for each in listed(argument(task, "application_args"))],
        environment | texts(task, "conf"),
        options=_options(task, _SPARK_OPTIONS),
        **files,
    )
    return nodes.spark(task, job)


def sqoop(task: Task) -> Node:
    report_unseen(task, "cmd_type", "conn_id", "append")
    tool = argument(task, "cmd_type", "import")
    if tool not in _SQOOP_OPTIONS:
        raise Unsupported(f"{tool} is neither import nor export")
    words = [tool, *(word for name, value in texts(task, "properties").items() for word in ("-D", f"{name}={value}"))]
    words += _options(task, _SQOOP_OPTIONS[tool] + _SQOOP_SHARED)
    if tool == "import" and task.raw.get("file_type") in _SQOOP_FORMATS:
        words.append(_SQOOP_FORMATS[task.raw["file_type"]])
    for name, value in (texts(task, f"extra_{tool}_options") | texts(task, "extra_options")).items():
        words += [f"--{name}", *([] if value in ("", "None") else [value])]
    if task.raw.get("schema"):
        words += ["--", "--schema", text(task, "schema")]
    return sqoop_node(task, words, DataSource(name=connection(task, "sqoop_default")))


def to_mysql(task: Task) -> Node:
    found = _PLAIN_SELECT.fullmatch(code(task))
    if not found or _MORE_THAN_A_FILTER.search(found[4] or ""):
        raise Unsupported("DI reads a warehouse table by columns and a filter, and its query does more")
    report_unseen(task, "mysql_conn_id")
    columns, database, table, where = found.groups("")
    source = task.link("hive", "HIVE", database or "default")
    reader = di.End(source, table, re.split(r"\s*,\s*", columns), where, database=database or "default")
    before, after = (
        [rendered(task, each) for each in listed(argument(task, f"mysql_{when}operator"))] for when in ("pre", "post")
    )
    target = task.link(text(task, "mysql_conn_id", "mysql_default"), "MYSQL")
    return di.sync(task, reader, di.End(target, text(task, "mysql_table"), ["*"], pre_sql=before, post_sql=after))
