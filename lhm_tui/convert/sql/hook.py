"""Stores on workflows what their SQL says, so that opening a package never has to parse any."""

from collections.abc import Container, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import tee

from lhm_tui.convert.sql.batch import analyse_each
from lhm_tui.convert.sql.job import Analysis, Job, job_of
from lhm_tui.convert.sql.table_map import TableMap
from lhm_tui.model import Finding, Node, Severity, Workflow, finding
from lhm_tui.text import some

_UNPARSED = "sql-unparsed"
CODES = frozenset(("sql-rewrite", "sql-tidy", "sql-unsupported", "sql-differs", _UNPARSED, "sql-default-database"))


def _findings(workflow_id: str, node: Node, job: Job, analysis: Analysis) -> Iterator[Finding]:
    needed = list(dict.fromkeys(edit.cause for edit in analysis.edits if edit.needed))
    optional = list(dict.fromkeys(edit.cause for edit in analysis.edits if not edit.needed))
    for code, causes in (("sql-rewrite", needed), ("sql-tidy", optional)):
        if causes:
            message = f"a proposal is waiting for {some(causes)}"
            yield finding(code, message, workflow=workflow_id, node=node.id, subject=f"{job.source} to {job.target}")
    for note in analysis.notes:
        yield finding(note.code, note.message, workflow=workflow_id, node=node.id, subject=note.cause)


def _still_held(earlier: list[Finding], fresh: list[Finding]) -> list[Finding]:
    """An edit that makes SQL unreadable hides its errors, and must not pass for their fix."""
    was_unreadable = any(each.code == _UNPARSED and each.severity is Severity.WARNING for each in earlier)
    if was_unreadable or not any(each.severity is Severity.ERROR for each in earlier):
        return fresh
    return [replace(each, severity=Severity.ERROR) if each.code == _UNPARSED else each for each in fresh]


def _annotated(workflow: Workflow, jobs: Mapping[str, Job | None], analyses: Mapping[Job, Analysis]) -> Workflow:
    """`jobs` has an entry for each node to look at."""
    found = [each for each in workflow.findings if each.code not in CODES or each.node not in jobs]
    nodes = []
    for node in workflow.nodes:
        if node.id in jobs:
            job = jobs[node.id]
            analysis = analyses[job] if job else Analysis()
            if job and (analysis.edits or analysis.notes):
                earlier = [each for each in workflow.findings if each.node == node.id and each.code in CODES]
                found += _still_held(earlier, list(_findings(workflow.id, node, job, analysis)))
            if (node.reads, node.writes) != (analysis.reads, analysis.writes):
                node = replace(node, reads=analysis.reads, writes=analysis.writes)
        nodes.append(node)
    is_same = all(old is new for old, new in zip(workflow.nodes, nodes, strict=True))
    if is_same and tuple(found) == workflow.findings:
        return workflow
    return replace(workflow, nodes=tuple(nodes), findings=tuple(found))


def annotate(workflows: Iterable[Workflow], only: Container[str] | None = None) -> Generator[Workflow]:
    """The workflows with the reads, writes and SQL findings of every node, or `only` of the nodes with these ids."""
    ahead, behind = tee(
        (each, {node.id: job_of(node) for node in each.nodes if only is None or node.id in only}) for each in workflows
    )
    every_job = (job for _, jobs in ahead for job in jobs.values() if job)
    with closing(analyse_each(every_job, TableMap())) as analyses:
        for workflow, jobs in behind:
            yield _annotated(workflow, jobs, {job: next(analyses) for job in jobs.values() if job})
