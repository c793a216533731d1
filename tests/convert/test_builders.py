import json
import shlex

import pytest

from lhm_tui.convert import control, di, nodes
from lhm_tui.convert.nodes import SparkJob
from lhm_tui.model import DataSource
from lhm_tui.model.links import inner_edges
from tests.convert.toy import codes, convert, convert_node, values
from tests.support import make_node, make_workflow


def on(engine, **settings):
    settings = {"target.engine.type": engine} | settings
    return {"settings": {f"workflow.converter.{key}": value for key, value in settings.items()}}


def link(name, kind, target):
    return {"di.datasource.map": [{"linkName": name, "dwDataSourceType": kind, "dwConnectionName": target}]}


@pytest.mark.parametrize(
    ("raw", "rules", "expected", "found"),
    [
        ({}, {}, ("ODPS_SQL", None), []),
        ({"link_type": "SPARK"}, on("EMR"), ("EMR_SPARK_SQL", None), []),
        ({}, on("CDH", commandSqlAs="CDH_IMPALA"), ("CDH_IMPALA", None), []),
        ({"link": "h", "database": "ods"}, link("h.ods", "ODPS", "p"), ("ODPS_SQL", "p"), []),
        ({"link": "h"}, {}, ("ODPS_SQL", None), [("unmapped-link", "warning")]),
        ({"link": "m", "link_type": "MYSQL"}, {}, ("MYSQL", "m"), [("unmapped-link", "error")]),
        ({"link": "d", "link_type": "DWS"}, link("D", "HOLOGRES", "holo"), ("HOLOGRES_SQL", "holo"), []),
        (
            {"link": "d"},
            link("d", "HOLOGRES", "holo") | {"node.type.map": {"sql": "hologres_sql"}},
            ("HOLOGRES_SQL", "holo"),
            [],
        ),
        ({"link": "d"}, link("d", "HOLOGRES", "holo"), ("ODPS_SQL", None), [("type-mapped", "warning")]),
        ({"link_type": "SNOWFLAKE"}, {}, ("VIRTUAL", None), [("unsupported-type", "error")]),
    ],
)
def test_where_sql_runs(raw, rules, expected, found):
    node, findings = convert_node("SQL", "select 1", raw=raw, rules=rules)
    assert (node.type, node.datasource and node.datasource.name) == expected
    assert [(each.code, each.severity) for each in findings] == found


def test_sql_on_a_cluster_keeps_its_database():
    assert convert_node("SQL", "select 1", raw={"database": "ods"}, rules=on("EMR"))[0].code == "USE ods;\nselect 1"


SUBMIT = (
    "--class a.Main --master yarn --executor-memory=2g --conf k=v=w --jars /l/x.jar --queue q /a/app.jar --day ${dt}"
)


def spark(task):
    return nodes.spark(task, SparkJob.from_arguments(shlex.split(task.text(SUBMIT))))


def test_spark_on_maxcompute():
    node, findings = convert_node(spark, params={"dt": "#{|yyyyMMdd}"})
    *references, document = node.code.split("\n", 2)
    assert references == ['##@resource_reference{"app.jar"}', '##@resource_reference{"x.jar"}']
    expected = {"mainJar": "app.jar", "mainClass": "a.Main", "args": "--day ${dt}", "assistJars": ["x.jar"]}
    assert json.loads(document).items() >= (expected | {"configs": ["k=v=w", "spark.executor.memory=2g"]}).items()
    assert codes(findings) == ["resource-needed", "resource-needed", "setting-dropped"]


def test_spark_on_emr_means_the_same_command():
    node, _ = convert_node(spark, params={"dt": "#{|yyyyMMdd}"}, rules=on("EMR"))
    assert node.type == "EMR_SPARK"
    assert SparkJob.from_arguments(shlex.split(node.code)[1:]) == SparkJob.from_arguments(shlex.split(SUBMIT))


@pytest.mark.parametrize(
    ("rules", "last_line"),
    [
        ({}, "jar -resources wc.jar -classpath ./wc.jar Count in;"),
        (on("EMR"), "wc.jar Count in"),
        (on("EMR", mrNodeType="EMR_SHELL"), "hadoop jar /x/wc.jar Count in"),
    ],
)
def test_map_reduce(rules, last_line):
    node, _ = convert_node(lambda task: nodes.map_reduce(task, "/x/wc.jar", "Count", ["in"]), rules=rules)
    assert node.code.splitlines()[-1] == last_line


