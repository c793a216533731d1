import json
import zipfile

import pytest

from lhm_tui.errors import InputError
from lhm_tui.model.links import inner_edges
from lhm_tui.sources.pipeline import read_source
from tests.sources.dolphinscheduler.exports import Converted, as_1_3, as_3_3, code, flow, read, task

PAGE = "projects/900/processDefinition/process_definitions_page_1.json"


def package(path, files, inside=""):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(inside + name, content if isinstance(content, str) else json.dumps(content))
    return read_source(path)


@pytest.mark.parametrize("shape", [dict, as_1_3, as_3_3])
def test_each_version_gives_the_same_workflow(tmp_path, shape):
    limits = {"failRetryTimes": 3, "failRetryInterval": 5, "timeoutFlag": "OPEN", "timeoutNotifyStrategy": "FAILED"}
    tasks = (
        task("load", local={"n": "1"}, fields=limits | {"timeout": 90}),
        task("old", after=["load"], fields={"flag": "NO"}),
        task("call", "SUB_PROCESS", after=["old"], processDefinitionCode=code("child")),
    )
    estate = read(tmp_path, shape(flow("main", *tasks, values={"dt": "$[yyyyMMdd]"})), shape(flow("child", cron=None)))
    child, main = estate.workflows.values()
    load, old, call = main.nodes
    assert (main.path, main.cron, main.parameters[0].value) == ("shop/main", "0 30 2 * * ? *", "$[yyyyMMdd]")
    assert (load.code, load.retries, load.retry_interval_ms, load.timeout) == ("true", 3, 300_000, 90)
    assert inner_edges(main) == [(load.id, old.id), (old.id, call.id)]
    assert (old.run_mode, call.calls, child.trigger.type) == ("Skip", child.id, "Manual")


def test_a_timeout_that_only_warned_kills_nothing(tmp_path):
    fields = {"timeoutFlag": "OPEN", "timeoutNotifyStrategy": "WARN", "timeout": 5}
    result = Converted(read(tmp_path, flow("flow", task("job", fields=fields))))
    assert result.nodes["job"].timeout is None
    assert "setting-dropped" in result.codes


def test_a_package_names_what_tasks_know_by_number_at_any_depth(tmp_path):
    query = task("query", "SQL", type="HIVE", datasource=4, sql="select f(1)", udfs="2")
    script = task("script", "HIVECLI", hiveCliTaskExecutionType="FILE", resourceList=[{"id": 8}])
    files = {
        "projects.json": [{"id": 1, "code": 900, "name": "retail"}],
        PAGE: [flow("flow", query, script, projectName=None)],
        "datasource/datasource_page_1.json": [{"id": 4, "name": "lake", "connectionParams": '{"database": "ods"}'}],
        "datasource/datasource_page_2.json": "",
        "udfFunction/udf_function_page_1.json": [{"id": 2, "funcName": "f"}],
        "resource/resources.json": [{"id": 8, "fullName": "/sql/a.sql"}],
        "resource/sql/a.sql": "select 2",
        "resource/settings.json": "not JSON, and none of our business",
    }
    estate = package(tmp_path / "one.zip", files)
    (workflow,) = estate.workflows.values()
    assert (workflow.path, estate.findings) == ("retail/flow", ())
    assert [(node.code, node.database) for node in workflow.nodes] == [("select f(1)", "ods"), ("select 2", "")]
    assert workflow.nodes[0].raw["udfs"] == ["f"]
    assert package(tmp_path / "two.zip", files, inside="dump/.tmp/").workflows == estate.workflows


