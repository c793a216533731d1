import json
from dataclasses import replace

import openpyxl

from lhm_tui.files.bundle import open_bundle
from lhm_tui.sources.dataworks import reader
from tests.package.helpers import entries, rezip, saved, two_workflows
from tests.package.vendor_fixture import IDS, vendor_files
from tests.support import make_estate, make_workflow


def test_export_is_flat_and_has_the_reports_edits(lhm, tmp_path):
    folder = saved(make_estate(make_workflow("销售/日报"), make_workflow("old")), tmp_path / "p")
    book = openpyxl.load_workbook(report := next(folder.glob("*/*.xlsx")))
    book["Workflows"]["D2"] = "bob"
    book["Workflows"].delete_rows(3)
    book.save(report)
    lhm("export", "p", "-o", "specs.zip")
    ((name, data),) = entries(tmp_path / "specs.zip").items()
    assert name.isascii()
    assert "/" not in name
    assert json.loads(data)["spec"]["workflows"][0]["nodes"][0]["script"]["content"] == "select 1;"
    (workflow,) = reader.read(open_bundle(tmp_path / "specs.zip")).workflows.values()
    assert (workflow.path, workflow.owner) == ("销售/日报", "bob")


def test_export_refuses_what_would_not_be_a_whole_spec(lhm, tmp_path):
    saved(replace(two_workflows(), engine="dataarts"), tmp_path / "read.zip")
    rezip(vendor_files(with_spec=False), tmp_path / "vendor.zip")
    assert "lhm convert" in lhm("export", "read.zip", "-o", "out.zip", status=1).stderr
    assert "only in part" in lhm("export", "vendor.zip", "-o", "out.zip", status=1).stderr
    assert "its place" in lhm("export", "read.zip", "-o", "read.zip", status=2).stderr
    assert not (tmp_path / "out.zip").exists()


def test_an_export_over_a_review_keeps_a_copy_of_that(lhm, tmp_path):
    saved(make_estate(make_workflow("daily")), tmp_path / "p.zip")
    lhm("set", "p.zip", "daily", "owner=bob", "-o", "reviewed.zip")
    kept = lhm("export", "p.zip", "-o", "reviewed.zip").stderr.split("lhm replay ")[1].split()[0]
    assert "bob" in lhm("changes", kept).stdout


def test_inspect_prints_names_and_no_value(lhm, tmp_path):
    rezip(vendor_files(with_spec=True), tmp_path / "vendor.zip")
    printed = lhm("inspect", "vendor.zip").stdout
    for name in (
        "workflow/*/nodeSpec.json  (3 files)",
        "[].mystery.depth: text",
        "spec.workflows[].name",
        "责任人",
        "script/*.sql",
    ):
        assert name in printed
    for value in "secret value", "hunter2", "orders", "admin", "select", IDS["alone"]:
        assert value not in printed
