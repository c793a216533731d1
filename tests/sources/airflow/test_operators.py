import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lhm_tui.convert.rules import Rules
from lhm_tui.model import Lazy
from tests.sources.airflow.exports import codes, converted, output_of, task
from tests.sources.hadoop_support import filled, run_node

LINKS = Rules.from_document({})
for name, target in {"shop": "MYSQL:shop", "pg": "POSTGRESQL:pg", "hive": "ODPS:lake"}.items():
    LINKS = LINKS.with_entry("di.datasource.map", name, target)


def one(folder, kind, rules=LINKS.document, by_script=True, **arguments):
    workflow = converted(folder, task("a", kind, **arguments), rules=rules, by_script=by_script)
    return workflow.nodes[0], codes(workflow).get("a", set())


@pytest.fixture
def server():
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.command, self.path, self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"ready" if len(seen) > 1 else b"busy")

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield {"variables": {"conn.http_default.url": f"http://127.0.0.1:{running.server_port}"}}, seen
        running.shutdown()


def test_bash_keeps_its_environment_and_folder(tmp_path):
    command = 'echo "$DAY $AIRFLOW_CTX_TASK_ID ${PWD}"'
    node, errors = one(tmp_path, "BashOperator", bash_command=command, env={"DAY": "it's {{ ds }}"}, cwd="/usr")
    assert (errors, output_of(node)) == (set(), "it's 2028-02-29 a /usr")


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("test -f x || exit 99", "behaviour-lost"),
        ("airflow dags trigger other", "behaviour-lost"),
        ("echo $AIRFLOW_CTX_DAG_RUN_ID", "behaviour-lost"),
        ("scripts/load.sh", "missing-code"),
        ("Truncated. You can change this behaviour in [core]max_templated_field_length. 'echo", "missing-code"),
        ({"__object__": "PlainXComArg"}, "unsupported-type"),
    ],
)
def test_bash_that_needs_airflow(tmp_path, command, code):
    assert one(tmp_path, "BashOperator", bash_command=command)[1] == {code}


def test_ssh(tmp_path):
    rules = {"variables": {"conn.edge.host": "edge1"}}
    node, errors = one(tmp_path, "SSHOperator", rules, ssh_conn_id="edge", command="load {{ ds }} > log")
    assert (errors, run_node(node, tmp_path)) == (set(), ["ssh|-o|BatchMode=yes|--|edge1|load 2028-02-29 > log"])


def test_http_posts_by_default(tmp_path, server):
    node, errors = one(tmp_path, "SimpleHttpOperator", server[0], endpoint="/a", data={"d": "on {{ ds }}", "q": "a&b"})
    assert (errors, output_of(node)) == (set(), "busy")
    assert server[1] == [("POST", "/a", "d=on+2028-02-29&q=a%26b")]


def test_an_http_sensor_asks_until_the_reply_is_right(tmp_path, server):
    check = "    response_check=lambda reply: 'ready' in reply.text,\n"
    arguments = {"request_params": {"d": "{{ ds }}"}, "response_check": check, "poke_interval": 0}
    node, errors = one(tmp_path, "HttpSensor", server[0], **arguments)
    assert (errors, output_of(node)) == (set(), "busy\nready")
    assert server[1] == [("GET", "/?d=2028-02-29", "")] * 2


def test_sensors_that_wait_in_the_shell(tmp_path):
    assert output_of(one(tmp_path, "BashSensor", bash_command="echo no; false", timeout=0)[0], status=1) == "no"
    node, _ = one(tmp_path, "TimeDeltaSensor", delta=600)
    clock = 'date() { [ "$1" = +%s ] && set -- -ud "2028-03-01 02:31" +%s; command date "$@"; }; sleep() { echo $1; }'
    assert output_of(replace(node, script=Lazy(f"{clock}\n{node.code}"))) == "540"


