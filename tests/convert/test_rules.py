import re

import pyjson5
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lhm_tui.convert import config_text
from lhm_tui.convert.rules import SECTIONS, Rules, save_entry
from lhm_tui.errors import InputError
from tests.support import ROOT, make_node, make_workflow

COMMENTED = """// ours
{
  "self": {  // the maps
    'param.map': {
      "a": "1", // first, with } and "
      /* between */ "b": "2" // last
    },
    "di.datasource.map": [
      {"dataArtsLinkName": "a", "dwDataSourceType": "MYSQL", /* old */ "dwConnectionName": "x"},
    ],
    "variables": null
  },
  "settings": {}
}
"""


def printed_configs(shared, guide):
    text = (shared / "guides" / guide).read_text()
    return [pyjson5.decode(each) for each in re.findall(r"(?ms)^\{$.*?^\}$", text)[:2]]


def test_the_vendors_templates_load_as_printed(shared):
    template = printed_configs(shared, "lhm-dataarts-to-dataworks.txt")[1]
    rules = Rules.from_document(template)
    assert (len(rules.by_name), len(rules.by_value), rules.ignored) == (12, 14, [])
    assert rules.link("hive_source1", "db1").target == "odps_source1_1"

    default, custom = printed_configs(shared, "lakehouse-migration-center.txt")
    place = make_workflow("w"), make_node("w", "n")
    assert Rules.from_document(default).for_node(*place).settings.command_sql == "EMR_HIVE"
    both = Rules.from_document(default | custom)
    assert (both.for_node(*place).settings.sql["HIVE"], both.ignored) == ("ODPS_SQL", [])


@pytest.mark.parametrize("name", ["converter", "rules-maxcompute", "rules-emr", "rules-cdh"])
def test_our_configs_work_with_their_examples_switched_on_and_hold_no_date_map(name):
    text = (ROOT / "conf" / f"{name}.json").read_text()
    for variant in (text, re.sub(r'// (?=[{"])', "", text)):
        rules = Rules.from_document(pyjson5.decode(variant))
        assert (rules.ignored, rules.by_name, rules.by_value) == ([], {}, {})


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ({"self": {"param.maps": {}}}, 'did you mean "param.map"'),
        ({"Self": {}}, 'did you mean "self"'),
        ({"skipUnsupportType": False}, "skipUnSupportType"),
        ({"settings": {"shellNodeType": "EMR_SHELL"}}, "workflow.converter.shellNodeType"),
        ({"settings": {"workflow.converter.mrNodeType": "EMR_MAP"}}, "EMR_MAP is not a DataWorks node type"),
        ({"settings": {"workflow.converter.target.engine.type": "Hadoop"}}, "MaxCompute, EMR or CDH"),
        ({"di.datasource.map": [{"linkName": "a", "dwConnectionName": "b"}]}, "needs a dwDataSourceType"),
        ({"param.map": {"a": "1"}, "self": {"param.map": {"b": "2"}}}, "keep one"),
        ({"schedule_datasource": {}, "conf": {"qps.limit": 5}}, "writer's config"),
    ],
)
def test_a_slip_is_refused_with_its_remedy(document, words):
    with pytest.raises(InputError, match=words):
        Rules.from_document(document)


def test_other_keys_are_listed_and_credentials_are_not_kept():
    rules = Rules.from_document({"schedule_datasource": {"properties": {"sk": "hush"}}, "self": {"filters": ["hush"]}})
    assert (rules.ignored, rules.document) == (["filters"], {})


def test_a_rule_that_names_a_node_beats_one_for_all():
    def rule(nodes, shell):
        return {"nodes": nodes, "rule": {"settings": {"workflow.converter.shellNodeType": shell}}}

    rules = Rules.from_document({"conf": [rule("load, 42", "CDH_SHELL"), rule("all", "EMR_SHELL")]})
    nodes = [make_node("w", "load"), make_node("w", "x", raw={"code": 42}), make_node("w", "other")]
    chosen = [rules.for_node(make_workflow("w"), node).settings.shell for node in nodes]
    assert chosen == ["CDH_SHELL", "CDH_SHELL", "EMR_SHELL"]


@given(
    st.sampled_from([COMMENTED, COMMENTED.replace("\n", "\r\n"), "{}", '{"param.map":{"a":"1"},"self":{}}']),
    st.lists(st.tuples(st.sampled_from(SECTIONS[:4]), st.sampled_from(["a", "b", '#{"//"}']), st.booleans())),
)
def test_editing_the_text_equals_editing_the_rules_and_keeps_comments(text, edits):
    comments = [each for each in ("// ours", "// the maps", "// first", "/* between */", "// last") if each in text]
    rules = Rules.from_document(pyjson5.decode(text))
    for section, key, is_set in edits:
        value = "ODPS:new" if is_set else None
        text, rules = config_text.with_entry(text, section, key, value), rules.with_entry(section, key, value)
    saved = Rules.from_document(pyjson5.decode(text))
    entries = [(section, key) for section in SECTIONS for key in ("a", "b", '#{"//"}')]
    assert [saved.entry(*each) for each in entries] == [rules.entry(*each) for each in entries]
    assert all(each in text for each in comments)


def test_saving_makes_the_file_and_refuses_a_bad_value(tmp_path):
    path = tmp_path / "new.json"
    save_entry(path, "param.map", "dt", "$[yyyymmdd-1]")
    with pytest.raises(InputError, match="MM"):
        save_entry(path, "param.map", "dt", "$[yyyyMMdd]")
    assert Rules.load(path).by_name == {"dt": "$[yyyymmdd-1]"}


@pytest.mark.parametrize("inner", [True, False])
def test_a_switch_that_is_set_both_ways_is_refused(inner):
    with pytest.raises(InputError, match="both under"):
        Rules.from_document({"skipUnSupportType": not inner, "self": {"skipUnSupportType": inner}})
