"""Joins the two halves of a migration: the tables that workflows read, and whether their data is verified."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lhm_tui.model import Estate, Workflow
from lhm_tui.tables.ledger import Ledger, State
from lhm_tui.tables.store import Store
lazy from lhm_tui.convert.rules import Rules
lazy from lhm_tui.convert.sql.hook import annotate
lazy from lhm_tui.sources.pipeline import convert_estate

OUT_OF_SCOPE = "not in scope"
MADE_BY_WORKFLOWS = "made by workflows"
"""The source has no such table, and a workflow writes it: there is no data to bring."""


class Need(NamedTuple):
    """What one workflow reads."""

    workflow: Workflow
    tables: dict[str, str]
    """The state of each."""

    @property
    def lacking(self) -> dict[str, str]:
        return {name: state for name, state in self.tables.items() if state not in (State.VERIFIED, MADE_BY_WORKFLOWS)}


def with_tables(estate: Estate, ids: Iterable[str]) -> list[Workflow]:
    """Those of these workflows that are included, with the tables that each node reads and writes."""
    wanted = {each for each in ids if not estate.workflows[each].excluded}
    if estate.needs_conversion and estate.engine != "vendor":
        # Only its converter knows which of a source's tasks hold SQL.
        converted = convert_estate(estate, Rules.load(None)).workflows
        return [each for each in converted.values() if each.id in wanted]
    included = [each for each in estate.workflows.values() if each.id in wanted]
    blank = [each for each in included if not any(node.reads or node.writes for node in each.nodes)]
    filled = {workflow.id: workflow for workflow in annotate(blank)}
    return [filled.get(workflow.id, workflow) for workflow in included]


def _reads(workflow: Workflow) -> list[str]:
    return sorted({name for node in workflow.nodes for name in node.reads})


def tables_read(workflows: Iterable[Workflow]) -> list[str]:
    return sorted({name for workflow in workflows for name in _reads(workflow)})


def needs(workflows: list[Workflow], store: Store) -> list[Need]:
    """From the record of earlier runs, with no connection. Code may name a table by its source or by its target."""
    states: dict[str, set[str]] = defaultdict(set)
    for source, verdict in Ledger(store).verdicts().items():
        for name in (source, verdict.target, source.partition(".")[2]):
            states[name].add(verdict.state)
    listing = {db: {table.lower() for table in tables} for db, tables in store.shelf(f"listing {store.origin}").items()}
    written = {name for workflow in workflows for node in workflow.nodes for name in node.writes}

    def state(name: str) -> str:
        if found := states.get(name):
            # Where a name fits several tables, the worst of them counts.
            return min(found, key=lambda each: (each == State.VERIFIED, each))
        database, _, table = name.partition(".")
        is_absent = database in listing and table not in listing[database]
        return MADE_BY_WORKFLOWS if is_absent and name in written else OUT_OF_SCOPE

    ordered = sorted(workflows, key=lambda workflow: workflow.path)
    return [Need(workflow, {name: state(name) for name in _reads(workflow)}) for workflow in ordered]