def sync(reader, writer, rules=None, read=None, **write):
    def handler(task):
        source = di.End(
            DataSource(name="r", type=reader), "a", ["x"], **{k: task.text(v) for k, v in (read or {}).items()}
        )
        return di.sync(task, source, di.End(DataSource(name="w", type=writer), "b", ["y"], **write), concurrency=99)

    node, findings = convert_node(handler, rules=rules, params={"dt": "#{|yyyyMMdd}"})
    document = json.loads(node.code)
    assert document["setting"]["speed"]["concurrent"] == 32
    return *(step["parameter"] for step in document["steps"]), codes(findings, "error")


@pytest.mark.parametrize("kind", di.PLUGINS)
def test_a_reload_never_becomes_an_append_unannounced(kind):
    _, appending, errors = sync(kind, kind)
    assert not errors
    _, reloading, errors = sync(kind, kind, mode="overwrite")
    assert (reloading != appending) != bool(errors)


@pytest.mark.parametrize("kind", di.PLUGINS)
@pytest.mark.parametrize("part", ["where", "partition", "query"])
def test_a_filter_is_kept_or_its_loss_is_an_error(kind, part):
    reader, _, errors = sync(kind, "odps", read={part: "ds=${dt}"})
    assert ("${dt}" in json.dumps(reader)) != bool(errors)


def test_the_configs_partition_and_hbase_version_apply():
    rules = {"table.meta.list": [{"tableName": "B", "partition": "ds=${dt}"}], "hBasePluginVersion": "20x"}
    reader, writer, _ = sync("hbase", "hologres", rules)
    assert (reader["hbaseVersion"], writer["partition"]) == ("20x", "ds=${dt}")


def test_a_branch_leads_each_target_by_one_output_and_a_join_gathers_them():
    source = [
        make_node("w", "test", type="If", params={"day": "#{|dd}"}),
        make_node("w", "yes", ["test"], type="SQL"),
        make_node("w", "both", ["test"], type="SQL"),
        make_node("w", "end", ["yes"], type="Join"),
    ]
    test, yes, both, end = (each.id for each in source)

    def branch(task):
        return control.branch(
            task, [control.Arm(task.text("'${day}' == '01'"), [yes, both]), control.Arm("False", [both])]
        )

    def join(task):
        return control.join(task, dict.fromkeys([yes, both], (control.SUCCEEDED, control.SKIPPED)))

    [workflow] = convert(make_workflow("w", source), types={"If": branch, "Join": join})
    node = workflow.nodes[0]
    arms = {each["nodeoutput"]: each["condition"] for each in json.loads(node.code)}
    assert arms == {each["output"]["data"]: each["when"] for each in node.extra["branch"]["branches"]}
    conditions = [[arms[each.output] for each in workflow.node(target).depends] for target in (yes, both)]
    assert conditions == [["'${day}' == '01'"], ["('${day}' == '01') or (False)"]]
    assert set(inner_edges(workflow)) == {(test, yes), (test, both), (yes, end), (both, end)}
    assert (values(node), workflow.findings) == ({"day": "$[dd]"}, ())


@pytest.mark.parametrize(
    ("partition", "where"),
    [
        ("ds=${dt},hh=*", "ds = '${dt}' AND hh LIKE '%'"),
        ("ds=2027*/site='a'", "ds LIKE '2027%' AND site = 'a'"),
        ("ds=2027/01/31", "ds = '2027/01/31'"),
    ],
)
def test_a_partition_that_becomes_a_filter_selects_the_same_rows(partition, where):
    assert sync("postgresql", "odps", read={"partition": partition})[0]["where"] == where


@pytest.mark.parametrize(("typed", "fix"), [("MYSLQ", "MYSQL:shop"), ("mysql.", "MYSQL:shop"), ("ＭｙＳＱＬ", None)])
def test_a_slip_in_a_links_type_is_an_error_with_its_fix(typed, fix):
    raw = {"link": "m", "link_type": "MYSQL", "default": "MYSQL"}
    node, findings = convert_node("SQL", "select 1", raw=raw, rules=link("m", typed, " shop "))
    assert [each.suggestion for each in findings if each.severity == "error"] == ([fix] if fix else [])
    assert node.datasource.name == "shop"
