from datetime import datetime

import pytest

from tests.sources.hadoop_support import by_name, edges, errors, messages, run_node, values
from tests.sources.oozie.apps import action, coordinator, dataset, event, recording, workflow

NOMINAL = "coord:nominalTime()"
HOURLY = {"frequency": "${coord:hours(1)}"}
HOURS = {**HOURLY, "path": "${YEAR}-${MONTH}-${DAY}/${HOUR}"}


@pytest.fixture
def scheduled(converted):
    def one(value="x", inside="", **attributes):
        files = {"wf/coordinator.xml": coordinator(inside, {"v": value}, **attributes)}
        return converted(files | {"wf/workflow.xml": workflow(action("a", recording("${v}")))})["wf"]

    return one


@pytest.mark.parametrize(
    ("attributes", "cron", "zone"),
    [
        ({"frequency": "1440"}, "00 30 02 * * ?", "UTC"),
        ({"frequency": "${60 * 24}", "start": "2020-01-01T04:00+0800"}, "00 00 04 * * ?", "Asia/Shanghai"),
        ({"zone": "Asia/Shanghai"}, "00 30 10 * * ?", "Asia/Shanghai"),
        ({"zone": "America/New_York"}, "00 30 21 * * ?", "America/New_York"),
        ({"frequency": "1440", "zone": "America/New_York"}, "00 30 02 * * ?", "UTC"),
        ({"frequency": "${coord:endOfDays(1)}", "zone": "GMT+8"}, "00 00 00 * * ?", "Asia/Shanghai"),
        ({"frequency": "${coord:endOfMonths(1)}"}, "00 00 00 1 * ?", "UTC"),
        ({"frequency": "15 3 * * *", "zone": "Asia/Shanghai"}, "00 15 03 * * ?", "UTC"),
    ],
)
def test_frequencies(scheduled, attributes, cron, zone):
    flow = scheduled(**attributes)
    assert (flow.cron, flow.trigger.timezone, errors(flow)) == (cron, zone, set())


def test_weekday_2_is_monday(scheduled):
    assert scheduled(frequency="0 3 * * 2").cron == scheduled(frequency="0 3 * * MON").cron != ""


@pytest.mark.parametrize("attributes", [{"frequency": "${coord:days(3)}"}, {"frequency": "0"}, {"start": "${start}"}])
def test_a_schedule_that_cannot_be_kept_is_an_error_and_no_cron(scheduled, attributes):
    flow = scheduled(**attributes)
    assert (flow.cron, "schedule-untranslated" in errors(flow)) == ("", True)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (NOMINAL, "2028-03-01T02:30Z"),
        (f"coord:formatTime(coord:dateOffset({NOMINAL}, -1, 'DAY'), 'yyyy-MM-dd')", "2028-02-29"),
        (f"coord:formatTime(coord:dateOffset({NOMINAL}, -1, 'MONTH'), 'yyyyMM')", "202802"),
        (f"coord:formatTime(coord:dateTzOffset({NOMINAL}, 'GMT-8'), 'yyyyMMdd HH')", "20280229 18"),
    ],
)
def test_times(scheduled, tmp_path, expression, value):
    flow = scheduled(f"${{{expression}}}")
    assert (run_node(flow.nodes[0], tmp_path), errors(flow)) == ([f"record|{value}"], set())


def test_dates_stay_in_the_processing_zone_when_the_schedule_is_in_another(scheduled):
    flow = scheduled(f"${{coord:formatTime({NOMINAL}, 'yyyyMMdd')}}", start="2020-01-01T18:00Z", zone="Asia/Shanghai")
    assert flow.cron == "00 00 02 * * ?"
    assert values(flow.nodes[0], datetime(2028, 3, 1, 2)) == {"v": "20280229"}


@pytest.mark.parametrize(
    ("expression", "code"),
    [
        ("coord:formatTime(coord:actualTime(), 'yyyyMMdd')", "wall-clock"),
        (f"coord:formatTime({NOMINAL}, 'M')", "expression-untranslated"),
        ("coord:daysInMonth(0)", "expression-untranslated"),
        ("coord:actionId()", "expression-untranslated"),
    ],
)
def test_inexact_times_are_errors(scheduled, expression, code):
    assert errors(scheduled(f"${{{expression}}}")) == {code}


