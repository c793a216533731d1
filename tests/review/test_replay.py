import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lhm_tui.convert.rules import Rules
from lhm_tui.errors import LhmError
from lhm_tui.model import Dependency, Lazy, Severity, stable_id
from lhm_tui.package.spec import renumbered
from lhm_tui.review import Edit, Review, blacklist, compare, replay, stages, triage
from lhm_tui.review.blacklist import Reach
from lhm_tui.sources.dataarts.demo import demo_paths
from tests.review.estates import ORDERS, changed, codes, edit, review_of, workflows
from tests.support import make_workflow, parameters


@pytest.fixture
def reviewed(tmp_path):
    review = review_of(tmp_path)
    edits = [
        edit(ORDERS, "", "owner", "ours"),
        edit(ORDERS, "load", "retries", "3"),
        edit(ORDERS, "load", "name", "load2"),
    ]
    review.edit("", [*edits, edit("misc/alone", "", "excluded", "yes")])
    return review


def test_their_changes_and_our_edits_both_survive_under_new_ids(reviewed, tmp_path):
    among = changed(ORDERS, "load", script=Lazy("select 2;"))
    ids = {it.id: stable_id("new", it.id) for each in among for it in (each, *each.nodes)}
    result = replay.replay(reviewed, review_of(tmp_path, [renumbered(each, ids) for each in among]))
    assert [each[:4] for each in compare.differences(reviewed, result)] == [("changed", ORDERS, "load2", "code")]
    assert codes(result) == []


def test_a_diff_shows_a_branch_that_now_leads_elsewhere(tmp_path):
    def leading_to(name):
        branches = [{"when": "${n} > 0", "output": {"data": stable_id(ORDERS, name)}}]
        return review_of(tmp_path, changed(ORDERS, "sync", extra={"branch": {"branches": branches}}))

    (difference,) = compare.differences(leading_to("load"), leading_to("audit"))
    assert compare.lines(difference) == [
        f"~ {ORDERS} > sync  extra.branch.branches[0].output.data: {ORDERS} > load -> {ORDERS} > audit"
    ]


@pytest.mark.parametrize(("side", "owner"), [("ours", "ours"), ("theirs", "theirs")])
def test_a_field_changed_on_both_sides_holds_the_workflow_until_settled(reviewed, tmp_path, side, owner):
    once = replay.replay(reviewed, review_of(tmp_path, changed(ORDERS, owner="theirs")))
    twice = replay.replay(once, review_of(tmp_path, changed(ORDERS, owner="theirs")))
    assert list(twice.holds()) == [stable_id(ORDERS)]
    twice.edit("", triage.fixing(twice, replay.open_conflicts(twice), side))
    assert (twice.workflows[stable_id(ORDERS)].owner, codes(twice)) == (owner, [])


def test_an_edit_whose_target_is_gone_is_a_conflict(reviewed, tmp_path):
    result = replay.replay(reviewed, review_of(tmp_path, workflows()[:-1]))
    (conflict,) = replay.open_conflicts(result)
    assert "misc/alone is gone" in conflict.message


def test_an_excluded_workflow_that_moved_is_held(reviewed, tmp_path):
    moved = make_workflow("elsewhere/alone")
    result = replay.replay(reviewed, review_of(tmp_path, [*workflows()[:-1], moved]))
    assert list(result.holds()) == [moved.id]


def test_theirs_can_be_taken_even_if_we_would_not_let_it_be_typed(tmp_path):
    reviewed = review_of(tmp_path)
    reviewed.edit("", [edit(ORDERS, "", "param.region", "eu")])
    result = replay.replay(reviewed, review_of(tmp_path, changed(ORDERS, parameters=parameters({"region": "a b"}))))
    result.edit("", triage.fixing(result, replay.open_conflicts(result), "theirs"))
    assert codes(result) == ["bad-parameter"]


def test_an_excluded_workflow_that_gains_a_dependent_is_an_error(reviewed, tmp_path):

    fresh = changed("sales/weekly", depends=(Dependency(output=stable_id("misc/alone")),))
    assert codes(replay.replay(reviewed, review_of(tmp_path, fresh))) == ["stranded"]


@pytest.fixture(scope="module")
def demo():
    export, config = demo_paths()
    return stages.read(export, None, None).estate, Rules.load(config).document


STEPS = st.lists(
    st.tuples(
        st.sampled_from(["owner", "code", "name", "param.x", "exclude", "accept", "fix", "undo"]), st.integers(0, 999)
    ),
    max_size=6,
)
RULE_VALUES = {"di.datasource.map": "MYSQL:mapped", "variables": "value", "node.type.map": "DIDE_SHELL"}


def take(review, steps):
    for action, number in steps:
        workflow = list(review.workflows.values())[number % len(review.workflows)]
        errors = [each for each in review.findings.open() if each.severity is Severity.ERROR]
        error = errors[number % len(errors)] if errors else None
        try:
            if action == "undo":
                review.undo()
            elif action == "exclude":
                review.edit("", blacklist.edits(review, [workflow.id], Reach.NEEDED, exclude=True))
            elif action == "accept" and error:
                review.edit("", triage.accepting(review, [error], "fine"))
            elif action == "fix" and error and (fix := triage.fix_for(review, error)):
                review.edit("", triage.fixing(review, [error], RULE_VALUES.get(fix.rule, "$[yyyymmdd]")))
            elif action not in ("accept", "fix") and workflow.nodes:
                review.edit(
                    "", [Edit(workflow.id, workflow.nodes[number % len(workflow.nodes)].id, action, f"v{number}")]
                )
        except LhmError:
            pass


@settings(max_examples=20)
@given(STEPS, STEPS)
def test_replaying_a_review_on_the_export_it_came_from_gives_the_review(demo, tmp_path_factory, before, after):
    estate, rules = demo
    nowhere = tmp_path_factory.getbasetemp() / "none"
    read = Review(estate, nowhere)
    take(read, before)
    reviewed = stages.convert(read, rules)
    take(reviewed, after)
    result = replay.replay(reviewed, Review(estate, nowhere))
    assert not list(compare.differences(reviewed, result))
    assert set(result.record) == set(reviewed.record)
    assert set(result.findings.open()) == set(reviewed.findings.open())
