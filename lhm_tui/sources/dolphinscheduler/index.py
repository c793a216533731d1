"""Ids for workflows and tasks, and how one workflow finds another.

From 2.0 an id comes from the code, which survives renaming, so a link into a project that is read on another day still
meets its target. 1.3 has no codes, and uses the path.
"""

from collections.abc import Iterable
from typing import NamedTuple

from lhm_tui.model import Json, stable_id
from lhm_tui.sources.dolphinscheduler import ENGINE
from lhm_tui.sources.dolphinscheduler.layout import Definition

# 0 is the workflow, and from 3.2.1 -1 is each of its tasks.
_WHOLE_WORKFLOW = ("ALL", "0", "-1")


class Place(NamedTuple):
    id: str
    folder: str
    path: str
    tasks: dict[str, str]
    """Node ids by task key."""
    names: dict[str, str]


class Target(NamedTuple):
    workflow: str
    output: str
    label: str


def place_of(definition: Definition, folder: str, identity: str) -> Place:
    return Place(
        stable_id(ENGINE, identity),
        folder,
        f"{folder}/{definition.name}" if folder else definition.name,
        {task.key: stable_id(ENGINE, identity, task.key) for task in definition.tasks},
        {task.key: task.name for task in definition.tasks},
    )


class Index:
    def __init__(self, places: Iterable[tuple[Definition, Place]], projects: dict[str, str]) -> None:
        self._projects = projects
        self._by_number: dict[str | None, Place] = {}
        self._by_path: dict[str, Place] = {}
        # Of two with one code, links go to the later revision.
        for definition, place in sorted(places, key=lambda pair: -(pair[0].revision or 0)):
            self._by_number.setdefault(definition.code or definition.number or None, place)
            self._by_path.setdefault(place.path, place)

    def callee(self, params: Json) -> Target | None:
        keys = ("workflowDefinitionCode", "processDefinitionCode", "processDefinitionId")
        number = next((str(params[key]) for key in keys if params.get(key)), None)
        return self._target(self._by_number.get(number), number, f"workflow {number}", "ALL") if number else None

    def awaited(self, item: Json) -> Target:
        task = str(item.get("depTaskCode") or item.get("depTasks") or "ALL")
        if name := item.get("definitionName"):
            # Names outlast a move to another server, where 1.3's numbers come to mean other workflows.
            path = f"{item.get('projectName')}/{name}"
            if not item.get("definitionCode"):
                return self._target(self._by_path.get(path), path, path, task)
        number = str(item.get("definitionCode") or item["definitionId"])
        project = str(item.get("projectCode") or item.get("projectId"))
        label = f"workflow {number} of project {self._projects.get(project, project)}"
        return self._target(self._by_number.get(number), number, label, task)

    @staticmethod
    def _target(place: Place | None, identity: str, label: str, task: str) -> Target:
        workflow, label = (place.id, place.path) if place else (stable_id(ENGINE, identity), label)
        if task in _WHOLE_WORKFLOW:
            return Target(workflow, workflow, label)
        if place and task in place.tasks:
            return Target(workflow, place.tasks[task], f"{label}/{place.names[task]}")
        return Target(workflow, stable_id(ENGINE, identity, task), f"task {task} of {label}")
