import json
import os
import shlex
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from lhm_tui.dataworks.board import Board
from lhm_tui.dataworks.database import Database
from lhm_tui.dataworks.target import SANDBOX_KEY_ID
from lhm_tui.model import Severity, Stage, finding, stable_id
from lhm_tui.package.spec import to_spec
from lhm_tui.package.store import write_package
from lhm_tui.review import Edit, Review, submitting
from lhm_tui.review.submit_process import start_submit
from tests.dataworks.estates import chain, changed, with_node
from tests.dataworks.rig import IMPORT
from tests.package.helpers import rezip
from tests.package.vendor_fixture import vendor_files
from tests.support import make_estate, make_workflow, sample_cases


@pytest.fixture
def write(lhm, rig, tmp_path):
    def run(estate, *flags, status=0):
        write_package(estate, tmp_path / "in.zip")
        return lhm("write", "-c", rig.config, "-f", "in.zip", *flags, status=status)

    return run


def test_plan_write_and_roll_back(write, lhm, rig, tmp_path):
    error = finding("workflow-cycle", "stands for any error", workflow=stable_id("etl/b"), severity=Severity.ERROR)
    estate = changed(chain(), "etl/b", findings=(error,))
    plan = json.loads(write(estate, "--plan", "--json", status=1).stdout)
    assert [each["action"] for each in plan["workflows"]] == ["create", "held", "held", "create"]
    assert not rig.store.records

    write(estate, "-o", "out.zip", "-t", "dw-newide-writer", "--accept", "workflow-cycle")
    output = Review.open(tmp_path / "out.zip").estate
    result = output.results[stable_id("etl/c")]
    assert (output.stage, result.status, result.remote_id) == (Stage.WRITTEN, "done", rig.body("etl/c")["id"])
    assert result.request_id

    edited = with_node(chain(), "etl/d", code="select 2;")
    assert "+select 2;" in write(edited, "--diff").stdout
    write(edited, "-o", "out.zip", "--only", "etl/d")
    assert "etl/d" in lhm("rollback", "-c", rig.config, "--list").stdout
    lhm("rollback", "-c", rig.config)
    assert rig.state()["etl/d"]["code"] == [("load", "select 1;")]


def test_a_rollback_reaches_past_the_latest_submit_only_when_told(write, lhm, rig):
    write(chain(), "-o", "out.zip")
    write(with_node(chain(), "etl/d", code="select 2;"), "-o", "out.zip")
    write(make_estate(make_workflow("other/new")), "-o", "out.zip")
    assert "add --run 2" in lhm("rollback", "-c", rig.config, status=1).stderr
    assert rig.state()["etl/d"]["code"] == [("load", "select 2;")]
    lhm("rollback", "-c", rig.config, "--run", "2")
    assert rig.state()["etl/d"]["code"] == [("load", "select 1;")]


def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_sent(lhm, rig, tmp_path):
    (tmp_path / "specs").mkdir()
    spec = json.dumps(to_spec(make_workflow("whole")))
    (tmp_path / "specs/whole.json").write_text(spec)
    (tmp_path / "specs/cut.json").write_text(spec[:-40])
    command = ("write", "-c", rig.config, "-f", "specs")
    assert "cut.json" in lhm(*command, "--plan", status=1).stderr
    assert "cut.json" in lhm(*command, "-o", "out.zip", status=1).stderr
    assert list(rig.store.paths) == ["whole"]
    lhm(*command, "-o", "out.zip", "--accept", "all")


def test_a_package_that_needs_conversion_is_refused_with_the_command(write, rig):
    said = write(replace(chain(), engine="azkaban"), "--plan", status=1).stderr
    assert "lhm convert -f in.zip -o in_ConverterOutput.zip" in said
    assert not rig.sandbox.calls


def test_a_vendors_package_is_submitted_only_if_it_is_understood(lhm, rig, tmp_path):
    arguments = ("write", "-c", rig.config, "-f", "in.zip", "-o", "my out.zip", "--accept", "all")
    rezip(vendor_files(with_spec=False), tmp_path / "in.zip", "")
    said = lhm(*arguments, status=1).stderr
    files = ["-c", str(rig.config), "-f", str(tmp_path / "in.zip"), "-o", str(tmp_path / "my out.zip")]
    assert shlex.split(said.splitlines()[-1]) == ["sh", "./bin/run.sh", "write", *files, "-t", "dw-newide-writer"]
    assert not rig.sandbox.calls

    rezip(vendor_files(with_spec=True), tmp_path / "in.zip", "")
    lhm(*arguments)
    assert rig.body("sales/orders")["description"] == "from the report"
    assert {each.status for each in Review.open(tmp_path / "my out.zip").estate.results.values()} == {"done"}


