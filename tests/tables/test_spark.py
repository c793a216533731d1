"""The suite on a real local Spark with partitioned Hive tables, and what is particular to Spark."""

import itertools
import shutil
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest

from lhm_tui.tables.ledger import Ledger
from lhm_tui.tables.scenario import Scenario
from lhm_tui.tables.store import Store
from tests.support import ROOT
from tests.tables.lab import SparkLab, orders
from tests.tables.suite import Suite, kill_in_mid_copy

pytestmark = [
    pytest.mark.spark,
    pytest.mark.timeout(1800),  # The first test waits for two starts of Java.
    pytest.mark.xdist_group("spark"),
    pytest.mark.skipif(not (find_spec("pyspark") and shutil.which("java")), reason="needs pyspark and Java"),
]

SECRET = "s3cr3t-of-the-test"
SCENARIO = """{
    "engine": "spark", "source": "spark_catalog", "target": "spark_catalog", "databases": {"big": "big_copy"},
    "split_rows": 10000, "concurrency": 1,
    "parameters": {
        "spark.master": "local[2]", "spark.sql.shuffle.partitions": 2,
        "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.hadoop.odps.access.key": "s3cr3t-of-the-test",
        "spark.sql.catalog.derby": "org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog",
        "spark.sql.catalog.derby.url": "jdbc:derby:memory:other;create=true",
        "spark.sql.catalog.derby.pushDownPredicate": false,
    },
}"""
FILL = """
import pathlib
from lhm_tui.tables.engines import spark_session
from lhm_tui.tables.scenario import Scenario
session = spark_session.start(Scenario.load(pathlib.Path("killed.json")))
session.sql("CREATE DATABASE big")
session.sql("CREATE TABLE big.t STORED AS PARQUET PARTITIONED BY (p) AS SELECT id, id % 4 AS p FROM range(40000)")
"""
_numbers = itertools.count()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A warehouse in which a copy was killed, Java and all. An embedded metastore takes one Java at a time."""
    folder = tmp_path_factory.mktemp("spark")
    (folder / "killed.json").write_text(SCENARIO)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(folder))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        kill_in_mid_copy("Spark", folder / "killed.json", first=FILL)
        yield folder


@pytest.fixture(scope="module")
def session(home):
    from lhm_tui.tables.engines import spark_session

    started = spark_session.start(Scenario.load(home / "killed.json"))
    yield started
    started.stop()


@pytest.fixture
def lab(tmp_path, session):
    number = next(_numbers)
    return SparkLab(tmp_path, session, f"ods{number}", f"lake{number}")


class TestOnSpark(Suite):
    pass


def test_a_killed_copy_resumes_without_doubling_a_row(home, session, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(home))
    lab = SparkLab(home, session, "big", "big_copy")
    assert 1 <= len(lab.steps("copy")) < 4
    assert lab.target("SELECT count(*), count(DISTINCT id) FROM {t}.t") == [(40000, 40000)]


@pytest.mark.parametrize("left", ["one file", "no folder"])
def test_a_unit_cut_off_in_mid_swap_passes_nothing_until_it_is_copied_again(lab, home, monkeypatch, left):
    from lhm_tui.tables.engines.spark import Spark

    folder = Path(home, "spark-warehouse", f"{lab.t}.db", "orders", "dt=d1")

    def die_in_mid_swap(*_):
        lab.overwrite("target", "orders", "d1", "(1, 1.50, 'a', 'd1')")
        if left == "no folder":
            shutil.rmtree(folder)
        raise KeyboardInterrupt

    def state():
        with closing(Store(Scenario.load(lab.path))) as store:
            return Ledger(store).verdicts()[f"{lab.s}.orders"].state

    orders(lab).lhm("copy")
    lab.source("INSERT INTO {s}.orders VALUES (5, 0, 'e', 'd1')")
    with monkeypatch.context() as patch:
        patch.setattr(Spark, "replace", die_in_mid_swap)
        lab.lhm("copy", status=1)
    assert state() == "changed since"
    assert "done" not in {item["status"] for item in lab.items("history")[-1]["items"]}
    assert "cut short" in lab.lhm("verify", verify={"mode": "count", "tolerance": 5}, status=1)
    assert state() == "failed"
    assert [step[1] for step in lab.steps("copy")] == ["dt=d1"]
    assert state() == "verified"
    lab.assert_same("orders")


def test_parameters_reach_spark_but_not_the_process_list(session):
    assert session.conf.get("spark.hadoop.odps.access.key") == SECRET
    command_line = Path(f"/proc/{session.sparkContext._gateway.proc.pid}/cmdline")
    if not command_line.exists():
        pytest.skip("needs /proc")
    assert "SparkSubmit" in command_line.read_text()
    assert SECRET not in command_line.read_text()


def test_only_partitions_whose_files_changed_are_read(lab, home, monkeypatch):
    from lhm_tui.tables.view import View

    orders(lab).source("INSERT INTO {s}.orders VALUES (5, 1, 'x', '10:00 [中]*')")
    (table,) = lab.items("explore")
    assert table["bytes"] > 0
    folder = Path(home, "spark-warehouse", f"{lab.s}.db", "orders", "dt=d2")
    shutil.copy(next(folder.glob("part-*")), folder / "put-there-by-hand.parquet")
    read, fingerprints = [], View.fingerprints
    monkeypatch.setattr(View, "fingerprints", lambda view, keys=None: read.append(keys) or fingerprints(view, keys))
    assert lab.items("explore")[0]["rows"] == 6
    assert read == [[("d2",)]]


def test_the_source_is_never_a_target(lab, home):
    lab.source("CREATE TABLE {s}.t (id INT) STORED AS PARQUET")
    assert "itself a source table" in lab.lhm("copy", databases=[lab.s], status=2)
    lab.target(f"CREATE TABLE {{t}}.t (id INT) STORED AS PARQUET LOCATION '{home}/spark-warehouse/{lab.s}.db/t'")
    assert "in the source's own folder" in lab.lhm("copy", "--overwrite", status=1)


def test_nested_values_empty_partitions_and_a_table_that_overwrites_statically(lab):
    columns = "m MAP<STRING, INT>, s STRUCT<`a b`: TIMESTAMP>, v VARCHAR(3), dt STRING"
    lab.source(
        f"CREATE TABLE {{s}}.t ({columns}) USING parquet PARTITIONED BY (dt)",
        "INSERT INTO {s}.t SELECT map('k', NULL), named_struct('a b', TIMESTAMP '2024-01-01 00:00:00.000001'), "
        "'x', 'd1'",
        "ALTER TABLE {s}.t ADD PARTITION (dt = 'empty')",
        "CREATE TABLE {s}.flat USING parquet AS SELECT * FROM {s}.t",
        "CREATE TABLE {s}.plain USING parquet AS SELECT 1 AS `名 称`",
        "CREATE TABLE {s}.hive USING parquet AS SELECT 1 AS `名称`, TIMESTAMP '2024-11-03 01:30:00.000001' AS Z",
    )
    lab.target(
        f"CREATE TABLE {{t}}.t ({columns}) USING parquet OPTIONS (partitionOverwriteMode 'static') PARTITIONED BY (dt)",
        "INSERT INTO {t}.t SELECT NULL, NULL, NULL, 'theirs'",
    )
    lab.lhm("copy", verify="full")
    lab.assert_same("flat")
    lab.assert_same("plain")
    lab.assert_same("hive")
    assert lab.target("SHOW PARTITIONS {t}.t") == [("dt=d1",), ("dt=empty",), ("dt=theirs",)]
    lab.target("INSERT OVERWRITE {t}.flat SELECT m, named_struct('a b', TIMESTAMP '2024-01-01'), v, dt FROM {s}.flat")
    assert "content differs" in lab.lhm("verify", "--only", "flat", status=1)


def test_another_catalog_as_the_source(lab):
    lab.source("CREATE TABLE derby.APP.T (ID INT, DT VARCHAR(5))", "INSERT INTO derby.APP.T VALUES (1, 'a'), (2, '')")
    scenario = {"source": "derby", "databases": {"app": lab.t}, "partition_columns": {"app.t": "dt"}}
    assert lab.steps("copy", status=1, **scenario) == {("T", "DT=a", "copy"), ("T", "DT=", "failed")}
    assert lab.target("SELECT * FROM {t}.t") == [(1, "a")]
    assert "no catalog nowhere" in lab.lhm("explore", source="nowhere", status=2)


def test_the_shipped_scenario(tmp_path, session):
    lab = SparkLab(tmp_path, session, "ods", "lake")
    lab.source("CREATE TABLE ods.t AS SELECT 1 AS id", "CREATE TABLE ods.tmp (id INT)")
    lab.write = lambda: ROOT / "conf" / "tables-spark.json"
    assert lab.steps("copy") == {("t", "", "copy")}
