import asyncio
import time

from lhm_tui.files.state import state_folder
from lhm_tui.model import DataSource, stable_id
from lhm_tui.package.store import write_package
from lhm_tui.review import Edit
from tests.dataworks.estates import chain, with_node
from tests.dataworks.rig import IMPORT
from tests.support import make_estate, make_workflow
from tests.tui.driver import desk
from tests.tui.terminal import ENTER, LHM, Terminal


def packaged(tmp_path, estate):
    write_package(estate, tmp_path / "in.zip")
    return tmp_path / "in.zip"


async def test_plan_confirm_fail_retry_and_deploy(rig, tmp_path):
    rig.behaviour.failing = {"etl/b"}
    async with desk(packaged(tmp_path, chain()), size=(80, 24), writer=rig.config) as ui:
        await ui.keys("5")
        assert "SANDBOX  Plan: 4 create" in ui.text()
        await ui.keys("enter")
        assert "Submit 4 workflows to sandbox" in ui.text()
        await ui.keys("enter")
        assert not rig.calls[IMPORT]
        await ui.keys("enter", "y")
        await ui.until("finished")
        assert "2 done, 1 failed, 1 held" in ui.text()
        assert "told to refuse" in ui.text()
        rig.behaviour.failing = set()
        await ui.keys("R")
        await ui.keys("y")
        await ui.until("2 / 2  2 done")
        await ui.until("finished")
        await ui.keys("D")
        await ui.keys("y")
        await ui.until("4 deployed")
        await ui.until("finished")


async def test_a_conflict_is_shown_settled_and_rolled_back(rig, tmp_path):
    await asyncio.to_thread(rig.submit, chain())
    with rig.editing("etl/d") as body:
        body["nodes"][0]["script"]["content"] = "select '$[yyyy-mm-dd-1]' [/b];"
    async with desk(packaged(tmp_path, chain()), writer=rig.config) as ui:
        await ui.keys("5")
        await ui.keys("j")
        assert "+select '$[yyyy-mm-dd-1]' [/b];" in ui.text()
        await ui.keys("f", "k")
        assert "1 keep" in ui.text()
        await ui.keys("f", "o", "enter", "y")
        await ui.until("finished")
        assert rig.state()["etl/d"]["code"] == [("load", "select 1;")]
        await ui.keys("B", "y")
        await ui.until("1 / 1  1 done")
        await ui.until("finished")
    assert "yyyy" in rig.state()["etl/d"]["code"][0][1]


async def test_a_filter_narrows_the_plan_and_changed_inputs_refuse_it(rig, tmp_path):
    rig.behaviour.strict = True
    estate = with_node(chain(), "etl/a", datasource=DataSource(name="absent"))
    async with desk(packaged(tmp_path, estate), writer=rig.config) as ui:
        await ui.keys("/", *"etl/b", "enter", "5")
        assert "Plan: 2 held" in ui.text()
        await ui.keys("j", "f", "y")
        assert "Plan: 2 create" in ui.text()
        ui.app.review.edit("Describe", [Edit(stable_id("etl/b"), "", "description", "new")])
        await ui.keys("enter")
        assert "The package has been edited" in ui.text()
        await ui.keys("y")
        rig.configure({"qps.limit": 100})
        await ui.keys("enter")
        assert "The writer config" in ui.text()
    assert not rig.calls[IMPORT]


async def test_a_finished_run_is_shown_only_to_its_own_package(rig, tmp_path, lhm):
    write_package(with_node(chain(), "etl/d", code="select 2;"), tmp_path / "later.zip")
    await asyncio.to_thread(lhm, "write", "-c", rig.config, "-f", packaged(tmp_path, chain()).name, "-o", "out.zip")
    for name, shown in (("in.zip", "4 / 4  4 done"), ("later.zip", "Plan: 1 update, 3 unchanged")):
        async with desk(tmp_path / name, writer=rig.config) as ui:
            await ui.keys("5")
            assert shown in ui.text()


async def test_without_a_config_the_sandbox_is_offered(tmp_path):
    async with desk(packaged(tmp_path, chain())) as ui:
        await ui.keys("5")
        assert "Rehearse on the sandbox" in ui.text()
        await ui.keys("y")
        assert "-> sandbox" in ui.text()
        assert "4 create" in ui.text()
    (state_folder("sandbox") / "writer.json").unlink()


def test_a_submit_outlives_its_terminal_and_is_followed_on_reopening(rig, tmp_path):
    rig.configure({"qps.limit": 20})
    rig.behaviour.job_seconds = 0.3
    estate = make_estate(*(make_workflow(f"w{it}", after=[f"w{it - 5}"] * (it >= 5)) for it in range(1500)))
    command = [*LHM, packaged(tmp_path, estate), "-c", rig.config]
    with Terminal(command) as terminal:
        terminal.until("w0")
        terminal.send("5", then="1,500 create")
        terminal.send(ENTER + "y", then="calls/s")
    sent = rig.calls[IMPORT]
    with Terminal(command) as terminal:
        terminal.until("w0")
        terminal.send("5", then="calls/s")
        # Opening the screen paints all of it, which is not the live traffic that is measured here.
        opened = time.monotonic()
        while time.monotonic() - opened < 2:
            terminal.read(0.1)
        before, started = len(terminal.received), time.monotonic()
        while time.monotonic() - started < 3:
            terminal.read(0.1)
        assert (len(terminal.received) - before) / (time.monotonic() - started) < 5000
        assert rig.calls[IMPORT] > sent
        terminal.send(" ", then="paused")
        terminal.send("xy")
        terminal.until("Stopped on request")
        while terminal.read(1):
            pass
        assert not terminal.read(1.5)
    assert 0 < len(rig.store.records) < 1500
