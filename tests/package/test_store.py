import dataclasses
import json
import resource
import shutil
import zipfile

import pytest

from lhm_tui.errors import InputError, LhmError
from lhm_tui.files import limits
from lhm_tui.files.bundle import open_bundle
from lhm_tui.model import Asset, Change, Estate, Lazy, Node, Stage, SubmitResult, Workflow, finding
from lhm_tui.package import store
from lhm_tui.package.archive import zip_file
from tests.package.helpers import codes, entries, opened, rezip, rich_workflow, saved, two_workflows
from tests.support import make_estate, make_node, make_workflow


def full_estate():
    workflow = rich_workflow()
    note = finding("code-missing", "a note")
    return Estate(
        name="零售",
        engine="dataarts",
        stage=Stage.WRITTEN,
        workflows={workflow.id: workflow},
        resources=(Asset(name="a.jar", type="jar"),),
        functions=(Asset(name="f"),),
        datasources=(Asset(name="mysql", location="db1"),),
        findings=(note,),
        raw={"any": [1, None]},
        rules={"self": {}},
        changes=(Change(workflow=workflow.id, field="param.x", before=None, after="1"),),
        results={workflow.id: SubmitResult(status="done", remote_id="7")},
        checked={workflow.id: (note,)},
    )


@pytest.mark.parametrize("name", ["out.zip", "out"])
def test_every_attribute_comes_back(tmp_path, name):
    estate = full_estate()
    assert opened(saved(estate, tmp_path / name)) == estate


def test_the_same_estate_gives_the_same_bytes_and_a_zip_that_others_read(tmp_path):
    first = saved(full_estate(), tmp_path / "a.zip")
    package = store.open_package(open_bundle(first))
    package.save(package.estate, tmp_path / "b.zip")
    assert entries(first) == entries(tmp_path / "b.zip")
    assert first.read_bytes() == saved(full_estate(), tmp_path / "c.zip").read_bytes()
    assert zipfile.ZipFile(first).testzip() is None
    assert all(name.isascii() for name in entries(first) if not name.endswith(".xlsx"))


def test_a_zip_of_more_entries_than_its_plain_end_record_counts(tmp_path):
    with zip_file(tmp_path / "many.zip") as writer:
        for number in range(66_000):
            writer.add(str(number), b"x")
    assert len(zipfile.ZipFile(tmp_path / "many.zip").namelist()) == 66_000


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_EXPANDED_BYTES"])
def test_a_package_that_would_not_open_again_is_not_written(tmp_path, monkeypatch, limit):
    estate = make_estate(make_workflow("w", [make_node("w", "n", code="select 1;\n" * 20_000)]))
    monkeypatch.setattr(limits, limit, 100_000)
    with pytest.raises(InputError, match="not open again"):
        store.write_package(estate, tmp_path / "p.zip")
    assert not (tmp_path / "p.zip").exists()


def test_a_stored_script_opens_though_it_is_past_the_limit_for_exports(tmp_path, monkeypatch):
    code = "select 1;\n" * 200
    path = saved(make_estate(make_workflow("w", [make_node("w", "n", code=code)])), tmp_path / "p.zip")
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 1_000)
    (workflow,) = opened(path).workflows.values()
    assert workflow.nodes[0].code == code


def test_workflow_json_has_the_documented_keys(tmp_path):
    files = entries(saved(make_estate(make_workflow("sales/orders", owner="ann")), tmp_path / "a.zip"))
    name = next(name for name in files if name.endswith("/workflow.json"))
    document = json.loads(files[name])
    assert (document["workflowName"], document["categoryValue"], document["owner"]) == ("orders", "sales", "ann")
    node = document["customProperties"]["spec"]["spec"]["workflows"][0]["nodes"][0]
    assert files[name.removesuffix("workflow.json") + node["script"]["file"]] == b"select 1;"


@pytest.mark.parametrize("name", ["out.zip", "out"])
def test_saving_over_the_input_twice_can_undo_the_first_save(tmp_path, name):
    estate = full_estate()
    package = store.open_package(open_bundle(saved(estate, tmp_path / name)))
    (workflow,) = package.estate.workflows.values()
    nodes = tuple(dataclasses.replace(node, script=Lazy("changed")) for node in workflow.nodes)
    edited = dataclasses.replace(workflow, name="renamed", nodes=nodes)
    package.save(dataclasses.replace(package.estate, workflows={edited.id: edited}), tmp_path / name)
    assert opened(tmp_path / name).workflows == {edited.id: edited}
    package.save(package.estate, tmp_path / name)
    assert opened(tmp_path / name) == estate


