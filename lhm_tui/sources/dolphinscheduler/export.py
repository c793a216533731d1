"""Definitions gathered from files or from a server, and the estate that they make."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.config import validate
from lhm_tui.model import Estate, Finding, Json, Progress, finding
from lhm_tui.sources.credentials import scrub
from lhm_tui.sources.dolphinscheduler import ENGINE
from lhm_tui.sources.dolphinscheduler.catalog import Catalog
from lhm_tui.sources.dolphinscheduler.handing import note_inherited
from lhm_tui.sources.dolphinscheduler.index import Index, Place, place_of
from lhm_tui.sources.dolphinscheduler.layout import Definition
from lhm_tui.sources.dolphinscheduler.workflows import read_workflow


class _Entry(NamedTuple):
    definition: Definition
    project: str
    """The project that it was found under, if any."""


@dataclass
class Export:
    name: str
    catalog: Catalog = field(default_factory=Catalog)
    findings: list[Finding] = field(default_factory=list)
    project_parameters: dict[str, Json] = field(default_factory=dict)
    """By folder. Only a server tells them."""
    _entries: list[_Entry] = field(default_factory=list)

    def add(self, document: Json, where: str, project: str = "") -> None:
        try:
            definition = validate(Definition, document, where)
        except LimitError as error:
            raise LimitError(f"{where}: {error}") from error
        except InputError as error:
            self.unreadable(error)
            return
        if repeated := [key for key, times in Counter(task.key for task in definition.tasks).items() if times > 1]:
            self.unreadable(InputError(f"{where}: {definition.name} has two tasks called {repeated[0]}"))
        else:
            self._entries.append(_Entry(definition, project))

    def unreadable(self, error: InputError) -> None:
        self.findings.append(finding("unreadable-file", str(error)))

    def _folder(self, entry: _Entry) -> str:
        definition, projects = entry.definition, self.catalog.projects
        code = definition.project_code or ""
        name = definition.project_name or projects.get(code) or projects.get(entry.project) or entry.project
        return (name or (code and f"project_{code}")).strip("/")

    def _placed(self) -> list[tuple[Definition, Place]]:
        """A workflow that was exported twice counts once, at its later revision."""
        chosen: dict[tuple[str, str], tuple[Definition, Place]] = {}
        paths: dict[str, str] = {}
        for entry in sorted(self._entries, key=lambda each: -(each.definition.revision or 0)):
            definition, folder = entry.definition, self._folder(entry)
            path = f"{folder}/{definition.name}"
            key = (definition.code or "", path)
            if key not in chosen:
                latest = paths.setdefault(definition.code or path, path)
                identity = f"{definition.code}/{path}" if latest != path else definition.code or path
                chosen[key] = definition, place_of(definition, folder, identity)
                if latest != path:
                    message = f"it has the code of {latest}, so it may be that workflow before it was renamed or moved"
                    self.findings.append(finding("dolphin-two-copies", message, workflow=chosen[key][1].id))
                continue
            kept, place = chosen[key]
            if kept.number is None:
                kept.number = definition.number
            if kept.revision == definition.revision and kept != definition.model_copy(update={"number": kept.number}):
                message = "the input has two copies of it that differ; the first was read"
                self.findings.append(finding("dolphin-two-copies", message, workflow=place.id))
        return sorted(chosen.values(), key=lambda pair: (pair[1].path, pair[1].id))

    def estate(self, progress: Progress) -> Estate:
        if not self._entries and self.findings:
            raise InputError(self.findings[0].message)
        placed = self._placed()
        index = Index(placed, self.catalog.projects)
        workflows = {}
        for done, (definition, place) in enumerate(placed, 1):
            workflows[place.id] = read_workflow(definition, place, index, self.catalog)
            progress("Reading workflows", done, len(placed))
        note_inherited(workflows)
        for each in self.findings:
            if workflow := workflows.get(each.workflow):
                workflows[workflow.id] = replace(workflow, findings=(*workflow.findings, each))
        return Estate(
            name=self.name,
            engine=ENGINE,
            workflows=workflows,
            resources=tuple(dict.fromkeys(self.catalog.resources.values())),
            functions=tuple(self.catalog.functions.values()),
            datasources=tuple(self.catalog.datasources.values()),
            findings=tuple(each for each in self.findings if not each.workflow),
            raw={"project parameters": scrub(self.project_parameters)},
        )
