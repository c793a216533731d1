from dataclasses import replace

import pytest

from lhm_tui.errors import RefusedError
from lhm_tui.fields import LEGAL_NAME
from lhm_tui.model import Trigger, stable_id
from lhm_tui.model.links import inner_edges
from tests.convert.toy import codes, convert, convert_node, values
from tests.support import make_node, make_workflow


def workflow(path, *nodes, **fields):
    return make_workflow(path, nodes or [make_node(path, "n", type="SQL")], **fields)


def call(path, callee, **fields):
    return make_node(path, f"call_{callee}", type="Call", calls=stable_id(callee), **fields)


def broken(_):
    raise KeyError("oops")


@pytest.mark.parametrize(
    ("trigger", "cron", "found"),
    [
        (Trigger(cron="0 0 3 ? * 1", timezone="GMT+8"), "00 00 03 ? * SUN", []),
        (Trigger(cron="0 0 3 * * ?"), "00 00 03 * * ?", ["time-zone"]),
        (Trigger(cron="30 0 3 * * ?", timezone="GMT+8"), "00 00 03 * * ?", ["approximated"]),
        (Trigger(cron="0 0 3,4,9 * * ?", timezone="GMT+8"), "00 00 03,04,09 * * ?", ["unproven-form"]),
        (Trigger(cron="0 0 3 ? * 6#3", timezone="GMT+8"), "", ["schedule-untranslated"]),
        (Trigger(cron="nonsense"), "", ["schedule-untranslated"]),
        (Trigger(type="Custom"), "", ["trigger-unsupported"]),
        (Trigger(type="Manual"), "", []),
        (None, "", ["no-schedule"]),
    ],
)
def test_a_schedule_is_kept_or_reported_and_never_invented(trigger, cron, found):
    [converted] = convert(workflow("w", trigger=trigger))
    assert (converted.cron, codes(converted.findings)) == (cron, found)
    assert converted.kind == ("CycleWorkflow" if cron else "ManualWorkflow")


def test_a_crons_years_narrow_its_start_and_end():
    [converted] = convert(workflow("w", trigger=Trigger(cron="0 0 3 * * ? 2030-2031", start="2030-06-01 00:00:00")))
    assert (converted.trigger.start, converted.trigger.end) == ("2030-06-01 00:00:00", "2031-12-31 23:59:59")


def test_the_seconds_of_a_cron_stay_in_its_values():
    node, _ = convert_node(params={"t": "#{|HHmmss}", "d": "#{-10 second|yyyyMMdd}"}, cron="30 0 * * * ?")
    assert values(node) == {"t": "$[hh24mi]30", "d": "$[yyyymmdd]"}


def test_names_become_legal_and_unique_and_good_ones_stay():
    names = ["a b", "a_b", "a/b", "A_B", "汇总-日", "x" * 200, "x" * 201]
    first, second = convert(workflow("w-1", *(make_node("w", each, type="SQL") for each in names)), workflow("w_1"))
    new = [node.name for node in first.nodes]
    assert all(map(LEGAL_NAME.fullmatch, [*new, first.name])) and len({each.lower() for each in new}) == len(names)
    assert (new[1], new[4], second.name) == ("a_b", "汇总_日", "w_1") and first.name != "w_1"


def test_retries_and_timeouts_come_within_range_with_a_word():
    node, findings = convert_node(retries=20, retry_interval_ms=5000, timeout=9, timeout_unit="SECONDS")
    assert (node.retries, node.retry_interval_ms, node.timeout, node.timeout_unit) == (10, 60_000, 1, "MINUTES")
    assert [each.field for each in findings] == ["retries", "retry_interval", "timeout"]
    assert convert_node(retries=0, retry_interval_ms=5000, timeout=360, timeout_unit="MINUTES")[1] == ()


def test_an_unknown_type_keeps_its_source_and_can_be_mapped():
    node, [error] = convert_node("Pig", "dump a;", raw={"queue": "q"})
    assert (node.type, node.source_type) == ("VIRTUAL", "Pig") and "dump a;" in node.code and "queue" in node.code
    assert (error.code, error.severity, error.subject, error.field) == ("unsupported-type", "error", "Pig", "type")
    node, findings = convert_node("Pig", "dump a;", rules={"node.type.map": {"pig": "EMR_SHELL"}})
    assert (node.type, node.code, codes(findings)) == ("EMR_SHELL", "dump a;", ["type-mapped"])


