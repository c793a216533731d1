import re
from datetime import datetime
from itertools import islice

import pytest
from cronsim import CronSim
from hypothesis import given
from hypothesis import strategies as st

from lhm_tui.model.links import Links
from lhm_tui.timing.cron import next_runs
from tests.sources.dataarts.exports import codes, convert, job, message, node

_minutes = st.sampled_from(["0", "7", "59", "*/15", "0/50", "30/30", "5,20", "0-59/10"])
_hours = st.sampled_from(["0", "23", "*", "0-23/1", "8-20/4", "1,5,18", "*/6"])
_weekdays = st.lists(st.integers(1, 7), min_size=1, max_size=3, unique=True)
_days = st.sampled_from(["*", "1", "31", "L", "1,15", "5-8"]) | _weekdays


@given(_minutes, _hours, _days)
def test_a_generated_cron_runs_at_the_same_times_or_is_flagged(minute, hour, days):
    if isinstance(days, list):
        # DataArts counts from Sunday as 1, and Unix from Sunday as 0.
        source, unix = f"? * {','.join(map(str, days))}", f"* * {','.join(str(day - 1) for day in days)}"
    else:
        source, unix = f"{days} * ?", f"{days} * *"
    workflow = convert(job(at=f"0 {minute} {hour} {source}"))
    if codes(workflow):
        assert (codes(workflow), workflow.trigger.type) == (["schedule-untranslated"], "Manual")
        return
    # Unix wants the range of a step written out.
    minutes = re.sub(r"^(\d+)/", r"\1-59/", minute)
    for start in (datetime(2027, 12, 30, 12), datetime(2028, 2, 28, 12)):
        wanted = list(islice(CronSim(f"{minutes} {hour} {unix}", start), 60))
        assert [run.replace(tzinfo=None) for run in next_runs(workflow.trigger, start, 60)] == wanted


def test_weekday_two_is_monday():
    assert next_runs(convert(job(at="0 0 4 ? * 2")).trigger, datetime(2028, 1, 1), 1)[0].strftime("%a %H") == "Mon 04"


def test_start_and_end_are_on_the_schedules_own_clock():
    cron = {"expressionTimeZone": "GMT+7", "startTime": "2024-01-01T00:00:00+08", "endTime": "2030-06-01T12:00:00+07"}
    workflow = convert(job(cron=cron))
    assert (workflow.trigger.start, workflow.trigger.end) == ("2023-12-31 23:00:00", "2030-06-01 12:00:00")
    assert codes(workflow, "warning") == ["time-zone"]


def test_a_manual_job_stays_manual_whatever_cron_it_once_had():
    schedule = {"type": "EXECUTE_ONCE", "cron": {"expression": "0 0 1 * * ?", "dependJobs": {"jobs": ["x"]}}}
    workflow = convert(job(schedule=schedule))
    assert (workflow.kind, workflow.cron, workflow.depends, workflow.findings) == ("ManualWorkflow", "", (), ())


def test_dry_runs_stay_dry():
    assert [each.run_mode for each in convert(job(node("a"), node("b"), emptyRunningJob="1")).nodes] == ["Skip", "Skip"]
    assert [each.run_mode for each in convert(job(node("a", emptyRunningJob="1"), node("b"))).nodes] == [
        "Skip",
        "Normal",
    ]


def test_retries_and_timeouts_keep_their_units():
    (only,) = convert(job(node("a", keys={"retryTimes": 3, "retryInterval": 90, "maxExecutionTime": 45}))).nodes
    assert (only.retries, only.retry_interval_ms, only.timeout, only.timeout_unit) == (3, 90_000, 45, "MINUTES")


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"processType": "REAL_TIME"}, "trigger-unsupported"),
        ({"schedule": {"type": "EVENT", "event": {"eventType": "KAFKA"}}}, "trigger-unsupported"),
        ({"cron": {"calendarScheduling": "holidays"}}, "behaviour-lost"),
        ({"cron": {"monitorObsPath": "obs://a/done"}}, "dependency-lost"),
        ({"cron": {"expressionTimeZone": "Mars"}}, "schedule-untranslated"),
    ],
)
def test_what_would_run_at_other_times_is_an_error(keys, code):
    assert codes(convert(job(**keys))) == [code]


def waiting(own, upstream, mode=None, **keys):
    waits = job(at=own, cron={"dependJobs": {"jobs": ["up"]} | keys})
    return convert(waits, job(name="up", at=upstream), rules={"settings": {"dependency.mode": mode}})


NINE, TEN, HOURLY = "0 0 9 * * ?", "0 0 10 * * ?", "0 0 * * * ?"