def test_hive_variables_and_settings(tmp_path):
    query = "select * from t where dt = '${hiveconf:dt}' and next = '{{ next_ds }}'"
    node, errors = one(tmp_path, "HiveOperator", hql=query, schema="ods", hiveconfs={"dt": "{{ ds }}", "a.b": "1"})
    assert (errors, node.type, node.database) == (set(), "ODPS_SQL", "ods")
    assert filled(node) == "SET a.b=1;\nselect * from t where dt = '2028-02-29' and next = '2028-03-01'"


def test_sql_runs_on_the_database_that_its_connection_is(tmp_path):
    node, errors = one(tmp_path, "SQLExecuteQueryOperator", conn_id="pg", sql=["select 1 -- one", "select 2;"])
    assert (errors, node.type, node.datasource.name) == (set(), "POSTGRESQL", "pg")
    assert node.code == "select 1 -- one\n;\nselect 2"
    assert "unmapped-link" in one(tmp_path, "SQLExecuteQueryOperator", conn_id="other", sql="select 1")[1]
    assert one(tmp_path, "MySqlOperator", conn_id="shop", sql="select %s", parameters=[1])[1] == {"unsupported-type"}


def test_spark_and_what_a_serialized_dag_leaves_out(tmp_path):
    arguments = {"_application": "/jobs/etl.jar", "_application_args": ["{{ ds }}"]}
    node, errors = one(tmp_path, "SparkSubmitOperator", _java_class="Etl", _num_executors=4, **arguments)
    job = json.loads(filled(node).partition("\n")[2])
    assert (errors, job["mainClass"], job["args"]) == (set(), "Etl", "2028-02-29")
    assert job["configs"] == ["spark.executor.instances=4"]
    assert one(tmp_path, "SparkSubmitOperator", by_script=False, **arguments)[1] == {"airflow-argument-unseen"}


def test_transfers_become_di(tmp_path):
    def steps(kind, **arguments):
        node, errors = one(tmp_path, kind, **arguments)
        assert (errors, node.type) == (set(), "DI")
        return [json.dumps(each["parameter"]) for each in json.loads(filled(node))["steps"]]

    reader, writer = steps("SqoopOperator", conn_id="shop", table="t", where="d='{{ ds }}'", hcatalog_table="ods_t")
    assert "d='2028-02-29'" in reader and "ods_t" in writer
    query = "SELECT a, b FROM dw.t WHERE a > 1;"
    reader, writer = steps(
        "HiveToMySqlOperator", sql=query, mysql_table="u", mysql_conn_id="shop", mysql_preoperator="x"
    )
    assert '["a", "b"]' in reader and "a > 1" in reader and '"preSql": ["x"]' in writer


def test_a_function_is_called_with_its_arguments_as_data(tmp_path):
    function = '    def show(text, ds, *, rows):\n        print(text, ds, rows, """a\n b""")\n'
    arguments = {"op_args": ['"it\'s" {{ params.who }}'], "op_kwargs": {"rows": [1, None, True]}}
    node, errors = one(tmp_path, "PythonOperator", python_callable=function, params={"who": 'a"b'}, **arguments)
    assert (errors, output_of(node)) == (set(), '"it\'s" a"b 2028-02-29 [1, None, True] a\n b')


@pytest.mark.parametrize(
    "function",
    [
        "def f(**context):\n    g(**context)",
        "def f(logical_date):\n    print(logical_date)",
        "def f():\n    from airflow.models import Variable",
        "def f():\n    print(LIMIT)",
        "def f():\n    global n\n    n += 1",
        "@retry\ndef f():\n    pass",
        "    python_callable=lambda: 1,",
    ],
)
def test_a_function_that_needs_more_is_an_error(tmp_path, function):
    assert one(tmp_path, "PythonOperator", python_callable=function)[1] == {"unsupported-type"}


def test_what_precedes_a_hive_scripts_begin_tag_is_not_run(tmp_path):
    hive = task("t", "HiveOperator", hql="drop table trial;\n-- BEGIN\nselect 1;", script_begin_tag="-- BEGIN")
    assert converted(tmp_path, hive).nodes[0].code.strip() == "select 1;"
