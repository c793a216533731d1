"""Makes a plan: reads the workspace, compares, and checks. It changes nothing in DataWorks."""

import asyncio
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from lhm_tui.dataworks import checks
from lhm_tui.dataworks.board import Board
from lhm_tui.dataworks.checks import ID_ELSEWHERE, UPSTREAM_MISSING, WRONG_WORKSPACE, Problem
from lhm_tui.dataworks.failures import CallError
from lhm_tui.dataworks.fitting import fit
from lhm_tui.dataworks.importing import Importer
from lhm_tui.dataworks.inventory import Inventory
from lhm_tui.dataworks.ledger import Ledger, unpack
from lhm_tui.dataworks.matching import Matching
from lhm_tui.dataworks.outgoing import Outgoing
from lhm_tui.dataworks.plan import Item, Plan
from lhm_tui.dataworks.standing import Action, Standing, judge
from lhm_tui.dataworks.workspace import Workspace, text
from lhm_tui.errors import RefusedError
from lhm_tui.model import Estate, Progress
from lhm_tui.text import some

_CALLS_PER_CHECK = 100


@dataclass(frozen=True, kw_only=True)
class Request:
    package: str = ""
    """The path of the file that the estate came from."""
    held: Mapping[str, str] = field(default_factory=dict)
    only: Collection[str] | None = None
    """Workflow ids. Upstreams that the target lacks go with them."""
    accept: Collection[str] = ()
    refresh: bool = True
    """Whether to read workflows that we wrote and whose modification time has not moved."""
    write: bool = True
    deploy: bool = False
    errors: Sequence[str] = ()
    """Open errors on the package as a whole, such as a file that could not be read."""

    def accepts(self, code: str) -> bool:
        """Writing to another workspace, or making a second copy of a job, is never part of `all`."""
        return code in self.accept or ("all" in self.accept and code not in (ID_ELSEWHERE, WRONG_WORKSPACE))


