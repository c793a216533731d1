import json
import subprocess
import zipfile

import pytest
from openpyxl import load_workbook

from lhm_tui.errors import InputError
from lhm_tui.sources.pipeline import read_source
from lhm_tui.sources.template.cells import moment
from lhm_tui.sources.template.sheets import DEPENDENCIES, NODES, WORKFLOWS
from lhm_tui.sources.template.writer import write_template
from tests.dataworks.rig import running_rig
from tests.sources.dolphinscheduler.exports import Converted
from tests.sources.hadoop_support import messages, write

FLOW = {"workflow": "sales/daily", "schedule": "30 2 * * *"}
NODE = {"workflow": "sales/daily", "node": "load", "type": "SQL", "code": "select 1;"}


def read(folder, workflows=(FLOW,), nodes=(NODE,), dependencies=()):
    write_template(folder / "in.xlsx", {WORKFLOWS: workflows, NODES: nodes, DEPENDENCIES: dependencies})
    return read_source(folder / "in.xlsx")


def test_the_written_template_goes_all_the_way(tmp_path, lhm):
    lhm("template", "-o", "t.xlsx")
    assert "--overwrite" in lhm("template", "-o", "t.xlsx", status=1).stderr
    lhm("read", "-f", "t.xlsx", "-o", "read.zip")
    lhm("convert", "-f", "read.zip", "-o", "converted.zip")
    shown = json.loads(lhm("show", "converted.zip", "--json").stdout)
    assert [each["depends_on"] for each in shown["workflows"]] == [[], ["lhm_example/daily_orders"]]
    assert "error" not in {each["severity"] for each in shown["findings"]}
    with running_rig(tmp_path) as rig:
        assert set(rig.submit(Converted(read_source(tmp_path / "t.xlsx")).estate).values()) == {"done"}


def test_every_column_reaches_the_workflow(tmp_path):
    flow = FLOW | {"start": "2027/1/5", "end": "2028-02-01", "parameters": "dt=${yyyymmdd}; h = $[hh24-1/24]"}
    settings = {"retries": "2", "retry_interval": "5 min", "timeout": "2h", "run_mode": "skip", "datasource": "db"}
    nodes = (
        NODE | settings | {"type": "mysql", "code": "select '${dt}', '${h}', '$[yyyymmdd-7]', '$[0]'"},
        {"node": "call", "type": "Sub process", "calls": "child"},
        {"workflow": "child", "node": "hello", "type": "shell", "code": "echo hello"},
    )
    dependencies = (
        {"workflow": "daily", "node": "call", "upstream_node": "load"},
        {"node": "load", "upstream_node": "load", "cycle": "Previous"},
    )
    result = Converted(read(tmp_path, (flow, {"workflow": "lib/child", "schedule": "Manual"}), nodes, dependencies))
    load, trigger = result.nodes["load"], result.workflows["daily"].trigger
    assert result.errors == []
    assert (trigger.cron, trigger.start, trigger.end) == (
        "00 30 02 * * ?",
        "2027-01-05 00:00:00",
        "2028-02-01 23:59:59",
    )
    assert (load.type, load.retries, load.retry_interval_ms, load.timeout) == ("MYSQL", 2, 300_000, 2)
    assert (load.run_mode, load.datasource.name, load.depends[0].type) == ("Skip", "db", "CrossCycleDependsOnSelf")
    assert result.values("load") == {"dt": "${yyyymmdd}", "h": "$[hh24-1/24]", "yyyymmdd_minus_7": "$[yyyymmdd-7]"}
    assert (result.nodes["call"].calls, list(result.upstreams("call"))) == (result.workflows["child"].id, ["load"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"workflows": [FLOW | {"start": "01/02/2027"}]}, "Workflows, row 2: Start 01/02/2027: expected the year"),
        ({"workflows": [FLOW | {"parameters": "dt"}]}, "expected one name=value a line"),
        ({"workflows": [FLOW, FLOW]}, "row 3: sales/daily is listed twice"),
        ({"workflows": []}, "has no row for sales/daily"),
        ({"nodes": [NODE, NODE]}, "Nodes, row 3: load is listed twice"),
        ({"nodes": [NODE | {"timeout": "90"}]}, "Timeout: expected 1m to 168h with its unit"),
        ({"nodes": [NODE | {"code": "", "file": "../x.sql"}]}, "../x.sql is not in the input"),
        ({"nodes": [NODE | {"code": ""}]}, "both empty"),
        ({"nodes": [NODE | {"type": "SHEL"}]}, "SHEL task cannot be converted"),
        ({"dependencies": [NODE | {"upstream_node": "lode"}]}, "Dependencies, row 2: sales/daily has no node lode"),
    ],
)
def test_a_mistake_is_an_error_that_says_where(tmp_path, changes, message):
    (error,) = [each for each in Converted(read(tmp_path, **changes)).findings if each.severity == "error"]
    assert message in error.message


@pytest.mark.parametrize(
    ("cron", "code"),
    [("", "no-schedule"), ("0 0 3 ? * 2", "template-weekday-number"), ("daily", "schedule-untranslated")],
)
def test_a_doubtful_schedule_is_reported(tmp_path, cron, code):
    assert code in Converted(read(tmp_path, [FLOW | {"schedule": cron}])).codes