def test_one_bad_file_workflow_or_task_does_not_sink_the_rest(tmp_path):
    broken = flow("broken") | {"taskDefinitionList": [{"code": 1}]}
    odd = flow("odd", task("wait", "DEPENDENT", dependence={"dependTaskList": [5]}), task("fine", after=["gone"]))
    estate = package(tmp_path / "in.zip", {PAGE: [broken, odd], "cut.json": '[{"processDefinition": {'})
    (workflow,) = estate.workflows.values()
    assert [each.message.split(": ")[1] for each in estate.findings] == ["cut.json", f"{PAGE}, workflow 1"]
    assert [each.code for each in workflow.findings] == ["dependency-lost", "unreadable-file"]
    assert len(workflow.nodes) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"code": 50028, "msg": "export error", "data": null}', "error reply, not an export: export error"),
        ('[{"processDefinition": {}, "taskDefinitionList": [', "not valid JSON at line 1"),
    ],
)
def test_a_file_that_is_no_export_names_its_cause(tmp_path, text, cause):
    (tmp_path / "workflow.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_source(tmp_path / "workflow.json")


def test_a_saved_api_reply_is_read(tmp_path):
    (tmp_path / "reply.txt").write_text("\ufeff" + json.dumps({"code": 0, "msg": "success", "data": flow("flow")}))
    assert len(read_source(tmp_path / "reply.txt").workflows) == 1


def test_a_workflow_exported_twice_counts_once_at_its_later_revision(tmp_path):
    old, new, rival = flow("flow", task("a")), flow("flow", task("b"), version=2), flow("flow", task("c"), version=2)
    (workflow,) = read(tmp_path, old, new, new).workflows.values()
    assert (workflow.nodes[0].name, workflow.findings) == ("b", ())
    (workflow,) = read(tmp_path, new, rival).workflows.values()
    assert [each.code for each in workflow.findings] == ["dolphin-two-copies"]


def test_a_link_meets_a_workflow_that_is_read_another_day(tmp_path):
    item = {"projectCode": 1, "definitionCode": code("other"), "depTaskCode": code("other_job"), "dateValue": "today"}
    wait = task("wait", "DEPENDENT", dependence={"dependTaskList": [{"dependItemList": [item]}]})
    (waiting,) = read(tmp_path, flow("flow", wait)).workflows.values()
    (other,) = read(tmp_path, flow("other")).workflows.values()
    assert waiting.nodes[0].depends[0].output == other.nodes[0].id


def test_credentials_are_not_kept(tmp_path):
    header = {"prop": "Authorization", "httpParametersType": "HEADERS", "value": "Bearer hunter2"}
    tasks = (
        task("call", "HTTP", url="https://me:hunter2@example.com/", httpParams=[header]),
        task("copy", "DATAX", customConfig=1, json='{"job": {"password": "hunter2"}}'),
        task("pull", "SQOOP", jobType="CUSTOM", customShell="sqoop import --password hunter2"),
        task("use", rawScript="login ${db_password}", local={"api_token": "hunter2"}),
    )
    estate = read(tmp_path, flow("flow", *tasks, values={"db_password": "hunter2"}))
    assert "hunter2" not in repr(estate)
    result = Converted(estate)
    held = {each.node for each in result.findings if (each.code, each.severity) == ("secret-removed", "error")}
    assert held == {result.nodes["call"].id, result.nodes["use"].id}


def test_a_script_file_that_is_not_text_holds_only_its_workflow(tmp_path):
    script = task("script", "HIVECLI", hiveCliTaskExecutionType="FILE", resourceList=[{"resourceName": "/a.sql"}])
    package(tmp_path / "in.zip", {PAGE: [flow("bad", script), flow("good")]})
    with zipfile.ZipFile(tmp_path / "in.zip", "a") as archive:
        archive.writestr("resource/a.sql", "select '订单'".encode("gbk"))
    bad, good = read_source(tmp_path / "in.zip").workflows.values()
    assert "a.sql: not UTF-8" in bad.findings[0].message
    assert good.findings == ()


def test_a_schedule_limit_that_cannot_be_read_is_an_error(tmp_path):
    entry = flow("flow")
    entry["schedule"] |= {"startTime": "2027-01-31T08:00:00.000+0800", "endTime": "01/02/2028"}
    result = Converted(read(tmp_path, entry))
    assert (result.workflows["flow"].trigger.start, result.errors) == ("2027-01-31 08:00:00", ["behaviour-lost"])


def test_a_workflow_exported_before_and_after_renaming_does_not_run_twice_unannounced(tmp_path):
    caller = flow("caller", task("call", "SUB_PROCESS", processDefinitionCode=7))
    estate = read(tmp_path, flow("before", code=7), flow("later", code=7, version=2), caller)
    workflows = {each.name: each for each in estate.workflows.values()}
    assert [each.code for each in workflows["before"].findings] == ["dolphin-two-copies"]
    assert not workflows["later"].findings
    assert workflows["caller"].nodes[0].calls == workflows["later"].id
