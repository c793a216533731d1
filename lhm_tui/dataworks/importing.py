"""Gets one Spec into DataWorks exactly once, whatever becomes of the replies, and reads it back."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from lhm_tui.dataworks.failures import CallError, Cause
from lhm_tui.dataworks.ledger import Ledger, Pending
from lhm_tui.dataworks.shape import Grade, differences
from lhm_tui.dataworks.workspace import Copy, Job, Workspace

_ATTEMPTS = 4
_LONGEST_POLL_GAP = 15
_JOB_TIMEOUTS = 40
"""How many request timeouts a job may last."""


class Pace:
    """When to first ask about a job. One job at a time tries much sooner, until that proves too soon."""

    def __init__(self, timeout: float) -> None:
        self.first = min(0.7, timeout / 40)
        self._may_try = True

    async def first_poll[T](self, poll: Callable[[], Awaitable[T]], is_over: Callable[[T], bool]) -> T:
        is_trial, self._may_try = self._may_try, False
        delay = self.first * (0.7 if is_trial else 1)
        started = time.monotonic()
        await asyncio.sleep(delay)
        if is_over(reply := await poll()):
            # A poll that waited for its turn proves nothing about the delay that it was meant to have.
            self.first = max(0.02, min(self.first, time.monotonic() - started) if is_trial else self.first * 0.997)
            self._may_try |= is_trial
        else:
            self.first = max(self.first, delay * 1.3)
        return reply

    @staticmethod
    def gap(elapsed: float) -> float:
        return min(max(elapsed / 2, 0.1), _LONGEST_POLL_GAP)


class JobFailedError(CallError):
    def __init__(self, job: Job, left: Copy | None) -> None:
        super().__init__(job.error or f"the import ended as {job.status}", request_id=job.request_id)
        self.left = left
        """What the import left behind, if it changed anything."""


class Importer:
    def __init__(self, workspace: Workspace, ledger: Ledger) -> None:
        self._workspace, self._ledger = workspace, ledger
        self._timeout = workspace.client.target.timeout
        self._pace = Pace(self._timeout)
        self._keeps_ids = True

    async def _await_job(self, job: Job) -> Job:
        started, poll, polled = time.monotonic(), partial(self._workspace.job, job.id), job
        if not job.is_over:
            polled = await self._pace.first_poll(poll, lambda it: it.is_over)
        while not polled.is_over:
            if (elapsed := time.monotonic() - started) > _JOB_TIMEOUTS * self._timeout:
                raise TimeoutError
            await asyncio.sleep(Pace.gap(elapsed))
            polled = await poll()
        self._ledger.note_job_seconds(time.monotonic() - started)
        return job._replace(status=polled.status, error=polled.error)

    async def _look(self, path: str, sent: Copy, before: Copy | None) -> Copy | None:
        return await (self._workspace.fetch(before.id) if before else self._workspace.find(path, sent.workflow.kind))

    async def _watch(self, path: str, pending: Pending) -> Copy | None:
        """Looks until the import is there, or until no job could still be working on it. None if nothing changed."""
        longest = self._ledger.longest_job
        # One very slow job in the past must not make every later doubt last for many minutes.
        patience = min(max(2 * longest, self._timeout / 6), 10 * self._timeout) if longest else self._timeout / 2
        while True:
            elapsed = max(0, time.time() - pending.at)
            await asyncio.sleep(max(0, min(max(elapsed, self._pace.first), patience - elapsed)))
            is_last = not 0 <= time.time() - pending.at < patience
            found = await self._look(path, pending.sent, pending.before)
            if found and pending.before and found.digest == pending.before.digest:
                found = None
            if is_last or (
                found
                and all(it.grade is not Grade.LOST or it.output for it in differences(pending.sent.shape, found.shape))
            ):
                return found

    async def outlast(self, path: str, pending: Pending) -> None:
        """Waits for an import that a killed run left on its way."""
        if pending.job:
            with suppress(CallError):
                while not (await self._workspace.job(pending.job)).is_over:
                    if (elapsed := time.time() - pending.at) > _JOB_TIMEOUTS * self._timeout:
                        break
                    await asyncio.sleep(Pace.gap(elapsed))
                return
        with suppress(CallError):
            await self._watch(path, pending)

    async def _read_back(self, path: str, sent: Copy, before: Copy | None, job: Job) -> Copy:
        if before:
            return await self._workspace.fetch(before.id)
        if job.workflow or self._keeps_ids:
            with suppress(CallError):
                if (found := await self._workspace.fetch(job.workflow or sent.id)).workflow.path == path:
                    return found
        for attempt in range(_ATTEMPTS):
            await asyncio.sleep(attempt * self._timeout / 30)
            if listed := await self._look(path, sent, None):
                self._keeps_ids = listed.id == sent.id
                return listed
        raise CallError("the import succeeded, yet no workflow is at its path", request_id=job.request_id)

    async def land(self, path: str, sent: Copy, before: Copy | None, on_verify: Callable[[str], None]) -> Copy:
        """What DataWorks holds afterwards. The import stays pending in the ledger until the caller records that."""
        mark, doubt = partial(self._ledger.mark_pending, path, sent, before), None
        for _ in range(_ATTEMPTS):
            job = None
            try:
                job = await self._workspace.start_import(sent.spec, mark)
                self._ledger.note_job(path, job.id)
                job = await self._await_job(job)
            except TimeoutError:
                raise CallError("its import job is still running; run again to pick up its result") from None
            except CallError as error:
                if not job and error.cause is not Cause.UNCERTAIN:
                    if not doubt:
                        self._ledger.clear_pending(path)
                    raise
                doubt = error
                if found := await self._watch(path, Pending(sent, before, "", time.time())):
                    on_verify(error.request_id)
                    return found
                continue
            on_verify(job.request_id)
            if job.succeeded:
                return await self._read_back(path, sent, before, job)
            # Whether a failed import is rolled back is not known; and an earlier, doubtful one may have come first.
            found = await self._look(path, sent, before)
            if found and before and found.digest == before.digest:
                found = None
            if not (found and is_explained(found, sent, before)):
                self._ledger.clear_pending(path)
                raise JobFailedError(job, None)
            if doubt:
                return found
            raise JobFailedError(job, found)
        assert doubt
        raise doubt


def is_explained(found: Copy, sent: Copy, before: Copy | None) -> bool:
    """Whether all of `found` came from `sent` or from `before`, as after an import that was whole, partial or lost."""
    old = before.shape if before else {}
    for each in differences(sent.shape, found.shape):
        was = old.get(each.node, {})
        is_old = was.get(each.field) == each.have if each.field else was == found.shape.get(each.node)
        is_rewritten = each.field in ("owner", "resource group") or each.field.startswith("spec.")
        if not (each.have is None or is_old or is_rewritten or each.grade is Grade.DEFAULT or each.is_reformatted):
            return False
    return True