def test_a_folder_that_holds_anything_else_is_never_replaced(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/notes.txt").write_text("mine")
    with pytest.raises(LhmError, match="not a package"):
        saved(two_workflows(), tmp_path / "work")
    saved(two_workflows(), tmp_path / "project/data/inner")
    with pytest.raises(LhmError, match="not a package"):
        saved(two_workflows(), tmp_path / "project")
    shutil.move(tmp_path / "project/data/inner/package", tmp_path / "work")
    with pytest.raises(LhmError, match="not replaced"):
        saved(two_workflows(), tmp_path / "work")
    with pytest.raises(LhmError, match="not replaced"):
        saved(two_workflows(), tmp_path / "work/notes.txt")
    assert (tmp_path / "work/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("style", ["windows", "winrar", "macos"])
def test_zipped_again_by_hand(tmp_path, style):
    estate = full_estate()
    again = rezip(entries(saved(estate, tmp_path / "a.zip")), tmp_path / "b.zip", style)
    package = store.open_package(open_bundle(again))
    assert package.estate == estate
    package.save(package.estate, tmp_path / "c.zip")
    assert entries(tmp_path / "c.zip") == entries(tmp_path / "a.zip")


def test_a_deleted_folder_is_absent_and_holds_back_what_needed_it(tmp_path):
    folder = saved(two_workflows(), tmp_path / "p")
    shutil.rmtree(next(folder.glob("package/data/project/workflow/customers_*")))
    estate = opened(folder)
    (orders,) = estate.workflows.values()
    assert codes(estate) == ["upstream-removed"]
    assert "dim/customers" in orders.findings[0].message
    assert opened(saved(estate, tmp_path / "again.zip")) == estate


def test_a_renamed_folder_is_the_same_workflow(tmp_path):
    folder = saved(two_workflows(), tmp_path / "p")
    old = next(folder.glob("package/data/project/workflow/customers_*"))
    old.rename(old.with_name("客户"))
    assert opened(folder) == two_workflows()


def test_hand_edits_take_effect_and_lose_nothing_else(tmp_path):
    estate = full_estate()
    folder = saved(estate, tmp_path / "p")
    file = next(folder.rglob("workflow.json"))
    document = json.loads(file.read_text())
    document["owner"] = "bob"
    spec = document["customProperties"]["spec"]["spec"]["workflows"][0]
    spec["trigger"]["cron"] = "00 00 05 * * ?"
    spec["nodes"][0]["rerunTimes"] = 9
    file.write_text("\ufeff" + json.dumps(document))
    next(folder.rglob("001_*")).write_text("select 2;")

    after = opened(folder)
    (old,), (new,) = estate.workflows.values(), after.workflows.values()
    assert (new.owner, new.cron, new.original) == ("bob", "00 00 05 * * ?", old.original)
    assert new.nodes[0] == dataclasses.replace(old.nodes[0], retries=9, script=Lazy("select 2;"))
    assert {each.field for each in after.changes} == {"param.x", "owner", "cron", "retries"}
    assert after.checked == {}


@pytest.mark.parametrize(
    ("pattern", "content", "code"),
    [
        ("data/project/workflow/orders_*/workflow.json", b"{", "package-file-unreadable"),
        ("data/project/workflow/orders_*/workflow.json", b"[]", "package-file-unreadable"),
        ("data/project/workflow/orders_*/script/001*", "选择".encode("gbk"), "package-file-unreadable"),
        ("data/project/workflow/orders_*/script/001*", None, "package-file-unreadable"),
        ("lhm/workflow/orders_*", b"{}", "record-missing"),
    ],
)
def test_one_damaged_file_holds_back_only_its_workflow(tmp_path, pattern, content, code):
    folder = saved(two_workflows(), tmp_path / "p")
    file = next((folder / "package").glob(pattern))
    file.unlink() if content is None else file.write_bytes(content)
    found = {each.name: [one.code for one in each.findings] for each in opened(folder).workflows.values()}
    assert found == {"customers": [], "orders": [code]}


def test_without_its_lhm_folder_every_workflow_is_held(tmp_path):
    folder = saved(two_workflows(), tmp_path / "p")
    shutil.rmtree(folder / "package/lhm")
    assert codes(opened(folder)).count("record-missing") == 2


def test_a_newer_format_is_refused(tmp_path):
    folder = saved(two_workflows(), tmp_path / "p")
    (folder / "package/lhm/manifest.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer lhm"):
        opened(folder)


def test_checks_of_another_version_are_not_trusted(tmp_path, monkeypatch):
    path = saved(full_estate(), tmp_path / "a.zip")
    monkeypatch.setattr("lhm_tui.package.opening.__version__", "9")
    assert opened(path).checked == {}


@pytest.mark.parametrize("name", ["out.zip", "out"])
def test_preview_has_the_headers(tmp_path, name):
    headers = store.preview(saved(two_workflows(), tmp_path / name)).workflows.values()
    assert [(each.path, each.cron, each.nodes) for each in headers] == [
        ("dim/customers", "00 30 02 * * ?", ()),
        ("sales/orders", "00 30 02 * * ?", ()),
    ]
    assert store.preview(tmp_path / "absent.zip") is None


def test_an_estate_with_nothing_in_it(tmp_path):
    empty = make_estate(Workflow(id="a/../b", name="空"), make_workflow("w", [Node(id="1", name="..", type="")]))
    for estate in make_estate(), empty, make_estate(make_workflow("w", [make_node("w", "n", code="\ufeffa\r\n")])):
        assert opened(saved(estate, tmp_path / "p")) == estate


@pytest.mark.parametrize("room", [1_000, 150_000])
def test_a_full_disk_leaves_the_old_package(tmp_path, room):
    """With the larger allowance it is the report's temporary file that runs out of room."""
    before = saved(two_workflows(), tmp_path / "p.zip").read_bytes()
    wordy = make_estate(make_workflow("w", [make_node("w", f"n{at}", description="x" * 9000) for at in range(50)]))
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        with pytest.raises(LhmError, match="nothing was changed"):
            saved(wordy, tmp_path / "p.zip")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]
