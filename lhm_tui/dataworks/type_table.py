"""The operator's table of node type ids, which differ by region for database nodes."""

import re
from collections.abc import Collection
from pathlib import Path

from lhm_tui.errors import InputError
from lhm_tui.files.sheets import find_table, read_sheets
from lhm_tui.model.node_types import node_type

_COLUMNS = {
    "type id": ("NodeTypeId", "commandTypeId", "code", "type code", "编码", "类型ID", "节点类型ID", "节点编码"),
    "id": (),
}


def _number(cell: str) -> int | None:
    """A spreadsheet may have added thousands separators or `.0`."""
    found = re.fullmatch(r"(\d+|\d{1,3}(?:[,.' \xa0\u202f]\d{3})+)(?:[.,]0{1,2})?", cell.strip())
    return int(re.sub(r"\D", "", found[1])) if found else None


def read_type_ids(path: Path, used: Collection[str] = ()) -> dict[str, int]:
    """By command. The vendor's headers are not published, so a row is told by the node type that it names: one that
    we know, or one that is `used`."""
    others = {name.upper(): name for name in used if name}

    def command_in(cell: str) -> str | None:
        known = node_type(cell.strip())
        return known.command if known else others.get(cell.strip().upper())

    ids: dict[str, int] = {}
    for rows in read_sheets(path):
        table = find_table(rows, _COLUMNS, ["type id"]) or find_table(rows, _COLUMNS, ["id"])
        column = table.columns.get("type id", table.columns.get("id")) if table else None
        for line, row in enumerate(rows, 1):
            name = next(filter(command_in, row), "").strip()
            if not (command := command_in(name)) or (table and line <= table.header + 1):
                continue
            cells = row if column is None else row[column : column + 1]
            numbers = [number for number in map(_number, cells) if number is not None]
            if len(numbers) != 1:
                raise InputError(f"{path}, line {line}: {name} needs one number, in a column headed `type id`")
            if ids.setdefault(command, numbers[0]) != numbers[0] and name.upper() == command.upper():
                raise InputError(f"{path}, line {line}: {name} has two ids")
    if not ids:
        raise InputError(f"{path}: no row names a DataWorks node type and its id, as in `MYSQL,1000039`")
    return ids
