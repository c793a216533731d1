import json
import multiprocessing
import subprocess
import sys

import pytest

from lhm_tui.convert.sql import batch, hook
from lhm_tui.convert.sql.job import Job
from lhm_tui.convert.sql.table_map import TableMap
from lhm_tui.errors import RefusedError
from lhm_tui.model import Stage
from lhm_tui.package.store import write_package
from lhm_tui.review import Edit, Review, sql
from tests.sql.estates import LOAD, converted_estate, package
from tests.support import make_estate, make_node, make_workflow


def codes(path):
    return {node.name: node.code for each in Review.open(path).workflows.values() for node in each.nodes}


def sql_findings(review):
    return sorted(each.code for each in review.findings.open() if each.code.startswith("sql-"))


def test_the_diff_is_printed_and_applied_only_when_asked(lhm, tmp_path):
    path = package(tmp_path)
    before = path.read_bytes()
    shown = lhm("sql", path, "--table-map", "map.csv")
    assert "+insert into lake.sale select CURRENT_TIMESTAMP(), CAST(a AS STRING) from dwd.orders;" in shown.stdout
    assert "sales > mail  warning: line 1: ods.orders is in the table map, and was not renamed" in shown.stdout
    assert "No code names typo.t" in shown.stderr and "3 of 3 statements parsed; 3 nodes to change" in shown.stderr
    assert path.read_bytes() == before
    assert "sql-rewrite" in lhm("check", path, status=1).stdout

    lhm("sql", path, "--table-map", "map.csv", "--apply", "-o", "once.zip")
    assert sql_findings(Review.open(tmp_path / "once.zip")) == []
    again = lhm("sql", "once.zip", "--table-map", "map.csv", "--apply", "-o", "twice.zip")
    assert "0 nodes changed" in again.stderr
    assert codes(tmp_path / "twice.zip") == codes(tmp_path / "once.zip")
    assert codes(tmp_path / "twice.zip")["load"].endswith("from dwd.orders;\n")

    lhm("replay", "once.zip", path, "-o", "replayed.zip")
    assert codes(tmp_path / "replayed.zip") == codes(tmp_path / "once.zip")


def test_by_cause_by_filter_and_as_lineage(lhm, tmp_path):
    path = package(tmp_path)
    lhm("sql", path, "--cause", "now()", "--filter", "reads:ods.*", "--apply", "-o", "out.zip")
    assert codes(tmp_path / "out.zip") == codes(path) | {"load": LOAD.replace("now()", "CURRENT_TIMESTAMP()")}
    rows = [line.split()[:2] for line in lhm("sql", path, "--lineage", "--filter", "table:sale").stdout.splitlines()]
    assert rows[1:] == [["dwd.sale", "writes"], ["dwd.sale", "reads"], ["ods.orders", "reads"]]
    first = json.loads(lhm("sql", path, "--json").stdout)[0]
    assert (first["node"], first["from"], first["writes"]) == ("load", "dws", ["dwd.sale"])


def test_spec_is_native_unless_the_operator_says_otherwise(lhm, tmp_path):
    nodes = [make_node("w", "a", code="select now()"), make_node("w", "b", code="-- lhm: native\nselect now()")]
    write_package(make_estate(make_workflow("w", nodes)), tmp_path / "spec.zip")
    assert lhm("sql", "spec.zip").stdout == ""
    assert "1 node to change" in lhm("sql", "spec.zip", "--from", "PostgreSQL").stderr


def test_bad_usage(lhm, tmp_path):
    write_package(make_estate(make_workflow("w"), engine="dataarts", stage=Stage.READ), tmp_path / "read.zip")
    assert "convert it first" in lhm("sql", "read.zip", status=2).stderr
    assert "go together" in lhm("sql", "read.zip", "--apply", status=2).stderr
    assert "expected one of" in lhm("sql", "read.zip", "--from", "cobol", status=2).stderr


def test_findings_and_lineage_follow_takes_edits_and_undo(tmp_path):
    review = Review.open(package(tmp_path))
    load, stamp, _ = sql.Survey().scripts(review.estate)
    assert sql_findings(review) == ["sql-rewrite"] * 2
    sql.take(review, "take", [(load, load.proposed())])
    assert sql_findings(review) == ["sql-rewrite"]
    with pytest.raises(RefusedError, match="has changed"):
        sql.take(review, "take", [(load, load.proposed())])
    review.edit("retype", [Edit(stamp.workflow.id, stamp.node.id, "type", "HOLOGRES_SQL")])
    assert sql_findings(review) == []
    review.edit("code", [Edit(stamp.workflow.id, stamp.node.id, "code", "select * from a.b")])
    node = review.workflows[stamp.workflow.id].node(stamp.node.id)
    assert (node.reads, node.writes) == (("a.b",), ())
    for _ in range(3):
        review.undo()
    assert sql_findings(review) == ["sql-rewrite"] * 2


