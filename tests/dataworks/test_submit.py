import asyncio
import json
from dataclasses import replace

import pytest

from lhm_tui.dataworks.importing import Pace
from lhm_tui.dataworks.planner import Request
from lhm_tui.dataworks.rollback import restorable
from lhm_tui.errors import RefusedError
from lhm_tui.model import Trigger, stable_id
from lhm_tui.package.spec import to_spec
from lhm_tui.review.plan_diff import diff_lines
from tests.dataworks.estates import chain, changed, tangle, with_node
from tests.dataworks.rig import IMPORT
from tests.support import make_estate, make_node, make_workflow

A, B, C, D = (stable_id(f"etl/{name}") for name in "abcd")


def unusual(statuses, usual):
    return {path: status for path, status in statuses.items() if status != usual}


def roll_back(rig, **options):
    with rig.session() as session:
        session.roll_back(*restorable(session.ledger, lambda path: True), **options)
    return {row.path: row.status for row in session.board.rows.values()}


@pytest.mark.parametrize("replace_ids", [False, True])
def test_every_link_lands_and_a_rerun_writes_nothing(rig, replace_ids):
    rig.behaviour.strict, rig.behaviour.replace_ids, rig.behaviour.numeric_ids = True, replace_ids, replace_ids
    assert set(rig.submit(tangle()).values()) == {"done"}
    state = rig.state()
    assert state["etl/c"]["links"] == [("etl/c:load", "etl/b:load")]
    assert state["loop/x"]["links"] == [("loop/x:load", "loop/y:load"), ("loop/x:x", "etl/d:d")]
    assert state["loop/y"]["links"] == [("loop/y:y", "loop/x:x")]
    top = rig.nodes("top")
    assert top["call"]["subflow"]["output"] == rig.body("sub")["id"]
    assert json.loads(top["join"]["script"]["content"])["branchList"][0]["node"] == top["call"]["id"]
    assert set(rig.submit(tangle()).values()) == {"unchanged"}
    assert not rig.calls[IMPORT]


def test_a_plan_writes_nothing_and_counts_its_calls(rig):
    plan = rig.plan(chain())
    assert [item.path for item in plan.items] == ["etl/a", "etl/b", "etl/c", "etl/d"]
    assert (plan.totals, plan.calls, plan.spent) == ("4 create", 12, 3)
    assert not rig.store.records


def test_only_what_changed_is_sent_and_its_diff_is_shown(rig):
    rig.submit(chain())
    edited = with_node(chain(), "etl/a", code="select 2; -- password='hunter2'", retries=3)
    plan = rig.plan(edited)
    with rig.session() as session:
        lines = diff_lines(edited, session.ledger, plan, plan.items[0])
    assert {"+ load > retries: 3", "-select 1;"} <= set(lines)
    assert "hunter2" not in str(lines)
    assert unusual(rig.submit(edited), "unchanged") == {"etl/a": "done"}
    assert rig.calls[IMPORT] == 1


def test_someone_elses_workflow_is_a_conflict_then_adopted_then_put_back(rig):
    rig.behaviour.strict = rig.behaviour.keep_absent_nodes = True
    theirs = replace(make_workflow("etl/a", [replace(make_node("x", "load", code="theirs"), id="77")]), id="76")
    rig.store.import_document(to_spec(theirs), dry_run=False)
    before = rig.state()["etl/a"]
    assert unusual(rig.submit(chain()), "done") == {"etl/a": "conflict"}
    assert rig.state()["etl/a"] == before
    assert rig.state()["etl/b"]["links"] == [("etl/b:b", "etl/a:a")]

    assert unusual(rig.submit(chain(), overwrite=True), "unchanged") == {"etl/a": "done"}
    assert (rig.body("etl/a")["id"], rig.nodes("etl/a")["load"]["id"]) == ("76", "77")
    assert roll_back(rig) == {"etl/a": "done"}
    assert rig.state()["etl/a"] == before
    assert roll_back(rig) == {"etl/a": "unchanged"}
    assert rig.actions(chain())["etl/a"] == "conflict"


