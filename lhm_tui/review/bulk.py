"""Edits to many workflows or nodes at once. Each function only lists them: `Review.draft` shows what they would do."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from lhm_tui.errors import InputError
from lhm_tui.fields import PARAM
from lhm_tui.model import Node, Workflow
from lhm_tui.review.edits import Edit
from lhm_tui.review.query import Selection
from lhm_tui.review.session import Review
lazy from lhm_tui.files.sheets import read_table

Place = tuple[str, str]
"""A workflow's id, and a node's or ""."""

_OWNER_COLUMNS = {
    "source": ("old", "from", "old owner", "source owner", "源", "原责任人"),
    "target": ("new", "to", "new owner", "target owner", "目标", "新责任人"),
}


def _items(review: Review, selection: Selection) -> Iterator[tuple[Place, Workflow | Node]]:
    for workflow_id, match in selection.items():
        if match.whole:
            yield (workflow_id, ""), review.workflows[workflow_id]
        yield from (((workflow_id, node.id), node) for node in match.nodes)


def assign(places: Iterable[Place], values: Mapping[str, str | None]) -> list[Edit]:
    return [Edit(*place, field, value) for place in places for field, value in values.items()]


def replace_text(
    review: Review, selection: Selection, find: str, replacement: str, *, regex: bool = False
) -> list[Edit]:
    """In code and in parameter values."""
    if not find:
        raise InputError("there is nothing to look for")
    edits = []
    try:
        pattern = re.compile(find if regex else re.escape(find), re.MULTILINE)
        template = replacement if regex else replacement.replace("\\", "\\\\")
        for place, item in _items(review, selection):
            texts = [(PARAM + each.name, each.value) for each in item.parameters]
            for field, text in [*texts, ("code", item.code)] if isinstance(item, Node) else texts:
                if (new := pattern.sub(template, text)) != text:
                    edits.append(Edit(*place, field, new))
    except re.error as error:
        raise InputError(f"{find}: not a regular expression with that replacement ({error})") from error
    return edits


def read_owner_map(path: Path) -> dict[str, str]:
    owners: dict[str, str] = {}
    for line, row in read_table(path, _OWNER_COLUMNS, ["source", "target"]):
        old, new = row["source"].casefold(), row["target"]
        if not new:
            raise InputError(f"{path}, line {line}: {row['source']} has no new owner")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", new, re.IGNORECASE):
            raise InputError(f"{path}, line {line}: a spreadsheet rounded the id to {new}; format the column as text")
        if owners.setdefault(old, new) != new:
            raise InputError(f"{path}, line {line}: {row['source']} already maps to {owners[old]}")
    return owners


def map_owners(review: Review, selection: Selection, owners: Mapping[str, str]) -> list[Edit]:
    found = ((place, owners.get(item.owner.casefold())) for place, item in _items(review, selection))
    return [Edit(*place, "owner", owner) for place, owner in found if owner]