@pytest.mark.parametrize(
    ("data", "instances", "paths"),
    [
        ({}, ["coord:current(-1)"], ["20280229"]),
        ({"initial": "2020-01-01T08:00Z"}, ["coord:current(0)"], ["20280229"]),
        ({}, ["coord:current(-2)", "coord:current(-1)"], ["20280229", "20280228"]),
        (HOURS, ["coord:offset(-150, 'MINUTE')", "coord:offset(-1, 'MINUTE')"], ["2028-03-01/01", "2028-03-01/00"]),
        (HOURS, ["coord:endOfDays(-1)", "coord:current(-1)"], ["2028-03-01/01", "2028-03-01/00"]),
        (HOURS, ["coord:current(-coord:hoursInDay(0))"], ["2028-02-29/02"]),
        ({"frequency": "${coord:months(1)}", "path": "${YEAR}${MONTH}"}, ["coord:current(-1)"], ["202802"]),
    ],
)
def test_an_input_that_nothing_writes_is_waited_for(scheduled, tmp_path, data, instances, paths):
    inside = f"<datasets>{dataset('d', **data)}</datasets>{event('in', 'd', *instances)}"
    flow = scheduled("${coord:dataIn('in')}", inside)
    nodes, uris = by_name(flow.nodes), [f"hdfs://nn/d/{path}" for path in paths]
    assert (edges(flow), errors(flow)) == ({("wait_for_in", "a")}, set())
    assert run_node(nodes["a"], tmp_path) == [f"record|{','.join(uris)}"]
    assert run_node(nodes["wait_for_in"], tmp_path) == [f"hadoop|fs|-test|-e|{uri}/_SUCCESS" for uri in uris]


def test_the_wait_fails_at_its_timeout(scheduled, tmp_path):
    inside = f"<controls><timeout>0</timeout></controls><datasets>{dataset('d')}</datasets>"
    flow = scheduled(inside=inside + event("in", "d", "coord:current(0)"))
    assert len(run_node(flow.nodes[0], tmp_path, status=1, tools={"hadoop": "exit 1"})) == 1


@pytest.mark.parametrize(
    "instances", [["coord:latest(0)"], ["coord:current(-coord:daysInMonth(-1))", "coord:current(0)"]]
)
def test_instances_that_no_parameter_can_name_are_errors(scheduled, instances):
    flow = scheduled(inside=f"<datasets>{dataset('d')}</datasets>{event('in', 'd', *instances)}")
    assert errors(flow) == {"expression-untranslated"}


PREVIOUS = "CrossCycleDependsOnOtherNode"


@pytest.mark.parametrize(
    ("data", "writer", "writes", "reader", "reads", "link", "severities"),
    [
        ({}, {}, -1, {"start": "2020-01-01T05:00Z"}, -1, "Normal", []),
        ({}, {}, 0, {}, -1, PREVIOUS, []),
        ({}, {}, 0, {}, -7, PREVIOUS, ["warning"]),
        ({}, {}, -1, {}, 0, "Normal", ["error"]),
        (HOURS, HOURLY, 0, HOURLY, -1, PREVIOUS, []),
        (HOURS, HOURLY, 0, {"start": "2020-01-01T00:00Z"}, -1, PREVIOUS, ["warning"]),
        (HOURS, HOURLY, 0, {}, -1, "Normal", ["error"]),
    ],
)
def test_one_coordinators_output_is_anothers_link(converted, data, writer, writes, reader, reads, link, severities):
    files = {"datasets.xml": f"<datasets>{dataset('d', **data)}</datasets>"}
    for name, tag, number, attributes in (("writer", "out", writes, writer), ("reader", "in", reads, reader)):
        inside = "<datasets><include>/apps/datasets.xml</include></datasets>" + event(
            tag, "d", f"coord:current({number})"
        )
        files[f"{name}/coordinator.xml"] = coordinator(inside, path=f"/apps/{name}", **attributes)
        files[f"{name}/workflow.xml"] = workflow(action("a"), name=name)
    flows = converted(files)
    assert [(each.output, each.type) for each in flows["reader"].depends] == [(flows["writer"].id, link)]
    assert [each.severity for each in flows["reader"].findings if each.code == "oozie-dataset-link"] == severities
    assert len(flows["reader"].nodes) == 1


def test_reading_its_own_output_is_a_link_to_its_previous_run(scheduled):
    events = event("in", "d", "coord:current(-1)") + event("out", "d", "coord:current(0)")
    flow = scheduled(inside=f"<datasets>{dataset('d')}</datasets>{events}")
    assert [each.type for each in flow.depends] == ["CrossCycleDependsOnSelf"]


def test_an_unknown_dataset_is_a_lost_dependency(scheduled):
    assert "dataset d" in messages(scheduled(inside=event("in", "d", "coord:current(0)")), "dependency-lost")[0]


def test_there_is_no_run_at_the_end_itself(scheduled):
    assert scheduled().trigger.end == "2098-12-31 23:59:59"


def test_an_end_without_a_value_is_reported(converted):
    files = {"wf/coordinator.xml": coordinator().replace("2099-01-01T00:00Z", "${until}")}
    flow = converted(files | {"wf/workflow.xml": workflow(action("a"))})["wf"]
    assert any("${until}" in each for each in messages(flow, "setting-dropped"))
