"""Before conversion, the control nodes that a ReaderOutput leaves out become nodes of their own."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

lazy import networkx as nx

from lhm_tui.convert.job import Job
from lhm_tui.model import Dependency, Json, Lazy, Node, Workflow, stable_id
from lhm_tui.model.links import reachable
from lhm_tui.model.order import groups_in_order
from lhm_tui.sources.oozie import graph
from lhm_tui.sources.oozie.settings import Action

IDLE_CODES = _HANDLER, _UNREACHABLE = ("oozie-error-handler", "oozie-unreachable")
_EXIT = ":exit:"
# Their DataWorks nodes run no shell, so what they prepare needs a node before them.
_PREPARED_APART = ("hive", "hive2", "spark", "sqoop")


def _after(outputs: Iterable[str]) -> tuple[Dependency, ...]:
    return tuple(Dependency(output=each) for each in dict.fromkeys(outputs))


class _Wiring:
    def __init__(self, job: Job) -> None:
        self._job, self._workflow = job, job.source
        self._raw = job.source.raw or {}
        self._steps: dict[str, Json] = self._raw["steps"]
        self._actions = {node.id: node for node in job.source.nodes}
        starts = [graph.START] if graph.START in self._steps else []
        self.live = dict.fromkeys(reachable(starts, self._onward))
        self._sources: defaultdict[str, list[str]] = defaultdict(list)
        for name in self.live:
            for following in dict.fromkeys(self._onward(name)):
                self._sources[following].append(name)
        self._dominators: dict[str, str] = {}
        self._certain: set[str] = set()
        if any(self._steps[name]["kind"] == "decision" for name in self.live):
            self._find_dominators()

    def _onward(self, name: str) -> list[str]:
        return graph.successors(self._steps, name)

    def _id(self, *names: str) -> str:
        return stable_id(self._workflow.id, *names)

    def _find_dominators(self) -> None:
        edges = [(name, each) for name in self.live for each in self._onward(name) or [_EXIT]]
        self._dominators = nx.immediate_dominators(nx.DiGraph(edges), graph.START)
        self._certain = set(reachable([_EXIT], lambda name: [self._dominators.get(name, graph.START)]))

    def _way(self, source: str, target: str) -> str:
        """The node that succeeds when `source` leads on to `target`."""
        is_arm = self._steps[source]["kind"] == "decision" and len(self._sources[target]) > 1
        return self._id(source, "to", target) if is_arm else self._id(source)

    def _node(self, node_id: str, name: str, kind: str, after: Iterable[str], raw: Json | None = None) -> Node:
        return Node(id=node_id, name=name, type=kind, depends=_after(after), owner=self._workflow.owner, raw=raw)

    def _merging(self, name: str, ways: list[str]) -> Json | None:
        """How to go on when only some of the ways here are taken. None where all of them always are."""
        above = self._dominators.get(name)
        if above is None or len(ways) < 2:
            return None
        if self._steps[name]["kind"] != "join":
            return {"ways": ways, "any": name not in self._certain, "needs": []}
        is_plain = self._steps[above]["kind"] == "fork" and len(ways) == len(self._onward(above))
        return None if is_plain else {"ways": ways, "any": False, "needs": [self._id(above)]}

    def _decision(self, name: str) -> Json:
        step = self._steps[name]

        def targets(target: str) -> list[str]:
            if target not in self._steps or self._steps[target]["kind"] == "end":
                return []
            way = self._way(name, target)
            return [way] if way != self._id(name) else [self._id(target), self._id(target, "prepare")]

        return {"cases": step["cases"], "arms": [[target, targets(target)] for target in step["to"]]}

    def nodes_of(self, name: str, first: list[str]) -> Iterable[Node]:
        kind, sources = self._steps[name]["kind"], self._sources[name]
        after = [self._way(each, name) for each in sources if each != graph.START] or first
        for source in sources:
            if source != graph.START and (way := self._way(source, name)) != self._id(source):
                yield self._node(way, f"{source}_to_{name}", "case", [self._id(source)])
        merging = self._merging(name, after)
        if merging and kind != "join":
            yield self._node(self._id(name, "merge"), f"before_{name}", "join", after, merging)
            after = [self._id(name, "merge")]
        if kind != "action":
            raw = self._decision(name) if kind == "decision" else merging if kind == "join" else None
            yield self._node(self._id(name), name, kind, after, raw)
            return
        action = self._actions[self._id(name)]
        if action.type in _PREPARED_APART and Action.of(action).all("prepare/*"):
            code = (action.raw or {}).get("xml", action.code)
            helper = self._node(self._id(name, "prepare"), f"{action.name}_prepare", "prepare", after)
            yield replace(helper, script=Lazy(code), run_mode=action.run_mode)
            after = [*after, helper.id]
        # A handler that leads back here is skipped at once, so waiting for it costs nothing.
        idle = [each.output for each in action.depends if each.label not in self.live]
        yield replace(action, depends=_after([*after, *idle]))

    def idle_nodes(self) -> Iterable[Node]:
        """Those that no successful run reaches."""
        handlers = [self._steps[name]["error"] for name in self.live if self._steps[name].get("error") in self._steps]

        def either_way(name: str) -> list[str]:
            return [each for each in (*self._onward(name), self._steps[name].get("error")) if each in self._steps]

        on_error = set(reachable(handlers, either_way))
        for name in self._steps:
            if name not in self.live and (action := self._actions.get(self._id(name))):
                code, why = (
                    (_HANDLER, "ran only after a failure") if name in on_error else (_UNREACHABLE, "is never reached")
                )
                self._job.report(code, f"{name} {why}, and is now skipped", action.id, action.type)
                yield replace(action, run_mode=action.run_mode or "Skip", raw=(action.raw or {}) | {"idle": True})

    def report_recoveries(self) -> None:
        resumed: dict[str, str] = {}
        edges = [(name, each) for name in self._steps for each in self._onward(name)]
        for name in reversed([each for group in groups_in_order(self._steps, edges) for each in group]):
            is_work = name in self.live and self._steps[name]["kind"] == "action"
            resumed[name] = name if is_work else next(filter(None, map(resumed.get, self._onward(name))), "")
        for name in self.live:
            if following := resumed.get(self._steps[name].get("error", "")):
                message = f"when {name} failed, Oozie went on with {following}; DataWorks will stop there"
                self._job.report("oozie-error-path", message, self._id(name), following)


def prepare(job: Job) -> Workflow:
    wiring, raw = _Wiring(job), job.source.raw or {}
    nodes = [
        Node(id=stable_id(job.source.id, "data-in", name), name=f"wait_for_{name}", type="data-in", raw={"event": name})
        for name in raw.get("waits", ())
    ]
    first = [each.id for each in nodes]
    for name in wiring.live:
        if raw["steps"][name]["kind"] not in ("start", "end"):
            nodes += wiring.nodes_of(name, first)
    nodes += wiring.idle_nodes()
    wiring.report_recoveries()
    if job.source.cron and raw["coordinator"] and raw["coordinator"]["concurrency"] in ("", "1"):
        message = "Oozie ran one instance at a time; in DataWorks a late run may overlap the next"
        job.report("setting-dropped", message, subject="concurrency")
    return replace(job.source, nodes=tuple(nodes))
