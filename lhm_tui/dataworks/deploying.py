"""Puts written workflows on the schedule, upstreams and sub-workflows first."""

import asyncio
import time
import uuid
from contextlib import suppress
from functools import partial

from lhm_tui.dataworks.board import Board, Status
from lhm_tui.dataworks.failures import CallError, Cause
from lhm_tui.dataworks.importing import Pace
from lhm_tui.dataworks.ledger import Ledger
from lhm_tui.dataworks.plan import DEPLOY_CALLS, Item, Plan
from lhm_tui.dataworks.scheduler import Step
from lhm_tui.dataworks.workspace import Workspace, rows, text
from lhm_tui.model import Json

_ATTEMPTS = 3
_MARK = "lhm "
"""Begins a pipeline's description, which stands for its id in the ledger until that is known."""
_PAGES_SEARCHED = 3
_PIPELINE_TIMEOUTS = 20
"""How many request timeouts to wait for a pipeline, which may be waiting for a person's approval."""


def _next_stage(pipeline: Json) -> Json:
    return next((stage for stage in rows(pipeline.get("Stages")) if stage.get("Status") != "Success"), {})


class Deployer:
    def __init__(self, plan: Plan, workspace: Workspace, ledger: Ledger, board: Board) -> None:
        self._plan, self._workspace, self._ledger, self._board = plan, workspace, ledger, board
        self._timeout = workspace.client.target.timeout
        self._pace = Pace(self._timeout)
        self._auto = True

    async def _marked(self, remote_id: str, mark: str) -> str:
        """The id of the pipeline so described. Where the look is refused, one version may be deployed twice."""
        with suppress(CallError):
            runs = await self._workspace.list_all("ListPipelineRuns", {"ObjectId": remote_id}, _PAGES_SEARCHED)
            return next((text(run, "Id") for run in runs if text(run, "Description") == mark), "")
        return ""

    async def _earlier(self, remote_id: str, digest: str) -> str:
        """The id of a pipeline that an earlier run began for this very version, unless it has failed."""
        earlier_digest, run_id, _ = self._ledger.deployment(remote_id)
        if earlier_digest != digest:
            return ""
        if run_id.startswith(_MARK):
            run_id = await self._marked(remote_id, run_id)
        with suppress(CallError):
            if run_id and text(await self._workspace.pipeline(run_id), "Status") in ("Init", "Running", "Success"):
                return run_id
        return ""

    async def _start(self, remote_id: str, digest: str) -> str:
        mark, doubts = f"{_MARK}{uuid.uuid4().hex}", 0
        self._ledger.note_deployment(remote_id, digest, mark, done=False)
        while True:
            auto = self._auto
            try:
                return await self._workspace.start_pipeline(remote_id, mark, auto=auto)
            except CallError as error:
                if error.cause is not Cause.UNCERTAIN and auto:
                    self._auto = False
                    continue
                if error.cause is not Cause.UNCERTAIN or (doubts := doubts + 1) > _ATTEMPTS:
                    raise
            await asyncio.sleep(self._timeout / 6)
            if found := await self._marked(remote_id, mark):
                return found

    async def _follow(self, item: Item, run_id: str) -> Json:
        started, poll, idle = time.monotonic(), partial(self._workspace.pipeline, run_id), ""
        pipeline = await self._pace.first_poll(poll, lambda it: text(_next_stage(it), "Status") != "Running")
        while text(pipeline, "Status") not in ("Success", "Fail", "Termination", "Cancel"):
            stage, elapsed = _next_stage(pipeline), time.monotonic() - started
            code = text(stage, "Code")
            if text(stage, "Status") in ("Fail", "Termination", "Cancel"):
                break
            if elapsed > _PIPELINE_TIMEOUTS * self._timeout or (self._board.run and self._board.run.wish == "stop"):
                raise CallError(f"its deployment still waits at the stage {code}; deploy again to follow it")
            self._board.post(item.workflow, Status.DEPLOYING, f"stage {code}")
            # A stage that stays at Init was not started for us. One that needs approval refuses, and is waited for.
            if text(stage, "Status") == "Init" and (idle == code or not self._auto):
                with suppress(CallError):
                    await self._workspace.start_stage(run_id, code)
            idle = code if text(stage, "Status") == "Init" else ""
            await asyncio.sleep(Pace.gap(elapsed / 2))
            pipeline = await poll()
        return pipeline

    async def _deploy(self, item: Item, remote_id: str, digest: str) -> bool:
        post, note = partial(self._board.post, item.workflow), partial(self._ledger.note_deployment, remote_id, digest)
        post(Status.DEPLOYING)
        # A pipeline takes whatever is there, which must be what was reviewed and not someone's draft.
        if (await self._workspace.fetch(remote_id)).digest != digest:
            post(Status.CONFLICT, "changed in DataWorks since it was last read; plan again")
            self._ledger.distrust(item.path)
            return False
        run_id = await self._earlier(remote_id, digest) or await self._start(remote_id, digest)
        note(run_id, done=False)
        pipeline = await self._follow(item, run_id)
        if text(pipeline, "Status") != "Success":
            note("", done=False)
            stage = _next_stage(pipeline)
            said = text(stage, "Message") or text(pipeline, "Message") or text(pipeline, "Status")
            raise CallError(
                f"written, but its deployment failed at {text(stage, 'Code')}: {self._workspace.client.scrub(said)}"
            )
        note(run_id, done=True)
        post(Status.DEPLOYED)
        return True

    def steps(self) -> list[Step]:
        """For what is in DataWorks exactly as planned, once the writes are over."""
        steps: list[Step] = []
        positions: dict[str, int] = {}
        blocked: dict[str, str] = {}
        written, board = self._ledger.written(), self._board
        for item in self._plan.items:
            row, record = board.rows[item.workflow], written.get(item.path)
            is_ready = self._plan.deploys(item) and row.status in (Status.DONE, Status.UNCHANGED) and record
            if cause := next((blocked[each] for each in item.upstreams if each in blocked), "") if is_ready else "":
                board.post(item.workflow, Status.HELD, f"written, but not deployed: it needs {cause}")
            elif is_ready and record:
                after = [positions[each] for each in item.upstreams if each in positions]
                positions[item.workflow] = len(steps)
                work = partial(self._deploy, item, record.remote_id, record.landed_digest)
                steps.append(Step(item.workflow, after, DEPLOY_CALLS, work))
                board.post(item.workflow, Status.QUEUED, "written; to be deployed")
                continue
            # Someone else's workflow, or an earlier version of ours that is on the schedule, serves as an upstream.
            if not (self._ledger.deployment(record.remote_id)[2] if record else item.remote_id):
                blocked[item.workflow] = cause or f"{item.path} ({row.status})"
        return steps
