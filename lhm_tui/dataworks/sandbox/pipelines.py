"""Deployment in the sandbox: the three stages of a workspace in simple mode."""

import time
import uuid
from dataclasses import dataclass

import orjson

from lhm_tui.dataworks.sandbox.behaviour import ApiError, Behaviour
from lhm_tui.dataworks.sandbox.documents import body_of, walk_nodes
from lhm_tui.dataworks.sandbox.store import Store
from lhm_tui.model import Json

_STAGES = {"BUILD_PACKAGE": "Build", "PROD_CHECK": "Check", "PROD": "Deploy"}


@dataclass
class _Run:
    workflow: str
    description: str
    started: int
    """How many stages may run."""
    due: float
    finished: int = 0
    error: str = ""


class Pipelines:
    def __init__(self, store: Store, behaviour: Behaviour) -> None:
        self._store, self._behaviour = store, behaviour
        self._runs: dict[str, _Run] = {}
        self.honours_auto = True

    def create(self, object_ids: str, description: str, auto: bool) -> Json:
        try:
            workflow = str(orjson.loads(object_ids)[0])
        except ValueError, LookupError, TypeError:
            raise ApiError(400, "InvalidParameter", "ObjectIds is a JSON array.") from None
        if workflow not in self._store.records:
            raise ApiError(400, "5801489541076353033", "There is nothing to deploy under that id.")
        run_id, started = uuid.uuid4().hex, len(_STAGES) if auto and self.honours_auto else 1
        self._runs[run_id] = _Run(workflow, description, started, time.monotonic() + self._behaviour.job_seconds)
        return {"Id": run_id}

    def of(self, workflow: str) -> list[Json]:
        return [
            {"Id": key, "Description": run.description}
            for key, run in self._runs.items()
            if workflow in ("", run.workflow)
        ]

    def _problem(self, document: Json) -> str:
        body = body_of(document)
        for item in (body, *walk_nodes(body)):
            for output in item["outputs"]["nodeOutputs"]:
                if self._store.outputs[output["data"]] > 1:
                    return f"the output name {output['data']} is already in use"
            called = self._store.records.get(item.get("subflow", {}).get("output", ""))
            if called and not called["deployed"]:
                return f"deploy the workflow that {item['name']} calls first"
        return ""

    def _advanced(self, run_id: str) -> _Run:
        if not (run := self._runs.get(run_id)):
            raise ApiError(400, "Invalid.Pipeline.NotExists", "The pipeline run does not exist.")
        if run.finished < run.started and not run.error and run.due <= time.monotonic():
            document = self._store.records[run.workflow]["document"]
            run.error = self._problem(document)
            if not run.error:
                run.finished = run.started
                if run.finished == len(_STAGES):
                    self._store.put(document, deployed=True)
        return run

    def get(self, run_id: str) -> Json:
        run = self._advanced(run_id)
        current = "Fail" if run.error else "Running" if run.finished < run.started else "Init"
        statuses = ["Success"] * run.finished + [current] + ["Init"] * len(_STAGES)
        stages = [
            {"Code": code, "Name": code, "Type": kind, "Step": index + 1, "Status": statuses[index]}
            for index, (code, kind) in enumerate(_STAGES.items())
        ]
        status = "Fail" if run.error else "Success" if run.finished == len(_STAGES) else "Running"
        return {"Pipeline": {"Id": run_id, "Status": status, "Message": run.error, "Stages": stages}}

    def start_stage(self, run_id: str, code: str) -> Json:
        run = self._advanced(run_id)
        if run.finished < run.started or [code] != list(_STAGES)[run.finished : run.finished + 1]:
            raise ApiError(400, "Invalid.Pipeline.Stage", f"The stage {code} cannot start now.")
        run.started, run.due = run.started + 1, time.monotonic() + self._behaviour.job_seconds / len(_STAGES)
        return {"Success": True}
