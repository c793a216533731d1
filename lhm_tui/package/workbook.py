"""Small workbooks for people to read."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

lazy from openpyxl import Workbook
lazy from openpyxl.cell import Cell, WriteOnlyCell
lazy from openpyxl.styles import Font
lazy from openpyxl.utils import get_column_letter

from lhm_tui.files.output import write_file
from lhm_tui.package.report.cells import MAX_CELL, cell_safe, fits

Value = str | int | float | None
_WIDEST = 60


def _pieces(value: Value) -> Sequence[Value]:
    if not isinstance(value, str):
        return [value]
    text, step = cell_safe(value), MAX_CELL // 2
    return [text] if fits(text) else [text[start : start + step] for start in range(0, len(text), step)]


def _fitted(rows: Iterable[Sequence[Value]]) -> Iterator[Sequence[Value]]:
    """A value too long for its cell goes on in the cells below."""
    for row in rows:
        yield from zip_longest(*map(_pieces, row)) if row else [()]


def workbook_bytes(workbook: Workbook) -> bytes:
    """Saved straight to a full disk, openpyxl leaves open files that print tracebacks at exit."""
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()


def write_workbook(path: Path, sheets: Mapping[str, Iterable[Sequence[Value]]]) -> None:
    """Each sheet's first row is its header. Text stays text, even if it looks like a formula or a number."""
    workbook, bold = Workbook(write_only=True), Font(bold=True)
    for title, given in sheets.items():
        sheet, rows = workbook.create_sheet(title), list(_fitted(given))
        sheet.freeze_panes = "A2"
        for number, column in enumerate(zip_longest(*rows), 1):
            widest = max(len(str(value or "")) for value in column)
            dimensions = sheet.column_dimensions[get_column_letter(number)]
            dimensions.width, dimensions.number_format = min(_WIDEST, widest + 4), "@"
        for number, row in enumerate(rows):
            cells: list[Cell] = [WriteOnlyCell(sheet, value) for value in row]
            for cell in cells:
                if isinstance(cell.value, str):
                    cell.data_type, cell.number_format = "s", "@"
                if number == 0:
                    cell.font = bold
            sheet.append(cells)
    write_file(path, workbook_bytes(workbook))
