"""Puts back the Specs that a submit replaced. Workflows that it created stay: we never delete one."""

from collections.abc import Callable
from functools import partial

import orjson

from lhm_tui.dataworks.board import Board, Row, Status
from lhm_tui.dataworks.importing import Importer, is_explained
from lhm_tui.dataworks.ledger import Ledger, Snapshot
from lhm_tui.dataworks.plan import WRITE_CALLS
from lhm_tui.dataworks.scheduler import Step
from lhm_tui.dataworks.shape import node_labels
from lhm_tui.dataworks.standing import verify
from lhm_tui.dataworks.workspace import Copy, Workspace
from lhm_tui.errors import RefusedError
from lhm_tui.model.links import Links
from lhm_tui.model.order import groups_in_order
from lhm_tui.package.spec import to_spec
from lhm_tui.text import some

KIND = "rollback"


def restorable(ledger: Ledger, wanted: Callable[[str], bool], batch: int | None = None) -> tuple[int, list[str]]:
    """The latest submit that replaced a wanted path, or the run that is named; and those paths."""
    saved = [
        (number, path)
        for number, kind, _, path in ledger.snapshot_paths()
        if wanted(path) and (number == batch if batch else kind != KIND)
    ]
    if not saved:
        raise RefusedError("nothing to put back: no such submit from here has replaced a workflow in this workspace")
    return saved[0][0], [path for number, path in saved if number == saved[0][0]]


def refuse_if_earlier(ledger: Ledger, batch: int, paths: list[str]) -> None:
    """Whoever names no run means the latest, and an earlier one may have been of another package."""
    if batch != (latest := ledger.latest_submit()):
        raise RefusedError(
            f"nothing to put back: the latest submit, run {latest}, replaced no workflow. "
            f"Run {batch} replaced {some(paths)}; for that, add --run {batch}"
        )


def _importable(copy: Copy) -> Copy:
    """Its very bytes, unless it was exported in a layout that an import does not take."""
    document = orjson.loads(copy.spec)
    is_whole = isinstance(document.get("spec"), dict) and document["spec"].get("workflows")
    return copy if is_whole else Copy(orjson.dumps(to_spec(copy.workflow)), copy.id)


class Restorer:
    def __init__(
        self, batch: int, paths: list[str], workspace: Workspace, ledger: Ledger, board: Board, *, overwrite: bool
    ) -> None:
        self._workspace, self._ledger, self._board, self._overwrite = workspace, ledger, board, overwrite
        self._importer = Importer(workspace, ledger)
        self._written, self._pending = ledger.written(), ledger.pending()
        self._snapshots = {path: ledger.snapshot(batch, path) for path in paths}
        self.rows = [
            Row(path, path, "restore", Status.QUEUED, remote_id=it.copy.id) for path, it in self._snapshots.items()
        ]

    def _is_ours(self, path: str, current: Copy) -> bool:
        row, pending = self._written.get(path), self._pending.get(path)
        if row and row.landed_digest == current.digest:
            return True
        return pending is not None and is_explained(current, pending.sent, pending.before)

    def _record(self, snapshot: Snapshot, landed: Copy) -> None:
        row = self._written.get(snapshot.path)
        if snapshot.ours and row:
            self._ledger.record(snapshot.path, row.local_id, row.ids, None, landed, complete=False)
        else:
            self._ledger.disown(snapshot.path)

    async def _restore(self, snapshot: Snapshot) -> bool:
        path, post = snapshot.path, partial(self._board.post, snapshot.path)
        post(Status.SENDING)
        if pending := self._pending.get(path):
            await self._importer.outlast(path, pending)
        old, current = _importable(snapshot.copy), await self._workspace.fetch(snapshot.copy.id)
        if current.digest == old.digest:
            self._record(snapshot, current)
            post(Status.UNCHANGED)
            return True
        if current.workflow.path != old.workflow.path:
            post(Status.CONFLICT, f"it has been moved to {current.workflow.path}")
            return False
        if not (self._overwrite or self._is_ours(path, current)):
            post(Status.CONFLICT, "changed in DataWorks since it was written; --overwrite saves that and goes ahead")
            return False
        assert self._board.run
        self._ledger.save_snapshot(self._board.run.batch, path, current, ours=self._is_ours(path, current))
        landed = await self._importer.land(path, old, current, lambda it: post(Status.VERIFYING, request_id=it))
        # An import may keep the nodes that came after the snapshot. They are in the one that was just saved.
        if added := [key for key, label in node_labels(landed.workflow).items() if label not in old.shape]:
            for node_id in reversed(added):
                await self._workspace.delete_node(node_id)
            landed = await self._workspace.fetch(landed.id)
        verdict = verify(old, landed)
        self._record(snapshot, landed)
        is_deployed = self._ledger.deployment(landed.id)[2]
        note = "the schedule keeps the deployed version until this one is deployed" if is_deployed else ""
        post(verdict.status, verdict.detail or note)
        return verdict.status is not Status.FAILED

    def steps(self) -> list[Step]:
        paths = {it.copy.workflow.id: path for path, it in self._snapshots.items()}
        links = Links(it.copy.workflow for it in self._snapshots.values())
        edges = [(upstream, each) for each in paths for upstream in links.upstream_ids(each)]
        positions: dict[str, int] = {}
        steps = []
        for each in (member for group in groups_in_order(paths, edges) for member in group):
            after = [positions[upstream] for upstream in links.upstream_ids(each) if upstream in positions]
            positions[each] = len(positions)
            steps.append(
                Step(paths[each], after, WRITE_CALLS + 1, partial(self._restore, self._snapshots[paths[each]]))
            )
        return steps
