import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sources.dataarts.exports import YESTERDAY, codes, convert, filled, job, message, node, run, sql

TRICKY = """it's "q" $(touch ran) `touch ran` \\n; & 中"""


@pytest.mark.parametrize("kind", ["HiveSQL", "SparkSQL", "DLISQL", "DWSSQL", "RDSSQL"])
def test_sql_goes_to_maxcompute_by_default(kind):
    workflow = convert(job(sql("load", "select 1;", kind)))
    assert (workflow.nodes[0].type, workflow.nodes[0].code, codes(workflow)) == ("ODPS_SQL", "select 1;", [])


def test_the_target_type_and_data_source_are_configurable():
    link = {"dataArtsLinkName": "dws", "dwDataSourceType": "HOLOGRES", "dwConnectionName": "holo"}
    rules = {"node.type.map": {"DWSSQL": "HOLOGRES_SQL"}, "di.datasource.map": [link]}
    (load,) = convert(job(sql("load", "select 1;", "DWSSQL", connectionName="dws")), rules=rules).nodes
    assert (load.type, load.datasource.name) == ("HOLOGRES_SQL", "holo")


def test_a_commented_out_line_may_name_what_is_gone():
    code = "-- was '${old}', #{broken(}\n  -- day ${dt}\nselect '${dt}' -- x"
    workflow = convert(job(sql("load", code), params={"dt": "7"}))
    assert (filled(workflow.nodes[0]), codes(workflow)) == (code.replace("${dt}", "7"), [])


def scripted(kind, code, params=None, **properties):
    files = {"s.script": {"name": "s", "content": code}}
    return convert(job(node("n", kind, scriptName="s", **properties), params=params), files=files)


def test_a_shell_script_sees_its_parameters_its_arguments_and_its_own_variables(tmp_path):
    code = (
        'dd=own; job_id=7\nprintf \'%s|\' \'${dt}\' "${at}" "${dd}" $[dd+job_id] $[dd+1] $job_id "${HOME:+home}" "$@"'
    )
    params = {"dt": YESTERDAY, "at": '#{Job.getPlanTime("yyyy-MM-dd HH:mm")}'}
    workflow = scripted(
        "Shell", code, params, arguments="""#{Job.getYesterday("yyyyMMdd")} "${at}" ${at} '$(touch ran)'"""
    )
    assert not codes(workflow)
    assert run(workflow.nodes[0], tmp_path).stdout.split("|") == [
        *("2027-12-31", "2028-01-01 02:30", "own", "7", "1", "7", "home"),
        *("20271231", "2028-01-01 02:30", "2028-01-01", "02:30", "$(touch ran)", ""),
    ]
    assert not (tmp_path / "ran").exists()


def test_key_value_arguments_serve_under_both_of_the_manuals_readings(tmp_path):
    workflow = scripted("Shell", 'echo "${day} $1"', arguments=f"day={YESTERDAY}\nmode=full")
    assert run(workflow.nodes[0], tmp_path).stdout == "2027-12-31 day=2027-12-31\n"
    assert "key-guessed" in codes(workflow, "warning")


def test_arguments_that_the_hosts_shell_would_expand_are_an_error():
    assert codes(scripted("Shell", "echo $1", arguments="`date +%F`")) == ["behaviour-lost"]


def test_a_python_script_sees_its_parameters_and_arguments(tmp_path):
    workflow = scripted("Python", "import sys\nprint('${dt}', sys.argv[1:])", {"dt": YESTERDAY}, arguments="a ${dt}")
    assert run(workflow.nodes[0], tmp_path).stdout == "2027-12-31 ['a', '2027-12-31']\n"


@pytest.fixture(scope="module")
def server():
    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            self.server.seen = (self.command, self.path, self.headers.get("X-Note"), body)
            self.send_response(503 if self.path == "/down" else 200)
            self.end_headers()

        do_GET = do_POST = do_PUT = do_DELETE = answer

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        listening.url = f"http://127.0.0.1:{listening.server_port}"
        yield listening
        listening.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


_data = st.lists(
    st.sampled_from(["'", '"', "$(touch ran)", "`touch ran`", "\\", " x ", "$HOME", "@f", ";"]), max_size=5
)


@settings(max_examples=25)
@given(st.sampled_from(["POST", "PUT", "DELETE"]), _data.map("".join), _data.map("".join))
def test_a_request_arrives_with_its_data_as_written(server, tmp_path_factory, method, literal, value):
    folder = tmp_path_factory.mktemp("run")
    call = node(
        "call",
        "RESTAPI",
        url=server.url + "/a?d=${dt}&e=1",
        method=method,
        headers=f"X-Note=<{literal}>",
        body=literal + "|${v}|${dt}",
    )
    workflow = convert(job(call, params={"dt": YESTERDAY, "v": f"<{value}>"}))
    assert (codes(workflow), run(workflow.nodes[0], folder).returncode) == ([], 0)
    assert server.seen == (method, "/a?d=2027-12-31&e=1", f"<{literal}>", f"{literal}|<{value}>|2027-12-31")
    assert not (folder / "ran").exists()


def test_an_http_error_fails_the_node(server, tmp_path):
    (call,) = convert(job(node("call", "RESTAPI", url=server.url + "/down", method="GET"))).nodes
    assert run(call, tmp_path).returncode == 1 and server.seen[:2] == ("GET", "/down")


@pytest.mark.parametrize(
    ("properties", "errors"),
    [
        ({"securityAuthentication": "NONE", "requestMode": "sync", "retry": "false", "agentName": "cdm"}, []),
        ({"securityAuthentication": "IAM"}, ["behaviour-lost"]),
        ({"requestMode": "async"}, ["behaviour-lost"]),
        ({"urlParameters": "a=1"}, ["setting-unknown"]),
    ],
)
def test_a_request_that_would_differ_is_an_error(properties, errors):
    assert codes(convert(job(node("call", "RESTAPI", url="http://127.0.0.1/", **properties)))) == errors


