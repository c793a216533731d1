from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lhm_tui.errors import InputError
from lhm_tui.review import Edit, Review
from lhm_tui.review.query import select
from tests.review.estates import ORDERS, changed, review_of
from tests.support import make_estate, make_node, make_workflow


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SALES", [ORDERS, "sales/weekly"]),
        ("sales/* -weekly", [ORDERS]),
        ("客户", ["dim/客户"]),
        ("owner:ADMIN", ["dim/客户", ORDERS]),
        ("owner:sync_team", ["sync"]),
        ("type:di owner:admin", []),
        ("type:DI", ["sync"]),
        ("orders -type:ODPS* -type:virtual", ["sync", "audit"]),
        ('code:"FROM ods.orders"', ["load"]),
        ("is:error", ["load"]),
        ("sales -is:error", ["sales/weekly"]),
        ("is:waiting", ["sales/weekly"]),
        ("is:ready", ["dim/客户", "misc/alone", "shared/audit"]),
        ("finding:undefined-* datasource:odps", ["load"]),
        ("param:region", [ORDERS]),
        ("table:sale", ["load"]),
        ("reads:dwd.sale", []),
        ('alone type: "', ["misc/alone"]),
    ],
)
def test_filters(tmp_path, query, expected):
    review = review_of(tmp_path, changed(ORDERS, "load", parameters=(), writes=("dwd.sale",)))
    found = []
    for workflow_id, match in select(review, query).items():
        found += [review.place(workflow_id)] if match.whole else [node.name for node in match.nodes]
    assert found == expected


def test_a_mistyped_key_is_named(tmp_path):
    with pytest.raises(InputError, match="typ: is not one of"):
        select(review_of(tmp_path), "typ:DI")


def test_a_filter_sees_an_edit_made_since_it_last_ran(tmp_path):
    review = review_of(tmp_path)
    orders = next(each for each in review.workflows.values() if each.path == ORDERS)
    assert not select(review, "sales param:shard")
    review.edit("", [Edit(orders.id, orders.nodes[0].id, "param.shard", "7")])
    assert [node.id for node in select(review, "sales param:shard")[orders.id].nodes] == [orders.nodes[0].id]


@given(st.lists(st.text("aB.[", min_size=1, max_size=4), max_size=4), st.text("Ab.*?[]!", min_size=1, max_size=5))
def test_the_shortcut_for_whole_workflows_hides_no_node(types, glob):
    nodes = [make_node("w", f"n{index}", type=each) for index, each in enumerate(types)]
    review = Review(make_estate(make_workflow("w", nodes)), Path("absent.zip"))
    found = [node for match in select(review, f"type:{glob}").values() for node in match.nodes]
    assert found == [it for it in nodes if any(fnmatchcase(text.lower(), glob.lower()) for text in (it.type, ""))]