@pytest.mark.parametrize(
    ("own", "upstream", "mode", "kind", "errors"),
    [
        (TEN, NINE, None, "Normal", []),
        (TEN, NINE, "traditional", "Normal", []),
        ("0 30 * * * ?", HOURLY, None, "Normal", []),
        (HOURLY, TEN, None, "Normal", []),
        (NINE, TEN, None, "Normal", ["setting-needed"]),
        (NINE, HOURLY, None, "Normal", ["setting-needed"]),
        (NINE, TEN, "natural", "Normal", []),
        (NINE, TEN, "traditional", "CrossCycleDependsOnOtherNode", []),
        ("0 0 9 ? * 2", NINE, "traditional", "Normal", ["dependency-lost"]),
        ("0 0 9 ? * 3", "0 0 9 ? * 2", "natural", "Normal", ["dependency-lost"]),
        ("0 0 9 ? * 2", "0 0 10 ? * 2", "traditional", "CrossCycleDependsOnOtherNode", ["dependency-lost"]),
        (NINE, None, None, "Normal", ["dependency-lost"]),
    ],
)
def test_a_job_waits_for_the_same_run_or_says_why_that_is_not_sure(own, upstream, mode, kind, errors):
    workflow = waiting(own, upstream, mode)
    assert ([each.type for each in workflow.depends], codes(workflow)) == ([kind], errors)


def test_the_previous_period_is_kept_and_older_ones_are_errors():
    assert [each.type for each in waiting(TEN, NINE, dependPeriod="PRE_PERIOD").depends] == [
        "CrossCycleDependsOnOtherNode"
    ]
    assert codes(waiting(TEN, "0 0 9 ? * 2", dependPeriod="PRE_PERIOD")) == ["dependency-lost"]
    older = [{"jobName": "up", "dependOnLastPeriod": True, "dependOnLastNPeriodValue": 3}]
    assert "3 cycles ago" in message(waiting(TEN, NINE, sameWorkSpaceJobs=older), "dependency-lost")


def test_running_after_a_failed_upstream_is_an_error():
    assert codes(waiting(TEN, NINE, dependFailPolicy="IGNORE")) == ["behaviour-lost"]


def test_a_job_that_is_not_in_the_export_stays_an_open_link():
    workflow = convert(job(cron={"dependJobs": {"jobs": ["gone"]}}))
    assert [each.label for each in Links([workflow]).unresolved(workflow.id)] == ["gone"]


def test_ending_the_whole_job_on_a_failure_differs_only_with_parallel_nodes():
    stops = {"failPolicy": "FAIL"}
    assert not convert(job(node("b", after=["a"]), node("a", keys=stops))).findings
    assert codes(convert(job(node("b"), node("a", keys=stops))), "warning") == ["failure-policy"]


@pytest.mark.parametrize(("kind", "errors"), [("MANUAL", []), ("ON_DEMAND", ["trigger-unsupported"])])
def test_a_cron_that_is_left_under_another_type_of_schedule_does_not_run(kind, errors):
    workflow = convert(job(schedule={"type": kind, "cron": {"expression": "0 0 1 * * ?"}}))
    assert (workflow.kind, codes(workflow)) == ("ManualWorkflow", errors)


@pytest.mark.parametrize("written", ["20240301000000", "1709222400"])
def test_a_start_in_digits_that_are_no_milliseconds_is_an_error(written):
    assert written in message(convert(job(cron={"startTime": written})), "unreadable-file")
    assert convert(job(cron={"startTime": 1709222400000})).trigger.start == "2024-03-01 00:00:00"


def test_a_yearly_job_whose_cron_fires_every_month_is_an_error():
    assert codes(convert(job(at="0 0 2 1 * ?", cron={"intervalType": "years"}))) == ["setting-unknown"]
    assert codes(convert(job(at="0 0 2 1 1 ?", cron={"intervalType": "years"}))) == []


@pytest.mark.parametrize(
    ("keys", "kind", "errors"),
    [
        ({"dependPeriod": " pre_period "}, "CrossCycleDependsOnOtherNode", []),
        ({"dependPeriod": "LAST_PERIOD"}, "Normal", ["setting-unknown"]),
        ({"dependFailPolicy": "CONTINUE"}, "Normal", ["behaviour-lost"]),
    ],
)
def test_a_dependency_is_never_taken_for_the_usual_kind_unannounced(keys, kind, errors):
    workflow = waiting(TEN, NINE, **keys)
    assert ([each.type for each in workflow.depends], codes(workflow)) == ([kind], errors)