@pytest.mark.parametrize("edit", [{"rerunTimes": 5}, {"recurrence": "Pause"}, {"description": "mine now"}])
def test_any_change_in_dataworks_is_a_conflict(rig, edit):
    rig.submit(chain())
    with rig.editing("etl/d") as body:
        body["nodes"][0].update(edit)
    assert unusual(rig.submit(with_node(chain(), "etl/d", code="select 2;")), "unchanged") == {"etl/d": "conflict"}
    assert rig.plan(chain()).settled(keep=[D]).is_clear


def test_a_rollback_spares_later_work_unless_told(rig):
    rig.submit(chain())
    edited = with_node(chain(), "etl/d", code="select 2;")
    rig.submit(edited)
    with rig.editing("etl/d") as body:
        body["nodes"][0]["script"]["content"] = "later"
    assert roll_back(rig) == {"etl/d": "conflict"}
    assert roll_back(rig, overwrite=True) == {"etl/d": "done"}
    assert rig.state()["etl/d"]["code"] == [("load", "select 1;")]
    assert rig.actions(edited)["etl/d"] == "update"


def test_what_changes_after_the_plan_is_not_overwritten(rig):
    rig.submit(chain(), only=[A])
    edited = with_node(chain(), "etl/a", code="select 2;")
    plan = rig.plan(edited)
    with rig.editing("etl/a") as body:
        body["description"] = "just now"
    rig.store.import_document(to_spec(make_workflow("etl/d", description="new")), dry_run=False)
    with rig.session() as session:
        session.submit(edited, plan, reviewed=True)
        assert [row.status for row in session.board.rows.values()] == ["conflict", "held", "held", "conflict"]
        with pytest.raises(RefusedError, match="another submit has run"):
            session.submit(edited, plan, reviewed=True)


def test_a_lost_ledger_makes_no_conflict_of_what_is_unchanged(rig):
    rig.submit(tangle())
    rig.configure({"ledger.name": "another machine"})
    assert set(rig.submit(tangle()).values()) == {"unchanged"}
    assert not rig.calls[IMPORT]


def test_a_matching_workflow_from_elsewhere_keeps_the_settings_that_we_leave_open(rig):
    rig.store.import_document(to_spec(make_workflow("etl/d")), dry_run=False)
    with rig.editing("etl/d") as body:
        body["nodes"][0]["datasource"] = {"name": "finance", "type": "odps"}
    estate = make_estate(make_workflow("etl/d"))
    rig.configure({"resource.group.identifier": ""})
    assert rig.submit(estate) == {"etl/d": "unchanged"}
    edited = with_node(estate, "etl/d", code="select 2;")
    assert rig.submit(edited) == {"etl/d": "conflict"}
    assert "only DataWorks sets" in rig.rows["etl/d"].detail
    assert rig.submit(edited, overwrite=True) == {"etl/d": "done"}
    assert rig.submit(estate) == {"etl/d": "done"}


@pytest.mark.parametrize(("end", "status"), [("2030-01-01 00:00:00", "unchanged"), ("2028-01-01 00:00:00", "conflict")])
def test_a_node_may_repeat_its_workflows_schedule(rig, end, status):
    estate = make_estate(make_workflow("w", trigger=Trigger(cron="00 30 02 * * ?", end="2030-01-01 00:00:00")))
    rig.submit(estate)
    with rig.editing("w") as body:
        body["nodes"][0]["trigger"] = body["trigger"] | {"endTime": end}
    assert rig.submit(estate) == {"w": status}


def test_a_group_id_that_comes_and_goes_is_no_conflict(rig):
    rig.submit(chain())
    with rig.editing("etl/d") as body:
        resource = body["nodes"][0]["runtimeResource"]
        if not resource.pop("resourceGroupId", None):
            resource["resourceGroupId"] = "7"
    assert rig.actions(chain())["etl/d"] == "unchanged"


async def test_a_poll_that_had_to_wait_does_not_bring_the_next_ones_forward():
    pace = Pace(timeout=2)
    await pace.first_poll(lambda: asyncio.sleep(0.1, True), bool)
    assert pace.first == Pace(timeout=2).first


def test_a_workflow_that_was_moved_is_never_overwritten(rig):
    rig.submit(chain())
    with rig.editing("etl/d") as body:
        body["script"]["path"] = "moved/d"
    moved = rig.store.document("moved/d")
    assert rig.submit(chain(), overwrite=True, accept=["all"])["etl/d"] == "held"
    assert "moved/d" in rig.rows["etl/d"].detail
    assert rig.submit(chain(), accept=["id-elsewhere"])["etl/d"] == "done"
    assert rig.store.document("moved/d") == moved


