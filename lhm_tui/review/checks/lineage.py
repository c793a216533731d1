"""A node reads a table whose writer it does not wait for, or whose writer is excluded."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from operator import attrgetter

from lhm_tui.convert.sql.table_map import PLACEHOLDER
from lhm_tui.model import Estate, Finding, Node, Workflow, finding
from lhm_tui.model.links import CALLS, Links, reachable
from lhm_tui.review.checks.waiting import Waiting

_MOST_NAMED = 3
_OUTPUT = attrgetter("output")
_Writer = tuple[Workflow, Node]
_Writers = dict[str, list[_Writer]]


def _key(table: str) -> str:
    """Two jobs seldom give one parameter the same name."""
    return re.sub(PLACEHOLDER, "*", table) if "$" in table else table


def _bare(key: str) -> str:
    return key.rpartition(".")[2]


def _ties(workflow: Workflow) -> object:
    return workflow.depends, workflow.outputs, [(it.id, it.depends, it.outputs, it.calls) for it in workflow.nodes]


def _is_loader(node: Node) -> bool:
    """A DI job that names no database itself, and so keeps the source's after a table map."""
    return node.type == "DI" and bool(node.database)


class Lineage:
    def __init__(self, estate: Estate, links: Links) -> None:
        self._workflows, self._links = estate.workflows, links
        self._waiting = Waiting(self._workflows, links)
        # Nearly every table has one writer, and 100,000 lists take a third of the memory of as many sets.
        self._included: _Writers = {}
        self._excluded: _Writers = {}
        self._written: defaultdict[str, list[str]] = defaultdict(list)
        """For each bare name, the tables of that name that are written, or were."""
        for workflow in self._workflows.values():
            self._add(workflow)

    def _add(self, workflow: Workflow) -> None:
        index = self._excluded if workflow.excluded else self._included
        for node in workflow.nodes:
            for key in map(_key, node.writes):
                if key not in self._included and key not in self._excluded:
                    self._written[_bare(key)].append(key)
                writers = index.setdefault(key, [])
                if not writers or writers[-1][1] is not node:
                    writers.append((workflow, node))

    @cached_property
    def _readers(self) -> defaultdict[str, list[str]]:
        """By bare name, the workflows whose findings depend on who writes it. Only an edit needs this."""
        readers: defaultdict[str, list[str]] = defaultdict(list)
        _add_readers(readers, self._workflows.values())
        return readers

    def update(self, pairs: list[tuple[Workflow, Workflow]]) -> Iterable[str]:
        replaced = {old.id for old, _ in pairs}
        written = {_key(it) for pair in pairs for side in pair for node in side.nodes for it in node.writes}
        for index in (self._included, self._excluded):
            for key in written & index.keys():
                index[key] = [each for each in index[key] if each[0].id not in replaced]
        for _, new in pairs:
            self._add(new)
        _add_readers(self._readers, (new for _, new in pairs))
        affected: list[str] = []
        if rewired := [new.id for old, new in pairs if _ties(old) != _ties(new)]:
            self._waiting = Waiting(self._workflows, self._links)
            affected = reachable(rewired, self._followers)
        return affected + [reader for name in set(map(_bare, written)) for reader in self._readers.get(name, ())]

    def _followers(self, workflow_id: str) -> list[str]:
        callees = [link.upstream for link in self._links.upstream(workflow_id) if link.reference.type == CALLS]
        return self._links.downstream_ids(workflow_id) + callees

    def _written_by(self, bare: str, test: Callable[[Node], bool]) -> list[str]:
        def writers(key: str) -> Iterator[_Writer]:
            return chain(self._included.get(key, ()), self._excluded.get(key, ()))

        return [key for key in self._written[bare] if any(test(node) for _, node in writers(key))]

    def _spellings(self, node: Node, key: str, bare: str) -> Iterable[str]:
        """A name without its database may be any table of that name. A DI job's may be in another system, though."""
        if key == bare:
            return sorted({key, *self._written_by(key, lambda it: it.type != "DI" or _is_loader(it))})
        if node.type == "DI":
            return (key,)
        has_writer = self._included.get(key) or self._excluded.get(key)
        return (key, bare) if has_writer else (bare, *sorted(self._written_by(bare, _is_loader)))

    def _is_missed(self, workflow: Workflow, node: Node, writer: _Writer) -> bool:
        home, other = writer
        if home.id == workflow.id:
            # A writer that comes after the reader leaves it the last run's rows by design.
            waits = self._waiting.waits
            return not (
                other.id in map(_OUTPUT, node.depends)
                or waits(home.id, node.id, home.id, other.id)
                or waits(home.id, other.id, home.id, node.id)
            )
        is_run_by_hand = home.trigger is not None and home.trigger.type == "Manual" and bool(workflow.cron)
        return not (is_run_by_hand or self._waiting.waits(workflow.id, node.id, home.id, other.id))

    def findings(self, workflow: Workflow) -> Iterator[Finding]:
        for node in workflow.nodes:
            for table in node.reads:
                key = _key(table)
                bare = _bare(key)
                if bare not in self._written or bare == "*" or table in node.writes:
                    continue
                spellings = self._spellings(node, key, bare)
                missed: list[_Writer] = []
                for writer in _writers(self._included, spellings):
                    if writer[1].id != node.id and self._is_missed(workflow, node, writer):
                        missed.append(writer)
                        if len(missed) > _MOST_NAMED:
                            break
                if missed:
                    yield _report("lineage-not-awaited", workflow, node, table, missed, "and does not wait for")
                if self._excluded and (gone := list(islice(_writers(self._excluded, spellings), _MOST_NAMED + 1))):
                    yield _report("lineage-writer-excluded", workflow, node, table, gone, "and the review excludes")


def _add_readers(readers: defaultdict[str, list[str]], workflows: Iterable[Workflow]) -> None:
    for workflow in workflows:
        for name in {_bare(_key(table)) for node in workflow.nodes for table in node.reads}:
            readers[name].append(workflow.id)


def _writers(index: _Writers, spellings: Iterable[str]) -> Iterator[_Writer]:
    return chain.from_iterable([index[each] for each in spellings if each in index])


def _report(code: str, workflow: Workflow, node: Node, table: str, writers: list[_Writer], how: str) -> Finding:
    named = ", ".join(sorted(f"{home.path} > {other.name}" for home, other in writers[:_MOST_NAMED]))
    message = f"it reads {table}, {how} its writer {named}" + " and others" * (len(writers) > _MOST_NAMED)
    return finding(code, message, workflow=workflow.id, node=node.id, subject=table)
