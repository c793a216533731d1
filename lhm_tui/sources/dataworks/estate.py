"""DataWorks Spec files, in any of their layouts, as an estate."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.bundle import Bundle
from lhm_tui.model import DATAWORKS, Asset, Estate, Finding, Json, Node, Progress, Workflow, finding
from lhm_tui.package.spec import from_spec
from lhm_tui.package.spec.shape import as_objects, missing_code, nodes_without_code
from lhm_tui.sources.dataworks import SUFFIXES
from lhm_tui.sources.dataworks.files import PLACEHOLDER, Document, SpecFiles, folders_above, stem
from lhm_tui.sources.dataworks.folders import gathered, with_members
from lhm_tui.sources.dataworks.identity import with_unique_ids
from lhm_tui.sources.dataworks.schedule import with_trigger
from lhm_tui.timing.schedule import wall_time

_ASSETS = {"resources": "fileResources", "functions": "functions", "datasources": "datasources"}


def _asset(entry: Json) -> Asset:
    """Only what names it: a data source's other keys may be credentials."""
    script = entry.get("script") if isinstance(entry.get("script"), dict) else {}
    return Asset(
        name=str(entry.get("name") or entry.get("id") or ""),
        type=str(entry.get("type") or ""),
        location=str(entry.get("className") or script.get("path") or ""),  # type: ignore[union-attr]
        description=str(entry.get("description") or ""),
    )


def _problems(workflow: Workflow) -> Iterator[Finding]:
    yield from (missing_code(workflow, node) for node in nodes_without_code(workflow))
    items: tuple[Workflow | Node, ...] = (workflow, *workflow.nodes)
    for item in items:
        node_id = "" if item is workflow else item.id
        for limit in (item.trigger.start, item.trigger.end) if item.trigger else ():
            if limit and not wall_time(limit):
                message = f"The schedule's limit {limit} is not written as 2027-01-31 00:00:00"
                yield finding("behaviour-lost", message, workflow=workflow.id, node=node_id, subject="schedule limit")
        texts = [("", each) for each in (*item.outputs, *(each.output for each in item.depends))]
        texts += [(f"param.{each.name}", each.value) for each in item.parameters]
        if not isinstance(item, Workflow):
            texts += [
                ("resource_group", item.resource_group),
                ("datasource", item.datasource.name if item.datasource else ""),
            ]
        for field, text in texts:
            if "${" in text and (found := PLACEHOLDER.search(text)):
                place = {"workflow": workflow.id, "node": node_id, "field": field}
                yield finding("placeholder-unset", f"Nothing sets {found[0]}", subject=found[1], severity=None, **place)


class _Reading:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.files = SpecFiles(bundle)
        self.broken: dict[str, str] = {}
        self.unused: dict[str, str] = {}
        self.assets: dict[str, dict[Asset, None]] = {name: {} for name in _ASSETS}

    @contextmanager
    def sparing_the_rest(self, file: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            cause = str(error).removeprefix(f"{self.bundle.where(file)}: ")
            if isinstance(error, LimitError):
                raise LimitError(f"{self.bundle.where(file)}: {cause}") from error
            self.broken[file] = cause

    def documents(self, progress: Progress) -> list[Document]:
        """Those with workflows or nodes. The others give their assets."""
        names, found = self.bundle.ending(*SUFFIXES), []
        for done, file in enumerate(names):
            progress("Reading Spec files", done, len(names))
            with self.sparing_the_rest(file):
                if not (documents := self.files.documents(file)):
                    self.unused[file] = "is not a Spec"
                for each in documents:
                    listed = {name: as_objects(each.spec.get(key), key) for name, key in _ASSETS.items()}
                    for name, entries in listed.items():
                        self.assets[name] |= dict.fromkeys(map(_asset, entries))
                    if each.spec.get("nodes") or each.spec.get("workflows") or each.kind.endswith("Workflow"):
                        found.append(each)
                    elif not any(listed.values()):
                        self.unused[file] = f"is of kind {each.kind}"
        return found

    def workflows(self, documents: list[Document], progress: Progress) -> list[tuple[str, Workflow]]:
        nodes = [each for each in documents if each.kind == "Node"]
        groups = gathered([each for each in documents if each.kind != "Node"], nodes)
        stems = Counter(stem(host.file) for host, _ in groups)
        # A node file that cannot be read leaves a hole in the workflow of the folder above.
        holes = {
            folder: file
            for file in self.broken.keys() - self.files.code
            for folder in folders_above(file)[:2]
            if ".spec." in file
        }
        read = []
        for done, (host, members) in enumerate(groups):
            progress("Reading workflows", done, len(groups))
            name = stem(host.file) or self.bundle.path.resolve().stem
            if stems[name] > 1:
                name = f"{posixpath.basename(host.folder)}_{name}"
            with self.sparing_the_rest(host.file if "kind" in host.root or not members else members[0].file):
                for workflow in self._workflows_of(with_members(host, members), re.sub(r"[^\w.]+", "_", name)):
                    findings = [*workflow.findings, *_problems(workflow)]
                    if (members or not workflow.nodes) and (hole := holes.get(host.folder)):
                        message = f"{hole} may hold one of its nodes: {self.broken[hole]}"
                        findings.append(finding("unreadable-file", message, workflow=workflow.id, subject=hole))
                    read.append((host.file, with_trigger(replace(workflow, findings=tuple(findings)))))
        return read

    def _workflows_of(self, document: Document, name: str) -> list[Workflow]:
        return from_spec(document.root, name, lambda script, _: self.files.code_at(document.file, script))

    def findings(self) -> Iterator[Finding]:
        for code, notes in (("unreadable-file", self.broken), ("spec-not-migrated", self.unused)):
            for file, note in notes.items():
                if file not in self.files.code:
                    yield finding(code, f"{file}: {note}", subject=file)


def read_estate(bundle: Bundle, progress: Progress) -> Estate:
    reading = _Reading(bundle)
    workflows = with_unique_ids(reading.workflows(reading.documents(progress), progress))
    if not workflows and (reading.broken or not any(reading.assets.values())):
        for file, cause in reading.broken.items():
            raise InputError(f"{bundle.where(file)}: {cause}")
        raise InputError(f"{bundle.path}: holds no DataWorks Spec with a workflow or node")
    resources, functions, datasources = map(tuple, reading.assets.values())
    return Estate(
        name=bundle.path.resolve().stem,
        engine=DATAWORKS,
        workflows={each.id: each for each in workflows},
        resources=resources,
        functions=functions,
        datasources=datasources,
        findings=tuple(reading.findings()),
    )
