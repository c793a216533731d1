"""Ledgers of format 1, each dumped after its run was killed. They are never regenerated."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lhm_tui.files.state import state_folder
from tests.dataworks.rig import IMPORT, running_rig
from tests.tables.lab import DuckLab, orders

STORED = Path(__file__).parent


def restore(dump, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(dump)


@pytest.fixture
def rig(tmp_path):
    """Four workflows were deployed. An update of etl/b and etl/c was killed just before etl/b arrived."""
    shutil.copytree(STORED / "submit-1" / "workflows", tmp_path / "rig" / "workflows")
    restore((STORED / "submit-1" / "ledger.sql").read_text(), state_folder("targets", "rig-10000") / "ledger.sqlite")
    with running_rig(tmp_path) as running:
        yield running


def statuses(result):
    return {each["path"]: each["status"] for each in json.loads(result.stdout)["workflows"]}


def test_a_submit_ledger_shows_its_last_run_and_what_that_replaced(rig, lhm):
    shown = lhm("status", "-c", rig.config, "--json", status=1)
    assert json.loads(shown.stdout)["state"] == "interrupted"
    assert statuses(shown) == {"etl/a": "unchanged", "etl/b": "stopped", "etl/c": "stopped", "etl/d": "unchanged"}
    saved = json.loads(lhm("rollback", "-c", rig.config, "--list", "--json").stdout)
    assert [(each["run"], each["replaced"]) for each in saved] == [("2", "etl/b")]


def test_a_submit_resumes_from_its_ledger_and_is_rolled_back_as_one(rig, lhm):
    package = shutil.copy(STORED / "submit-1" / "package.zip", rig.sandbox.folder)
    result = lhm("write", "-c", rig.config, "-f", package, "-o", "out.zip", "--accept", "all", "--deploy", "--json")
    assert statuses(result) == {"etl/a": "unchanged", "etl/b": "deployed", "etl/c": "deployed", "etl/d": "unchanged"}
    assert (rig.calls[IMPORT], rig.calls["CreatePipelineRun"]) == (1, 2)
    assert statuses(lhm("rollback", "-c", rig.config, "--json")) == {"etl/b": "done", "etl/c": "done"}
    assert {code for each in rig.state().values() for _, code in each["code"]} == {"select 1;"}


@pytest.fixture
def duck(tmp_path):
    """Two tables were copied and verified. Then all orders changed, and the next copy was killed after dt=d1."""
    lab, folder = orders(DuckLab(tmp_path)), tmp_path.resolve()
    lab.source("CREATE TABLE ods.users AS SELECT 1 AS id, '张三' AS name")
    lab.target(
        f"ATTACH '{folder}/source.duckdb' AS old (READ_ONLY)",
        *(f"CREATE TABLE lake.{name} AS FROM old.ods.{name}" for name in ("orders", "users")),
        "UPDATE lake.orders SET amount = 0 WHERE dt = 'd1'",
    )
    lab.source("UPDATE ods.orders SET amount = 0")
    name = hashlib.blake2b(f"{folder}/target.duckdb".encode(), digest_size=10).hexdigest()
    dump = (STORED / "tables-1.sql").read_text().replace("{folder}", str(folder))
    restore(dump, state_folder("tables") / f"{name}.sqlite")
    return lab


def test_a_table_ledger_keeps_its_history_and_snapshots(duck):
    assert [(run["command"], run["state"], len(run["items"])) for run in duck.items("history")] == [
        ("explore", "done", 2),
        ("copy", "done", 4),
        ("verify", "done", 2),
        ("copy", "interrupted", 4),
    ]
    assert [table["status"] for table in duck.items("explore")] == ["unchanged", "unchanged"]


def test_a_copy_resumes_from_its_ledger_and_knows_the_rows_as_its_own(duck):
    assert duck.steps("copy") == {("orders", "dt=d2", "replace"), ("orders", "dt=d3", "replace")}
    duck.assert_same("orders")
