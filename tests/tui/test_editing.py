import json

import pytest

from lhm_tui.model import Lazy, stable_id
from lhm_tui.review import Review
from tests.review.estates import ORDERS, changed, package
from tests.tui.driver import desk


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return package(tmp_path / "p.zip")


def orders(ui):
    return ui.app.review.workflows[stable_id(ORDERS)]


async def test_a_burst_of_keys_reaches_the_filter_and_not_the_list(path):
    async with desk(path) as ui:
        await ui.keys(*"/x q", "backspace", "backspace", "backspace", *"weekly", "enter")
        assert "1 of 5" in ui.text()
        assert not ui.app.review.record


async def test_a_mistyped_filter_stays_open_in_frames_of_the_same_width(path):
    async with desk(path) as ui:
        width = len(ui.text().splitlines()[2])
        await ui.keys(*"/is:eror", "enter")
        assert "is:eror is not one of" in ui.text()
        assert len(ui.text().splitlines()[2]) == width
        await ui.keys("escape", "j")
        assert "5 workflows" in ui.text().splitlines()[2]
        assert ui.app.workflows.list.cursor == 1


async def test_the_tree_shows_a_node_with_two_parents_once(path):
    async with desk(path) as ui:
        await ui.keys(*"jj", "enter")
        tree = [line[:54] for line in ui.text().splitlines()]
        assert [line for line in tree if " load" in line] == [next(line for line in tree if "load +after sync" in line)]
        assert any("waits for dim/客户" in line for line in tree)
        assert any("needed by sales/weekly" in line for line in tree)


async def test_upstream_is_one_key_away_and_one_key_back(path):
    async with desk(path) as ui:
        await ui.keys(*"/weekly", "enter", "[")
        assert ui.app.workflows.place() == (stable_id(ORDERS), "")
        await ui.keys("escape")
        assert ui.app.workflows.place() == (stable_id("sales/weekly"), "")
        assert "/weekly" in ui.text()


async def test_a_cron_is_checked_while_it_is_typed(path):
    async with desk(path) as ui:
        await ui.keys(*"jje", "down", "down", "ctrl+u", *"00 15 99", "enter")
        assert "Not valid" in ui.text()
        await ui.keys("backspace", "backspace", *"03 ? * FRI")
        assert "Next runs: Fri" in ui.text()
        await ui.keys("enter")
        assert "(was: 00" in ui.text()
        await ui.keys("u")
        assert orders(ui).cron == "00 30 02 * * ?"
        await ui.keys("U", "4")
        assert "cron: 00 30 02" in ui.text()
        await ui.keys("r")
        assert "Nothing has been changed yet" in ui.text()


async def test_parameters_are_added_changed_and_removed_in_the_form(path):
    async with desk(path) as ui:
        await ui.keys(*"jje", "up", *"day=$[yyyy-mm-dd-1]")
        assert "In the run of" in ui.text()
        await ui.keys("up", "ctrl+u", "enter")
        assert [(each.name, each.value) for each in orders(ui).parameters] == [("day", "$[yyyy-mm-dd-1]")]
        assert "$[yyyy-mm-dd-1]" in ui.text()


async def test_excluding_shows_the_ties_first_and_enter_cancels(path):
    async with desk(path) as ui:
        await ui.keys("x")
        assert "sales/orders waits for dim/客户" in ui.text()
        await ui.keys("x", "enter")
        assert not ui.app.review.record
        await ui.keys("x", "d")
        assert "3 excluded" in ui.text()
        await ui.keys(*"jjx", "u")
        assert "1 excluded" in ui.text()


async def test_excluding_marked_workflows_that_are_out_of_sight_asks_first(path):
    async with desk(path) as ui:
        await ui.keys("j", " ", *"/weekly", "enter", "x")
        assert "Marked: misc/alone" in ui.text()


