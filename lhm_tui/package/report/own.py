"""Applying our own report, and saying which of its changes have no effect."""

from lhm_tui.errors import InputError
from lhm_tui.files.bundle import ZipBundle
from lhm_tui.model import Estate, Finding, Workflow, finding
from lhm_tui.package.changes import with_findings
from lhm_tui.package.layout import WORKBOOKS, Layout
from lhm_tui.text import count, some
lazy from lhm_tui.files.sheets import read_workbook
lazy from lhm_tui.package.report import cells
lazy from lhm_tui.package.report.columns import Sheet, find_sheets
lazy from lhm_tui.package.report.edits import Edits, the_report
lazy from lhm_tui.package.report.matching import Matches, node_targets, workflow_targets


def _stray_rows(sheet: Sheet, matches: Matches) -> list[Finding]:
    lines = [str(row.line) for row in matches.strays]
    message = f"{count(len(lines), 'row')} of {sheet.name} match nothing in the package: {some(lines)}"
    return [finding("report-edit-ignored", message)] if lines else []


def _note_fixed_cells(edits: Edits, sheet: Sheet, matches: Matches, saved: dict[str, Workflow]) -> None:
    for workflow in saved.values():
        items = [((workflow.id, node.id), node.name, workflow.path) for node in workflow.nodes]
        for key, name, path in ((workflow.id, ""), workflow.name, workflow.folder), *items:
            row = matches.rows.get(key)
            if row and not (cells.shows(row.cells["name"], name) and cells.shows(row.cells.get("path", path), path)):
                message = f"The name or path in row {row.line} of {sheet.name} cannot be changed there"
                edits.note("report-edit-ignored", message, key)


def _note_deleted_nodes(edits: Edits, kept: list[Workflow], matches: Matches) -> None:
    for workflow in kept:
        keys = (((workflow.id, node.id), node) for node in workflow.nodes)
        if names := [node.name for key, node in keys if key not in matches.rows and key not in matches.unclear]:
            message = f"The report has no row for {some(names)}. A node stays in its workflow without one"
            edits.note("report-edit-ignored", message, (workflow.id, ""))


def apply_own_report(
    estate: Estate, saved: dict[str, Workflow], bundle: ZipBundle, places: Layout, written_crc: int
) -> Estate:
    others = (name for name in places.others if name.lower().endswith(WORKBOOKS))
    messages = (f"{name} is not read, since its name lacks LHMPackageOverview" for name in others)
    estate = with_findings(estate, (finding("report-edit-ignored", message) for message in messages))
    if not places.reports:
        return with_findings(estate, [finding("report-missing", "The package came without its overview report")])
    edited = [name for name in places.reports if written_crc != bundle.entries[name].CRC]
    if not edited:
        return estate
    where = bundle.where(name := the_report(bundle, edited))
    sheets = find_sheets(read_workbook(bundle.read(name), where), {}, {})
    if sheets.workflows is None:
        raise InputError(
            f"{where}: no sheet has the workflows' ID and Name headers; restore them, or delete the report"
        )

    edits = Edits(estate)
    rows = edits.apply_sheet(sheets.workflows, workflow_targets(saved.values()))
    _note_fixed_cells(edits, sheets.workflows, rows, saved)
    edits.findings += _stray_rows(sheets.workflows, rows)
    if sheets.nodes is None:
        edits.findings.append(finding("report-missing", "No sheet of the report has the nodes' header row"))
    else:
        node_rows = edits.apply_sheet(sheets.nodes, node_targets(saved.values()))
        _note_fixed_cells(edits, sheets.nodes, node_rows, saved)
        edits.findings += _stray_rows(sheets.nodes, node_rows)
        kept = [each for each in saved.values() if not each.excluded and (each.id, "") in rows.rows]
        _note_deleted_nodes(edits, kept, node_rows)
    return edits.result()
