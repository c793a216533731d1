"""The limit on memory, lowered so that small files reach it."""

import openpyxl
import pytest

from lhm_tui.errors import LimitError
from lhm_tui.files import memory
from tests.sources.hadoop_support import write

REFUSAL = "cannot be read within the limit of 40 MiB of memory"
DAG = '{"dag": {"_dag_id": "d", "tasks": [%s], "more": [%s]}}'
WORKFLOW = '<workflow-app name="w"><start to="e"/><end name="e"/>%s</workflow-app>'
HUNGRY = {
    "values": lambda: {"dag.json": DAG % ("", '{"a":{}},' * 400_000 + "0")},
    "tasks": lambda: {"dag.json": DAG % (",".join(f'{{"task_id":{n},"task_type":"x"}}' for n in range(50_000)), "")},
    "rows": lambda: {"nodes.csv": "Workflow,Node,Type\n" + "ab\n" * 600_000},
    "many files": lambda: {f"{n}/workflow.xml": WORKFLOW % ('<a b=""/>' * 5000) for n in range(60)},
    "shared jobs": lambda: (
        {f"c{n}.job": f"type=noop\ndependencies=c{n + 1}" for n in range(400)}
        | {f"e{n}.job": "type=noop\ndependencies=c0" for n in range(400)}
    ),
}


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setenv("LHM_READ_MEMORY_MIB", "40")


@pytest.mark.parametrize("kind", HUNGRY)
def test_what_takes_too_much_memory_is_refused_by_name(lhm, tmp_path, kind):
    write(tmp_path / "export", HUNGRY[kind]())
    said = lhm("read", "-f", "export", "-o", "out.zip", status=2).stderr
    assert said.startswith("lhm: export") and REFUSAL in said
    assert not (tmp_path / "out.zip").exists()


def test_a_large_file_that_fits_is_read(lhm, tmp_path):
    (tmp_path / "dag.json").write_text(DAG % ('{"task_id":"t","task_type":"x"}', f'"{"x" * 4_000_000}"'))
    assert "1 workflow, 1 node" in lhm("read", "-f", "dag.json", "-o", "out.zip").stderr


def test_a_lone_workbook_says_why_it_is_refused(lhm, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Workflow", "Node", "Type"])
    book.active["I1000000"] = "x"
    book.save(tmp_path / "far.xlsx")
    assert f"far.xlsx: {REFUSAL}; delete any stray" in lhm("read", "-f", "far.xlsx", "-o", "out.zip", status=2).stderr


def test_a_jar_is_no_text_however_large(lhm, tmp_path, monkeypatch):
    monkeypatch.delenv("LHM_READ_MEMORY_MIB")
    write(tmp_path / "export", {"a.job": "type=command\ncommand=java -jar big.jar"})
    (tmp_path / "export/big.jar").write_bytes(bytes(33 << 20))
    assert "1 workflow, 1 node" in lhm("read", "-f", "export", "-o", "out.zip").stderr


def test_an_export_of_very_many_files_gets_more(monkeypatch):
    monkeypatch.delenv("LHM_READ_MEMORY_MIB")
    with pytest.raises(LimitError, match=r"^large: .* 850 MiB"):
        memory.watched(lambda: memory.afford(1 << 30, "large"), "export", files=1000)
    with pytest.raises(LimitError, match=r"^huge: .* 3125 MiB"):
        memory.watched(lambda: (memory.afford(1 << 30, "large"), memory.afford(4 << 30, "huge")), "export", 100_000)
