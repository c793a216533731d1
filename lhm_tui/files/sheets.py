"""CSV files and workbooks as people save them, read as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lhm_tui.errors import InputError
from lhm_tui.files import limits, memory
from lhm_tui.files.bundle import read_file
from lhm_tui.files.documents import not_utf8
from lhm_tui.files.workbooks import XLS_MAGIC, ZIP_MAGIC, Rounded
from lhm_tui.files.workbooks import Rows as Rows
from lhm_tui.files.workbooks import read_workbook as read_workbook

_HEADER_SEARCH_ROWS = 30
_CSV_GROWTH = 100
_QUOTED = re.compile(rb'"[^"]*"')
_FORMULA_ERRORS = {"#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
_SHORTENED_NUMBER = re.compile(r"\d\.\d+E\+\d\d")
_DRESSED_ID = re.compile(r"\d{10,}\.0+|\d{1,3}(?:,\d{3}){3,}|\d{1,3}(?:\.\d{3}){4,}")


def cell_problem(cell: str) -> str | None:
    """What a spreadsheet has put in the place of the value that was meant."""
    if isinstance(cell, Rounded) or _SHORTENED_NUMBER.fullmatch(cell):
        return "a spreadsheet has rounded this number; format the cell as text and type it again"
    if _DRESSED_ID.fullmatch(cell):
        return "this is written as an amount; give its digits alone"
    return "its formula has failed" if cell in _FORMULA_ERRORS else None


def _separator(data: bytes) -> str:
    """The one that most of the first lines have equally often. Code in a cell may well have more of another."""
    lines = _QUOTED.sub(b"", data[: limits.SNIFFED_BYTES]).splitlines()[:_HEADER_SEARCH_ROWS]

    def regularity(mark: int) -> tuple[int, int]:
        counts = Counter(line.count(mark) for line in lines if mark in line)
        return max(((times, count) for count, times in counts.items()), default=(0, 0))

    return chr(max(b",;\t|", key=regularity))


def _csv_rows(data: bytes, where: str) -> Rows:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")
    try:
        # One more line is a row of its own, unless an open quote has swallowed the rest of the file.
        *rows, last = csv.reader(chain(lines, ["\n"]), delimiter=_separator(data), skipinitialspace=True)
    except UnicodeDecodeError as error:
        raise not_utf8(where) from error
    except csv.Error as error:
        raise InputError(f"{where}: not valid CSV ({error})") from error
    if last:
        raise InputError(f"{where}: not valid CSV (a quote in row {len(rows) + 1} is never closed)")
    return rows


def read_csv(data: bytes, where: str) -> Rows:
    line_end = b"\n" if b"\n" in data else b"\r"
    limits.refuse_many(limits.MAX_CELLS, data, (_separator(data).encode(), line_end), "cells", where)
    return memory.parsed(_csv_rows, data, where, _CSV_GROWTH)


def header_key(text: str) -> str:
    """A header cell without its letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, text)).casefold()


class Table(NamedTuple):
    rows: Rows
    header: int
    """The index of the header row, or -1 where there is none."""
    columns: dict[str, int]

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that is not empty, with its line number, by column name. Cells keep their spaces."""
        for line, row in enumerate(self.rows[self.header + 1 :], self.header + 2):
            if not any(row):
                continue
            cells = {name: row[index] if index < len(row) else "" for name, index in self.columns.items()}
            if any(map(str.strip, cells.values())):
                yield line, cells


def find_table(rows: Rows, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> Table | None:
    """The table under the first row that has every required header. `columns` gives each one's other spellings."""
    names = {header_key(spelling): name for name, others in columns.items() for spelling in (name, *others)}
    for index, row in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        keys = map(header_key, row)
        found = {names[key]: position for position, key in reversed(list(enumerate(keys))) if key in names}
        if all(name in found for name in required):
            return Table(rows, index, found)
    return None


def read_sheets(path: Path) -> list[Rows]:
    """Each sheet of a workbook, or a CSV file as one."""
    data = read_file(path)
    is_workbook = data.startswith((ZIP_MAGIC, XLS_MAGIC))
    return list(read_workbook(data, str(path)).values()) if is_workbook else [read_csv(data, str(path))]


def trimmed(cells: dict[str, str], where: str) -> dict[str, str]:
    for name, cell in cells.items():
        if problem := cell_problem(cell):
            raise InputError(f"{where}: the {name} is {cell}: {problem}")
    return {name: cell.strip() for name, cell in cells.items()}


def read_table(
    path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]
) -> list[tuple[int, dict[str, str]]]:
    """The trimmed records of a CSV file, or of a workbook's first sheet that has the required columns."""
    for rows in read_sheets(path):
        if table := find_table(rows, columns, required):
            return [(line, trimmed(cells, f"{path}: line {line}")) for line, cells in table.records()]
    raise InputError(f"{path}: no header row with the columns {', '.join(required)}")