def test_the_secret_is_in_no_output_or_file(lhm, rig, tmp_path, monkeypatch):
    secret, token = "S3cr3t/Value+", "T0ken/Value+"
    config = json.loads(rig.config.read_text())
    config["schedule_datasource"]["properties"] |= {"ak": "", "sk": ""}
    rig.config.write_text(json.dumps(config))
    for name, value in {"ACCESS_KEY_ID": SANDBOX_KEY_ID, "ACCESS_KEY_SECRET": secret, "SECURITY_TOKEN": token}.items():
        monkeypatch.setenv(f"ALIBABA_CLOUD_{name}", value)
    write_package(chain(), tmp_path / "in.zip")
    arguments = ("write", "-c", rig.config, "-f", "in.zip", "-o", "out.zip")
    refused = lhm(*arguments, status=1)
    assert "'x-acs-security-token': '***'" in refused.stderr
    rig.behaviour.secret, rig.behaviour.failing = secret, {"etl/b"}
    crash = "import httpx; httpx.AsyncClient.request = None; from lhm_tui.cli import main; main()"
    crashed = subprocess.run(
        [sys.executable, "-c", crash, *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True
    )
    assert "Traceback" in crashed.stderr
    runs = [refused, crashed, lhm(*arguments, status=1)]

    files = [it for root in (tmp_path, Path(os.environ["XDG_STATE_HOME"])) for it in root.rglob("*") if it.is_file()]
    with zipfile.ZipFile(tmp_path / "out.zip") as output:
        contents = [*map(output.read, output.namelist()), *map(Path.read_bytes, files)]
    contents += [(run.stdout + run.stderr).encode() for run in runs]
    assert not [each for each in contents if b"S3cr3t" in each or b"T0ken" in each]


def wait_for(board, condition):
    while board.refresh() is not None and not (board.run and condition()):
        time.sleep(0.02)


def long_chain():
    return make_estate(*(make_workflow(f"w{it}", after=[f"w{it - 1}"][:it]) for it in range(60)))


def test_a_detached_submit_is_paused_resumed_and_stopped(lhm, rig, tmp_path):
    rig.behaviour.job_seconds = 0.5
    estate = long_chain()
    start_submit(rig.target, None, estate, rig.plan(estate), tmp_path / "out.zip")
    with closing(Database(rig.target)) as database:
        board = Board(database)
        assert "paused" in lhm("status", "-c", rig.config, "--pause").stderr
        time.sleep(1)
        wait_for(board, lambda: {row.status for row in board.rows.values()} <= {"done", "queued"})
        sent = rig.calls[IMPORT]
        time.sleep(0.5)
        assert rig.calls[IMPORT] == sent
        board.ask("")
        wait_for(board, lambda: rig.calls[IMPORT] > sent)
    report = json.loads(lhm("status", "-c", rig.config, "--stop", "--wait", "--json", status=1).stdout)
    assert {each["status"] for each in report["workflows"]} == {"done", "stopped"}
    results = Review.open(tmp_path / "out.zip").estate.results.values()
    assert sum(each.status == "done" for each in results) == len(rig.store.records)


def test_an_interrupt_lets_what_is_in_flight_finish(rig, tmp_path):
    rig.behaviour.job_seconds = 0.3
    write_package(long_chain(), tmp_path / "in.zip")
    command = [sys.executable, "-m", "lhm_tui", "write", "-c", rig.config, "-f", "in.zip", "-o", "out.zip"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        while not rig.calls[IMPORT] and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGTERM)
        printed, said = run.communicate()
    assert (run.returncode, printed.count("done")) == (1, rig.calls[IMPORT])
    assert "carries on from here" in said


@pytest.mark.parametrize("case", sample_cases("dataworks-spec"), ids=lambda case: case["case"])
def test_each_public_spec_lands_with_its_edit(shared, rig, case, tmp_path):
    rig.behaviour.replace_ids = True
    review = Review.open(shared / "samples" / case["case"])
    [workflow] = review.workflows.values()
    review.edit("Describe", [Edit(workflow.id, "", "description", "reviewed")])
    request = vars(submitting.request_for(review, accept=["all"]))
    assert rig.submit(review.estate, **request) == {workflow.path: "done"}
    assert not rig.rows[workflow.path].detail
    body = rig.body(workflow.path)
    assert (body["description"], len(body["nodes"])) == ("reviewed", int(case["tasks"]))
    review.save(tmp_path / "saved.zip")
    assert rig.submit(Review.open(tmp_path / "saved.zip").estate, **request) == {workflow.path: "unchanged"}
