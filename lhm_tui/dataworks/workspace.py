"""The DataWorks calls that we use, with ids and counters taken as text or numbers alike."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from lhm_tui.dataworks.client import Client, Fields
from lhm_tui.dataworks.failures import CallError, Cause
from lhm_tui.dataworks.shape import Shape, shape_of
from lhm_tui.dataworks.signing import sha256
from lhm_tui.errors import InputError
from lhm_tui.model import Json, Workflow
from lhm_tui.model.links import outputs_of
from lhm_tui.package.spec import from_spec

_PAGE = 100
_ARRAYS = {"ListResourceGroups": "ResourceGroupList"}


def text(row: object, *keys: str) -> str:
    """The value at a path of keys, or "" if the reply has none."""
    for key in keys:
        row = row.get(key) if isinstance(row, dict) else None
    return "" if row is None else str(row)


def rows(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


class Listed(NamedTuple):
    id: str
    path: str
    modified: str


class Job(NamedTuple):
    id: str
    status: str
    error: str
    request_id: str
    workflow: str = ""

    @property
    def is_over(self) -> bool:
        return self.status.lower() in ("success", "fail", "cancel")

    @property
    def succeeded(self) -> bool:
        return self.status.lower() == "success"


class Copy:
    """A workflow as Spec text: one that DataWorks holds, or one that we send."""

    def __init__(self, spec: bytes, workflow_id: str = "", modified: str = "") -> None:
        self.spec, self.id, self.modified = spec, workflow_id, modified

    @cached_property
    def workflow(self) -> Workflow:
        try:
            return from_spec(orjson.loads(self.spec))[0]
        except (InputError, orjson.JSONDecodeError, IndexError) as error:
            raise CallError(f"its Spec in DataWorks cannot be read ({error})") from None

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.workflow)

    @cached_property
    def digest(self) -> str:
        """Of what it means."""
        return sha256(orjson.dumps(self.shape, option=orjson.OPT_SORT_KEYS))

    @property
    def checksum(self) -> str:
        """Of all that it says, and much cheaper."""
        return sha256(orjson.dumps(orjson.loads(self.spec), option=orjson.OPT_SORT_KEYS))

    @property
    def outputs(self) -> list[str]:
        return list(dict.fromkeys((self.id, *outputs_of(self.workflow))))


class Workspace:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._project = {"ProjectId": client.target.project_id}

    async def project(self) -> Any:
        return (await self.client.call("GetProject", {"Id": self.client.target.project_id})).get("Project")

    async def _page(self, action: str, fields: Fields, number: int) -> tuple[list[Json], int | None]:
        fields = {**self._project, **fields, "PageNumber": str(number), "PageSize": str(_PAGE)}
        if action == "ListProjectMembers":
            reply = await self.client.call(action, form=fields)
        else:
            reply = await self.client.call(action, fields, {} if action == "ListComputeResources" else None)
        if not isinstance(info := reply.get("PagingInfo"), dict):
            raise CallError(f"{action}: the reply holds no list")
        total, found = text(info, "TotalCount"), rows(info.get(_ARRAYS.get(action, action.removeprefix("List"))))
        return found, int(total) if total.isdecimal() else None

    async def list_all(self, action: str, fields: Fields | None = None, most_calls: int | None = None) -> list[Json]:
        found, total = await self._page(action, fields or {}, 1)
        if total is None:
            page, number = found, 1
            while len(page) >= _PAGE and page != (page := (await self._page(action, fields or {}, number + 1))[0]):
                found, number = found + page, number + 1
            return found
        # A server may give fewer to a page than it was asked for.
        pages = -(-total // len(found)) if found else 0
        if most_calls is not None and pages > most_calls:
            raise CallError(f"{action} would cost {pages} calls")
        for page, _ in await asyncio.gather(*(self._page(action, fields or {}, n) for n in range(2, pages + 1))):
            found += page
        return found

    async def workflows(self, kind: str, name: str = "") -> list[Listed]:
        found = await self.list_all("ListWorkflowDefinitions", {"Type": kind} | ({"Name": name} if name else {}))
        return [
            Listed(
                text(row, "Id"), (text(row, "Script", "Path") or text(row, "Name")).strip("/"), text(row, "ModifyTime")
            )
            for row in found
        ]

    async def fetch(self, workflow_id: str) -> Copy:
        fields = self._project | {"Id": workflow_id, "IncludeScriptContent": "true"}
        reply = await self.client.call("GetWorkflowDefinition", fields)
        if not (spec := text(reply, "WorkflowDefinition", "Spec")):
            raise CallError("GetWorkflowDefinition: the reply holds no Spec", request_id=text(reply, "RequestId"))
        return Copy(spec.encode(), workflow_id, text(reply, "WorkflowDefinition", "ModifyTime"))

    async def find(self, path: str, kind: str) -> Copy | None:
        """The name filter is fuzzy, so the path is compared here."""
        listed = await self.workflows(kind, path.rpartition("/")[2])
        found = next((each for each in listed if each.path == path), None)
        return await self.fetch(found.id) if found else None

    def _job(self, reply: Json, key: str, job_id: str) -> Job:
        status, error, workflow = (text(reply, key, name) for name in ("Status", "Error", "Response"))
        return Job(job_id, status, self.client.scrub(error), text(reply, "RequestId"), workflow)

    async def start_import(self, spec: bytes, before_send: Callable[[], None]) -> Job:
        form = self._project | {"Spec": spec.decode()}
        reply = await self.client.call("ImportWorkflowDefinition", form=form, repeatable=False, before_send=before_send)
        job = self._job(reply, "AsyncJob", text(reply, "AsyncJob", "Id"))
        if not (job.id or job.is_over):
            raise CallError("ImportWorkflowDefinition: the reply names no job", Cause.UNCERTAIN, job.request_id)
        return job

    async def job(self, job_id: str) -> Job:
        return self._job(await self.client.call("GetJobStatus", {"JobId": job_id}), "JobStatus", job_id)

    async def delete_node(self, node_id: str) -> None:
        await self.client.call("DeleteNode", form=self._project | {"Id": node_id})

    async def start_pipeline(self, workflow_id: str, description: str, *, auto: bool) -> str:
        form = self._project | {
            "Type": "Online",
            "Description": description,
            "ObjectIds": orjson.dumps([workflow_id]).decode(),
        }
        form |= {"RunMode": "Auto", "AutoRunUntilStage": "PROD"} if auto else {}
        return text(await self.client.call("CreatePipelineRun", form=form, repeatable=False), "Id")

    async def pipeline(self, run_id: str) -> Json:
        found = (await self.client.call("GetPipelineRun", self._project | {"Id": run_id})).get("Pipeline")
        return found if isinstance(found, dict) else {}

    async def start_stage(self, run_id: str, code: str) -> None:
        await self.client.call("ExecPipelineRunStage", self._project, {"Id": run_id, "Code": code}, repeatable=False)
