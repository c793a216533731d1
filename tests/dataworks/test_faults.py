"""Whatever the service and the machine do, the same command ends in the state of a clean run."""

import random
import shutil
import ssl
import subprocess
import sys
import threading
import time
from bisect import bisect_left
from dataclasses import replace

import httpx
import pytest

from lhm_tui.dataworks import failures
from lhm_tui.dataworks.credentials import make_credentials
from lhm_tui.dataworks.failures import Cause, HaltError
from lhm_tui.dataworks.sandbox.behaviour import Fault
from lhm_tui.dataworks.sandbox.server import Sandbox
from lhm_tui.package.store import write_package
from tests.dataworks.estates import chain, tangle, with_node
from tests.dataworks.rig import IMPORT, Rig, running_rig
from tests.support import make_estate, make_workflow

READINGS = [{"replace_ids": ids, "keep_absent_nodes": nodes} for ids in (False, True) for nodes in (False, True)]
SETTLED = {"done", "unchanged"}


def edited():
    return with_node(with_node(tangle(), "etl/b", code="select 2;"), "loop/x", code="select 3;")


def meaning(rig):
    state = rig.state()
    # The join's code names an id, which differs from one sandbox to the next.
    assert rig.nodes("top")["call"]["id"] in state["top"].pop("code")[1][1]
    return state


def clean_run(tmp_path):
    with running_rig(tmp_path, "clean", strict=True) as rig:
        assert set(rig.submit(edited()).values()) == {"done"}
        return meaning(rig)


@pytest.mark.parametrize(
    ("faults", "reading"),
    [({fault: 0.15}, READINGS[-1]) for fault in Fault] + [(dict.fromkeys(Fault, 0.04), each) for each in READINGS],
    ids=[*Fault, *(f"all-{number}" for number in range(len(READINGS)))],
)
def test_faults_end_in_the_state_of_a_clean_run(tmp_path, faults, reading):
    with running_rig(tmp_path, strict=True, faults=faults, seed=len(faults) + sum(reading.values()), **reading) as rig:
        rig.configure({"timeout.seconds": 0.6})
        for estate in (tangle(), edited()):
            for _ in range(12):
                if (statuses := set(rig.submit(estate).values())) <= SETTLED:
                    break
                assert "conflict" not in statuses, rig.rows
            assert statuses <= SETTLED
        assert meaning(rig) == clean_run(tmp_path)
        assert len(rig.store.records) == len(tangle().workflows)


def test_a_lost_reply_is_looked_into_and_not_sent_again(rig):
    rig.behaviour.replace_ids = True
    rig.sandbox.gate.admit = lambda _: Fault.LOST_REPLY if rig.sandbox.calls[-1].action == IMPORT else None
    assert set(rig.submit(chain()).values()) == {"done"}
    assert rig.calls[IMPORT] == 4


def test_a_deployment_whose_reply_is_lost_is_found_and_not_repeated(rig):
    rig.sandbox.gate.admit = lambda _: Fault.LOST_REPLY if rig.sandbox.calls[-1].action == "CreatePipelineRun" else None
    assert rig.submit(make_estate(make_workflow("w")), deploy=True) == {"w": "deployed"}
    assert rig.calls["CreatePipelineRun"] == 1


def test_a_deployment_that_a_kill_cut_off_is_found_and_not_repeated(rig, lhm, tmp_path):
    write_package(make_estate(make_workflow("w")), tmp_path / "in.zip")
    arguments = ["write", "-c", str(rig.config), "-f", "in.zip", "-o", "out.zip", "--deploy"]
    with subprocess.Popen([sys.executable, "-m", "lhm_tui", *arguments], cwd=tmp_path) as run:
        rig.sandbox.gate.admit = lambda _: run.kill() if rig.sandbox.calls[-1].action == "CreatePipelineRun" else None
    assert run.returncode < 0
    assert lhm(*arguments).stdout.split() == ["deployed", "w"]
    assert rig.calls["CreatePipelineRun"] == 1


@pytest.mark.parametrize("reading", [READINGS[0], READINGS[-1]])
def test_after_kills_the_same_command_finishes_the_job(tmp_path, lhm, reading):
    moments = random.Random(sum(reading.values()))
    with running_rig(tmp_path, strict=True, job_seconds=0.1, latency=0.02, **reading) as rig:
        arguments = ["write", "-c", rig.config, "-f", "in.zip", "-o", "out.zip", "--accept", "all"]
        for estate, kills in ((tangle(), 2), (edited(), 1)):
            write_package(estate, tmp_path / "in.zip")
            for _ in range(kills):
                rig.sandbox.calls.clear()
                more = moments.randrange(5)
                command = [sys.executable, "-m", "lhm_tui", *map(str, arguments)]
                with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
                    while run.poll() is None and IMPORT not in [it.action for it in rig.sandbox.calls[: -more or None]]:
                        time.sleep(0.002)
                    run.kill()
                    assert b"conflict" not in run.stdout.read()
            lhm(*arguments)
        assert meaning(rig) == clean_run(tmp_path)
        assert set(rig.submit(edited()).values()) == {"unchanged"}


