"""What a submit would do to each workflow. Settling a conflict gives a new plan and costs no call."""

from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from lhm_tui.dataworks.board import Status, duration
from lhm_tui.dataworks.outgoing import Outgoing
from lhm_tui.dataworks.standing import Action
from lhm_tui.model.order import groups_in_order
from lhm_tui.text import count

WRITE_CALLS = 3
"""The import, one poll and the read-back. An update first reads what it replaces."""
DEPLOY_CALLS = 3
"""A last read, the pipeline and one poll."""
_SECONDS_PER_JOB = 1.0


class Item(NamedTuple):
    workflow: str
    path: str
    action: Action
    reason: str = ""
    codes: tuple[str, ...] = ()
    """What `--accept` would have to name to release it."""
    remote_id: str = ""
    seen: str = ""
    """The digest of DataWorks' copy, which is replaced only if it still has it."""
    adopt: bool = False
    is_foreign: bool = False
    """Nothing has ever been sent to it from here."""
    status: Status = Status.UNCHANGED
    """How it ends if it is unchanged."""
    upstreams: tuple[str, ...] = ()
    lacking: dict[str, list[str]] | None = None
    """The outputs that it needs and DataWorks does not have yet, by the workflow that makes them."""
    pulled_in: bool = False
    is_deployed: bool = False
    calls: int = 0

    @property
    def remark(self) -> str:
        return self.reason or ("an upstream of the chosen workflows" if self.pulled_in else "")


@dataclass(frozen=True, kw_only=True)
class Plan:
    package: str
    compared: dict[str, Item]
    """Before conflicts are settled, holds are passed on and the budget is applied."""
    outside: dict[str, str]
    """Why each upstream that is not in the plan cannot go."""
    outgoing: Outgoing
    ids: dict[str, str]
    found: dict[str, bytes]
    """DataWorks' Spec, packed, where it is to be replaced or adopted."""
    tolerated: frozenset[str]
    notes: tuple[str, ...]
    qps: float
    budget: int | None
    spent: int
    """The calls that planning took."""
    read_at: float
    last_run: int
    write: bool = True
    deploy: bool = False
    overwrite: frozenset[str] = field(default_factory=frozenset)
    keep: frozenset[str] = field(default_factory=frozenset)

    def settled(self, overwrite: Collection[str] = (), keep: Collection[str] = ()) -> Plan:
        """The later choice stands."""
        kept = self.keep.difference(overwrite).union(keep)
        return replace(self, overwrite=self.overwrite.union(overwrite) - kept, keep=kept)

    def worked_out(self) -> Plan:
        """With its order and figures ready, for a thread that must not wait for them."""
        _ = self.totals, self.cost
        return self

    def _settle(self, item: Item) -> Item:
        if item.action is Action.CONFLICT and item.workflow in self.keep:
            return item._replace(action=Action.KEEP)
        if item.action is Action.CONFLICT and item.workflow in self.overwrite:
            item = item._replace(action=Action.OVERWRITE)
        if item.action.writes and not self.write:
            return item._replace(action=Action.HELD, reason="it has changes that are not submitted yet")
        return item

    def _pass_on_holds(self, items: dict[str, Item]) -> None:
        waiting: dict[str, list[str]] = {}
        for item in items.values():
            for upstream in item.lacking or ():
                waiting.setdefault(upstream, []).append(item.workflow)
        stuck = deque(each for each in waiting if each not in items or not items[each].action.writes)
        while stuck:
            upstream = stuck.popleft()
            why = self.outside.get(upstream) or f"{items[upstream].path} ({items[upstream].action})"
            for each in waiting.get(upstream, ()):
                if items[each].action.writes:
                    items[each] = items[each]._replace(action=Action.HELD, reason=f"it needs {why}")
                    stuck.append(each)

    def _cost(self, item: Item, later: Collection[str]) -> int:
        if item.action.writes:
            passes = 2 if any(upstream in later for upstream in item.lacking or ()) else 1
            return passes * WRITE_CALLS + bool(item.remote_id) + self.deploy * DEPLOY_CALLS
        return DEPLOY_CALLS if self.deploys(item) else 0

    def deploys(self, item: Item) -> bool:
        is_ready = item.action is Action.UNCHANGED and item.status is Status.UNCHANGED and not item.is_deployed
        return self.deploy and (item.action.writes or is_ready)

    @cached_property
    def groups(self) -> list[list[Item]]:
        """Upstreams first. Workflows that wait for each other share a group, which goes whole or not at all."""
        items = {key: self._settle(item) for key, item in self.compared.items()}
        self._pass_on_holds(items)
        edges = [(upstream, item.workflow) for item in items.values() for upstream in item.upstreams]
        # A tenth is kept back for polls that find a job still running.
        room = None if self.budget is None else (self.budget - self.spent) * 0.9
        groups = []
        for members in groups_in_order(items, edges):
            later, group = set(members), []
            for key in members:
                later.discard(key)
                group.append(items[key]._replace(calls=self._cost(items[key], later)))
            if room is not None and (room := room - sum(item.calls for item in group)) < 0:
                reason = f"past the budget of {self.budget} calls; the next run takes it up"
                group = [it._replace(action=Action.HELD, reason=reason, calls=0) if it.calls else it for it in group]
            groups.append(group)
        return groups

    @cached_property
    def items(self) -> list[Item]:
        return [item for group in self.groups for item in group]

    @cached_property
    def calls(self) -> int:
        return sum(item.calls for item in self.items)

    @cached_property
    def seconds(self) -> float:
        """The quota sets the time, unless a chain of workflows that wait for each other is longer."""
        depth: dict[str, int] = {}
        for item in self.items:
            depth[item.workflow] = bool(item.calls) + max((depth.get(each, 0) for each in item.upstreams), default=0)
        return max(self.calls / self.qps, max(depth.values(), default=0) * _SECONDS_PER_JOB)

    @property
    def is_clear(self) -> bool:
        return all(it.action not in (Action.CONFLICT, Action.HELD) and it.status.is_good for it in self.items)

    @cached_property
    def totals(self) -> str:
        counts = Counter(item.action for item in self.items)
        parts = [f"{counts[action]:,} {action}" for action in Action if counts[action]]
        parts += [f"{sum(map(self.deploys, self.items)):,} deploy"] if self.deploy else []
        return ", ".join(parts) or "no workflows"

    @property
    def cost(self) -> str:
        return f"{count(self.calls, 'call')}, about {duration(self.seconds)} at {self.qps:g} a second"
