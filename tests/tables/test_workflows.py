"""The tables that a package's workflows read, on the command line and on the Tables screen."""

import json
import time

import pytest

from lhm_tui.model import Stage
from lhm_tui.package.store import write_package
from tests.support import make_estate, make_node, make_workflow
from tests.tables.lab import orders
from tests.tui.driver import desk
from tests.tui.terminal import LHM, Terminal


@pytest.fixture
def package(duck):
    orders(duck).source("CREATE TABLE ods.users AS SELECT 1 AS id", 'CREATE TABLE ods."[/tmp]" AS SELECT 1 AS id')
    code = {
        "daily": "INSERT OVERWRITE TABLE ods.sums SELECT * FROM ODS.Orders",
        "renamed": "SELECT * FROM lake.orders JOIN ods.sums USING (id)",
        "stranger": "SELECT * FROM crm.people",
        "retired": "SELECT * FROM ods.users",
    }
    workflows = [
        make_workflow(name, [make_node(name, "load", code=text)], excluded=name == "retired")
        for name, text in code.items()
    ]
    write_package(make_estate(*workflows, stage=Stage.CONVERTED), duck.folder / "package.zip")
    return duck.folder / "package.zip"


def test_a_package_gives_the_scope_and_learns_what_is_verified(duck, package, lhm):
    def waiting():
        return {
            each["path"] for each in json.loads(duck.lhm("workflows", package, "--json", status=1)) if not each["ready"]
        }

    offered = lhm("tables", "scope", package).stdout
    assert offered.split() == ["database,table", "crm,people", "lake,orders", "ods,orders", "ods,sums"]
    assert waiting() == {"daily", "renamed", "stranger"}
    assert {table for table, *_ in duck.steps("copy", "--package", package)} == {"orders"}
    assert waiting() == {"stranger"}
    duck.source("UPDATE ods.orders SET amount = 0 WHERE dt < 'd3'")
    duck.lhm("explore")
    assert "changed since" in duck.lhm("workflows", package, status=1)
    duck.lhm("verify", "--only", "orders", "--mode", "count")
    duck.lhm("copy", partitions={"ods.orders": ["dt=d1"]})
    assert "daily" in waiting()
    duck.lhm("copy", partitions={"ods.orders": ["dt=d2"]})
    assert waiting() == {"stranger"}
    duck.target("DELETE FROM lake.orders WHERE id = 1")
    duck.lhm("verify", status=1)
    duck.lhm("copy", partitions={"ods.orders": ["dt=d2"]})
    assert "daily" in waiting()


def test_a_table_whose_target_went_to_another_source_is_no_longer_verified(duck, package):
    duck.lhm("copy")
    duck.source("CREATE SCHEMA b", "CREATE TABLE b.orders AS FROM ods.orders LIMIT 1")
    duck.lhm("copy", "--overwrite", databases={"b": "lake"})
    states = {each["path"]: each["tables"] for each in duck.items("workflows", package, status=1)}
    assert states["daily"] == {"ods.orders": "not copied"}


def test_an_export_that_was_never_converted_gives_its_tables_too(lhm, tmp_path):
    (tmp_path / "load.job").write_text("type=hive\nhive.query=INSERT OVERWRITE TABLE dw.b SELECT * FROM ods.a\n")
    assert lhm("tables", "scope", tmp_path / "load.job").stdout.split() == ["database,table", "ods,a"]


async def test_the_screen_copies_and_overwrites_only_when_told(duck, package):
    duck.target('CREATE TABLE lake."[/tmp]" AS SELECT 2 AS id')
    async with desk(package, size=(80, 24), scenario=duck.write()) as ui:
        await ui.keys("8", "r", "enter")
        await ui.until("no run yet")
        await ui.keys("r", "y")
        await ui.until("copy failed  4 done, 1 conflict")
        assert "conflict  ods.[/tmp]" in ui.text()
        await ui.keys("r", "O")
        await ui.until("copy done  1 done")
        await ui.keys("w")
        await ui.until("Lacking data: 1 of 3")
        assert "not in scope       crm.people" in ui.text()
        await ui.keys("h", "down", "enter", "/", *"d2", "enter")
        assert "dt=d2" in ui.text()
        assert "dt=d1" not in ui.text()
    duck.assert_same('"[/tmp]"')


async def test_the_screen_shows_why_a_run_did_not_start(duck):
    async with desk(None, scenario=duck.write(databases=["nowhere"])) as ui:
        await ui.keys("p")
        await ui.until("plan failed")
        assert "nowhere" in ui.text()


def test_a_copy_outlives_its_terminal_and_can_be_stopped(duck):
    def latest_state(other_than):
        while (state := duck.items("history")[-1]["state"]) == other_than:
            time.sleep(0.1)
        return state

    duck.source("CREATE TABLE ods.t AS FROM range(1000)")
    slow = {"mode": "custom", "sql": "SELECT count(*) FROM {table}, range(1000000000000) r(i) WHERE hash(i) = 1"}
    duck.scenario |= {"verify": {"rules": [slow]}, "parameters": {"threads": 1}, "concurrency": 1}
    try:
        with Terminal([*LHM, "-c", duck.write()], size=(80, 24)) as terminal:
            terminal.until("no run yet")
            terminal.send("ry", then="verifying")
            terminal.send("?", then="Copy this table only")
        assert latest_state(other_than="") == "running"
    finally:
        duck.lhm("stop")
    assert latest_state(other_than="running") == "stopped"
    assert duck.target("SELECT count(*) FROM lake.t") == [(0,)]
