"""Any text gives each parser of ours a result or a message, never a crash."""

import random
from contextlib import suppress
from datetime import datetime
from xml.sax.saxutils import escape

import pytest

from lhm_tui.convert.rules import Rules
from lhm_tui.errors import InputError
from lhm_tui.model import Trigger
from lhm_tui.review import query, terms
from lhm_tui.sources import pipeline
from lhm_tui.timing import cron, dataworks
from tests.review.estates import review_of
from tests.sources.hadoop_support import write
from tests.sources.oozie import apps
from tests.support import make_estate, make_workflow

AT = datetime(2024, 2, 29, 2, 30)
ODD = [*"()[]{}'\"\\$#%*/+-,.:?| \n\0²٣é", "", "0", "-1", "99999999", "9" * 30, "9" * 5000, "1.5", "(" * 2000]
CRONS = ["00 30 02 * * ?", "0 */15 1-5 ? * MON-FRI", "0 0 3 L 1,7 ? 2030", "0 0 3 ? * 6#2", "30 2 1/2 * *", "@daily"]
EXPRESSIONS = {
    "airflow": [
        "{{ macros.ds_add(ds, -1) }}",
        "{{ (data_interval_end - macros.timedelta(hours=2 * 3)).strftime('%Y%m%d') }}",
        "{{ logical_date.in_timezone('UTC').subtract(months=1).start_of('month') | ds_nodash }}",
        "{% for n in range(3) %}{{ ds[0:4] ~ n }}{% endfor %}",
    ],
    "azkaban": ["${azkaban.flow.start.year}-${p}", "$(1 + 2 * 3)", "$(new('org.joda.time.DateTime').minusDays(1))"],
    "dataarts": [
        '#{DateUtil.format(DateUtil.addDays(Job.planTime, -1), "yyyyMMdd")}',
        '#{StringUtil.substring("abcdef", 1, 3) + (2 * 3 > 1 ? "a" : "b")}',
        "$getCurrentTime(@@yyyyMMdd@@,-24*60*60)",
    ],
    "dolphinscheduler": ["$[yyyyMMdd-7*1]", "$[add_months(yyyyMM,-1)]", "$[HHmmss+1/24]", "$[month_end(yyyyMMdd,2)]"],
    "oozie": [
        "${coord:formatTime(coord:dateOffset(coord:nominalTime(), -1, 'DAY'), 'yyyyMMdd')}",
        "${1 + 2 * 3 gt 4 ? concat('a', 1) : 5 / 2}",
    ],
}


def mangled(samples, rounds=400):
    rng = random.Random(0)
    for _ in range(rounds):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 2)):
            digits = [at for at, character in enumerate(text[:200]) if character.isdigit()]
            at = rng.choice(digits) if digits and rng.random() < 0.5 else rng.randint(0, len(text))
            text = text[:at] + rng.choice(ODD) + text[at + rng.randint(0, 2) :]
        yield text


def test_a_cron_that_passes_the_check_has_its_runs_in_order():
    passed = [text for text in mangled(CRONS) if not cron.dataworks_cron_problem(text)]
    assert passed
    for text in passed:
        runs = cron.next_runs(Trigger(cron=text), AT, 3)
        assert runs == sorted(set(runs)), text


@pytest.mark.parametrize("engine", EXPRESSIONS)
def test_some_of_a_sources_crons_are_refused_and_some_pass(engine):
    assert {pipeline.source_cron_problem(engine, text) is None for text in mangled(CRONS)} == {True, False}


def test_a_value_that_passes_the_check_can_be_evaluated():
    values = ["$[yyyymmdd-1]", "${yyyy-mm-dd-7*2}", "$[hh24mi-1/24/60]", "$[add_months(yyyymm,-12)]_$bizdate"]
    passed = [text for text in mangled(values) if not dataworks.value_problem(text)]
    assert {dataworks.evaluate(text, AT) for text in passed} - set(passed)


def test_a_filter_selects_among_the_workflows_or_is_refused(tmp_path):
    review, found = review_of(tmp_path), set()
    for text in mangled([f'{key}:a* -"b c" !{key}:1' for key in terms.KEYS] + ["is:error s"]):
        with suppress(InputError):
            found |= query.select(review, text).keys()
    assert found and found <= review.workflows.keys()


def estate_with(engine, text, folder):
    if engine != "oozie":
        trigger = "30 2 * * *" if engine == "airflow" else CRONS[0]
        return make_estate(make_workflow("w", [], cron=trigger, params={"q": text}, raw={}), engine=engine)
    text = escape(text.replace("\0", ""))
    files = {
        "wf/workflow.xml": apps.workflow(apps.action("a", apps.recording("${q}", text))),
        "coordinator.xml": apps.coordinator(values={"q": text}),
    }
    return pipeline.read_source(write(folder, files))


@pytest.mark.parametrize("engine", EXPRESSIONS)
def test_no_expression_fails_a_conversion(engine, tmp_path):
    rules, clean = Rules.from_document({}), set()
    for text in mangled(EXPRESSIONS[engine], rounds=60):
        (converted,) = pipeline.convert_estate(estate_with(engine, text, tmp_path), rules).workflows.values()
        assert not [each.message for each in converted.findings if each.code == "conversion-failed"], text
        clean.add(not any(each.severity == "error" for each in converted.findings))
    assert clean == {True, False}
