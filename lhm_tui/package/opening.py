"""Opening one of our own packages."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lhm_tui import __version__
from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.bundle import ZipBundle
from lhm_tui.model import DATAWORKS, Change, Estate, Finding, Progress, Workflow, finding
from lhm_tui.model.links import Links
from lhm_tui.package import layout, records
from lhm_tui.package.changes import merged, with_findings
from lhm_tui.package.layout import WORKFLOW_FILE, Layout
from lhm_tui.package.records import Manifest, StoredCode, StoredOriginal, WorkflowRecord
from lhm_tui.package.report.own import apply_own_report
from lhm_tui.package.writing import Source
lazy from lhm_tui.package import hand_edits

# Records are frozen, and building each node a second time to give it its code would double the time to open.
_attach = object.__setattr__


class _Opening:
    def __init__(self, bundle: ZipBundle, places: Layout) -> None:
        self.bundle = bundle
        self.places = places
        self.saved: dict[str, Workflow] = {}
        """As the report showed them when it was written."""
        self.intact: dict[str, Workflow] = {}
        self.workflows: dict[str, Workflow] = {}
        self.findings: list[Finding] = []
        self.changes: list[Change] = []

    def record(self, key: str) -> WorkflowRecord:
        name = self.places.root + layout.record_file(key)
        if name not in self.bundle.names:
            raise InputError(f"{name} is missing")
        return records.load(WorkflowRecord, self.bundle.read(name), name)

    def _unreadable(self, message: object, workflow: str = "", node: str = "") -> None:
        if isinstance(message, LimitError):
            raise message
        self.findings.append(finding("package-file-unreadable", str(message), workflow=workflow, node=node))

    def _attach_scripts(self, stored: WorkflowRecord, folder: str) -> dict[str, str]:
        """Returns the file of each node whose script is there and is text."""
        bundle, workflow = self.bundle, stored.workflow
        files = {}
        for position, node in enumerate(workflow.nodes):
            if position not in stored.scripts:
                continue
            file, crc = stored.scripts[position]
            name = folder + file
            entry = bundle.entries.get(name)
            if entry is None or crc != entry.CRC:
                try:
                    if entry is None:
                        raise InputError(f"{name} is missing")
                    bundle.text(name)
                except InputError as error:
                    self._unreadable(error, workflow.id, node.id)
                    continue
                message = f"{file} differs from what lhm wrote"
                self.findings.append(finding("script-edited", message, workflow=workflow.id, node=node.id))
            _attach(node, "script", StoredCode(bundle, name))
            files[node.id] = file
        return files

    def read_recorded(self, key: str, folder_name: str) -> None:
        bundle, folder = self.bundle, self.places.folder(folder_name)
        stored = self.record(key)
        workflow = self.saved[stored.workflow.id] = stored.workflow
        findings_before = len(self.findings)
        files = self._attach_scripts(stored, folder)
        original = self.places.root + layout.original_file(key)
        if stored.has_original and original in bundle.names:
            _attach(workflow, "original", StoredOriginal(bundle, original))
        entry = bundle.entries.get(folder + WORKFLOW_FILE)
        if entry is None:
            self._unreadable(f"{folder}{WORKFLOW_FILE} is missing", workflow.id)
        elif stored.crc != entry.CRC:
            workflow = self._with_hand_edits(workflow, folder, files)
        elif key == folder_name and len(self.findings) == findings_before:
            self.intact[key] = workflow
        self.workflows[workflow.id] = workflow

    def _with_hand_edits(self, saved: Workflow, folder: str, files: dict[str, str]) -> Workflow:
        try:
            edited = hand_edits.hand_edited(self.bundle, folder, self.bundle.json(folder + WORKFLOW_FILE), saved, files)
        except InputError as error:
            message = (
                f"{folder}{WORKFLOW_FILE} was edited and cannot be used, so the workflow is as last saved: {error}"
            )
            self._unreadable(message, saved.id)
            return saved
        self.changes += hand_edits.field_changes(saved, edited)
        return edited

    def read_unrecorded(self, folder_name: str, removed: dict[str, tuple[str, Workflow]]) -> None:
        """A folder that was renamed, or brought in by hand."""
        folder = self.places.folder(folder_name)
        try:
            if folder + WORKFLOW_FILE not in self.bundle.names:
                raise InputError("it is missing")
            document = self.bundle.json(folder + WORKFLOW_FILE)
            workflow = hand_edits.read_document(self.bundle, folder, document)
            if workflow.id in self.workflows:
                raise InputError(f"it has the same id as {self.workflows[workflow.id].path}")
            if workflow.id in removed:
                self.read_recorded(removed.pop(workflow.id)[0], folder_name)
                return
            self.workflows[workflow.id] = hand_edits.with_documented_keys(workflow, document, {})
        except InputError as error:
            self._unreadable(f"{folder}{WORKFLOW_FILE} is left out: {error}")
            return
        message = f"Read from {folder_name}/{WORKFLOW_FILE} alone"
        self.findings.append(finding("record-missing", message, workflow=workflow.id))


def _needing(removed: dict[str, Workflow], workflows: dict[str, Workflow]) -> Iterator[Finding]:
    links = Links((*removed.values(), *workflows.values()))
    for gone in removed.values():
        for reference, _ in links.downstream(gone.id):
            if reference.workflow in workflows and workflows.keys().isdisjoint(links.producers(reference.output)):
                message = f"It {reference.how} {gone.path}, whose folder was deleted from the package"
                place = {"workflow": reference.workflow, "node": reference.node}
                yield finding("upstream-removed", message, subject=reference.output, **place)  # type: ignore[arg-type]


def _manifest(bundle: ZipBundle, places: Layout) -> Manifest:
    name = places.root + layout.MANIFEST
    if name in bundle.names:
        return records.load_versioned(Manifest, bundle.read(name), bundle.where(name))
    return Manifest(format=records.FORMAT, version="", estate=Estate(name=bundle.path.stem, engine=DATAWORKS))


def open_own(bundle: ZipBundle, places: Layout, progress: Progress) -> tuple[Estate, Source]:
    manifest = _manifest(bundle, places)
    opening = _Opening(bundle, places)
    unrecorded = set(places.folders)
    removed: dict[str, tuple[str, Workflow]] = {}
    for done, key in enumerate(manifest.folders):
        progress("Opening workflows", done, len(manifest.folders))
        # With its record damaged or gone, a workflow is read from its folder below.
        with suppress(InputError):
            if key in places.folders:
                opening.read_recorded(key, key)
                unrecorded.discard(key)
            else:
                gone = opening.record(key).workflow
                removed[gone.id] = key, gone
    for key in sorted(unrecorded):
        opening.read_unrecorded(key, removed)

    workflows, absent = opening.workflows, {key: gone for key, (_, gone) in removed.items()}
    estate = manifest.estate
    changes = (each for each in estate.changes if each.workflow not in absent)
    results = {key: each for key, each in estate.results.items() if key in workflows}
    estate = replace(estate, workflows=workflows, changes=merged(changes, opening.changes), results=results)
    estate = apply_own_report(estate, opening.saved | absent, bundle, places, manifest.report_crc)
    estate = with_findings(estate, (*opening.findings, *(_needing(absent, workflows) if absent else ())))

    intact = {key: each for key, each in opening.intact.items() if estate.workflows[each.id] is each}
    unchanged = {each.id for each in intact.values()} if manifest.version == __version__ else set()
    estate = replace(estate, checked={key: found for key, found in estate.checked.items() if key in unchanged})
    return estate, Source(bundle, places, intact)
