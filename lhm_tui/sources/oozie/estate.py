"""An Oozie export as a ReaderOutput: a workflow for each workflow file, with its actions as nodes."""

import posixpath
from collections import defaultdict
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

import orjson

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.bundle import Bundle
from lhm_tui.model import Estate, Finding, Node, Progress, Workflow, finding, stable_id
from lhm_tui.sources import instances
from lhm_tui.sources.oozie import el
from lhm_tui.sources.oozie.datasets import linked
from lhm_tui.sources.oozie.definition import Definition, plain_name
from lhm_tui.sources.oozie.library import WORKFLOW, Library, guessed
from lhm_tui.sources.oozie.scope import Scope
from lhm_tui.sources.oozie.submissions import ENTRIES, Run, Submissions, handed_down, unreadable
from lhm_tui.sources.passwords import without_passwords


class _Started(NamedTuple):
    run: Run
    id: str
    name: str
    callers: tuple[str, ...]
    """The files through which it is called. Empty for one that is submitted."""


class _Reading:
    """Follows each run through its sub-workflows. Runs of one file that would do the same are one instance."""

    def __init__(self, library: Library, progress: Progress) -> None:
        self._library, self._progress = library, progress
        files = library.files(WORKFLOW)
        top = posixpath.commonpath([posixpath.dirname(file) for file in files or [""]])
        self.definitions = {
            file: Definition(library, file, posixpath.dirname(file)[len(top) :].strip("/")) for file in files
        }
        self.started: defaultdict[str, dict[bytes, _Started]] = defaultdict(dict)
        self._paths: dict[tuple[str, str], int] = {}
        self._pending: list[_Started] = []
        self.workflows: dict[str, Workflow] = {}

    def _free_name(self, folder: str, *choices: str) -> str:
        name = next((each for each in choices if (folder, each) not in self._paths), choices[-1])
        self._paths[folder, name] = taken = self._paths.get((folder, name), 0) + 1
        return name if taken == 1 else self._free_name(folder, f"{name}_{taken}")

    def start(self, run: Run, callers: tuple[str, ...] = ()) -> str:
        definition, known = self.definitions[run.place.file], self.started[run.place.file]
        values = definition.values(run)
        if callers and not any("coord:" in value for value in values.values()):
            run = replace(run, coordinator=None)
        key = sha256(orjson.dumps([values, run.coordinator, bool(callers)], option=orjson.OPT_SORT_KEYS)).digest()
        if key not in known:
            if len(known) == instances.MOST_INSTANCES:
                raise LimitError(f"{run.place.file}: started in more than {instances.MOST_INSTANCES:,} different ways")
            title = definition.title(run)
            name = self._free_name(definition.folder, title, f"{title}_{plain_name(run.label)}".rstrip("_"))
            known[key] = _Started(run, stable_id("oozie", posixpath.join(definition.folder, name)), name, callers)
            self._pending.append(known[key])
        return known[key].id

    def _called(self, caller: _Started, node: Node, scope: Scope, findings: list[Finding]) -> Node:
        run, chain = caller.run, (*caller.callers, caller.run.place.file)
        call = self.definitions[run.place.file].calls[node.name]
        path = scope.text(call.findtext("app-path"))
        place = self._library.find(path, run.place, WORKFLOW)
        names = (
            scope.values if call.find("propagate-configuration") is not None else {"user.name"} & scope.values.keys()
        )
        inherited = {name: el.template_of(scope.simplify(el.Name(name))) for name in names if name not in ENTRIES}
        properties = inherited | handed_down(call, scope)
        if not place:
            return replace(
                node, raw={"path": path, "properties": without_passwords(properties, self._library.passwords)}
            )
        if place.file in chain:
            return replace(node, raw={"problem": f"it calls {path}, which in turn calls this workflow"})
        if place.guessed:
            findings.append(
                finding("oozie-path-guessed", guessed(path), workflow=caller.id, node=node.id, subject=path)
            )
        called = Run(place, properties, f"{caller.name}_{node.name}", coordinator=run.coordinator)
        return replace(node, calls=self.start(called, chain))

    def _build(self, started: _Started) -> Workflow:
        definition = self.definitions[started.run.place.file]
        workflow = definition.workflow(started.run, started.id, started.name)
        scope, findings = definition.scope(started.run, started.name), list(workflow.findings)
        nodes = [
            self._called(started, each, scope, findings) if each.name in definition.calls else each
            for each in workflow.nodes
        ]
        return replace(workflow, nodes=tuple(nodes), findings=tuple(findings))

    def follow(self, runs: list[Run]) -> None:
        for run in runs:
            try:
                self.start(run)
            except (InputError, RecursionError) as error:
                self._library.findings.append(unreadable(run.place.file, error))
        for started in self._pending:
            self._progress("Reading Oozie workflows", len(self.started), len(self.definitions))
            try:
                self.workflows[started.id] = self._build(started)
            except (InputError, RecursionError) as error:
                self._library.findings.append(unreadable(started.run.place.file, error))
        self._pending = []

    def callees(self, run: Run) -> set[str]:
        definition = self.definitions[run.place.file]
        try:
            paths = [definition.scope(run, "").text(call.findtext("app-path")) for call in definition.calls.values()]
        except InputError, RecursionError:
            return set()
        return {place.file for path in paths if (place := self._library.find(path, run.place, WORKFLOW))}


def _file(run: Run) -> str:
    return posixpath.basename(run.submission)


def _follow_all(reading: _Reading, submissions: Submissions) -> None:
    reading.follow(submissions.scheduled())
    # Callers go first, so that a sub-workflow is not also taken for a job of its own.
    alone = {file: submissions.alone(file) for file in reading.definitions if file not in reading.started}
    called = {callee for runs in alone.values() for callee in reading.callees(runs[0])}
    for file in sorted(alone, key=called.__contains__):
        if file not in reading.started:
            first, *others = alone[file]
            notes = [
                finding("oozie-properties-unused", f"it is read with {_file(first)}, and not with {_file(each)}")
                for each in others
            ]
            reading.follow([replace(first, findings=tuple(notes))])


def _noted(group: list[_Started], workflows: dict[str, Workflow]) -> list[Workflow]:
    found = []
    first = group[0].run
    for started in group:
        notes = []
        if not started.callers and started.run.submission != first.submission and started.run.label == first.label:
            files = f"{_file(first)} and {_file(started.run)}"
            message = f"{files} each submit the coordinator {first.label}; one may be for tests, or out of use"
            notes.append(finding("oozie-submitted-twice", message, workflow=started.id, subject=first.label))
        workflow = workflows[started.id]
        found.append(replace(workflow, findings=(*workflow.findings, *notes)))
    return found


def read_estate(bundle: Bundle, progress: Progress) -> Estate:
    library = Library(bundle, progress)
    if library.findings and not library.roots:
        raise InputError("; ".join(each.message for each in library.findings[:5]))
    reading = _Reading(library, progress)
    _follow_all(reading, Submissions(library))
    workflows = reading.workflows
    groups = [[each for each in known.values() if each.id in workflows] for _, known in sorted(reading.started.items())]
    scheduled = [workflows[each.id] for group in groups for each in group if each.run.trigger]
    workflows |= {each.id: each for each in linked(scheduled)}
    return Estate(
        name=bundle.path.stem,
        engine="oozie",
        workflows=instances.fold(_noted(group, workflows) for group in groups if group),
        findings=tuple(dict.fromkeys(library.findings)),
    )
