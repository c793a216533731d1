"""Whose data is in the target, and what a copy may do to it."""

import csv
from contextlib import closing

import pytest

from lhm_tui.tables import job
from lhm_tui.tables.batches import subtasks
from lhm_tui.tables.places import state_file
from lhm_tui.tables.plan import plan
from lhm_tui.tables.request import Request
from lhm_tui.tables.scenario import Scenario
from lhm_tui.tables.store import Store
from lhm_tui.tables.types import holds
from tests.tables.lab import orders


@pytest.mark.parametrize("split_rows", [10, 1000])
def test_someone_elses_table_is_left_whole(duck, split_rows):
    duck.source("CREATE TABLE ods.t AS SELECT i, 'new' AS v FROM range(100) r(i)")
    duck.target("CREATE TABLE lake.t AS SELECT 5000::BIGINT AS i")
    assert "rows that we did not write" in duck.lhm("copy", split_rows=split_rows, status=1)
    assert duck.target("FROM lake.t") == [(5000,)]
    duck.lhm("copy", "--overwrite", split_rows=split_rows)
    duck.assert_same("t")


def test_an_identical_table_is_verified_but_does_not_become_ours(duck):
    duck.source("CREATE TABLE ods.t AS SELECT 1 AS i")
    duck.target("CREATE TABLE lake.t AS SELECT 1 AS i")
    assert duck.steps("copy") == {("t", "", "verify")}
    duck.source("UPDATE ods.t SET i = 2")
    assert duck.steps("copy", status=1) == {("t", "", "conflict")}


def test_values_that_someone_put_in_a_column_of_their_own_are_kept(duck):
    orders(duck).lhm("copy")
    duck.target("ALTER TABLE lake.orders ADD COLUMN mine INT", "UPDATE lake.orders SET mine = 1 WHERE dt = 'd1'")
    duck.lhm("verify")
    duck.source("UPDATE ods.orders SET amount = 0 WHERE dt < 'd3'")
    assert duck.steps("copy", status=1) == {("orders", "dt=d1", "conflict"), ("orders", "dt=d2", "replace")}


def test_a_dropped_column_is_not_emptied_unasked(duck):
    orders(duck).lhm("copy")
    duck.source("ALTER TABLE ods.orders DROP COLUMN note", "UPDATE ods.orders SET amount = 0 WHERE dt = 'd1'")
    for _ in range(2):
        assert "dropped the column note" in duck.lhm("copy", status=1)
    assert duck.target("SELECT count(note) FROM lake.orders") == [(3,)]


def test_another_scenario_cannot_fill_the_same_table(duck):
    orders(duck).lhm("copy")
    duck.source("CREATE SCHEMA b", "CREATE TABLE b.orders AS SELECT * REPLACE ('d9' AS dt) FROM ods.orders")
    report = duck.lhm("copy", databases={"b": "lake"}, partition_columns={"b.*": "dt"}, status=1)
    assert "was copied from ods.orders" in report
    duck.assert_same("orders")


def test_a_lost_target_is_copied_again(duck):
    orders(duck).lhm("copy")
    (duck.folder / "target.duckdb").unlink()
    assert len(duck.steps("copy")) == 3


def test_our_table_stays_ours_when_it_is_partitioned_otherwise(duck):
    orders(duck).lhm("copy", partition_columns={})
    duck.source("UPDATE ods.orders SET amount = 0 WHERE dt = 'd1'")
    assert {step for step in duck.steps("copy") if step[2] != "verify"} == {("orders", "dt=d1", "replace")}
    duck.source("DELETE FROM ods.orders WHERE id > 1")
    duck.lhm("copy", partition_columns={})
    duck.assert_same("orders")


def test_a_large_table_is_split_into_ranges_that_follow_the_source(duck):
    duck.source("CREATE TABLE ods.t AS SELECT 7 AS flat, nullif(i, 3) AS id FROM range(-64, 64) r(i)")
    assert ("t", "id=-32..-1", "copy") in duck.steps("copy", split_rows=40)
    duck.source("UPDATE ods.t SET id = 40 WHERE id IS NULL")
    assert duck.steps("copy", split_rows=40) == {("t", "id is null", "replace"), ("t", "id=32..63", "replace")}
    duck.assert_same("t")


def test_subtasks_split_large_tables_and_group_small_ones(duck):
    duck.create("large", "p INT", "p")
    duck.source("INSERT INTO ods.large SELECT i % 6 FROM range(600) r(i)")
    duck.source(*(f"CREATE TABLE ods.small{n} AS FROM range(10)" for n in range(4)))
    with job.start(Scenario.load(duck.write()), Request("plan")) as running:
        tasks = subtasks(plan(running), split_rows=200, group_rows=50)
    assert [[batch.rows for batch in task] for task in tasks] == [[200], [200], [200], [10, 10, 10, 10]]