def test_a_type_map_never_passes_without_a_word_where_it_drops_work_or_cannot_apply():
    node, findings = convert_node("SQL", "select 1", rules={"node.type.map": {"SQL": "VIRTUAL"}})
    assert (node.type, codes(findings)) == ("VIRTUAL", ["type-mapped"])
    node, findings = convert_node("Call", calls="1", rules={"node.type.map": {"Call": "DIDE_SHELL"}})
    assert (node.type, codes(findings)) == ("SUB_PROCESS", ["rule-ignored"])


def test_an_unknown_type_in_a_shell_node_runs_none_of_its_source():
    node, _ = convert_node(
        "Pig", "rm a\rrm b", rules={"settings": {"workflow.converter.target.unknownNodeTypeAs": "DIDE_SHELL"}}
    )
    assert node.code.startswith("# rm a\n# rm b\n") and node.code.endswith("exit 1\n")


def test_skipped_and_failed_tasks_keep_the_order():
    chain = [
        make_node("w", "a", type="SQL"),
        make_node("w", "b", ["a"], type="Bad"),
        make_node("w", "c", ["b"], type="SQL"),
    ]
    source = workflow("w", *chain)
    [converted] = convert(source, types={"Bad": broken}, rules={"skipTaskCodes": ["a"]})
    assert [node.type for node in converted.nodes] == ["VIRTUAL", "VIRTUAL", "ODPS_SQL"]
    assert inner_edges(converted) == inner_edges(source)
    assert codes(converted.findings) == ["task-skipped", "conversion-failed"]


def test_one_workflows_failure_leaves_the_others():
    bad, good = convert(workflow("bad"), workflow("good"), finish=lambda job: job.source.name == "bad" and broken(job))
    assert (codes(bad.findings), bad.cron, good.findings) == (["conversion-failed"], "", ())


@pytest.mark.parametrize(
    ("switch", "kind"),
    [("skipUnSupportType", "Pig"), ("transformContinueWithError", "Bad"), ("specContinueWithError", "SQL")],
)
def test_each_switch_stops_the_conversion(switch, kind):
    with pytest.raises(RefusedError, match=switch):
        convert(
            workflow("w", make_node("w", "n", type=kind)), rules={switch: False}, types={"Bad": broken}, finish=broken
        )


def test_a_called_workflow_is_citable_with_no_schedule_and_no_outside_links():
    estate = [
        workflow("top", call("top", "sub")),
        workflow("sub", after=["up"]),
        workflow("up"),
        workflow("down", after=["sub"]),
    ]
    top, sub, _, down = convert(*estate)
    assert (top.nodes[0].type, top.nodes[0].calls) == ("SUB_PROCESS", sub.id)
    assert (sub.citable, sub.trigger, sub.depends) == (True, Trigger(type="None"), ())
    assert codes(sub.findings, "error") == ["dependency-lost", "sub-workflow-schedule"]
    assert [each.output for each in down.depends] == [top.nodes[0].id]


def passed(caller, node, _):
    return values(caller) | values(node)


def test_values_and_run_times_come_down_from_callers():
    top = workflow("top", call("top", "mid"), params={"day": "#{-1 month|yyyyMM}"}, cron="0 0 3 1 * ?")
    mid = workflow("mid", call("mid", "sub", params={"dt": "${day}01"}), trigger=None)
    sub = workflow("sub", make_node("sub", "n", code="${dt}", type="SQL"), trigger=None, params={"dt": "own"})
    converted = convert(top, mid, sub, passed=passed)[2]
    assert (values(converted.nodes[0]), converted.findings) == ({"dt": "$[yyyymm-1]01"}, ())

    other = workflow("other", call("other", "sub"))
    assert codes(convert(top, mid, sub, other, passed=passed)[2].findings) == ["sub-workflow-parameter"]


def test_workflows_that_call_each_other_still_convert():
    ring = [workflow(f"w{n}", call(f"w{n}", f"w{(n + 1) % 1500}"), trigger=None) for n in range(1500)]
    assert not any(each.findings for each in convert(*ring, passed=passed))


def test_the_original_and_the_blacklist_are_kept():
    source = replace(workflow("w"), excluded=True)
    [converted] = convert(source)
    assert (converted.original.get(), converted.excluded, converted.id) == (source, True, source.id)


def test_a_disabled_tasks_error_stays_one_and_says_that_it_was_disabled():
    node, (found,) = convert_node("SQL", "select '#{?}'", run_mode="Skip")
    assert (node.run_mode, found.severity) == ("Skip", "error")
    assert found.message.endswith("(its run mode was Skip)")
