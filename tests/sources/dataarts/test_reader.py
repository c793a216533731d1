import json
import re
import zipfile

import pytest

from lhm_tui.errors import InputError
from lhm_tui.model import no_progress
from lhm_tui.model.links import Links, inner_edges
from lhm_tui.sources import pipeline
from lhm_tui.sources.dataarts import reader
from tests.sources.dataarts.exports import YESTERDAY, Files, by_name, codes, job, message, named, node, read

SCRIPT = {
    "name": "装载",
    "type": "HiveSQL",
    "content": "select '${dt}';",
    "connectionName": "hive",
    "currentDatabase": "ods",
}
JOB = job(
    node(
        "load", "HiveSQL", ["start"], keys={"retryTimes": 2, "retryInterval": 90}, scriptName="装载", scriptArgs="dt="
    ),
    node("start", keys={"maxExecutionTime": 360}),
    name="订单",
    params={"dt": YESTERDAY},
    cron={"startTime": "2024-03-01T00:00:00+08", "dependPrePeriod": True, "dependJobs": {"jobs": ["before"]}},
    directory="/sales/",
    basicConfig={"owner": "etl", "instanceTimeout": 0},
)


def only(files):
    bundle = Files(files)
    assert reader.recognises(bundle)
    (workflow,) = reader.read(bundle, no_progress).workflows.values()
    return workflow


@pytest.fixture(scope="module")
def usual():
    return only({"jobs/jobs/a.job": JOB, "jobs/scripts/b.script": SCRIPT})


def test_a_job_fills_the_model_in_its_units(usual):
    load, start = usual.nodes
    assert (usual.path, usual.owner, usual.trigger.start, usual.findings) == (
        "sales/订单",
        "etl",
        "2024-03-01 00:00:00",
        (),
    )
    assert (load.code, load.database, load.datasource.name) == ("select '${dt}';", "ods", "hive")
    assert (load.retries, load.retry_interval_ms, start.timeout, start.timeout_unit) == (2, 90_000, 360, "MINUTES")
    assert inner_edges(usual) == [(start.id, load.id)]
    assert [(each.type, each.label) for each in usual.depends] == [
        ("CrossCycleDependsOnSelf", ""),
        ("Normal", "before"),
    ]


@pytest.mark.parametrize(
    ("job_file", "script_file"),
    [
        ("DLF_a/jobs/a.job", "DLF_a/scripts/b.script"),
        ("jobs/a/a.job", "jobs/a/b.script"),
        ("extra/folder/A.JOB", "B.SCRIPT"),
        ("saved_reply.json", "b.script"),
    ],
)
def test_every_layout_gives_the_same_workflow(usual, job_file, script_file):
    assert only({job_file: JOB, script_file: SCRIPT}) == usual


def test_the_factory_apis_spelling_gives_the_same_workflow(usual):
    text = re.sub(r'"(\w+)":', lambda key: re.sub("[A-Z]", lambda big: "_" + big[0].lower(), key[0]), json.dumps(JOB))
    spelled = json.loads(text.replace("pre_node_name", "pre_node_names").replace("HiveSQL", "Hive SQL"))
    cron = spelled["schedule"]["cron"]
    cron |= {"expression_time_zone": "GMT+8", "depend_pre_period": "true", "start_time": "2024-02-29T16:00:00Z"}
    cron["depend_jobs"] = [{"jobs": ["before"], "same_work_space_jobs": [{"job_name": "before"}]}]
    spelled["nodes"][0] |= {"retry_times": "2", "conditions": {}, "event_trigger": None}
    script = {key.replace("currentD", "d"): value for key, value in SCRIPT.items()}
    assert only({"a.job": b"\xef\xbb\xbf" + json.dumps(spelled, indent=1).encode(), "b.script": script}) == usual


def test_a_zip_from_windows_is_read_without_its_entry_names(tmp_path, usual):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("jobs\\jobs\\QQQQ.job", json.dumps(JOB))
        archive.writestr("jobs\\scripts\\QQQQ.script", json.dumps(SCRIPT))
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"QQQQ", "订单".encode("gbk")))
    assert list(pipeline.read_source(tmp_path / "a.zip").workflows.values()) == [usual]


def test_the_project_file_may_be_as_people_type_it():
    typed = b'{\n  "dataArtsWorkSpaceName": "retail", // from the console\n}'
    estate = read(job(), files={"project.json": typed})
    assert (estate.name, estate.findings) == ("retail", ())


def test_a_script_file_may_be_bare_text():
    assert only({"a.job": JOB, "装载.script": b"select 2;"}).nodes[0].code == "select 2;"


def test_a_job_takes_its_own_copy_of_a_script_and_reports_copies_that_it_cannot_choose_between():
    copies = {"jobs/a/s.script": SCRIPT, "jobs/ab/s.script": SCRIPT | {"content": "other"}}
    own = only({"jobs/ab/x.job": JOB} | copies)
    assert (own.nodes[0].code, own.findings) == ("other", ())
    assert codes(only({"jobs/c/x.job": JOB} | copies)) == ["ambiguous-copy"]