def test_a_typo_does_not_pass_for_the_fix_of_a_script(tmp_path):
    review = Review.open(package(tmp_path))
    _, stamp, _ = sql.Survey().scripts(review.estate)

    def errors_with(code):
        review.edit("", [Edit(stamp.workflow.id, stamp.node.id, "code", code)])
        found = review.findings.of(stamp.workflow.id)
        return [each.code for each in found if each.node == stamp.node.id and each.severity == "error"]

    assert errors_with("LAST " + stamp.node.code) == ["sql-unparsed"]
    assert errors_with("LAST ONE " + stamp.node.code) == ["sql-unparsed"]
    assert errors_with(stamp.node.code) == ["sql-rewrite"]
    assert errors_with(stamp.proposed()) == []


def test_a_lost_default_database_is_a_warning_until_the_map_qualifies_the_name(tmp_path):
    node = make_node("w", "a", code="select * from t", dialect="hive", database="ods")
    review = Review(converted_estate(make_workflow("w", [node])), tmp_path / "p.zip")
    assert sql_findings(review) == ["sql-default-database"]
    (script,) = sql.Survey(TableMap([("ods.*", "p.*")])).scripts(review.estate)
    sql.take(review, "take", [(script, script.proposed())])
    assert sql_findings(review) == []


def test_opening_a_package_does_not_import_sqlglot(tmp_path):
    program = f"""
import sys, pathlib
from lhm_tui.review import Review
print(len(list(Review.open(pathlib.Path({str(package(tmp_path))!r})).findings.open())), "sqlglot" in sys.modules)"""
    found, imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert int(found) >= 2 and imported == "False"


def test_several_processes_give_what_one_does(monkeypatch):
    jobs = [Job(f"select now() from ods.t{index}", "dws", "maxcompute") for index in range(250)]
    table_map = TableMap([("ods.*", "p.*")])
    alone = list(batch.analyse_each(jobs, table_map))
    monkeypatch.setattr(batch, "_CHARACTERS_WORTH_A_POOL", {"fork": 0, "spawn": 0})
    assert list(batch.analyse_each(jobs + jobs, table_map)) == alone + alone
    assert alone[249].reads == ("ods.t249",)


def test_a_survey_follows_edits_and_their_undoing(tmp_path):
    review, survey = Review.open(package(tmp_path)), sql.Survey()
    before = survey.scripts(review.estate)
    review.edit("", [Edit(before[0].workflow.id, before[0].node.id, "code", "select 1 from ods.other")])
    assert survey.scripts(review.estate)[0].analysis.reads == ("ods.other",)
    review.undo()
    assert survey.scripts(review.estate) == before


@pytest.fixture
def pooled(monkeypatch):
    monkeypatch.setattr(batch, "_CHARACTERS_WORTH_A_POOL", {"fork": 0, "spawn": 0})
    monkeypatch.setattr(batch.os, "process_cpu_count", lambda: 2)


def test_each_node_gets_its_own_tables_while_workflows_stream_through_the_pool(pooled, monkeypatch):
    monkeypatch.setattr(batch, "_CHUNKS_AHEAD_OF_A_WORKER", 1)
    tables = [f"ods.t{index % 70}" if index % 3 else "" for index in range(500)]
    nodes = (
        make_node(f"w{index}", "n", code=f"select 1 from {table}", type="ODPS_SQL" if table else "VIRTUAL")
        for index, table in enumerate(tables)
    )
    annotated = hook.annotate(make_workflow(f"w{index}", [node]) for index, node in enumerate(nodes))
    assert ["".join(each.nodes[0].reads) for each in annotated] == tables


def test_a_killed_reader_of_sql_is_named_as_the_cause(pooled):
    others = set(multiprocessing.active_children())

    def jobs():
        for index in range(10_000):
            for worker in set(multiprocessing.active_children()) - others if index == 150 else ():
                worker.kill()
            yield Job(f"select {index}", "hive", "maxcompute")

    with pytest.raises(RefusedError, match="was killed"):
        list(batch.analyse_each(jobs(), TableMap()))