def test_csv_files_and_scripts_in_a_zip_give_the_same_estate(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("plan/a.csv", "\ufeffOur jobs;\r\n;\r\nSCHEDULE;工作流\r\n30 2 * * *;/sales/daily\r\n")
        archive.writestr("plan/b.csv", "workflow,node,type,code file\nsales\\daily,load,SQL,sql\\load.sql\n")
        archive.writestr("plan/sql/load.sql", "select 1;")
    assert read_source(tmp_path / "in.zip").workflows == read(tmp_path).workflows


def test_a_misspelt_header_is_never_passed_over(tmp_path):
    read(tmp_path)
    workbook = load_workbook(tmp_path / "in.xlsx")
    workbook["Workflows"]["C1"] = "Tiem zone"
    workbook.save(tmp_path / "in.xlsx")
    assert "Tiem zone were not read" in read_source(tmp_path / "in.xlsx").findings[0].message
    workbook["Dependencies"]["D1"] = "Upstraem node"
    workbook.save(tmp_path / "in.xlsx")
    with pytest.raises(InputError, match="Dependencies has no header row with the columns Workflow, Upstream node"):
        read_source(tmp_path / "in.xlsx")


def test_a_script_written_for_dataworks_gets_its_values_as_listed(tmp_path):
    script = {"type": "DIDE_SHELL", "code": 'bizdate=$1; echo "$bizdate $2"', "parameters": "z=$bizdate\na=$bizmonth"}
    result = Converted(read(tmp_path, nodes=[NODE | script]))
    assert (result.values("load"), result.errors) == ({"a": "$bizmonth", "z": "$bizdate"}, [])
    command = ["bash", "-c", result.nodes["load"].code, "load", "month", "day"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "day month\n"


@pytest.mark.parametrize("text", ["2027-01-31", "2027年1月31日", "20270131", "31/01/2027", "1/31/2027", "31 Jan 2027"])
def test_a_date_with_one_reading_is_read(text):
    assert moment(text, (23, 59, 59)) == "2027-01-31 23:59:59"


@pytest.mark.parametrize("text", ["02.03.2027", "Jan 2027", "46402", "27-01-31", "soon"])
def test_any_other_date_is_refused(text):
    with pytest.raises(ValueError, match="such as 2027-01-31"):
        moment(text, (0, 0, 0))


def test_a_rounded_number_or_a_failed_formula_is_an_error(tmp_path):
    estate = read(tmp_path, [FLOW | {"owner": "1.23457E+17"}], [NODE | {"datasource": "#N/A"}])
    (workflow,) = estate.workflows.values()
    assert [each.code for each in workflow.findings] == ["template-bad-row"] * 2


def typed(folder, schedule="manual", parameters="", kind="SHELL", upstream="a"):
    sheets = {
        "workflows": f'Workflow,Schedule,Parameters\nw,{schedule},"{parameters}"',
        "nodes": f"Workflow,Node,Type,Code\nw,a,SHELL,true\nw,b,SHELL,true\nw,c,{kind},select 1",
        "links": f'Workflow,Node,Upstream node\nw,c,"{upstream}"',
    }
    for name, text in sheets.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    result = Converted(read_source(folder))
    return result.workflows["w"], result.errors


@pytest.mark.parametrize("kind", ["Hive SQL", "spark-sql", "odps sql"])
def test_cells_as_people_type_them(tmp_path, kind):
    workflow, errors = typed(tmp_path, "0 0 3 * * ？ *", "a=1,2, b=$[yyyymmdd-1]，f=yyyymmdd,", kind, "a, b")
    assert (workflow.cron, errors) == ("00 00 03 * * ?", [])
    assert {each.name: each.value for each in workflow.parameters} == {
        "a": "1,2",
        "b": "$[yyyymmdd-1]",
        "f": "yyyymmdd",
    }
    assert (workflow.nodes[2].type, len(workflow.nodes[2].depends)) == ("ODPS_SQL", 2)


@pytest.mark.parametrize("value", ["yyyymmdd-1", "$yyyymmdd", "{yyyy-mm-dd}", "$(yyyymmdd-1)"])
def test_a_date_without_its_brackets_is_not_passed_as_text(tmp_path, value):
    assert typed(tmp_path, parameters=f"dt={value}")[1] == ["template-bad-row"]


def test_quartz_weekday_numbers_are_not_taken_for_ours(tmp_path):
    assert typed(tmp_path, "0 0 3 ? * 2 *")[1] == ["schedule-untranslated"]


def test_a_time_with_an_offset_is_moved_into_the_workflows_zone():
    assert moment("2027-01-30T20:00Z", (0, 0, 0)) == "2027-01-31 04:00:00"
    assert moment("2027-01-31 04:00 GMT+8", (0, 0, 0)) == "2027-01-31 04:00:00"
    assert moment("2027-01-31 04:00+08:00", (0, 0, 0), "UTC") == "2027-01-30 20:00:00"


def read_csvs(folder, nodes, dependencies):
    files = {"w.csv": "Workflow,Schedule\nw,manual", "n.csv": f"Workflow,Node,Type,Retries\n{nodes}"}
    estate = read_source(write(folder, files | {"d.csv": dependencies}))
    return estate, *estate.workflows.values()


def test_an_unquoted_comma_does_not_lose_an_upstream_silently(tmp_path):
    nodes = "w,a,VIRTUAL\nw,b,VIRTUAL\nw,c,VIRTUAL,,"
    _, workflow = read_csvs(tmp_path, nodes, "Workflow,Node,Upstream node\nw,c,a,b")
    (message,) = messages(workflow, "template-bad-row")
    assert message.startswith("d.csv, row 2: it has more cells than the header")


def test_an_empty_file_is_noticed(tmp_path):
    estate, _ = read_csvs(tmp_path, "w,a,VIRTUAL", "")
    assert [each[-14:] for each in messages(estate, "template-unread")] == ["d.csv is empty"]


def test_a_whole_number_may_have_a_point(tmp_path):
    _, workflow = read_csvs(tmp_path, "w,a,VIRTUAL,2.0", "Workflow,Upstream node")
    assert (workflow.nodes[0].retries, workflow.findings) == (2, ())
