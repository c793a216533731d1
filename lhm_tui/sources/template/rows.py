"""Finding the template's three tables among workbooks and CSV files."""

from collections.abc import Iterator
from typing import NamedTuple

from lhm_tui.files.bundle import Bundle
from lhm_tui.files.sheets import Rows, Table, find_table, header_key, read_csv, read_workbook
from lhm_tui.sources.template.sheets import SHEETS, Sheet

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


class Row(NamedTuple):
    cells: dict[str, str]
    where: str
    file: str
    has_surplus: bool
    """More cells than the header, in a CSV file: an unquoted separator has split one and moved the rest."""

    def get(self, key: str) -> str:
        return self.cells.get(key, "").strip()


class Found(NamedTuple):
    sheet: Sheet | None
    """None for a page that is no table of ours."""
    table: Table
    file: str
    title: str

    def rows(self) -> Iterator[Row]:
        rows = self.table.rows
        for line, cells in self.table.records():
            # A workbook's rows are all as long as each other.
            has_surplus = any(map(str.strip, rows[line - 1][len(rows[self.table.header]) :]))
            yield Row(cells, f"{self.title}, row {line}", self.file, has_surplus)

    def unread_headers(self) -> list[str]:
        read = set(self.table.columns.values())
        return [cell for at, cell in enumerate(self.table.rows[self.table.header]) if at not in read and cell.strip()]


def candidates(bundle: Bundle) -> list[str]:
    return bundle.ending(*_WORKBOOKS, ".csv", ".tsv")


def _pages(bundle: Bundle, name: str) -> dict[str, Rows]:
    if name.lower().endswith(_WORKBOOKS):
        return read_workbook(bundle.read(name), bundle.where(name))
    return {name.rpartition("/")[2]: read_csv(bundle.read(name), bundle.where(name))}


def tables(bundle: Bundle, name: str) -> Iterator[Found]:
    for title, rows in _pages(bundle, name).items():
        # A column of dependencies may be called Type, so those are tried first.
        for sheet in reversed(SHEETS):
            if table := find_table(rows, sheet.spellings, sheet.required):
                yield Found(sheet, table, name, title)
                break
        else:
            if any(map(any, rows)) or not name.lower().endswith(_WORKBOOKS):
                yield Found(None, Table(rows, -1, {}), name, title)


def named_like(title: str) -> Sheet | None:
    return next((sheet for sheet in SHEETS if header_key(title).startswith(header_key(sheet.name))), None)
