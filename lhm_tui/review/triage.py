"""Findings grouped by cause, and the edits that settle them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from lhm_tui.convert.limits import legal_name
from lhm_tui.errors import InputError, RefusedError
from lhm_tui.model import Finding, Severity
from lhm_tui.model.kinds import Fix, Kind, kind_of
from lhm_tui.review import blacklist, conflicts
from lhm_tui.review.bulk import Place
from lhm_tui.review.checks.ties import STRANDED
from lhm_tui.review.edits import CONFLICT, Edit, field_of, item_of, rule_edit
from lhm_tui.review.query import select
from lhm_tui.review.session import Review
lazy from lhm_tui.review.sql import Survey


class Cause(NamedTuple):
    """Findings that are alike."""

    severity: Severity
    code: str
    subject: str
    findings: list[Finding]

    @property
    def kind(self) -> Kind:
        return kind_of(self.code)


def causes(findings: Iterable[Finding]) -> list[Cause]:
    """The worst first; then the code with the most findings, and within it the subject with the most."""
    codes: dict[tuple[Severity, str], dict[str, list[Finding]]] = {}
    for each in findings:
        codes.setdefault((each.severity, each.code), {}).setdefault(each.subject, []).append(each)
    ranks = list(Severity)
    ordered = sorted(codes, key=lambda key: (ranks.index(key[0]), -sum(map(len, codes[key].values())), key[1]))
    return [
        Cause(*key, subject, found)
        for key in ordered
        for subject, found in sorted(codes[key].items(), key=lambda pair: (-len(pair[1]), pair[0]))
    ]


def _including_upstreams(review: Review, findings: list[Finding]) -> list[Edit]:
    return blacklist.edits(review, [each.workflow for each in findings], blacklist.offered(review)[0], exclude=False)


def _taking_sql_proposals(review: Review, findings: list[Finding]) -> list[Edit]:
    nodes = {each.node for each in findings}
    part = replace(review.live, workflows={each.workflow: review.workflows[each.workflow] for each in findings})
    return [
        Edit(it.workflow.id, it.node.id, "code", it.proposed()) for it in Survey().scripts(part) if it.node.id in nodes
    ]


# Fixes that work out their own edits.
_AUTOMATIC = {STRANDED: _including_upstreams, "sql-rewrite": _taking_sql_proposals, "sql-tidy": _taking_sql_proposals}


def fix_for(review: Review, finding: Finding, *, alone: bool = False) -> Fix | None:
    """A rule reaches all that are alike, so a finding that is to be fixed alone gets its field where it has one."""
    fix = kind_of(finding.code).fix
    if finding.code in _AUTOMATIC or finding.field.startswith(CONFLICT):
        return fix or Fix("")
    workflow = review.workflows.get(finding.workflow)
    if fix and fix.rule and finding.subject and workflow and workflow.original and not (alone and finding.field):
        return fix
    if workflow and finding.field:
        return Fix(fix.prompt if fix and not fix.rule else f"New {finding.field}")
    return None


def suggestion(review: Review, finding: Finding, fix: Fix) -> str:
    """What the prompt starts with."""
    if finding.suggestion or fix.rule:
        return finding.suggestion
    if not (item := item_of(review.workflows[finding.workflow], finding.node)):
        return ""
    return legal_name(item.name) if finding.field == "name" else field_of(item, finding.field).get(item) or ""


def needs_value(finding: Finding) -> bool:
    return finding.code not in (*_AUTOMATIC, "illegal-name")


def _fixing_one(review: Review, finding: Finding, value: str | None, *, alone: bool) -> list[Edit]:
    if not (fix := fix_for(review, finding, alone=alone)):
        raise RefusedError(f"{finding.code} has no quick fix. {kind_of(finding.code).advice}")
    if needs_value(finding) and not (finding.suggestion if value is None else value.strip()):
        raise InputError(f"{finding.code} needs a value: {fix.prompt}")
    typed = suggestion(review, finding, fix) if value is None else value
    if conflict := finding.field.startswith(CONFLICT) and review.record.get(
        (finding.workflow, finding.node, finding.field)
    ):
        return conflicts.settle(conflict, typed)
    if fix.rule:
        return [rule_edit(fix.rule, finding.subject, typed)]
    return [Edit(finding.workflow, finding.node, finding.field, typed)]


def fixing(review: Review, findings: Sequence[Finding], value: str | None, *, alone: bool = False) -> list[Edit]:
    """With no value, each takes its own suggestion, if it has one."""
    edits = [
        it for each in findings if each.code not in _AUTOMATIC for it in _fixing_one(review, each, value, alone=alone)
    ]
    for code, make in _AUTOMATIC.items():
        if alike := [each for each in findings if each.code == code]:
            edits += make(review, alike)
    return list(dict.fromkeys(edits))


def accepting(review: Review, findings: Iterable[Finding], reason: str | None) -> list[Edit]:
    """With no reason, the acceptances are withdrawn."""
    if reason is not None and not reason.strip():
        raise InputError("say why it is safe; the reason is kept in the package")
    return [review.findings.acceptance(each, reason and reason.strip()) for each in findings]


def next_place(review: Review, here: Place | None) -> Place | None:
    """The place of the open error after `here`, going round. Once there is no error, of the next warning."""
    worst = Severity.ERROR if review.findings.totals[Severity.ERROR] else Severity.WARNING

    def places(workflow_id: str, after: str | None = None) -> Iterator[Place]:
        if review.findings.worst(workflow_id) is worst:
            ids = ["", *(node.id for node in review.workflows[workflow_id].nodes)]
            wanted = {
                it.node if it.node in ids else "" for it in review.findings.of(workflow_id) if it.severity is worst
            }
            start = ids.index(after) + 1 if after in ids else 0
            yield from ((workflow_id, each) for each in ids[start:] if each in wanted)

    listed = list(select(review, ""))
    following = listed.index(here[0]) + 1 if here else 0
    going_round = (place for each in listed[following:] + listed[:following] for place in places(each))
    return next(chain(places(*here) if here else (), going_round), None)
