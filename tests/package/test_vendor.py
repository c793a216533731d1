import json
import zipfile
from dataclasses import replace

import pytest
import xlrd

from lhm_tui.errors import InputError, RefusedError
from lhm_tui.files.bundle import open_bundle
from lhm_tui.model import Change, Stage
from lhm_tui.model.links import Links
from lhm_tui.package import store
from lhm_tui.package.spec import to_spec
from lhm_tui.review import Edit, Review
from tests.package.helpers import by_name, codes, entries, needs_libreoffice, opened, rezip, through_libreoffice
from tests.package.vendor_fixture import IDS, REPORT, WORKFLOWS, report, vendor_files


@pytest.fixture(autouse=True)
def default_key_map(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.delenv("LHM_VENDOR_KEYS", raising=False)


def package(tmp_path, more=None, *, with_spec=False, style=""):
    files = vendor_files(with_spec=with_spec) | (more or {})
    return rezip({name: data for name, data in files.items() if data is not None}, tmp_path / "in.zip", style)


def edited(path, out, *edits):
    review = Review.open(path)
    workflows = by_name(review.estate)
    for name, on_node, field, value in edits:
        review.edit("edit", [Edit(workflows[name].id, workflows[name].nodes[0].id if on_node else "", field, value)])
    review.save(out)
    return review.estate


def sheet_rows(data, name="工作流"):
    sheet = xlrd.open_workbook(file_contents=data).sheet_by_name(name)
    return [sheet.row_values(row) for row in range(2, sheet.nrows)]


def test_nodes_known_in_part_are_shown_raw_and_linked_by_mention(tmp_path):
    estate = opened(package(tmp_path))
    orders = by_name(estate)["orders"]
    assert (estate.stage, estate.changes) == (Stage.CONVERTED, ())
    assert (orders.path, orders.cron, orders.description) == ("sales/orders", "00 00 * * * * ?", "from the report")
    assert (orders.nodes[0].code, orders.nodes[0].raw["mystery"]) == ("select 'orders'", {"depth": "secret value"})
    assert not orders.understood
    assert "mystery.depth" in orders.findings[0].message
    links = Links(estate.workflows.values())
    assert [links.upstream_ids(each) for each in IDS.values()] == [[], [IDS["customers"]], []]
    assert [each.name for each in estate.datasources] == ["orders_db"]
    assert "hunter2" not in repr(estate)


def test_an_embedded_spec_is_understood_and_a_mention_is_never_sent(tmp_path):
    estate = opened(package(tmp_path, with_spec=True))
    orders = by_name(estate)["orders"]
    assert (orders.understood, orders.nodes[0].code, codes(estate)) == (True, "select 'orders'", ["linked-by-mention"])
    assert Links(estate.workflows.values()).upstream_ids(orders.id) == [by_name(estate)["customers"].id]
    assert to_spec(orders)["spec"]["flow"][0]["depends"] == []


def test_a_completed_key_map_makes_a_workflow_understood(tmp_path):
    (tmp_path / "conf").mkdir()
    keys = tmp_path / "conf/vendor-keys.json"
    keys.write_text('{"trigger": {"cron": "whenever"}, // ours\n "node": {"ignore": ["mystery"]},}')
    workflows = by_name(opened(package(tmp_path)))
    assert (workflows["alone"].understood, workflows["orders"].understood) == (True, False)
    keys.write_text('{"node": {"nmae": []}}')
    with pytest.raises(InputError, match="no entry nmae"):
        opened(tmp_path / "in.zip")


@pytest.mark.parametrize("with_spec", [False, True])
@pytest.mark.parametrize("style", ["", "windows", "winrar"])
def test_saving_patches_the_report_and_nothing_else(tmp_path, with_spec, style):
    source, out = package(tmp_path, with_spec=with_spec, style=style), tmp_path / "out.zip"
    edits = [("orders", False, "description", "=1+1"), ("orders", True, "owner", "bob"), ("orders", False, "owner", "")]
    estate = edited(source, out, ("alone", False, "excluded", "yes"), ("customers", False, "param.x", "2"), *edits)
    before, after = entries(source), entries(out)
    (name,) = [name for name in before if before[name] != after[name]]
    assert [each.rpartition("demo/")[2] for each in after.keys() - before.keys()] == ["lhm/review.json"]
    rows = sheet_rows(after[name])
    assert [(row[1], row[3], row[4], row[5], row[8]) for row in rows] == [
        ("customers", "admin", "from the report", '{"dt":"1","x":"2"}', 1),
        ("orders", "", "=1+1", '{"dt": "1"}', 1),
    ]
    assert sheet_rows(after[name], "节点")[1][3] == "bob"
    book = xlrd.open_workbook(file_contents=after[name], formatting_info=True)
    fonts = [
        book.font_list[book.xf_list[book.sheet_by_index(0).cell_xf_index(3, column)].font_index] for column in (1, 4)
    ]
    assert [book.colour_map[font.colour_index] for font in fonts] == [None, (0, 0, 255)]
    again = opened(out)
    assert (again.workflows, set(again.changes)) == (estate.workflows, set(estate.changes))


def test_an_untouched_package_keeps_its_report_and_empty_folders(tmp_path):
    source = package(tmp_path, {f"{WORKFLOWS}/工作流alone/empty/": b""})
    edited(source, tmp_path / "out.zip")
    assert entries(source).items() <= entries(tmp_path / "out.zip").items()
    assert zipfile.ZipFile(tmp_path / "out.zip").testzip() is None


def test_a_row_comes_back_with_its_edits(tmp_path):
    edited(package(tmp_path), tmp_path / "a", ("alone", False, "owner", "bob"), ("alone", False, "excluded", "yes"))
    estate = edited(tmp_path / "a", tmp_path / "b.zip", ("alone", False, "excluded", ""))
    row = sheet_rows(entries(tmp_path / "b.zip")[REPORT])[2]
    assert (row[0], row[3], row[6], row[9]) == (IDS["alone"], "bob", "00 00 * * * * ?", "srcalone")
    assert (
        opened(tmp_path / "b.zip").changes
        == estate.changes
        == (Change(workflow=IDS["alone"], field="owner", before="admin", after="bob"),)
    )


def test_only_what_the_report_can_carry_is_stored(tmp_path):
    vendors = store.open_package(open_bundle(package(tmp_path)))
    asked = [(False, "cron"), (False, "param.x"), (True, "owner"), (False, "name"), (True, "type"), (True, "code")]
    assert [vendors.can_store(*each) for each in asked] == [True, True, True, False, False, False]
    rename = Change(workflow=IDS["alone"], field="name", before="alone", after="other")
    with pytest.raises(RefusedError, match="no place for name"):
        vendors.save(replace(vendors.estate, changes=(rename,)), tmp_path / "out.zip")
    assert not (tmp_path / "out.zip").exists()


def test_the_reports_edits_deleted_rows_and_leftover_rows(tmp_path):
    rows = [[float(IDS["customers"]), "customers", "sales", "bob"], ["5", "trimmed", "sales", "admin"]]
    estate = opened(package(tmp_path, {REPORT: report(rows)}))
    assert {each.name: (each.owner, each.excluded) for each in estate.workflows.values()} == {
        "customers": ("bob", False),
        "orders": ("admin", True),
        "alone": ("admin", True),
    }


def test_a_package_without_a_report_gets_one_for_its_edits(tmp_path):
    edited(package(tmp_path, {REPORT: None}), tmp_path / "out.zip", ("orders", False, "owner", "bob"))
    assert sheet_rows(entries(tmp_path / "out.zip")[REPORT])[-1][1:4] == ["orders", "sales", "bob"]
    assert by_name(opened(tmp_path / "out.zip"))["orders"].owner == "bob"


def test_an_unreadable_report_holds_every_workflow_back(tmp_path):
    vendors = store.open_package(open_bundle(package(tmp_path, {REPORT: b"nonsense"}, with_spec=True)))
    assert codes(vendors.estate).count("report-unreadable") == 3
    assert not vendors.can_store(False, "owner")


@pytest.mark.parametrize("content", [b"{", b"[1, null]", b'"text"', b'{"customProperties": {"spec": "{"}}'])
@pytest.mark.parametrize("file", ["workflow.json", "nodeSpec.json", "nodeRelationSpec.json"])
def test_an_odd_file_spoils_only_its_own_workflow(tmp_path, file, content):
    estate = opened(package(tmp_path, {f"{WORKFLOWS}/工作流alone/{file}": content}))
    assert len(estate.workflows) == 3
    assert by_name(estate)["orders"].nodes[0].code == "select 'orders'"
    assert not any(each.understood for each in estate.workflows.values())


@needs_libreoffice
@pytest.mark.parametrize("extension", ["xls", "xlsx"])
def test_a_patched_report_goes_through_libreoffice_and_is_patched_again(tmp_path, extension):
    edited(package(tmp_path), tmp_path / "p", ("alone", False, "excluded", "yes"))
    through_libreoffice(tmp_path / "p" / REPORT, extension, tmp_path)
    edits = [("alone", False, "excluded", ""), ("orders", True, "owner", "bob"), ("orders", False, "description", "=2")]
    estate = edited(tmp_path / "p", tmp_path / "p", *edits)
    assert opened(tmp_path / "p").workflows == estate.workflows


def test_the_vendors_statistics_and_verification_are_findings(tmp_path):
    issues = [
        {"level": "ERROR", "category": "UNSUPPORTED", "node_id": int(f"9{IDS['alone']}"), "detail": "no such type"},
        {"level": "INFO", "category": "NOTE", "node_id": "gone"},
    ]
    diff = {"severity": "CRITICAL", "diffType": "NODE_MISSING", "description": "load is absent"}
    verified = [{"workflowName": "customers", "overallStatus": "CRITICAL", "diffs": [diff]}, {"workflowName": "orders"}]
    more = {
        "metadata/convert_statistics.json": json.dumps(
            {"summary": {"failed_nodes": 1, "degraded_nodes": 2}, "issues": issues}
        ),
        "write_verify_report.json": json.dumps({"workflows": verified}),
    }
    estate = opened(package(tmp_path, more, with_spec=True))
    (failed,), (missing,) = by_name(estate)["alone"].findings, by_name(estate)["customers"].findings
    assert (failed.severity, failed.message) == ("error", "UNSUPPORTED: no such type")
    assert failed.node == by_name(estate)["alone"].nodes[0].id
    assert (missing.severity, missing.message) == ("error", "NODE_MISSING: load is absent")
    assert (estate.stage, [each.severity for each in estate.findings]) == (Stage.WRITTEN, ["info", "warning"])


@pytest.mark.parametrize(("in_file", "with_report"), [(True, False), (False, True)])
def test_a_link_needs_no_known_key_for_the_id_either(tmp_path, in_file, with_report):
    files = {REPORT: report()} if with_report else {}
    for name, own_id in IDS.items():
        header = {"workflowName": name, "categoryValue": "sales", "gmtCreate": 1700000000000}
        files[f"{WORKFLOWS}/{name}/workflow.json"] = json.dumps(header | ({"flowKey": own_id} if in_file else {}))
    files[f"{WORKFLOWS}/orders/nodeRelationSpec.json"] = json.dumps({"after": IDS["customers"]})
    workflows = by_name(opened(rezip(files, tmp_path / "in.zip")))
    ties = {name: [each.label for each in workflow.depends] for name, workflow in workflows.items()}
    assert ties == {"alone": [], "customers": [], "orders": ["sales/customers"]}