def test_no_second_holds_more_calls_than_the_limit(rig):
    rig.configure({"qps.limit": 12, "timeout.seconds": 30})
    rig.behaviour.faults = {Fault.THROTTLE: 0.05}
    # Some calls are slow on the way, and arrive among those of the next second.
    threading.Timer(0.5, vars(rig.behaviour).update, [{"latency": 1.4}]).start()
    threading.Timer(1.0, vars(rig.behaviour).update, [{"latency": 0}]).start()
    assert set(rig.submit(make_estate(*(make_workflow(f"w{number}") for number in range(12)))).values()) == {"done"}
    times = [call.at for call in rig.sandbox.calls]
    assert max(bisect_left(times, start + 1) - index for index, start in enumerate(times)) <= 12


def test_a_limit_above_the_editions_still_gets_there(rig):
    rig.behaviour.qps = 8
    rig.configure({"qps.limit": 40})
    assert set(rig.submit(chain()).values()) == {"done"}


def test_a_spent_daily_quota_stops_the_run_at_once(rig):
    rig.behaviour.daily_quota = 8
    rig.configure({"qps.limit": 10})
    assert "stopped" in rig.submit(chain()).values()
    assert "tomorrow" in rig.run.message
    assert len(rig.sandbox.calls) <= 11
    rig.behaviour.daily_quota = None
    assert set(rig.submit(chain()).values()) <= SETTLED


@pytest.mark.parametrize(
    ("trouble", "advice"), [({"secret": "other"}, "secret"), ({"clock_offset": 3600}, "60 minutes behind")]
)
def test_a_bad_key_or_clock_stops_at_the_first_call(rig, trouble, advice):
    vars(rig.behaviour).update(trouble)
    with pytest.raises(HaltError, match=advice):
        rig.plan(chain())
    assert len(rig.sandbox.calls) == 1


def test_a_key_that_may_not_import_stops_the_run(rig):
    rig.behaviour.refused = {IMPORT}
    assert "done" not in rig.submit(chain()).values()
    assert "AliyunDataWorksFullAccess" in rig.run.message


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_https_is_verified(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    sandbox = Sandbox(tmp_path / "sandbox")
    sandbox.socket = context.wrap_socket(sandbox.socket, server_side=True)
    with sandbox:
        rig = Rig(sandbox)
        rig.target = replace(rig.target, url=sandbox.url.replace("http", "https"))
        with pytest.raises(HaltError, match="certificate is not trusted"):
            rig.plan(chain())
        assert not sandbox.calls
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert rig.plan(chain()).totals == "4 create"


def test_a_closed_port_is_named(tmp_path):
    with running_rig(tmp_path) as rig:
        rig.target = replace(rig.target, timeout=0.5)
    with pytest.raises(HaltError, match="cannot be reached"):
        rig.plan(chain())


@pytest.mark.parametrize(
    ("status", "content", "headers", "cause"),
    [
        (429, b"", {}, Cause.THROTTLED),
        (400, b'{"code": 9990020002, "message": "x"}', {}, Cause.THROTTLED),
        (200, b'{"Code": "1", "Message": "Throttling.User", "RequestId": "r"}', {}, Cause.THROTTLED),
        (503, b"<Error><Code>Throttling.System</Code></Error>", {}, Cause.THROTTLED),
        (400, b'{"Code": "x"}', {"x-acs-retry-after": "20"}, Cause.THROTTLED),
        (400, b'{"Code": "9990040001"}', {}, Cause.MAYBE_THROTTLED),
        (502, b"<html>", {}, Cause.UNCERTAIN),
        (200, b'{"AsyncJ', {}, Cause.UNCERTAIN),
        (302, b"", {"location": "/login"}, Cause.REFUSED),
        (400, b'{"Code": "58014884415"}', {}, Cause.REFUSED),
    ],
)
def test_each_form_of_refusal_is_understood(status, content, headers, cause):
    response = httpx.Response(status, content=content, headers=headers)
    body = failures.parse_reply(response)
    assert failures.is_failure(response, body)
    assert failures.failure("Call", response, body, make_credentials("id", "secret", "", "test")).cause is cause
