"""The table map: which source table becomes which target table."""

import re
from collections.abc import Iterable
from pathlib import Path

from lhm_tui.errors import InputError
from lhm_tui.files.sheets import Table, find_table, read_sheets, trimmed

PLACEHOLDER = r"\$\{[^{}\n]*\}"
_COLUMNS = {
    "source": ("source table", "source name", "from", "src", "old", "源表", "源表名", "源端表名"),
    "target": ("target table", "target name", "to", "dst", "destination", "new", "目标表", "目标表名", "目标端表名"),
}
_PART = re.compile(rf'`([^`]+)`|"([^"]+)"|((?:{PLACEHOLDER}|[^.`"])+)')
_PLAIN = re.compile(r"\w++(?:\.\w++)*+")
_LEGAL_PART = re.compile(rf"(?:{PLACEHOLDER}|[\w*-])+")


def name_parts(name: str) -> list[str]:
    """The parts of a dotted name, without their quotes. A dot inside a placeholder splits nothing."""
    if _PLAIN.fullmatch(name):
        return name.split(".")
    return [part for found in _PART.findall(name) if (part := "".join(found).strip())]


def _checked(name: str, *, is_source: bool) -> list[str]:
    parts = name_parts(name)
    is_whole = "".join(name.split()).replace("`", "").replace('"', "") == "".join(".".join(parts).split())
    if not (is_whole and 1 + is_source <= len(parts) <= 3 and all(map(_LEGAL_PART.fullmatch, parts))):
        raise ValueError(f"expected db.table or db.*, not '{name}'")
    if "*" in "".join(parts[:-1]) or parts[-1].count("*") > 1 or (is_source and "*" in parts[-1] != "*"):
        raise ValueError(f"'{name}': * stands for a whole table name, as in db.*")
    return parts


def _table_in(path: Path) -> Table:
    sheets = list(read_sheets(path))
    for rows in sheets:
        if table := find_table(rows, _COLUMNS, ("source", "target")):
            return table
    for rows in sheets:
        first = next(([cell for cell in row if cell.strip()] for row in rows if "".join(row).strip()), [])
        if len(first) == 2 and "." in first[0]:
            return Table(rows, -1, {"source": 0, "target": 1})
    raise InputError(f"{path}: no header row with the columns source, target")


class TableMap:
    """Names match in any letter case, and a row for one table wins over the row for its database."""

    def __init__(self, rows: Iterable[tuple[str, str]] = ()) -> None:
        self.rows: dict[str, str] = {}
        """Each target as it was typed, by its source in lower case."""
        self._by_table: dict[str, list[str]] = {}
        for source, target in rows:
            self._add(source, target)

    @classmethod
    def load(cls, path: Path) -> TableMap:
        table_map = cls()
        for line, cells in _table_in(path).records():
            row = trimmed(cells, f"{path}, line {line}")
            if row["source"].startswith(("#", "--")):
                continue
            try:
                table_map._add(row["source"], row["target"])
            except ValueError as error:
                raise InputError(f"{path}, line {line}: {error}") from error
        return table_map

    def _add(self, source: str, target: str) -> None:
        if not source or not target:
            raise ValueError(f"{source or target} has no {'target' if source else 'source'}")
        key, value = ".".join(_checked(source, is_source=True)).lower(), ".".join(_checked(target, is_source=False))
        if key.endswith("*") and "*" not in value:
            raise ValueError(f"every table of {source} would become {target}; write {target}.*")
        if self.rows.setdefault(key, value).lower() != value.lower():
            raise ValueError(f"{source} is already mapped to {self.rows[key]}")
        self._by_table.setdefault(name_parts(key)[-1], []).append(key)

    def __bool__(self) -> bool:
        return bool(self.rows)

    def row_for(self, *names: str) -> str | None:
        """The source of the row that maps a table which goes by any of these names."""
        exact = [name.lower() for name in names]
        wild = [".".join((*name_parts(name)[:-1], "*")) for name in exact]
        return next((key for key in exact + wild if key in self.rows), None)

    def rows_ending_in(self, table: str) -> list[str]:
        """The sources of the rows for a table of this name, in whichever database."""
        return self._by_table.get(table.lower(), [])
