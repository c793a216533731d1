import pytest

from lhm_tui.errors import InputError
from lhm_tui.fields import parameter_values
from tests.sources.hadoop_support import by_name, convert, edges, errors, messages, run_node
from tests.sources.oozie.apps import action, configuration, coordinator, decision, recording, workflow


def call(path, values=None, propagate=""):
    return f"<sub-workflow><app-path>{path}</app-path>{propagate}{configuration(values or {})}</sub-workflow>"


def test_edges_go_through_control_nodes_and_never_through_errors(read):
    steps = [
        action("a", ok="split", error="mail", attributes='retry-max="${n}" retry-interval="2"'),
        '<fork name="split"><path start="b"/><path start="c"/></fork><join name="meet" to="pick"/>',
        action("b", ok="meet", error="mail") + action("c", ok="meet") + decision("pick", "end", ("n gt 1", "d")),
        action("d") + action("mail", "<email/>", ok="fail"),
    ]
    (flow,) = read({"workflow.xml": workflow(*steps), "job.properties": "n=3"}).workflows.values()
    assert [node.name for node in flow.nodes] == ["a", "b", "c", "d", "mail"]
    assert edges(flow) == {("a", "b"), ("a", "c"), ("b", "d"), ("c", "d")}
    assert (flow.nodes[0].retries, flow.nodes[0].retry_interval_ms) == (3, 120_000)


def test_precedence_of_properties(read):
    defaults = configuration(dict.fromkeys("pqrs", "parameter"), "parameters")
    files = {
        "wf/workflow.xml": workflow(defaults, action("a", recording("${p} ${q} ${r} ${s}"))),
        "wf/config-default.xml": configuration(dict.fromkeys("pqr", "default")),
        "coord/any.xml": coordinator(values={"p": "${p}-coordinator"}, path="${root}/wf"),
        "conf/live.properties": "p=job\nq=job\nroot=${nn}/apps\noozie.coord.application.path=${root}/coord/any.xml",
    }
    (flow,) = read(files).workflows.values()
    assert parameter_values(flow) == {"p": "job-coordinator", "q": "job", "r": "default", "s": "parameter"}
    assert (flow.cron, flow.trigger.start, flow.findings) == ("${coord:days(1)}", "2020-01-01 02:30:00", ())


def test_each_coordinator_of_a_bundle_becomes_a_workflow(read, tmp_path):
    entry = '<coordinator name="{0}" enabled="{1}"><app-path>/apps/c</app-path>{2}</coordinator>'
    entries = [entry.format(name, name != "off", configuration({"site": name})) for name in ("east", "west", "off")]
    files = {
        "bundle.xml": f'<bundle-app name="b">{"".join(entries)}</bundle-app>',
        "c/coordinator.xml": coordinator(name="${site}"),
        "wf/workflow.xml": workflow(action("a", recording("${site}"))),
    }
    estate = read(files)
    assert len(estate.workflows) == 1
    ran = {name: (run_node(flow.nodes[0], tmp_path), errors(flow)) for name, flow in convert(estate).items()}
    assert ran == {
        "wf": (["record|east"], set()),
        "wf_west": (["record|west"], set()),
        "wf_off": (["record|off"], {"oozie-coordinator-disabled"}),
    }


def test_a_second_properties_file_does_not_schedule_a_copy_unasked(converted):
    files = {"coordinator.xml": coordinator(), "workflow.xml": workflow(action("a", recording("${db}")))}
    files |= {f"{name}.properties": f"db={name}\noozie.coord.application.path=/apps/wf" for name in ("dev", "job")}
    flows = converted(files)
    assert (parameter_values(flows["wf"]), errors(flows["wf"])) == ({"db": "job"}, set())
    assert errors(flows["wf_c"]) == {"oozie-submitted-twice"}


def test_a_sub_workflow_gets_what_each_call_hands_it(converted, tmp_path):
    day = "${coord:formatTime(coord:dateOffset(coord:nominalTime(), -1, 'DAY'), 'yyyyMMdd')}"
    first = call("/apps/child", {"table": "t_${dt}"}, "<propagate-configuration/>")
    files = {
        "wf/coordinator.xml": coordinator(values={"dt": day}),
        "wf/workflow.xml": workflow(action("a", first, ok="b"), action("b", call("/apps/child", {"table": "u"}))),
        "child/workflow.xml": workflow(action("a", recording("${table}", "${dt}")), name="child"),
    }
    flows = converted(files)
    propagated, bare = ({flow.id: flow for flow in flows.values()}[node.calls] for node in flows["wf"].nodes)
    assert run_node(propagated.nodes[0], tmp_path) == ["record|t_20280229|20280229"]
    assert (errors(propagated), errors(bare), len(flows)) == (set(), {"missing-variable"}, 3)