def spark(kind, **properties):
    resource = {"name": "app", "location": "obs://b/app.jar", "dependFiles": ["obs://b/lib.jar", "obs://b/a.conf"]}
    workflow = convert(job(node("n", kind, **properties), params={"dt": YESTERDAY}), files={"a.resource": resource})
    code = filled(workflow.nodes[0])
    assert (workflow.nodes[0].type, codes(workflow)) == ("ODPS_SPARK", [])
    return json.loads(code[code.index("{\n") :]), workflow


@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        ("DLISpark", {"jobClass": "a.Main", "jarArgs": "--day\n${dt}", "sparkConfig": "spark.x=1"}),
        ("MRSSpark", {"parameters": "--day ${dt}", "programParameter": "--class:a.Main|--conf:spark.x=1"}),
        ("MRSSpark", {"parameters": "a.Main --day ${dt}", "programParameter": "spark.x:1"}),
    ],
)
def test_spark_keeps_its_files_class_arguments_and_settings(kind, properties):
    code, _ = spark(kind, resourcePath="app", **properties)
    wanted = {"mainJar": "app.jar", "mainClass": "a.Main", "args": "--day 2027-12-31", "configs": ["spark.x=1"]}
    assert code == code | wanted | {"assistJars": ["lib.jar"], "assistFiles": ["a.conf"]}


def test_a_type_with_undocumented_keys_says_how_it_was_read():
    code, workflow = spark("MRSSparkPython", resourcePath="obs://b/main.py")
    assert code["mainPy"] == "main.py" and "not documented" in message(workflow, "key-guessed")
    assert "unsupported-type" in codes(convert(job(node("n", "MRSSparkPython", unheardOf="main.py"))))


def test_map_reduce_keeps_its_command_line():
    count = node("n", "MapReduce", resourcePath="obs://b/mr.jar", parameters="a.Count", input="/in", output="/out")
    (converted,) = convert(job(count)).nodes
    assert converted.type == "ODPS_MR" and "./mr.jar a.Count /in /out" in converted.code


def test_a_note_keeps_its_text_and_any_other_type_keeps_its_source_with_an_error():
    workflow = convert(job(node("note", "Note", text=TRICKY), node("mail", "SMN", topic="urn:smn:ops")))
    note, mail = workflow.nodes
    assert (note.type, note.code, mail.type) == ("VIRTUAL", TRICKY, "VIRTUAL") and "urn:smn:ops" in mail.code
    assert [(each.code, each.node) for each in workflow.findings] == [("unsupported-type", mail.id)]


def test_a_file_that_the_script_loads_cannot_change_a_parameter(tmp_path):
    (tmp_path / "env.sh").write_text("dt=theirs")
    workflow = scripted("Shell", "if true; then . ./env.sh; fi\necho ${dt} $dt", {"dt": YESTERDAY})
    assert run(workflow.nodes[0], tmp_path).stdout == "2027-12-31 theirs\n"


def test_databases_that_one_map_entry_would_merge_are_pointed_out():
    links = [
        {"dataArtsLinkName": name, "dwDataSourceType": "ODPS", "dwConnectionName": "mc"}
        for name in ("hive", "hive.ods")
    ]
    source = job(sql("a", "select 1", database="ods"), sql("b", "select 1", database="dwd"))
    assert [each.subject for each in convert(source, rules={"di.datasource.map": links}).findings] == ["hive.dwd"]


@pytest.mark.parametrize(
    ("kind", "code", "missing"),
    [
        ("HiveSQL", "select 1 -- it's ${old}\n/* ${older}\n#{gone} */, '--${dt}'", []),
        ("HiveSQL", "select '-- ${a}', '/*', ${b}, '*/' /*+ ${c} */", ["a", "b", "c"]),
        ("Shell", "# it's ${old}\necho ${dt} # ${older}", []),
        ("Shell", 'echo "x # ${a}" $# ${b} #{c}', ["a", "b", "c"]),
        ("Python", "print(${dt})  # ${old}", []),
    ],
)
def test_only_a_name_outside_comments_needs_a_value(kind, code, missing):
    workflow = scripted(kind, code, {"dt": "7"})
    assert sorted(each.subject for each in workflow.findings if each.code == "missing-variable") == missing
    assert missing or code in workflow.nodes[0].code


def test_an_empty_parameter_is_an_argument_only_in_quotes(tmp_path):
    workflow = scripted("Shell", "printf '[%s]' \"$@\"", {"e": ""}, arguments='${e} a "${e}" b>c')
    assert run(workflow.nodes[0], tmp_path).stdout == "[a][][b>c]"
    assert "passed as plain text" in message(workflow, "key-guessed")


@pytest.mark.parametrize("arguments", ['{"x": "1"}', '[{"name": "x", "value": "1"}]'])
def test_script_arguments_may_be_json(arguments):
    assert filled(convert(job(sql("load", "${x}", scriptArgs=arguments))).nodes[0]) == "1"


def test_a_date_that_could_be_a_workspace_variable_gets_a_warning():
    source = job(sql("load", "select '${yyyymmdd}', '${yyyymmdd-1}', '${day}'"), params={"day": "${yyyy_mm}"})
    subjects = [each.subject for each in convert(source).findings if "business date" in each.message]
    assert sorted(subjects) == ["${yyyy_mm}", "${yyyymmdd}"]
    given = convert(source, rules={"variables": {"yyyymmdd": "$[yyyymmdd]", "yyyy_mm": "x"}})
    assert "business date" not in message(given, "key-guessed")