def test_a_deleted_upstream_is_made_and_linked_again(rig):
    rig.behaviour.strict = rig.behaviour.replace_ids = True
    rig.submit(chain())
    rig.store.forget(rig.body("etl/a")["id"])
    assert "no longer there" in rig.plan(chain()).items[0].reason
    assert unusual(rig.submit(chain()), "unchanged") == {"etl/a": "done", "etl/b": "done"}
    assert rig.state()["etl/b"]["links"] == [("etl/b:b", "etl/a:a")]


@pytest.mark.parametrize(("keeps", "status"), [(False, "done"), (True, "differs")])
def test_a_node_that_dataworks_keeps_is_reported(rig, keeps, status):
    rig.behaviour.keep_absent_nodes = keeps
    rig.submit(chain())
    smaller = changed(chain(), "etl/a", nodes=(make_node("etl/a", "load"),))
    assert rig.submit(smaller)["etl/a"] == status
    assert ("node first" in rig.rows["etl/a"].detail) == keeps
    assert rig.submit(smaller)["etl/a"] == ("differs" if keeps else "unchanged")
    assert not rig.calls[IMPORT]
    with rig.editing("etl/a") as body:
        body["nodes"] = body["nodes"][:1]
    assert rig.submit(smaller)["etl/a"] == "unchanged"


def test_a_renamed_node_keeps_its_id(rig):
    rig.behaviour.keep_absent_nodes = rig.behaviour.replace_ids = True
    rig.submit(chain())
    old = rig.nodes("etl/d")["load"]["id"]
    renamed = changed(chain(), "etl/d", nodes=(replace(make_node("etl/d", "load"), name="store"),))
    assert rig.submit(renamed)["etl/d"] == "done"
    assert {name: node["id"] for name, node in rig.nodes("etl/d").items()} == {"store": old}


def test_a_failure_holds_its_dependents_and_nothing_else(rig):
    rig.behaviour.failing = {"etl/b"}
    assert rig.submit(chain()) == {"etl/a": "done", "etl/b": "failed", "etl/c": "held", "etl/d": "done"}
    assert "told to refuse" in rig.rows["etl/b"].detail
    assert rig.rows["etl/b"].request_id
    rig.behaviour.failing = set()
    assert unusual(rig.submit(chain()), "unchanged") == {"etl/b": "done", "etl/c": "done"}


def test_half_a_cycle_is_reported_and_finished_later(rig):
    rig.behaviour.strict, rig.behaviour.failing = True, {"loop/y"}
    assert unusual(rig.submit(tangle()), "done") == {"loop/x": "failed", "loop/y": "failed", "top": "held"}
    rig.behaviour.failing = set()
    assert unusual(rig.submit(tangle()), "unchanged") == {"loop/x": "done", "loop/y": "done", "top": "done"}
    assert ("loop/x:load", "loop/y:load") in rig.state()["loop/x"]["links"]


def test_a_hold_reaches_dependents_unless_the_upstream_is_there(rig):
    assert unusual(rig.actions(chain(), held={A: "an error"}), "held") == {"etl/d": "create"}
    excluded = changed(chain(), "etl/a", excluded=True)
    assert rig.actions(excluded, accept=["all"]) == {"etl/b": "held", "etl/c": "held", "etl/d": "create"}
    rig.submit(chain(), only=[A])
    assert unusual(rig.actions(chain(), held={A: "an error"}), "create") == {"etl/a": "held"}
    assert set(rig.submit(excluded).values()) == {"done"}


def test_a_selection_pulls_in_only_the_upstreams_that_the_target_lacks(rig):
    assert rig.submit(chain(), only=[B]) == {"etl/a": "done", "etl/b": "done"}
    assert rig.submit(with_node(chain(), "etl/b", code="select 2;"), only=[C]) == {"etl/c": "done"}