def test_a_job_that_is_exported_twice_is_one_job_and_an_error_only_if_the_copies_differ(usual):
    assert only({"1/a.job": JOB, "2/a.job": dict(reversed(JOB.items())), "b.script": SCRIPT}) == usual
    assert codes(only({"1/a.job": JOB, "2/a.job": JOB | {"params": []}, "b.script": SCRIPT})) == ["ambiguous-copy"]


@pytest.mark.parametrize(
    ("files", "code", "words"),
    [
        ({"装载.script": b""}, "missing-code", "is empty"),
        ({"装载.script": b"// saved\n" + json.dumps(SCRIPT).encode()}, "unreadable-file", "not valid JSON"),
        ({}, "missing-code", "装载 is not in the export"),
        ({"装载.script": b'{"name": '}, "unreadable-file", "装载.script: not valid JSON"),
        ({"装载.script": "选择".encode("gbk")}, "unreadable-file", "not UTF-8"),
    ],
)
def test_a_missing_or_broken_script_is_a_finding_on_its_node(files, code, words):
    workflow = only({"a.job": JOB} | files)
    assert [(each.code, each.node) for each in workflow.findings] == [(code, workflow.nodes[0].id)]
    assert words in message(workflow, code)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"name": "bad", ',
        b"[1]",
        b"{}",
        job(name="bad", nodes=[3]),
        job(node("n", keys={"retryTimes": "x"}), name="bad"),
    ],
)
def test_a_broken_job_keeps_its_place_and_sinks_no_other(content):
    estate = read(job(name="good", cron={"dependJobs": {"jobs": ["bad"]}}), files={"bad.job": content})
    bad, good = by_name(estate)["bad"], by_name(estate)["good"]
    assert (codes(bad), codes(good)) == (["unreadable-file"], [])
    assert Links(estate.workflows.values()).upstream_ids(good.id) == [bad.id]


def test_an_edge_from_nowhere_is_an_error():
    assert "gone" in message(only({"a.job": job(node("n", after=["gone"]))}), "dependency-lost")


def test_a_job_of_another_workspace_is_not_taken_for_its_namesake():
    other = {"dependJobs": {"jobs": ["same"], "otherWorkSpaceJobs": [{"jobName": "same", "workSpace": "east"}]}}
    estate = read(job(name="same"), job(name="waits", cron=other))
    assert [each.label for each in Links(estate.workflows.values()).unresolved(by_name(estate)["waits"].id)] == [
        "east:same"
    ]


def test_secrets_are_left_out_and_hold_the_job_back():
    call = node(
        "call",
        "RESTAPI",
        url="https://u:hunter1@host/",
        headers="X-Auth-Token=hunter2\nAccept=*/*",
        body='{"password": "hunter3"}',
    )
    call["properties"].append({"name": "pin", "value": "hunter4", "value_is_sensitive": True})
    secret = job(call, node("sh", "Shell", statement="x", arguments="--password hunter7"), maskedParams=["pin"])
    secret["params"] = named({"db_password": "hunter5", "pin": "hunter6", "dt": YESTERDAY})
    workflow = only({"a.job": secret})
    assert "hunter" not in repr(workflow) and "Accept=*/*" in workflow.nodes[0].code
    assert codes(workflow) == ["secret-removed"] and len(workflow.findings) == 4


def test_a_password_in_a_shell_script_is_left_out():
    script = {"name": "s", "content": "mysql -uroot -phunter1 -e 'select 1'\r\nexport DB_PASSWORD=hunter2\r\n"}
    workflow = only({"a.job": job(node("sh", "Shell", scriptName="s")), "s.script": script})
    assert "hunter" not in workflow.nodes[0].code and codes(workflow) == ["secret-removed"]


def test_other_engines_files_are_not_recognised():
    assert not reader.recognises(
        Files({"a.job": b"type=command\ncommand=ls", "b.json": {"nodes": []}, "c.job": b"\xff"})
    )


def test_an_export_without_jobs_says_what_to_add():
    with pytest.raises(InputError, match=r"no \.job file"):
        reader.read(Files({"b.script": SCRIPT}), no_progress)


@pytest.mark.parametrize(("case", "tasks", "edges"), [("batch", 1, 0), ("queried", 1, 0), ("realtime", 4, 3)])
def test_the_manuals_examples_are_read_and_converted(shared, lhm, case, tasks, edges):
    lhm("read", "-f", shared / "samples/dataarts" / case, "-o", "read.zip", "-t", "dataartsstudio-reader")
    (workflow,) = json.loads(lhm("show", "read.zip", "--json").stdout)["workflows"]
    assert (len(workflow["nodes"]), sum(len(each["depends_on"]) for each in workflow["nodes"])) == (tasks, edges)
    lhm("convert", "-f", "read.zip", "-o", "converted.zip", "-t", "dataartsstudio-dw-converter")
    found = {each["code"] for each in json.loads(lhm("show", "converted.zip", "--json").stdout)["findings"]}
    assert "missing-code" in found and "conversion-failed" not in found


def test_a_job_saved_as_utf_16_is_recognised_and_told_why_it_cannot_be_read():
    files = Files({"a.job": json.dumps(job()).encode("utf-16")})
    assert reader.recognises(files)
    assert "save it as UTF-8" in message(by_name(reader.read(files, no_progress))["a"], "unreadable-file")