async def test_a_bulk_edit_shows_its_diff_and_is_one_step(path):
    async with desk(path) as ui:
        await ui.keys(*"/type:ODPS_SQL", "enter", "*", "e", *"etl", "enter")
        assert "5 changes" in ui.text()
        assert not ui.app.review.record
        await ui.keys("y")
        assert len(ui.app.review.record) == 5
        await ui.keys("u")
        assert not ui.app.review.record


async def test_search_and_replace_and_the_code_filter(path):
    async with desk(path) as ui:
        await ui.keys("R", *"ods.", "enter", *"lake.", "enter")
        assert "+select * from lake.orders; -- ls [/tmp]" in ui.text()
        await ui.keys("y", *"/code:lake.", "enter")
        assert "1 of 5" in ui.text()


async def test_code_and_dependencies_are_edited_in_place(path):
    async with desk(path) as ui:
        await ui.keys(*"/node:sync", "enter", "j", "i", *"// x", "enter", "escape", "d", *"add alone", "enter")
        sync = orders(ui).nodes[1]
        assert (sync.code, sync.depends[-1].output) == ("// x\n{}", stable_id("misc/alone"))


async def test_findings_lead_to_their_place_and_their_fix(tmp_path):
    async with desk(package(tmp_path / "p.zip", changed(ORDERS, "load", script=Lazy("select ${a}, ${b}")))) as ui:
        await ui.keys("n")
        assert ui.app.workflows.place() == (stable_id(ORDERS), stable_id(ORDERS, "load"))
        await ui.keys("2", "f", "1", "enter", "escape", "a", "enter")
        assert "say why" in ui.text()
        await ui.keys(*"set in the workspace", "enter")
        assert "0 errors" in ui.text()
        await ui.keys("a")
        assert "1 error" in ui.text()


async def test_quitting_asks_and_saving_leaves_the_input_alone(path, lhm):
    async with desk(path) as ui:
        await ui.keys("e", "2", "enter", "q")
        assert "1 edit not yet saved" in ui.text()
        await ui.keys("enter", "s", "enter")
        assert "Saved p_reviewed.zip" in ui.text()
    owners = [
        json.loads(lhm("show", it, "--json").stdout)["workflows"][0]["owner"] for it in ("p.zip", "p_reviewed.zip")
    ]
    assert owners == ["admin", "admin2"]


async def test_read_only_refuses_edits(path):
    async with desk(path, read_only=True) as ui:
        await ui.keys("j", "x")
        assert "Read-only: opened with --read-only" in ui.text()


async def test_the_picker_opens_a_package_and_names_a_bad_one(path):
    path.with_name("bad.zip").write_text("not a zip")
    async with desk(None) as ui:
        await ui.keys(*"bad", "enter")
        assert "Not done" in ui.text()
        await ui.keys("enter", "o", *"p.zip", "enter")
        assert "5 workflows" in ui.text()


async def test_the_palette_runs_any_key(path):
    async with desk(path) as ui:
        await ui.keys("j", ":", *"exclude", "enter")
        assert "1 excluded" in ui.text()


async def test_the_graph_leads_to_a_neighbour(path):
    async with desk(path) as ui:
        await ui.keys(*"jjgg]", "enter")
        assert ui.app.workflows.place() == (stable_id("sales/weekly"), "")


async def test_replay_waves_and_handover(path, tmp_path):
    package(tmp_path / "fresh.zip", changed("dim/客户", owner="theirs"))
    async with desk(path) as ui:
        await ui.keys("e", "2", "enter", "P", *"fresh", "enter", "enter")
        assert "1 conflict" in ui.text()
        await ui.keys("f", "t", "C", *"p.zip", "enter")
        assert "owner: admin -> theirs" in ui.text()
        await ui.keys("escape", "W", "ctrl+u", "2", "enter", "enter", "s", "enter", "H", "enter")
    assert sum(not each.excluded for each in Review.open(tmp_path / "fresh_wave_01.zip").workflows.values()) == 2
    assert (tmp_path / "fresh_handover.xlsx").exists()
