"""The real program in a real pseudo-terminal, with keys alone."""

import re
import signal

import pytest

from tests.review.estates import ORDERS, changed, package
from tests.tui.terminal import CLEAR, ENTER, ESCAPE, LHM, Terminal


@pytest.fixture
def path(tmp_path):
    return package(tmp_path / "p.zip")


def opened(path, *arguments, **options):
    terminal = Terminal([*LHM, path, *arguments], cwd=path.parent, **options)
    terminal.until("Next runs")
    return terminal


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGHUP, signal.SIGTERM])
def test_an_edit_outlives_the_process(path, ending):
    with opened(path) as ui:
        ui.send(f"e{CLEAR}张三{ENTER}", then="1 unsaved")
        ui.child.kill(ending)
        ui.exit_status()
    with opened(path) as ui:
        ui.until("Recovered 1 unsaved edit")
        assert "张三" in ui.text()
        ui.send("qD")
        assert ui.exit_status() == 0
    assert [each.name for each in path.parent.iterdir()] == ["p.zip"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_code_that_is_still_being_typed_outlives_the_process(path, ending, lhm):
    with opened(path) as ui:
        ui.send(f"/code:ods{ENTER}ji-- half a thou", then="-- half a thou")
        ui.send("g", then="-- half a thoug")
        ui.child.kill(ending)
        ui.exit_status()
    with Terminal([*LHM, path], cwd=path.parent) as ui:
        ui.until("Unfinished code of sales/orders > load")
        assert "unsaved" not in ui.text()
        ui.send("g", then="u undoes it")
        ui.send(ESCAPE, then="1 unsaved")
        ui.send(f"s{ENTER}", then="Saved")
    assert "+-- half a thou" in lhm("changes", "p_reviewed.zip").stdout
    with opened(path) as ui:
        ui.send("q")
        assert ui.exit_status() == 0


def test_opening_the_same_package_again_keeps_it_claimed(path, lhm):
    with opened(path) as ui:
        ui.send(f"e2{ENTER}op.zip{ENTER}", then="Recovered 1 unsaved edit")
        assert "is being edited by" in lhm("set", path, "*", "owner=x", "-o", path, status=1).stderr


def test_two_operators_are_told_of_each_other_and_only_the_first_edits(path, tmp_path_factory, lhm):
    other = {"LOGNAME": "colleague", "XDG_STATE_HOME": str(tmp_path_factory.mktemp("theirs"))}
    with opened(path) as first, Terminal([*LHM, path], env=other) as second:
        second.until("is editing it")
        first.until("also open: colleague")
        second.send(f"{ENTER}x", then="Not done")
        assert "is being edited by" in lhm("set", path, "*", "owner=x", "-o", path, status=1).stderr


def test_an_operator_takes_over_from_their_own_lost_session(path):
    with opened(path) as lost:
        lost.send(f"e2{ENTER}", then="1 unsaved")
        with Terminal([*LHM, path]) as new:
            new.until("Take over")
            new.send("t")
            lost.exit_status()
            new.until("Recovered 1 unsaved edit")


def test_code_is_edited_in_the_operators_editor(path, lhm):
    with opened(path, env={"VISUAL": "sed -i.bak s/ods.orders/lake.orders/"}) as ui:
        ui.send(f"/code:ods{ENTER}jE", then="1 unsaved")
        ui.send(f"s{ENTER}", then="Saved")
    assert "+select * from lake.orders" in lhm("changes", "p_reviewed.zip").stdout


@pytest.mark.parametrize(
    ("env", "forbidden"), [({"TERM": "xterm"}, rb"[34]8;[25];"), ({"NO_COLOR": "1"}, rb"\x1b\[(\d+;)*[39][1-6][;m]")]
)
def test_plain_terminals(tmp_path, env, forbidden):
    path = package(tmp_path / "p.zip", changed(ORDERS, "load", parameters=()))
    with opened(path, size=(80, 24), env=env) as ui:
        ui.send("n", then="no parameter sets")
        assert re.search(r"load.* 1E ODPS_SQL", ui.text())
        assert any(ui.screen.buffer[y][3].reverse for y in range(3, 12))
        assert not re.search(forbidden, ui.received)


def test_a_resize_and_an_idle_screen(path):
    with opened(path, size=(80, 24), env={"COLUMNS": "80", "LINES": "24"}) as ui:
        ui.resize(140, 30)
        ui.until("3 Parameters")
        while ui.read(1.5):
            pass
        assert ui.read(3.5) == b""
        assert b"\x1b[31m\xe7\xbb\xb4" not in ui.received


def test_a_crash_report_shows_no_variable(path):
    script = f"""
import sys
from lhm_tui.cli import main
from lhm_tui.tui.flows import help
async def crash(app):
    key = "Secret" + "InALocal"
    raise KeyError(len(key))
help.show_help = crash
sys.argv = ["lhm", {str(path)!r}]
main()
"""
    with Terminal([LHM[0], "-c", script]) as ui:
        ui.until("Next runs")
        ui.send("?", then="lhm has crashed")
        assert ui.exit_status() == 1
        assert b"KeyError" in ui.received
        assert b"SecretInALocal" not in ui.received
