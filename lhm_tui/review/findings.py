"""The findings of an open package, kept up to date for what each edit touches."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import orjson

from lhm_tui.errors import InputError
from lhm_tui.fields import parameter_values
from lhm_tui.model import Estate, Finding, Json, Node, Severity, Workflow
from lhm_tui.model.links import Links
from lhm_tui.review import checks, conflicts
from lhm_tui.review.edits import ACCEPT, Edit, field_of, item_of
from lhm_tui.review.record import ChangeRecord
lazy from lhm_tui.review.checks.edited import after_edits
lazy from lhm_tui.sources.trace import Tracer

_RANK = {severity: rank for rank, severity in enumerate(Severity)}


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: _RANK[each.severity])


def badge_parts(totals: Counter[Severity]) -> dict[Severity, str]:
    return {it: f"{totals[it]}{it[0].upper()}" for it in (Severity.ERROR, Severity.WARNING) if totals[it]}


def badge(findings: Iterable[Finding]) -> str:
    """Such as `2E 1W`."""
    return " ".join(badge_parts(Counter(each.severity for each in findings)).values())


def _accepted_state(item: Workflow | Node | None, finding: Finding) -> object:
    """What has to stay the same for an acceptance to hold."""
    if item is None:
        return None
    state = [item.code, item.type] if isinstance(item, Node) else [item.cron]
    try:
        return (
            field_of(item, finding.field).get(item)
            if finding.field not in ("", "type")
            else [state, parameter_values(item)]
        )
    except InputError:
        return state


class Findings:
    def __init__(
        self,
        estate: Estate,
        links: Links,
        record: ChangeRecord,
        checked: dict[str, tuple[Finding, ...]],
        rules: Json | None = None,
    ) -> None:
        self._estate = estate
        self._links = links
        self._record = record
        self._checked = checked
        self._rules = rules
        self._tracing: Tracer | None = None
        checked |= checks.check_missing(estate, checked)
        self._linked_checks = [make(estate, links) for make in checks.LINKED_CHECKS]
        self._linked = {each.id: self._check_links(each) for each in estate.workflows.values()}
        self._open: dict[str, list[Finding]] = {}
        self._accepted: dict[str, list[tuple[Finding, str]]] = {}
        self.totals: Counter[Severity] = Counter()
        for workflow_id in ("", *estate.workflows):
            self._gather(workflow_id)

    def of(self, workflow_id: str) -> list[Finding]:
        """The open ones, worst first. An excluded workflow has none."""
        return self._open.get(workflow_id, [])

    def worst(self, workflow_id: str) -> Severity | None:
        found = self.of(workflow_id)
        return found[0].severity if found else None

    def accepted_of(self, workflow_id: str) -> list[tuple[Finding, str]]:
        """Each with its reason."""
        return self._accepted.get(workflow_id, [])

    def open(self) -> Iterator[Finding]:
        return (each for found in self._open.values() for each in found)

    def accepted(self) -> Iterator[tuple[Finding, str]]:
        return (each for found in self._accepted.values() for each in found)

    def acceptance(self, finding: Finding, reason: str | None) -> Edit:
        """The edit that accepts it as it stands now, or with no reason withdraws that."""
        workflow = self._estate.workflows.get(finding.workflow)
        item = workflow and item_of(workflow, finding.node)
        state = orjson.dumps([finding.subject, finding.message, _accepted_state(item, finding)])
        field = f"{ACCEPT}{finding.code}.{hashlib.sha256(state).hexdigest()[:12]}"
        return Edit(finding.workflow, finding.node if item else "", field, reason)

    def update(self, pairs: list[tuple[Workflow, Workflow]], noted: set[str], rules: Json | None) -> None:
        """`pairs` are workflows before and after a step, and `noted` those whose change record it touched."""
        if rules != self._rules or any(old.original is not new.original for old, new in pairs):
            self._rules, self._tracing = rules, None
        relinked: set[str] = set()
        rewired = [(old, new) for old, new in pairs if checks.wiring(old) != checks.wiring(new)]
        for _, new in rewired:
            relinked.update((new.id, *self._links.neighbour_ids(new.id)))
            self._links.put(new)
            relinked.update(self._links.neighbour_ids(new.id))
        if rewired:
            for check in self._linked_checks:
                relinked.update(check.update(rewired))
        for workflow_id in relinked:
            self._linked[workflow_id] = self._check_links(self._estate.workflows[workflow_id])
        for old, new in pairs:
            self._checked[new.id] = checks.check_again(self._estate, old, new, self._checked[new.id])
        for workflow_id in relinked | noted | {new.id for _, new in pairs}:
            self._gather(workflow_id)

    def _tracer(self) -> Tracer:
        self._tracing = self._tracing or Tracer(replace(self._estate, rules=self._rules))
        return self._tracing

    def _check_links(self, workflow: Workflow) -> list[Finding]:
        return [] if workflow.excluded else [each for check in self._linked_checks for each in check.findings(workflow)]

    def _gather(self, workflow_id: str) -> None:
        changes = self._record.of(workflow_id)
        workflow = self._estate.workflows.get(workflow_id)
        if workflow is None:
            found = list(self._estate.findings)
        elif workflow.excluded:
            found = []
        else:
            stored = [each if each.workflow else replace(each, workflow=workflow_id) for each in workflow.findings]
            found = after_edits(self._tracer, workflow, stored, changes) if changes else stored
            found += (*self._checked[workflow_id], *self._linked[workflow_id])
        found += conflicts.findings_of(changes.values())

        accepted = []
        if codes := {key[2].split(".")[1] for key in changes if key[2].startswith(ACCEPT)}:
            rows = [changes.get(self.acceptance(each, None)[:3]) if each.code in codes else None for each in found]
            accepted = [(each, row.after or "") for each, row in zip(found, rows, strict=True) if row]
            found = [each for each, row in zip(found, rows, strict=True) if not row]
        for each in self.of(workflow_id):
            self.totals[each.severity] -= 1
        for each in found:
            self.totals[each.severity] += 1
        self._open[workflow_id] = worst_first(found)
        self._accepted[workflow_id] = accepted
