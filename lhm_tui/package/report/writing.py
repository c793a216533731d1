"""Writing our own report. At 100,000 rows openpyxl takes ten times as long as this writer."""

import io
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy from rustpy_xlsxwriter import Format, write_worksheets

from lhm_tui.fields import NODE_FIELDS, WORKFLOW_FIELDS, Field
from lhm_tui.files.bundle import ZipBundle
from lhm_tui.model import Asset, Estate, Progress, Workflow
from lhm_tui.package.archive import ZipWriter
from lhm_tui.package.report.cells import MAX_CELL, shown
from lhm_tui.package.report.columns import ASSET_COLUMNS, NODE_COLUMNS, WORKFLOW_COLUMNS

BLUE = "#0000FF"
_WIDTHS = {"ID": 22, "Name": 32, "Path": 28, "Workflow": 40, "Scheduling parameters": 44, "Scheduling information": 24}
_MOST_COUNTED_TYPES = 40
_PROPERTIES = "docProps/core.xml"
_NO_PROPERTIES = b'<coreProperties xmlns="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"/>'

Row = list[Any]


def _texts(values: list[Any]) -> Row:
    joined = "".join(values)
    return values if len(joined) <= MAX_CELL // 2 and joined.isprintable() else [shown(each) for each in values]


def _workflow_rows(workflows: list[Workflow], types: list[str]) -> Iterator[Row]:
    for each in workflows:
        counts = Counter(node.type for node in each.nodes)
        cells = _texts([each.id, each.name, each.folder, *(field.get(each) for field in WORKFLOW_FIELDS)])
        yield [*cells, len(each.nodes), shown(each.source_id), *map(counts.get, types)]


def _node_rows(workflows: list[Workflow], progress: Progress) -> Iterator[Row]:
    getters = [field.get for field in NODE_FIELDS]
    for done, workflow in enumerate(workflows):
        progress("Writing the report", done, len(workflows))
        path = workflow.path
        for node in workflow.nodes:
            yield _texts([node.id, node.name, path, *[get(node) for get in getters], node.source_type])


def _asset_rows(assets: Sequence[Asset]) -> Iterator[Row]:
    return (_texts([each.name, each.type, each.location, each.description]) for each in assets)


def _records(header: Sequence[str], rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
    """The writer takes the header from the first record, so a sheet with no rows gets an empty one."""
    row = None
    for row in rows:
        yield dict(zip(header, row, strict=False))
    if row is None:
        yield dict.fromkeys(header)


def _without_clock(path: Path) -> bytes:
    """The same estate gives the same bytes."""
    parts, buffer = ZipBundle(path), io.BytesIO()
    writer = ZipWriter(buffer)
    for name in parts.names:
        writer.add(name, _NO_PROPERTIES) if name == _PROPERTIES else writer.copy(parts, name)
    writer.finish()
    return buffer.getvalue()


@contextmanager
def _panics_as_errors() -> Iterator[None]:
    """The writer keeps rows in temporary files, and answers a full disk with a Rust panic, which no handler expects."""
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
        raise OSError("the report's temporary files in TMPDIR cannot be written; is it full?") from error


def report_bytes(estate: Estate, progress: Progress) -> bytes:
    workflows = [each for each in estate.workflows.values() if not each.excluded]
    common = Counter(node.type for each in workflows for node in each.nodes).most_common(_MOST_COUNTED_TYPES)
    types = sorted(name for name, _ in common)
    counts = ["Nodes", *(f"{shown(name)[:80]} nodes" for name in types)]
    workflow_header = [*(each[0] for each in WORKFLOW_COLUMNS.values()), *counts[1:]]
    sheets: dict[str, tuple[Sequence[str], Iterable[Row], Sequence[Field]]] = {
        "Workflows": (workflow_header, _workflow_rows(workflows, types), WORKFLOW_FIELDS),
        "Nodes": ([each[0] for each in NODE_COLUMNS.values()], _node_rows(workflows, progress), NODE_FIELDS),
        "Resources": (ASSET_COLUMNS, _asset_rows(estate.resources), ()),
        "Functions": (ASSET_COLUMNS, _asset_rows(estate.functions), ()),
        "Data sources": (ASSET_COLUMNS, _asset_rows(estate.datasources), ()),
    }
    # The text format keeps what is typed later from becoming a number, date or formula. Headers take their
    # column's format, which shows that an empty cell is editable.
    text, blue = Format().set_num_format("@"), Format().set_num_format("@").set_font_color(BLUE)
    formats: dict[str, Any] = {
        name: {label: text for label in header if label not in counts} | {field.label: blue for field in fields}
        for name, (header, _, fields) in sheets.items()
    }
    with _panics_as_errors(), tempfile.TemporaryDirectory(prefix="lhm-") as scratch:
        path = Path(scratch, "report.xlsx")
        write_worksheets(
            [(name, _records(header, rows)) for name, (header, rows, _) in sheets.items()],
            path,
            freeze_panes={"general": {"row": 1, "col": 2}},
            column_formats=formats,
            column_widths={name: [_WIDTHS.get(label, 16) for label in sheet[0]] for name, sheet in sheets.items()},
            autofilter=dict.fromkeys(sheets, True),
        )
        return _without_clock(path)