def test_one_bad_partition_keeps_its_old_rows_and_sinks_no_other(duck):
    duck.target("CREATE TABLE lake.orders (id INT CHECK (id < 9), amount DECIMAL(12,2), note TEXT, dt TEXT)")
    orders(duck).lhm("copy")
    duck.source("UPDATE ods.orders SET amount = 0", "UPDATE ods.orders SET id = 9 WHERE dt = 'd2'")
    assert [item["status"] for item in duck.items("copy", status=1)] == ["done", "failed", "done"]
    assert duck.target("SELECT id FROM lake.orders WHERE amount > 0") == [(3,)]
    duck.source("UPDATE ods.orders SET id = 8 WHERE dt = 'd2'")
    assert duck.steps("copy") == {("orders", "dt=d2", "replace")}


def test_a_unit_that_fails_verification_is_undone(duck):
    rule = {"mode": "custom", "sql": "SELECT count(*) FROM {table}", "target_sql": "SELECT 1 FROM {table} LIMIT 1"}
    assert "verification: custom" in orders(duck).lhm("copy", verify={"rules": [rule]}, split_rows=1, status=1)
    assert duck.target("SELECT dt FROM lake.orders ORDER BY 1") == [("d2",), ("d3",)]


def test_a_death_between_the_write_and_its_record_leaves_the_rows_ours(duck, monkeypatch):
    from lhm_tui.tables.ledger import Ledger

    write = Ledger.write

    def die_on_success(ledger, target, entries, **options):
        if any(entry.is_verified for entry in entries.values()):
            raise KeyboardInterrupt
        write(ledger, target, entries, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Ledger, "write", die_on_success)
        orders(duck).lhm("copy", status=1)
    for change in ("dt = 'd1'", "true"):
        duck.source(f"UPDATE ods.orders SET id = id + 1 WHERE {change}")
        duck.lhm("copy")
        duck.assert_same("orders")


@pytest.mark.parametrize(
    ("source", "wide_enough", "too_narrow"),
    [
        ("BIGINT", "DECIMAL(19,0)", "DOUBLE"),
        ("BIGINT", "HUGEINT", "UBIGINT"),
        ("INTEGER", "DOUBLE", "FLOAT"),
        ("UINTEGER", "BIGINT", "INTEGER"),
        ("DECIMAL(10,2)", "DECIMAL(11,3)", "DECIMAL(10,3)"),
        ("DECIMAL(9,0)", "INTEGER", "SMALLINT"),
        ("FLOAT", "DOUBLE", "DECIMAL(38,10)"),
        ("TIMESTAMP", "TIMESTAMP_NS", "TIMESTAMP_MS"),
        ("TIMESTAMP WITH TIME ZONE", "TIMESTAMP WITH TIME ZONE", "TIMESTAMP"),
        ("timestamp", "timestamp", "timestamp_ntz"),
        ("varchar(5)", "string", "varchar(4)"),
        ("array<int>", "array<bigint>", "array<smallint>"),
    ],
)
def test_types(source, wide_enough, too_narrow):
    assert holds(wide_enough, source)
    assert not holds(too_narrow, source)


def test_rows_that_a_killed_run_spilled_to_disk_are_cleared_by_the_next(duck):
    spill = state_file(Scenario.load(duck.write()), "spill")
    spill.mkdir()
    (spill / "duckdb_temp_storage_DEFAULT-0.tmp").write_text("rows")
    duck.lhm("plan")
    assert not spill.exists()


def test_a_database_that_the_source_lacks_is_named_with_its_line(duck):
    (duck.folder / "map.csv").write_text("source,target\nods,lake\nOdz,mart\n")
    assert "map.csv, line 3: the source has no database Odz" in duck.lhm("plan", databases="map.csv", status=2)


def test_one_run_at_a_time_and_no_newer_record(duck):
    with closing(Store(Scenario.load(duck.write()))) as store:
        with store.locked():
            assert "another `lhm tables`" in duck.lhm("copy", status=1)
        store.run("PRAGMA user_version = 99")
    assert "newer lhm" in duck.lhm("copy", status=2)


def test_the_history_is_exported_with_names_as_text(duck):
    duck.create("t", '"=cmd" TEXT', ["=cmd"])
    duck.source("INSERT INTO ods.t VALUES ('华东')")
    duck.lhm("copy")
    duck.lhm("verify")
    duck.lhm("history", "-o", duck.folder / "runs.csv")
    rows = list(csv.DictReader((duck.folder / "runs.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["command"], row["status"], row["partition"]) for row in rows] == [
        ("copy", "done", "'=cmd=华东"),
        ("verify", "passed", ""),
    ]
    assert "1 done" in duck.lhm("history")
    assert "华东" in duck.lhm("history", 1)
