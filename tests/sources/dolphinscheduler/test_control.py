from itertools import product

import pytest

from lhm_tui.convert.control import FAILED, SKIPPED, SUCCEEDED
from lhm_tui.model.links import inner_edges
from lhm_tui.model.order import groups_in_order
from tests.sources.dolphinscheduler.exports import DAILY, HOURLY, PROJECT, code, convert, flow, task

SAME, PREVIOUS = "Normal", "CrossCycleDependsOnOtherNode"
MONDAYS = "0 0 4 ? * 2 *"


def dependence(*groups, relation="AND"):
    return {
        "relation": relation,
        "dependTaskList": [{"relation": how, "dependItemList": items} for how, items in groups],
    }


def waiting(*items, how="AND", **options):
    listed = [{"projectCode": PROJECT, "definitionCode": code(name), "dateValue": period} for name, period in items]
    return task("wait", "DEPENDENT", dependence=dependence((how, listed)), **options)


def tasks_that_run(result, failing=()):
    """Plays the workflow by DataWorks' documented rules. A node behind a failure gets no status."""
    (workflow,) = result.workflows.values()
    nodes, status, ran = {node.id: node for node in workflow.nodes}, {}, set()
    for (node_id,) in groups_in_order(nodes, inner_edges(workflow)):
        node = nodes[node_id]
        inputs = {status.get(each.output) for each in node.depends}
        if node.type == "CONTROLLER_JOIN" and None not in inputs:
            join = node.extra["join"]
            met = {it["name"]: status[it["output"]["data"]] in it["assertion"]["in"] for it in join["branches"]}
            status[node_id] = SUCCEEDED if eval(join["logic"]["expression"], met) else FAILED
        elif inputs <= {SUCCEEDED, SKIPPED}:
            status[node_id] = SKIPPED if SKIPPED in inputs else FAILED if node.name in failing else SUCCEEDED
            ran |= {node.name} if status[node_id] != SKIPPED and node.source_type == "SHELL" else set()
            for arm in (node.extra or {}).get("branch", {}).get("branches", ()):
                when = arm["when"]
                for each in node.parameters:
                    when = when.replace(f"${{{each.name}}}", each.value)
                status[arm["output"]["data"]] = status[node_id] if eval(when) else SKIPPED
    return ran


@pytest.mark.parametrize(
    ("own", "upstream", "period", "link", "severity"),
    [
        (DAILY, DAILY, "today", SAME, None),
        (HOURLY, DAILY, "today", SAME, None),
        (MONDAYS, "0 0 1 ? * MON-FRI", "today", SAME, None),
        (HOURLY, HOURLY, "currentHour", SAME, None),
        (DAILY, DAILY, "last1Days", PREVIOUS, None),
        (HOURLY, HOURLY, "last1Hour", PREVIOUS, None),
        (MONDAYS, DAILY, "lastSunday", PREVIOUS, None),
        ("0 0 5 1 * ?", DAILY, "lastMonthEnd", PREVIOUS, None),
        ("0 0 5 1 * ?", "0 0 1 1 * ?", "thisMonthBegin", SAME, None),
        ("0 0 5 L * ?", DAILY, "thisMonthEnd", SAME, None),
        ("0 0 5 1,2 * ?", DAILY, "lastMonthEnd", PREVIOUS, "error"),
        (DAILY, HOURLY, "last1Days", PREVIOUS, "warning"),
        (DAILY, HOURLY, "today", SAME, "error"),
        (DAILY, MONDAYS, "today", SAME, "error"),
        (DAILY, DAILY, "last3Days", PREVIOUS, "error"),
        (DAILY, MONDAYS, "lastMonday", PREVIOUS, "error"),
        (DAILY, None, "today", SAME, "error"),
        (None, DAILY, "today", SAME, "error"),
    ],
)
def test_a_dependent_task_is_a_link_and_says_when_that_differs(tmp_path, own, upstream, period, link, severity):
    result = convert(tmp_path, flow("down", waiting(("up", period)), cron=own), flow("up", cron=upstream))
    assert result.upstreams("wait") == {"up": link}
    said = [each.severity for each in result.findings if each.code == "dolphin-dependent-period"]
    assert said == ([severity] if severity else [])