class Planner:
    def __init__(self, estate: Estate, request: Request, workspace: Workspace, ledger: Ledger) -> None:
        self._estate, self._request, self._workspace, self._ledger = estate, request, workspace, ledger
        self._target = target = workspace.client.target
        self._paths = Counter(each.path for each in estate.workflows.values() if not each.excluded)
        self._notes = [*request.errors, *target.notes]
        self._inventory = Inventory(
            workspace, self._notes, target.budget // 10 + 1 if target.budget else _CALLS_PER_CHECK
        )
        self._match = Matching(estate, workspace, ledger, refresh=request.refresh and target.budget is None)
        self._match.reads_left = target.budget and target.budget // 3

    async def _workspace_name(self) -> str:
        expected = self._target.project_name
        try:
            project = await self._workspace.project()
        except CallError as error:
            self._notes.append(f"The workspace could not be checked ({error})")
            return expected
        name, status = text(project, "Name"), text(project, "Status")
        problem = ""
        if status not in ("Available", ""):
            problem = f"is {status}"
        elif name and expected.casefold() not in ("", name.casefold(), text(project, "DisplayName").casefold()):
            problem = f"is named {name}, and the config says {expected}"
        if problem and not self._request.accepts(WRONG_WORKSPACE):
            raise RefusedError(
                f"workspace {self._target.project_id} {problem}. Correct the config, or --accept {WRONG_WORKSPACE}"
            )
        if self._inventory.has_everything:
            self._notes.append("The sandbox has every data source, group, owner and upstream that a workflow names")
        return name or expected

    def _is_undeployed(self, workflow_id: str) -> bool:
        row = self._match.written.get(self._estate.workflows[workflow_id].path)
        return bool(row) and not self._ledger.deployment(row.remote_id if row else "")[2]

    async def _scope(self, chosen: list[str], progress: Progress) -> list[str]:
        """The chosen workflows, and the upstreams that they cannot go without."""
        scope, fresh, match = dict.fromkeys(chosen), chosen, self._match
        while going := [each for each in fresh if each not in self._request.held]:
            await match.read((*going, *(it for each in going for it in match.upstreams(each))), progress)
            needed = [it for each in going for it in match.lacking(each)]
            if self._request.deploy:
                needed += [it for each in going for it in match.upstreams(each) if self._is_undeployed(it)]
            fresh = [it for it in dict.fromkeys(needed) if it not in scope and not self._estate.workflows[it].excluded]
            scope |= dict.fromkeys(fresh)
        return list(scope)

    def _compare(self, workflow_id: str, outgoing: Outgoing, tolerated: Collection[str]) -> Item:
        workflow, match = self._estate.workflows[workflow_id], self._match
        path, listed, row = workflow.path, match.by_path.get(workflow.path), match.written.get(workflow.path)
        upstreams = tuple(match.upstreams(workflow_id))
        is_shared = self._paths[path] > 1 and "another workflow in the package has this path; rename or exclude one"
        if reason := self._request.held.get(workflow_id) or match.unread.get(workflow_id) or is_shared:
            return Item(
                workflow_id, path, Action.HELD, reason, remote_id=listed.id if listed else "", upstreams=upstreams
            )
        lacking = match.lacking(workflow_id)
        item = Item(workflow_id, path, Action.CREATE, upstreams=upstreams, lacking=lacking)
        if not listed:
            return item._replace(reason="it was written before, and is no longer there" * match.was_written(path))
        have = unpack(match.found[workflow_id], listed.id) if workflow_id in match.found else None
        want = outgoing.render(workflow, match.ids)
        standing = judge(path, want, have, row, match.pending.get(path), self._ledger, tolerated)
        if standing.action is Action.UNCHANGED and lacking:
            standing = Standing(Action.UPDATE, "an upstream has to be linked again", standing.adopt)
        seen = have.digest if have else row.landed_digest if row else ""
        digest, _, done = self._ledger.deployment(listed.id)
        item = item._replace(is_foreign=path not in match.pending and (not row or row.is_foreign))
        return item._replace(remote_id=listed.id, seen=seen, is_deployed=done and digest == seen, **standing._asdict())

    def _own_problems(self, item: Item, absent: Mapping[str, bool]) -> list[Problem]:
        problems = []
        references = self._match.links.unresolved(item.workflow)
        if names := list(dict.fromkeys(it.label or it.output for it in references if absent.get(it.output))):
            problems.append(Problem(UPSTREAM_MISSING, f"it needs {some(names, 3)}, in neither package nor workspace"))
        if not item.remote_id and (other := self._match.elsewhere(self._estate.workflows[item.workflow])):
            message = f"DataWorks has its id at {other}, which is never overwritten; accepting makes a second workflow"
            problems.append(Problem(ID_ELSEWHERE, message))
        return problems

    def _checked(self, item: Item, problems: list[Problem]) -> Item:
        if open_ones := [each for each in problems if not self._request.accepts(each.code)]:
            reason = "; ".join(f"{each.code}: {each.message}" for each in open_ones)
            return item._replace(action=Action.HELD, reason=reason, codes=tuple(each.code for each in open_ones))
        accepted = [f"accepted: {each.message}" for each in problems]
        return item._replace(reason="; ".join(filter(None, (item.reason, *accepted))))

    async def plan(self, progress: Progress) -> Plan:
        estate, request, match = self._estate, self._request, self._match
        progress("Checking the workspace", 0, 1)
        name = await self._workspace_name()
        importer = Importer(self._workspace, self._ledger)
        await asyncio.gather(
            *(importer.outlast(path, each) for path, each in match.pending.items() if path in self._paths)
        )
        read_at = time.time()
        await match.list_target()
        wanted = estate.workflows if request.only is None else request.only
        chosen = dict.fromkeys(each for each in wanted if not estate.workflows[each].excluded)
        scope = await self._scope(list(chosen), progress)
        going = [estate.workflows[each] for each in scope if each not in request.held]
        outgoing = await fit(estate, going, self._target, self._inventory, self._notes)
        absent = await match.resolve_outside((it.id for it in going), name and f"{name}_root", self._inventory)
        if roots := [old for old, new in match.ids.items() if old != new == f"{name}_root"]:
            self._notes.append(f"What waits for {some(roots, 3)} will wait for this workspace's root, {name}_root")
        tolerated = frozenset(absent if request.accepts(UPSTREAM_MISSING) else ())

        items = {}
        for index, each in enumerate(scope):
            progress("Comparing", index, len(scope))
            items[each] = self._compare(each, outgoing, tolerated)._replace(pulled_in=each not in chosen)
        changing = [it for it in items.values() if it.action.writes or it.action is Action.CONFLICT]
        workflows = [estate.workflows[item.workflow] for item in changing]
        problems = await checks.check(estate, workflows, outgoing, match, self._inventory)
        for item in changing:
            found = self._own_problems(item, absent) + problems.get(item.workflow, [])
            items[item.workflow] = self._checked(item, found)
        workflows = [each for each in workflows if items[each.id].action is not Action.HELD]
        for key, problem in checks.stranding(workflows, match, self._ledger).items():
            items[key] = self._checked(items[key], [problem])

        needed = {it for item in items.values() for it in item.lacking or () if it not in items}
        return Plan(
            package=request.package or estate.name,
            compared=items,
            outside={
                each: f"{estate.workflows[each].path}, which is excluded and not in the target" for each in needed
            },
            outgoing=outgoing,
            ids=match.ids,
            found={
                key: spec
                for key, spec in match.found.items()
                if key in items and (items[key].adopt or items[key].action is not Action.UNCHANGED)
            },
            tolerated=tolerated,
            notes=tuple(self._notes),
            qps=self._target.qps,
            budget=self._target.budget,
            spent=self._workspace.client.calls,
            read_at=read_at,
            last_run=Board(self._ledger.database).last_number,
            write=request.write,
            deploy=request.deploy,
        )
