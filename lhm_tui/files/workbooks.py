"""Workbooks as rows of text.

The library fills the whole rectangle up to a sheet's farthest cell, and ends the process if memory runs out. So it
always runs in a process of its own, with a ceiling on its memory.
"""

import datetime
import io
lazy import zipfile

lazy import python_calamine as calamine

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files import limits, memory

Rows = list[list[str]]
ZIP_MAGIC, XLS_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FAR_CELLS = "delete any stray cells far below or beside its tables"


class Rounded(str):
    """A number with more digits than a spreadsheet keeps."""


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # Excel zeroes all but 15 digits. Other programs keep what a double holds.
        is_rounded = value >= 2**53 or (value >= 1e15 and value % 10 == 0)
        return (Rounded if is_rounded else str)(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    # A formula's error has its text, such as #N/A, under `value`.
    return str(value).lower() if isinstance(value, bool) else str(getattr(value, "value", value))


def _sheets(data: bytes, where: str) -> dict[str, Rows]:
    if data.startswith(ZIP_MAGIC):
        expanded = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        limits.refuse_past(limits.MAX_WORKBOOK_BYTES, expanded, "bytes when unpacked", where)
    workbook, sheets, cells = calamine.load_workbook(io.BytesIO(data)), {}, 0
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        height, width = (last + 1 for last in sheet.end or (0, 0))
        if (cells := cells + height * width) > limits.MAX_CELLS:
            reach = f"sheet {name} reaches row {height:,} and column {width:,}"
            raise LimitError(f"{where}: {reach}, past the limit of {limits.MAX_CELLS:,} cells; {_FAR_CELLS}")
        blank = [""] * width  # Shared, so that the rows above a far cell take no memory.
        sheets[name] = [
            blank if row == blank else [cell if type(cell) is str else _cell_text(cell) for cell in row]
            for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
        ]
    return sheets


def _read(data: bytes, where: str) -> dict[str, Rows]:
    try:
        return _sheets(data, where)
    except LimitError, MemoryError, KeyboardInterrupt:
        raise
    except BaseException as error:  # Some damage makes the library panic, which is no Exception.
        if "limit exceeded" in str(error):
            raise LimitError(f"{where}: past the limit of {limits.MAX_CELLS:,} cells; {_FAR_CELLS}") from error
        raise InputError(f"{where}: not a readable workbook ({error})") from error


def read_workbook(data: bytes, where: str) -> dict[str, Rows]:
    """Each sheet of an xlsx, xls or ods file, by name. Row N of the sheet is at index N - 1."""
    return memory.confined(_read, data, where, _FAR_CELLS)
