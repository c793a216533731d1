"""Against each real Airflow that `make .venv-airflow-VERSION` has built."""

import json
import os
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from lhm_tui.sources.airflow.schedules import rule_of
from lhm_tui.sources.pipeline import read_source
from lhm_tui.timing.cron import next_runs
from tests.sources.airflow.exports import codes, output_of
from tests.sources.hadoop_support import AT, by_name, convert, edges, messages, nodes_that_run, values
from tests.support import ROOT

INSTALLS = sorted(ROOT.glob(".venv-airflow-*"))
HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif(not INSTALLS, reason="needs Airflow: make .venv-airflow-3.3.2")
# No DataWorks parameter can say "the working day before", or count days back from last month's first.
IRREGULAR = ("dates_workdays", "dates_monthly")


@pytest.fixture(scope="module", params=INSTALLS, ids=lambda each: each.name.rpartition("-")[2])
def airflow(request, tmp_path_factory):
    home, python = tmp_path_factory.mktemp("airflow"), request.param / "bin/python"
    dags = shutil.copytree(HERE / "dags", home / "dags")
    environment = {"PATH": os.defpath, "HOME": str(home), "AIRFLOW_HOME": str(home), "LANG": "C.UTF-8"}
    environment["AIRFLOW__CORE__LOAD_EXAMPLES"] = "False"

    def run(*words):
        return subprocess.run(words, cwd=home, env=environment, capture_output=True, text=True)

    for step in (
        (python, shutil.copy(HERE / "oracle.py", home), dags, "oracle.json"),
        (sys.executable, "-m", "lhm_tui", "airflow-script", "-o", "export_dags.py"),
    ):
        result = run(*step)
        assert result.returncode == 0, result.stderr[-2000:]
    export = run(python, "export_dags.py", "dags", "-o", "dags.json")
    assert (home / "dags.json").exists(), export.stderr
    oracle = json.loads((home / "oracle.json").read_text())
    (home / "serialized.json").write_text(json.dumps(oracle["serialized"]))
    estate = read_source(home / "dags.json")
    return SimpleNamespace(home=home, export=export, estate=estate, converted=convert(estate), **oracle)


def test_a_file_that_cannot_be_loaded_is_reported_by_the_script_and_by_lhm(airflow):
    assert airflow.export.returncode == 1
    assert "Not exported" in airflow.export.stderr
    (message,) = messages(airflow.estate, "airflow-import-error")
    assert "broken.py" in message and "no such table list" in message


def test_runs_start_when_airflow_would_start_them(airflow):
    assert len(airflow.dags) >= 7
    for name, expected in airflow.dags.items():
        ours = next_runs(airflow.converted[name].trigger, datetime(2027, 1, 1), 5000)
        assert ours == [datetime.fromisoformat(each) for each in expected["runs"]], name


@pytest.mark.parametrize("export", ["dags.json", "serialized.json"])
def test_commands_print_what_airflow_renders(airflow, export):
    converted, compared = convert(read_source(airflow.home / export), variables={"region": "east"}), 0
    for name, expected in airflow.dags.items():
        workflow = converted[name]
        held = {each.node: each.message for each in workflow.findings if each.severity == "error" and each.node}
        if name not in IRREGULAR:
            assert [each for each in held.values() if export == "dags.json" or "pendulum" not in each] == [], name
        zone = next_runs(workflow.trigger, datetime(2027, 1, 1), 1)[0].tzinfo
        for moment, commands in expected["commands"].items():
            at = datetime.fromisoformat(moment).astimezone(zone)
            for node in (node for node in workflow.nodes if node.id not in held):
                assert f'echo "{output_of(node, at)}"' == commands[node.name], (name, moment)
                compared += 1
    assert compared > 300


def test_serialized_dags_have_the_same_tasks_edges_and_schedules(airflow):
    def shape(estate):
        dags = estate.workflows.values()
        return {each.name: (by_name(each.nodes).keys(), each.cron and rule_of(each.cron, AT)) for each in dags}

    serialized = read_source(airflow.home / "serialized.json")
    assert shape(serialized) == shape(airflow.estate)
    assert edges(by_name(serialized.workflows.values())["branching"]) == {
        *(("choose", arm) for arm in ("monthly", "usual")),
        *((arm, "after") for arm in ("monthly", "usual")),
    }


def test_subclasses_template_files_frozen_dates_and_passwords(airflow):
    workflow = airflow.converted["upstream"]
    load = by_name(workflow.nodes)["load"]
    day = "2028-03-01" if airflow.major == 3 else "2028-02-29"
    assert output_of(load, datetime(2028, 3, 1, 1)) == f"loading {day}"
    assert (load.retries, load.timeout) == (2, 30)
    assert codes(workflow) == {"own": {"unsupported-type"}, "frozen": {"airflow-frozen-date", "secret-removed"}}
    assert "hunter2" not in repr(airflow.estate)
    assert (airflow.home / "dags.json").stat().st_mode & 0o077 == 0


def test_sensors_wait_for_the_run_that_their_delta_names(airflow):
    workflow, load = airflow.converted["downstream"], by_name(airflow.converted["upstream"].nodes)["load"]
    links = {node.name: [(each.output, each.type) for each in node.depends] for node in workflow.nodes}
    assert links["wait_2"] == [(load.id, "Normal")]
    assert links["wait_26"] == [(load.id, "CrossCycleDependsOnOtherNode")]
    assert codes(workflow) == {"wait_5": {"airflow-sensor-run"}}


def test_a_function_runs_with_its_imports_constants_helpers_and_dates(airflow):
    workflow = airflow.converted["functions"]
    day = "2028-03-01" if airflow.major == 3 else "2028-02-29"
    printed = output_of(by_name(workflow.nodes)["describe"], datetime(2028, 3, 1, 3))
    assert json.loads(printed) == [f"ods.t_{day.replace('-', '')}", day, day.replace("-", "")]
    assert codes(workflow) == {"stamp": {"unsupported-type"}, "pull": {"unsupported-type"}}


def test_a_paused_dag_stays_paused_and_its_branch_is_kept(airflow):
    workflow = airflow.converted["branching"]
    assert {node.run_mode for node in workflow.nodes} == {"Pause"}
    assert codes(workflow) == {}
    assert len(values(by_name(workflow.nodes)["choose"])) == 1
    ran = nodes_that_run(workflow) & {"monthly", "usual", "after"}
    assert ran == {"monthly" if airflow.major == 3 else "usual", "after"}


def test_assets_and_mapped_tasks(airflow):
    if airflow.major == 1:
        pytest.skip("Airflow 1.10 has neither")
    consumer, producer = airflow.converted["consumer"], airflow.converted["producer"]
    assert (consumer.cron, [each.output for each in consumer.depends]) == (producer.cron, [producer.nodes[0].id])
    nodes = by_name(consumer.nodes)
    assert [output_of(nodes[name]) for name in ("echo_0", "echo_1", "double_0", "double_1")] == ["a", "b", "2", "4"]
    assert codes(consumer) == {"later": {"unsupported-type"}}
