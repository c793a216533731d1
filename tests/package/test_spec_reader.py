import json
import shutil

import pytest

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.bundle import open_bundle
from lhm_tui.model import Severity
from lhm_tui.model.links import Links, inner_edges
from lhm_tui.package.spec import to_spec
from lhm_tui.sources.dataworks import reader
from tests.package.helpers import by_name, codes, opened, saved
from tests.support import sample_cases


def read(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return reader.read(open_bundle(folder))


def top_edges(workflow):
    return sum(not workflow.node(down).parent for _, down in inner_edges(workflow))


def node(name, cron="00 00 02 * * ?", **more):
    script = {"runtime": {"command": "ODPS_SQL"}, "content": "select 1"}
    return {"id": name, "name": name, "script": script, "trigger": {"type": "Scheduler", "cron": cron}} | more


def flat(*nodes, kind="CycleWorkflow", **waits):
    flow = [{"nodeId": name, "depends": [{"output": each} for each in ups]} for name, ups in waits.items()]
    return {"version": "1.1.0", "kind": kind, "spec": {"nodes": list(nodes), "flow": flow}}


@pytest.mark.parametrize("case", sample_cases("dataworks-spec"), ids=lambda case: case["case"])
def test_samples_have_their_counts_and_no_error(shared, tmp_path, case):
    bundle = open_bundle(shared / "samples" / case["case"])
    assert reader.recognises(bundle)
    estate = reader.read(bundle)
    workflows = estate.workflows.values()
    counts = len(workflows), sum(len(w.top_nodes) for w in workflows), sum(top_edges(w) for w in workflows)
    assert counts == (int(case["workflows"]), int(case["tasks"]), int(case["edges"]))
    assert not [each for w in (estate, *workflows) for each in w.findings if each.severity is Severity.ERROR]
    assert all(each.trigger for each in workflows)
    assert opened(saved(estate, tmp_path / "p.zip")) == estate
    zipped = shutil.make_archive(tmp_path / "other", "zip", bundle.path.parent, bundle.path.name)
    assert reader.read(open_bundle(tmp_path / zipped)).workflows == estate.workflows


def test_all_samples_in_one_export_keep_their_edges(shared):
    cases = sample_cases("dataworks-spec")
    workflows = reader.read(open_bundle(shared / "samples/dataworks-spec")).workflows.values()
    ids = [item.id for each in workflows for item in (each, *each.nodes)]
    assert len(ids) == len(set(ids))
    assert len(workflows) == len(cases)
    assert sum(top_edges(each) for each in workflows) == sum(int(case["edges"]) for case in cases)


def test_other_engines_are_not_taken_for_spec(shared):
    for folder in (shared / "samples").iterdir():
        if folder.is_dir() and folder.name != "dataworks-spec":
            assert not reader.recognises(open_bundle(folder)), folder


def test_reused_ids_become_unique_and_references_follow(tmp_path):
    join = {"branches": [{"output": {"data": "1"}}]}
    script = {
        "runtime": {"command": "CONTROLLER_JOIN"},
        "content": json.dumps({"branchList": json.dumps([{"node": "1"}]), "resultStatus": "1"}),
    }
    document = flat(node("1"), node("2", join=join, script=script), **{"2": ["1"]})
    estate = read(tmp_path, {"a.json": document, "b.json": document, "c.json": flat(node("x"), x=["2"])})
    first, second = by_name(estate)["b"].nodes
    assert first.id != "1"
    assert second.depends[0].output == second.extra["join"]["branches"][0]["output"]["data"] == first.id
    assert json.loads(second.code) == {"branchList": json.dumps([{"node": first.id}]), "resultStatus": "1"}
    assert codes(estate) == ["ambiguous-id"]


def test_a_name_used_as_an_id_is_followed_across_files(tmp_path):
    estate = read(tmp_path, {"a.json": flat(node("up")), "b.json": flat(node("down"), down=["up"])})
    a, b = estate.workflows
    assert Links(estate.workflows.values()).upstream_ids(b) == [a]


@pytest.mark.parametrize(
    ("cron", "severities"),
    [("0 0 2 * * ?", []), ("00 30 04 * * ?", ["warning"]), ("00 00 02 * * 1", ["error"]), ("00 00 * * * ?", ["error"])],
)
def test_nodes_that_disagree_on_the_schedule(tmp_path, cron, severities):
    (workflow,) = read(tmp_path, {"w.json": flat(node("a"), node("b", cron))}).workflows.values()
    assert [each.severity for each in workflow.findings] == severities
    assert workflow.cron in ("00 00 02 * * ?", "00 00 * * * ?")
    assert workflow.nodes[1].trigger.cron == cron


@pytest.mark.parametrize(
    "broken",
    ["{", flat(node("a", script="{{nowhere}}")), flat(node("a", rerunTimes="often")), flat("text"), {"spec": 3}],
)
def test_a_broken_file_is_a_finding_unless_it_is_the_only_one(tmp_path, broken):
    with pytest.raises(InputError, match=r"bad\.json"):
        read(tmp_path, {"bad.json": broken})
    estate = read(tmp_path, {"good.json": flat(node("a"))})
    assert (list(by_name(estate)), codes(estate)) == (["good"], ["unreadable-file"])


def test_folder_layout_with_properties_and_json_code(tmp_path):
    sync = node("sync", script={"runtime": {"command": "DI"}}, runtimeResource={"resourceGroup": "${spec.group}"})
    files = {
        "etl/dataworks.properties": "projectIdentifier=shop\nspec.group=outer",
        "etl/sync/dataworks.properties": "spec.group = inner",
        "etl/sync/sync.spec.json": flat(sync, kind="Node", sync=["${projectIdentifier}_root"]),
        "etl/sync/sync.json": '{"day": ${bizdate}}',
        "etl/load/load.spec.json": flat(node("load", datasource={"name": "${spec.source}"}), kind="Node"),
        "etl/lost/lost.spec.json": "{",
    }
    estate = read(tmp_path, files)
    workflow = by_name(estate)["etl"]
    sync = workflow.nodes[1]
    assert (sync.code, sync.resource_group, sync.depends[0].output) == ('{"day": ${bizdate}}', "inner", "shop_root")
    assert [each.code for each in workflow.findings] == ["placeholder-unset", "unreadable-file"]
    assert len(estate.findings) == 1


def test_code_by_path_and_code_that_is_missing(tmp_path):
    def at(path):
        return {"path": path, "runtime": {"command": "ODPS_SQL"}}

    files = {"w.json": flat(node("a", script=at("/sql/a.sql")), node("b", script=at("b.sql"))), "sql/a.sql": "select 7"}
    (workflow,) = read(tmp_path, files).workflows.values()
    assert workflow.nodes[0].code == "select 7"
    assert [(each.code, each.node) for each in workflow.findings] == [("code-missing", workflow.nodes[1].id)]


def test_assets_are_listed_without_credentials(tmp_path):
    source = {"id": "db", "name": "orders", "type": "mysql", "password": "hunter2", "properties": {"p": "hunter2"}}
    document = flat(node("a", datasource="{{datasources.db}}"))
    document["spec"]["datasources"] = [source]
    files = {
        "w.json": document,
        "r.json": {"kind": "Resource", "spec": {"fileResources": [{"name": "udf.jar", "type": "jar"}]}},
        "f.json": {"kind": "Function", "spec": {"functions": [{"name": "mask", "className": "a.Mask"}]}},
        "t.json": {"kind": "Table", "spec": {"tables": [{"name": "t"}]}},
    }
    estate = read(tmp_path, files)
    assert [each.name for each in (*estate.resources, *estate.functions, *estate.datasources)] == [
        "udf.jar",
        "mask",
        "orders",
    ]
    assert codes(estate) == ["spec-not-migrated"]
    assert "hunter2" not in repr(estate)


def test_braces_in_values_are_the_users(tmp_path):
    document = flat(node("a", script="{{s}}"))
    script = {"id": "s", "code": "{{v}}", "runtime": {"command": "ODPS_SQL"}, "parameters": ["{{variables.v}}"]}
    document["spec"] |= {"variables": [{"id": "v", "value": "{{ds}}"}], "scripts": [script]}
    (workflow,) = read(tmp_path, {"w.json": document}).workflows.values()
    script = to_spec(workflow)["spec"]["workflows"][0]["nodes"][0]["script"]
    assert (script["content"], script["parameters"][0]["name"], script["parameters"][0]["value"]) == (
        "{{v}}",
        "v",
        "{{ds}}",
    )


def test_references_and_nesting_have_limits(tmp_path):
    variables = [{"id": "0"}] + [{"id": str(n), "variables": [f"{{{{{n - 1}}}}}"] * 10} for n in range(1, 12)]
    with pytest.raises(LimitError, match=r"bomb\.json.*expand"):
        read(tmp_path / "a", {"bomb.json": {"kind": "Node", "spec": {"variables": variables}}})
    with pytest.raises(LimitError, match=r"deep\.json.*nested"):
        read(tmp_path / "b", {"deep.json": flat(node("a", x=json.loads("[" * 300 + "]" * 300)))})


def test_a_workflow_with_no_schedule_anywhere_is_manual_and_says_so(tmp_path):
    estate = read(tmp_path, {"w.json": flat(node("a", trigger=None))})
    assert (by_name(estate)["w"].trigger.type, codes(estate)) == ("Manual", ["no-schedule"])


def test_a_property_that_was_left_blank_is_not_set(tmp_path):
    spec = flat(node("a", datasource={"name": "${spec.datasource.name}"}))
    (workflow,) = read(tmp_path, {"w.json": spec, "dataworks.properties": "spec.datasource.name=\n"}).workflows.values()
    assert [each.code for each in workflow.findings] == ["placeholder-unset"]


def test_a_start_whose_day_and_month_cannot_be_told_apart_is_an_error(tmp_path):
    trigger = {"type": "Scheduler", "cron": "00 00 02 * * ?", "startTime": "01/02/2024 00:00:00"}
    (workflow,) = read(tmp_path, {"w.json": flat(node("a", trigger=trigger))}).workflows.values()
    assert [(each.severity, each.subject) for each in workflow.findings] == [("error", "schedule limit")]