def test_an_absent_sub_workflow_is_not_taken_for_another_and_stays_in_oozie(converted, tmp_path):
    files = {"x/workflow.xml": workflow(action("a", call("/util/done/workflow.xml", {"k": "a&amp;b"})))}
    flow = converted(files | {"y/workflow.xml": workflow(action("a"), name="other")})["wf"]
    assert errors(flow) == {"oozie-sub-workflow-missing"}
    oozie = 'case $2 in -config) grep -q "a&amp;b" job.xml && echo "job: 7-W" ;; *) echo %s ;; esac'
    assert "-poll|7-W" in run_node(flow.nodes[0], tmp_path, tools={"oozie": oozie % "SUCCEEDED"})[1]
    run_node(flow.nodes[0], tmp_path, status=1, tools={"oozie": oozie % "KILLED"})


def test_workflows_that_call_each_other_are_an_error(converted):
    files = {
        f"{a}/workflow.xml": workflow(action("a", call(f"/apps/{b}", {"n": "${n}1"})), name=a) for a, b in ("xy", "yx")
    }
    assert "in turn calls" in messages(converted(files)["y"], "unsupported-type")[0]


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (action("a", ok="gone"), "a leads to gone, which is not defined"),
        (action("a", ok="b") + action("b", ok="a"), "cycle through a, b"),
        (decision("a", "b", ("x", "a")) + action("b", ok="a"), "cycle through a, b"),
        (action("a") + action("a"), "2 nodes are named a"),
        (action("b"), "leads to a, which is not defined"),
        ('<decision name="a"><switch><case to="end">${x}</case></switch></decision>', "one default"),
    ],
)
def test_an_invalid_workflow_names_its_cause(converted, steps, cause):
    flow = converted({"workflow.xml": workflow(steps)})["wf"]
    assert cause in messages(flow, "oozie-invalid")[0]
    assert "conversion-failed" not in errors(flow)


def test_one_bad_file_spares_the_others(read):
    broken = {"bad/workflow.xml": workflow(action("a"))[:-5]}
    with pytest.raises(InputError, match=r"workflow\.xml: not valid XML"):
        read(broken)
    deep = workflow(action("a", recording("${" + "-" * 5000 + "x}")), name="${" + "-" * 5000 + "x}")
    estate = read(broken | {"ok/workflow.xml": workflow(action("a")), "pom.xml": "<project", "deep/workflow.xml": deep})
    assert list(by_name(estate.workflows.values())) == ["wf"]
    assert len(messages(estate, "unreadable-file")) == 2


def test_passwords_are_not_kept(read):
    sqoop = "<sqoop><arg>import</arg><arg>--password</arg><arg>{}</arg><arg>--connect</arg><arg>${{url}}</arg></sqoop>"
    steps = [
        action("a", sqoop.format("hunter1"), ok="b") + action("b", sqoop.format("${x}"), ok="c"),
        action("c", "<hive2><password>hunter2</password><query>select 1</query></hive2>", ok="d"),
        action("d", f"<java>{configuration({'fs.secret.key': 'hunter3'})}</java>", ok="e"),
        action("e", call("/gone", {"renamed": "${db.password}"}, "<propagate-configuration/>")),
    ]
    properties = "x=hunter4\nurl=jdbc:mysql://h/d?password=hunter5\ndb.password=hunter6"
    estate = read({"workflow.xml": workflow(*steps), "job.properties": properties})
    assert "hunter" not in repr(estate)
    assert messages(*estate.workflows.values(), "secret-removed")


def test_applications_in_an_hdfs_subfolder_find_their_properties_and_each_other(converted, tmp_path):
    files = {
        "main/prod.properties": "v=1",
        "main/hdfs/workflow.xml": workflow(action("a", call("/apps/child", {"v": "${v}"}))),
        "child/hdfs/workflow.xml": workflow(action("a", recording("${v}")), name="child"),
    }
    assert run_node(converted(files)["child"].nodes[0], tmp_path) == ["record|1"]


@pytest.mark.parametrize(
    ("name", "text", "is_reported"),
    [("config-default.xml", "<configuration>", True), ("d.xml", "<datasets>", True), ("pom.xml", "<project>", False)],
)
def test_a_broken_file_is_reported_if_oozie_reads_it(read, name, text, is_reported):
    estate = read({"workflow.xml": workflow(action("a")), name: text})
    assert bool(messages(estate, "unreadable-file")) == is_reported
