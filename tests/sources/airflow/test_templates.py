import jinja2
import pytest

from lhm_tui.convert.rules import Rules
from lhm_tui.sources.pipeline import convert_estate
from lhm_tui.sources.trace import Tracer
from tests.sources.airflow.exports import codes, converted, dag, output_of, read, task, timetable
from tests.sources.hadoop_support import messages

PARAMS = {"tables": ["a", "b"], "days": 2, "on": False, "raw": "{{ ds }}", "region": "param", "by": {"x": 1}}
VARIABLES = {"variables": {"bucket": "lake", "region": "variable", "db.host": "h1"}}


def echoing(folder, template, **settings):
    one = task("a", bash_command=f"echo '{template}'")
    return converted(folder, one, rules=VARIABLES, **{"schedule": "30 2 * * *", "params": PARAMS} | settings)


@pytest.mark.parametrize(
    ("template", "printed"),
    [
        ("{{ ds }} {{ next_ds }} {{ prev_ds_nodash }}", "2028-02-29 2028-03-01 20280228"),
        ("{% for t in params.tables %}{{ t }}_{{ ds_nodash }};{% endfor %}", "a_20280229;b_20280229;"),
        ("{% for k, v in params.by.items() %}{{ k }}={{ v }}{% endfor %}", "x=1"),
        ("{% for n in range(params.days) %}{{ macros.ds_add(ds, -n) }} {% endfor %}", "2028-02-29 2028-02-28 "),
        ("{% set d = ds %}{{ d }}{% set d = next_ds %} {{ d }}", "2028-02-29 2028-03-01"),
        ("{% if params.on %}x{% elif params.days == 2 %}y{% else %}z{% endif %}", "y"),
        ("{{ params.raw }} {% raw %}{{ ds }}{% endraw %}{# note #}", "{{ ds }} {{ ds }}"),
        ("{{ var.value.bucket }} {{ var.json.db.host }} {{ var.value.get('bucket', 'x') }}", "lake h1 lake"),
        ("{{ params.region }} {{ var.value.region }}", "param variable"),
        ("{{ dag_run.conf.get('day', ds) }} {{ dag_run.conf['day'] if dag_run.conf else 1 }}", "2028-02-29 1"),
        ("{{ (execution_date.replace(day=1) - macros.timedelta(days=1)).strftime('%Y%m') }}", "202801"),
        ("{{ ds | replace('-', '') }} {{- params.tables | join(',') }}", "20280229a,b"),
    ],
)
def test_what_a_template_prints(tmp_path, template, printed):
    workflow = echoing(tmp_path, template)
    assert (codes(workflow), output_of(workflow.nodes[0])) == ({}, printed)


@pytest.mark.parametrize(
    ("template", "code"),
    [
        ("{{ ti.xcom_pull(task_ids='b') }}", "expression-untranslated"),
        ("{{ prev_data_interval_end_success }}", "expression-untranslated"),
        ("{{ my_macro(ds) }}", "expression-untranslated"),
        ("{{ ds.__class__ }}", "expression-untranslated"),
        ("{{ 9 ** 9 ** 9 }}", "expression-untranslated"),
        ("{{ macros.datetime.now().strftime('%Y') }}", "wall-clock"),
        ("{{ var.value.unset }}", "missing-variable"),
        ("{{ var.value.get('unset', 'x') }}", "missing-variable"),
        ("{% if execution_date.day == 1 %}full{% endif %}", "airflow-template"),
        ("{% include 'other.sql' %}", "airflow-template"),
        ("{% for a in range(999) %}{% for b in range(999) %}x{% endfor %}{% endfor %}", "airflow-template"),
        ("{{ ds ", "airflow-template"),
    ],
)
def test_what_cannot_be_known_is_an_error(tmp_path, template, code):
    workflow = echoing(tmp_path, template)
    assert codes(workflow) == {"a": {code}}
    assert code != "airflow-template" or template in workflow.nodes[0].code


@pytest.mark.parametrize(
    ("schedule", "day"),
    [
        (timetable("CronDataIntervalTimetable", expression="30 2 * * *", timezone="Asia/Shanghai"), "2028-02-28"),
        (timetable("CronTriggerTimetable", expression="30 2 * * *", timezone="Asia/Shanghai"), "2028-02-29"),
        (timetable("CronTriggerTimetable", expression="30 2 * * *", timezone="UTC"), "2028-03-01"),
        ("30 2 1 * *", "2028-02-01"),
    ],
)
def test_ds_is_in_utc_and_lags_as_the_timetable_says(tmp_path, schedule, day):
    assert output_of(echoing(tmp_path, "{{ ds }}", schedule=schedule).nodes[0]) == day


def test_a_custom_timetable_has_no_known_dates(tmp_path):
    workflow = echoing(tmp_path, "{{ ds }}", schedule={"__type": "plugins.Workdays"})
    assert codes(workflow)["a"] == {"expression-untranslated"}


def test_an_expression_from_a_loop_can_be_checked_again_by_itself(tmp_path):
    command = "{% for n in [1, 2] %}{% set m = n * 2 %}echo {{ macros.ds_add(ds, m) }};{% endfor %}"
    estate = convert_estate(read(tmp_path, dag("d", task("a", bash_command=command))), Rules.from_document({}))
    (workflow,) = estate.workflows.values()
    first, second = workflow.nodes[0].rewrites
    assert Tracer(estate).difference(workflow, first, "$[yyyy-mm-dd+1]") is None
    assert Tracer(estate).difference(workflow, second, "$[yyyy-mm-dd+1]")


def test_a_written_date_is_in_doubt_unless_the_file_never_reads_the_clock(tmp_path):
    def severities(**settings):
        workflow = converted(tmp_path, task("a", bash_command="load 20270101 --since 2019-01-01"), **settings)
        return [each.severity for each in workflow.findings if each.code == "airflow-frozen-date"]

    assert severities() == []
    assert severities(reads_clock=True) == ["error"]
    assert severities(reads_clock=None, by_script=False) == ["warning"]


@pytest.mark.parametrize(
    "text",
    [
        "echo 1 {{- 2 -}}  3{# 4 #}5",
        "echo {% raw %}{{ a }}{% endraw %}0{{ 1 }}{{ 2 }}",
        "echo{% for n in range(2) %} a {%- if n %}b{% else %}c{% endif -%} {% endfor %}",
    ],
)
def test_the_text_between_tags_is_as_jinja_leaves_it(tmp_path, text):
    (node,) = converted(tmp_path, task("t", bash_command=text)).nodes
    assert output_of(node) == jinja2.Template(text).render().removeprefix("echo ")


def test_a_broken_template_names_its_own_line(tmp_path):
    workflow = converted(tmp_path, task("t", bash_command="a\nb\n{{ ds }}\n{{ 1 + }}"))
    assert "line 4" in messages(workflow, "airflow-template")[0]
