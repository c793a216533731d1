"""One workflow file, and the workflow that it is under one set of properties."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from lhm_tui.model import Dependency, Finding, Json, Node, Parameter, Workflow, finding, stable_id
from lhm_tui.model.links import reachable
from lhm_tui.sources.credentials import scrub, scrub_text
from lhm_tui.sources.oozie import el, graph
from lhm_tui.sources.oozie.actions import ActionReader, body_of, names_in
from lhm_tui.sources.oozie.library import Library, pairs
from lhm_tui.sources.oozie.scope import Function, Scope
from lhm_tui.sources.oozie.submissions import Run, visible_properties
from lhm_tui.sources.passwords import lacks_password, without_passwords

_RUN_TIME = el.parse("coord:formatTime(coord:nominalTime(), 'yyyyMMddHHmmss')")


def workflow_functions(name: str, application: str) -> dict[str, Function]:
    """DataWorks has no id that all the nodes of one run share, so the name and the scheduled time stand for it."""
    functions: dict[str, Function] = {"wf:name": lambda: name, "wf:id": lambda: el.concat([f"{name}-", _RUN_TIME])}
    return functions | {"wf:appPath": lambda: application} if application else functions


def plain_name(template: str) -> str:
    """Without what changes from run to run."""
    return re.sub(r"([-_ .:])[-_ .:]+", r"\1", el.EXPRESSION.sub("", template)).strip("-_ .:")


class Definition:
    def __init__(self, library: Library, file: str, folder: str) -> None:
        self._library, self.file, self.folder = library, file, folder
        self.root = library.roots[file]
        self.steps = graph.read_steps(self.root)
        actions = {graph.step_name(each): each for each in self.root.iterfind("action")}
        self._actions = {name: each for name, each in actions.items() if self.steps[name]["kind"] == "action"}
        self._bodies = {name: body_of(action) for name, action in self._actions.items()}
        self.calls = {name: body for name, body in self._bodies.items() if body.tag == "sub-workflow"}
        self._shared = [*self.root.iterfind("global/configuration"), *self.root.iterfind("global/job-xml")]

        starts = [graph.START] if graph.START in self.steps else []
        live = set(reachable(starts, lambda name: graph.successors(self.steps, name)))
        running = (body for name, body in self._bodies.items() if name in live and name not in self.calls)
        self._needed = dict.fromkeys(names_in(*running, *self.root.iterfind("decision")))
        self._names = dict.fromkeys(names_in(*self._bodies.values(), *self._shared)) | self._needed
        self._uses_id = any("wf:id" in name for name in self._needed)

    def scope(self, run: Run, name: str) -> Scope:
        return Scope(visible_properties(self._library, run), workflow_functions(name, run.place.written))

    def title(self, run: Run) -> str:
        stem = posixpath.splitext(posixpath.basename(self.file))[0]
        return plain_name(Scope(visible_properties(self._library, run)).text(self.root.get("name"))) or stem

    def values(self, run: Run, name: str = "") -> dict[str, str]:
        """The properties that make a difference to it."""
        scope = self.scope(run, name)
        hands_all_down = any(body.find("propagate-configuration") is not None for body in self.calls.values())
        names = scope.values if hands_all_down and not name else (each for each in self._names if each in scope.values)
        return {each: el.template_of(scope.simplify(el.Name(each))) for each in names}

    def _nodes(self, run: Run, workflow_id: str, scope: Scope, findings: list[Finding]) -> Iterator[Node]:
        upstream = defaultdict(list)
        for name in self._actions:
            for following in graph.next_actions(self.steps, self.steps[name]["to"]):
                upstream[following].append(Dependency(output=stable_id(workflow_id, name), label=name))
        taken = set(self._names)
        for name, action in self._actions.items():
            reader = ActionReader(self._library, run.place, scope, taken)
            node = reader.node(stable_id(workflow_id, name), action, self._bodies[name], tuple(upstream[name]))
            for code, message, subject in reader.notes:
                field = "code" if code == "missing-code" else ""
                findings.append(finding(code, scrub_text(message), node=node.id, subject=subject, field=field))
            yield node

    def _findings(self, values: Mapping[str, str]) -> Iterator[Finding]:
        for problem in graph.problems(self.root, self.steps):
            yield finding("oozie-invalid", f"Oozie would refuse this workflow: {problem}")
        for name, value in values.items():
            if lacks_password(value):
                yield finding("secret-removed", f"the password in the property {name} was left out", subject=name)
        if self._uses_id:
            message = "wf:id() is now the workflow's name and scheduled time, so a rerun has the same id"
            yield finding("approximated", message, subject="wf:id()")
        if self.root.find("info") is not None:
            yield finding("setting-dropped", "the workflow's SLA and its alerts are not carried over", subject="sla")

    def workflow(self, run: Run, workflow_id: str, name: str) -> Workflow:
        values = without_passwords(self.values(run, name), self._library.passwords)
        findings = [*run.findings, *self._findings(values)]
        nodes = tuple(self._nodes(run, workflow_id, self.scope(run, name), findings))
        raw: Json = {
            "steps": self.steps,
            "application": run.place.written,
            "folder": posixpath.dirname(run.place.remote),
            "coordinator": scrub(run.coordinator),
            "configuration": scrub(pairs(self.root.find("global/configuration"))),
            "job-xml": [(each.text or "").strip() for each in self._shared if each.tag == "job-xml"],
            "defaults": {key: value for key, value in values.items() if key not in self._needed},
        }
        return Workflow(
            id=workflow_id,
            name=name,
            folder=self.folder,
            nodes=nodes,
            parameters=tuple(Parameter(name=key, value=value) for key, value in values.items() if key in self._needed),
            trigger=run.trigger,
            raw=raw,
            findings=tuple(replace(each, workflow=workflow_id) for each in findings),
        )
