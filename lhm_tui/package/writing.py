"""Writing one of our own packages."""

import zlib
from dataclasses import asdict, replace
from typing import NamedTuple

from lhm_tui import __version__
from lhm_tui.files.bundle import ZipBundle
from lhm_tui.model import Estate, Json, Node, Progress, Workflow, stable_id
from lhm_tui.model.node_types import node_type
from lhm_tui.package import layout, records
from lhm_tui.package.archive import Writer
from lhm_tui.package.layout import ROOT, Layout
from lhm_tui.package.records import Manifest, StoredCode, StoredOriginal, WorkflowRecord
lazy from lhm_tui.package.report.writing import report_bytes
lazy from lhm_tui.package.spec import to_spec

GENERATOR = "lhm-tui"


class Source(NamedTuple):
    """The package that an estate came from."""

    bundle: ZipBundle
    layout: Layout
    intact: dict[str, Workflow]
    """The workflows whose files say all there is to them, by folder."""


def folder_of(workflow: Workflow) -> str:
    digits = workflow.id if workflow.id.isascii() and workflow.id.isdigit() else stable_id(workflow.id)
    return f"{layout.ascii_name(workflow.name) or 'workflow'}_{digits[:40]}"


def workflow_document(estate_name: str, workflow: Workflow, files: dict[str, str]) -> Json:
    return {
        "workflowName": workflow.name,
        "projectName": estate_name,
        "owner": workflow.owner,
        "categoryValue": workflow.folder,
        "customProperties": {"spec": to_spec(workflow, files)},
    }


def _script_file(position: int, node: Node) -> str:
    known = node_type(node.type)
    extension = known.extension if known else "sql" if node.dialect or "SQL" in node.type.upper() else "txt"
    return f"script/{position + 1:03d}_{layout.ascii_name(node.name) or 'node'}.{extension}"


def _write_workflow(writer: Writer, estate: Estate, workflow: Workflow) -> str:
    key = folder_of(workflow)
    folder = f"{ROOT}{layout.WORKFLOWS}{key}/"
    scripts = {}
    for position, node in enumerate(workflow.nodes):
        if isinstance(node.script, StoredCode):
            file = _script_file(position, node)
            scripts[position] = file, writer.copy(node.script.source, node.script.name, folder + file)
        elif code := node.code:
            file = _script_file(position, node)
            scripts[position] = file, writer.add(folder + file, records.encode_code(code))
    files = {workflow.nodes[position].id: file for position, (file, _) in scripts.items()}
    document = records.dump_document(workflow_document(estate.name, workflow, files), workflow.path)
    crc = writer.add(folder + layout.WORKFLOW_FILE, document)

    original = workflow.original
    if isinstance(original, StoredOriginal):
        writer.copy(original.source, original.name, ROOT + layout.original_file(key))
    elif original is not None:
        writer.add(ROOT + layout.original_file(key), records.dump_original(original.get()))
    stored = WorkflowRecord(workflow=workflow, crc=crc, scripts=scripts, has_original=original is not None)
    writer.add(ROOT + layout.record_file(key), records.dump(stored))
    return key


def _copy_workflow(writer: Writer, source: Source, key: str) -> str:
    bundle, root = source.bundle, source.layout.root
    ours = (root + layout.record_file(key), root + layout.original_file(key))
    for name in (*source.layout.folders[key], *(name for name in ours if name in bundle.names)):
        writer.copy(bundle, name, ROOT + name[len(root) :])
    return key


def _copy_additions(writer: Writer, source: Source) -> None:
    """Whatever somebody has put in the package beside its own files."""
    root = source.layout.root
    ours = tuple(root + each for each in (layout.OURS, layout.PROJECT_FILE, layout.DATASOURCE_FILE))
    for name in source.layout.others:
        if not name.startswith(ours):
            writer.copy(source.bundle, name, ROOT + name[len(root) :] if name.startswith(root) else name)


def _header(workflow: Workflow) -> Workflow:
    names = ("id", "name", "folder", "kind", "owner", "trigger", "citable", "excluded")
    return Workflow(**{name: getattr(workflow, name) for name in names})


def _manifest(estate: Estate, folders: tuple[str, ...] = (), report_crc: int = 0) -> bytes:
    return records.dump(
        Manifest(format=records.FORMAT, version=__version__, estate=estate, folders=folders, report_crc=report_crc)
    )


def write_estate(writer: Writer, estate: Estate, progress: Progress, source: Source | None = None) -> None:
    headers = {key: _header(each) for key, each in estate.workflows.items()}
    # The preview comes first, where it can be read without the zip's directory.
    preview = Estate(name=estate.name, engine=estate.engine, stage=estate.stage, workflows=headers)
    writer.add(ROOT + layout.PREVIEW, _manifest(preview))
    for name, document in (
        (layout.PROJECT_FILE, {"projectName": estate.name, "generator": GENERATOR}),
        (layout.DATASOURCE_FILE, [asdict(each) for each in estate.datasources]),
    ):
        writer.add(ROOT + name, records.dump_document(document, name))

    intact = {id(workflow): key for key, workflow in source.intact.items()} if source else {}
    folders = []
    for done, workflow in enumerate(estate.workflows.values()):
        progress("Writing workflows", done, len(headers))
        key = intact.get(id(workflow))
        folders.append(
            _copy_workflow(writer, source, key) if source and key else _write_workflow(writer, estate, workflow)
        )
    if source:
        _copy_additions(writer, source)

    report = report_bytes(estate, progress)
    writer.add(layout.REPORT + ".xlsx", report, pack=False)
    writer.add(ROOT + layout.MANIFEST, _manifest(replace(estate, workflows={}), tuple(folders), zlib.crc32(report)))