def test_waiting_for_either_is_an_error_and_a_disabled_task_waits_for_neither(tmp_path):
    def result(**options):
        wait = waiting(("a", "today"), ("b", "today"), how="OR", after=["first"], **options)
        return convert(tmp_path, flow("down", task("first"), wait), flow("a"), flow("b"))

    assert result().errors == ["behaviour-lost"]
    disabled = result(fields={"flag": "NO"})
    assert (disabled.upstreams("wait"), disabled.errors) == ({"first": SAME}, [])


@pytest.mark.parametrize(("outer", "inner"), list(product(["AND", "OR"], repeat=2)))
def test_conditions_take_the_same_path_for_every_outcome(tmp_path, outer, inner):
    def item(name, status):
        return {"depTaskCode": code(name), "status": status}

    groups = (inner, [item("a", "SUCCESS"), item("b", "FAILURE")]), ("AND", [item("c", "SUCCESS")])
    paths = {"successNode": [code("yes")], "failedNode": [code("no")]}
    check = task(
        "check", "CONDITIONS", after="abc", dependence=dependence(*groups, relation=outer), conditionResult=paths
    )
    later = [task(name, after=["check"]) for name in ("yes", "no", "always")]
    result = convert(tmp_path, flow("flow", *map(task, "abc"), check, *later))
    assert result.errors == []
    combine = {"AND": all, "OR": any}
    for a, b, c in product([True, False], repeat=3):
        holds = combine[outer]([combine[inner]([a, not b]), c])
        failing = [name for name, succeeds in zip("abc", (a, b, c), strict=True) if not succeeds]
        assert tasks_that_run(result, failing) == {*"abc", "always", "yes" if holds else "no"}


def switch(name, cases, otherwise, **options):
    listed = [{"condition": condition, "nextNode": code(target)} for condition, target in cases.items()]
    return task(name, "SWITCH", switchResult={"dependTaskList": listed, "nextNode": code(otherwise)}, **options)


@pytest.mark.parametrize(
    ("hour", "mode", "ran"),
    [
        ("08", "full", {"early", "after_early", "either", "end"}),
        ("12", "full", {"full", "either", "end"}),
        ("12", "off", {"rest", "end"}),
    ],
)
def test_a_switch_takes_its_first_true_arm_and_paths_meet_again(tmp_path, hour, mode, ran):
    cases = {"${hour} < 9 && !(${mode} == 'off')": "early", '"${mode}" === "full" || false': "full"}
    tasks = (
        switch("choose", cases, "rest"),
        *(task(name, after=["choose"]) for name in ("early", "full", "rest")),
        task("after_early", after=["early"]),
        task("either", after=["after_early", "full"]),
        task("end", after=["after_early", "full", "rest"]),
    )
    result = convert(tmp_path, flow("flow", *tasks, values={"hour": hour, "mode": mode}))
    assert (tasks_that_run(result), result.errors) == (ran, [])


@pytest.mark.parametrize(
    "condition", ["${a}.indexOf('x') > 0", "${a} === 1", "!${a} == 1", "__import__('os')", "(1 < 2"]
)
def test_other_javascript_is_an_error_and_is_never_copied(tmp_path, condition):
    tasks = switch("choose", {condition: "x"}, "y"), task("x", after=["choose"]), task("y", after=["choose"])
    result = convert(tmp_path, flow("flow", *tasks, values={"a": "1"}))
    assert (tasks_that_run(result), result.errors) == ({"y"}, ["expression-untranslated"])


def test_a_stale_branch_code_is_named(tmp_path):
    result = convert(tmp_path, flow("flow", switch("choose", {"1 < 2": "gone"}, "y"), task("y", after=["choose"])))
    assert [each.subject for each in result.findings if each.severity == "error"] == [str(code("gone"))]


def test_the_delay_of_a_conditions_task_is_not_lost_unannounced(tmp_path):
    tested = dependence(("AND", [{"depTaskCode": code("first"), "status": "SUCCESS"}]))
    check = task("check", "CONDITIONS", ["first"], fields={"delayTime": 30}, dependence=tested)
    assert convert(tmp_path, flow("flow", task("first"), check)).errors == ["behaviour-lost"]