def test_a_later_batch_links_to_an_earlier_one(rig):
    rig.behaviour.strict = rig.behaviour.replace_ids = True
    later = make_estate(chain().workflows[C])
    assert rig.actions(later) == {"etl/c": "held"}
    rig.submit(chain(), only=[B])
    assert rig.submit(later) == {"etl/c": "done"}
    assert rig.state()["etl/c"]["links"] == [("etl/c:load", "etl/b:load")]


def test_a_budget_is_kept_to_and_strands_nothing(rig):
    rig.behaviour.strict = True
    rig.configure({"call.budget": 19})
    for _ in range(5):
        statuses = rig.submit(tangle())
        assert len(rig.sandbox.calls) <= 19
        assert set(statuses.values()) <= {"done", "unchanged", "held", "stopped"}
        assert ("loop/x" in rig.store.paths) == ("loop/y" in rig.store.paths)
    assert set(statuses.values()) == {"unchanged"}


def test_more_than_a_page_of_workflows_is_matched(rig):
    many = [make_workflow(f"many/w{number}") for number in range(101)]
    for workflow in many:
        rig.store.import_document(to_spec(workflow), dry_run=False)
    assert rig.actions(make_estate(many[-1])) == {"many/w100": "conflict"}


def test_two_workflows_at_one_path_never_take_turns_overwriting_it(rig):
    twins = make_estate(make_workflow("w"), replace(make_workflow("v"), name="w"))
    assert [item.action for item in rig.plan(twins, accept=["all"]).items] == ["held", "held"]


def test_one_submit_to_a_target_at_a_time(rig):
    with rig.session(), pytest.raises(RefusedError, match="another submit"):
        rig.plan(chain())


@pytest.mark.parametrize("auto", [True, False])
def test_deployment_is_a_step_of_its_own_with_sub_workflows_first(rig, auto):
    rig.sandbox.actions.pipelines.honours_auto = auto
    estate = changed(make_estate(*(tangle().workflows[stable_id(it)] for it in ("top", "sub"))), "top", depends=())
    rig.submit(estate)
    assert not any(record["deployed"] for record in rig.store.records.values())
    only_top = {"write": False, "deploy": True, "only": [stable_id("top")]}
    assert rig.submit(estate, **only_top) == {"sub": "deployed", "top": "deployed"}
    assert all(record["deployed"] for record in rig.store.records.values())
    assert set(rig.submit(estate, deploy=True).values()) == {"unchanged"}
    with rig.session() as session:
        plan = session.plan(with_node(estate, "sub", code="select 2;"), Request(write=False, deploy=True))
    assert [item.action for item in plan.items] == ["held", "unchanged"]


@pytest.mark.parametrize("in_one_run", [True, False])
def test_our_version_is_deployed_again_once_it_has_replaced_someone_elses(rig, in_one_run):
    estate = make_estate(make_workflow("w"))
    rig.submit(estate, deploy=True)
    with rig.editing("w") as body:
        body["nodes"][0]["script"]["content"] = "select 'theirs, and perhaps on the schedule';"
    if not in_one_run:
        rig.submit(estate, overwrite=True)
    assert rig.submit(estate, overwrite=True, deploy=True) == {"w": "deployed"}
    assert all(record["deployed"] for record in rig.store.records.values())


def test_a_rollback_leaves_the_unfinished_submit_of_another_package_alone(rig):
    rig.submit(chain())
    edited = with_node(
        with_node(with_node(chain(), "etl/a", code="select 2;"), "etl/b", code="select 2;"), "etl/d", code="select 2;"
    )
    with rig.session() as session:
        session.submit(edited, session.plan(edited, Request(package="/wave1.zip", only=[A, B])))
        session.board.database.run("update runs set state = 'stopped'")
    rig.submit(edited, package="/wave2.zip", only=[D])
    assert roll_back(rig) == {"etl/d": "done"}


def test_a_failed_deployment_holds_its_dependents(rig):
    rig.behaviour.refused = {"ListNodes"}
    rig.store.import_document(to_spec(make_workflow("other", outputs=("sandbox.taken",))), dry_run=False)
    statuses = rig.submit(changed(chain(), "etl/b", outputs=("sandbox.taken",)), deploy=True)
    assert statuses == {"etl/a": "deployed", "etl/b": "failed", "etl/c": "held", "etl/d": "deployed"}
    assert "sandbox.taken" in rig.rows["etl/b"].detail
