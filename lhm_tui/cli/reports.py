"""Commands that only look: `show`, `check`, `changes`, `overview` and `graph`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import click

from lhm_tui.cli import common
lazy from lhm_tui.model import Finding, Json, Severity
lazy from lhm_tui.review import Review, graphs, summary, triage
lazy from lhm_tui.review.changes import lines
lazy from lhm_tui.review.findings import badge, worst_first
lazy from lhm_tui.review.overview import sections
lazy from lhm_tui.review.query import Selection, by_glob, select


def _findings_json(review: Review, selection: Selection | None) -> Json:
    reasons = dict(review.findings.accepted())
    found, accepted = summary.within(review.findings.open(), selection), summary.within(reasons, selection)
    return {
        "findings": [summary.finding_json(review, each) for each in worst_first(found)],
        "accepted": [summary.finding_json(review, each) | {"reason": reasons[each]} for each in accepted],
    }


def _select(review: Review, query: str | None) -> Selection | None:
    return select(review, query) if query else None


@click.command()
@common.package_argument
@common.filter_option
@click.option("--nodes", is_flag=True, help="List nodes and not workflows.")
@common.json_option
def show(package: Path, query: str | None, nodes: bool, as_json: bool) -> None:
    """List a package's workflows."""
    review = common.open_review(package)
    selection = select(review, query or "")
    workflows = [review.workflows[each] for each in selection]
    if as_json:
        shown = [summary.workflow_json(review, each) for each in workflows]
        head = {"stage": review.live.stage, "engine": review.live.engine, "workflows": shown}
        common.print_json(head | _findings_json(review, selection if query else None))
        return
    if nodes:
        rows = ((it.path, node.name, node.type, node.owner) for it in workflows for node in selection[it.id].nodes)
        common.print_table(("WORKFLOW", "NODE", "TYPE", "OWNER"), rows)
    else:
        common.print_table(
            ("WORKFLOW", "CRON", "OWNER", "NODES", "FINDINGS", "STATE"),
            (
                (
                    it.path,
                    it.cron,
                    it.owner,
                    str(len(it.nodes)),
                    badge(review.findings.of(it.id)),
                    summary.state(review, it),
                )
                for it in workflows
            ),
        )
    common.say(summary.headline(review))


def _by_cause(review: Review, findings: Iterable[Finding]) -> Iterator[str]:
    for (severity, code), group in groupby(triage.causes(findings), key=lambda cause: cause[:2]):
        causes = list(group)
        members, kind = [each for cause in causes for each in cause.findings], causes[0].kind
        yield f"{severity} {code} ({len(members):,}): {kind.title}"
        yield from (f"  {review.place(each.workflow, each.node)}: {each.message}" for each in members)
        yield f"  Risk: {kind.risk}\n  Fix:  {kind.advice}\n"


@click.command()
@common.package_argument
@common.filter_option
@common.json_option
def check(package: Path, query: str | None, as_json: bool) -> None:
    """List the findings by cause. Exits 1 while an error is open."""
    review = common.open_review(package)
    selection = _select(review, query)
    found = summary.within(review.findings.open(), selection)
    severities = Counter(each.severity for each in found)
    if as_json:
        common.print_json(_findings_json(review, selection))
    else:
        common.print_lines(_by_cause(review, found))
        common.say(summary.tally(severities))
    sys.exit(1 if severities[Severity.ERROR] else 0)


@click.command()
@common.package_argument
def changes(package: Path) -> None:
    """List the edits, exclusions and acceptances that a package records."""
    review = common.open_review(package)
    common.print_lines(lines(review, review.record))


@click.command()
@common.package_argument
def overview(package: Path) -> None:
    """Show readiness, node types before and after, and findings by cause."""
    for section in sections(common.open_review(package)):
        common.print_table((section.title.upper(), "COUNT"), ((row.label, f"{row.number:,}") for row in section.rows))
        common.print_lines([""])


@click.command()
@common.package_argument
@click.argument("glob")
@click.option("--around", is_flag=True, help="Draw its upstream and downstream workflows and not its nodes.")
def graph(package: Path, glob: str, around: bool) -> None:
    """Draw the dependency graph of each workflow that matches GLOB."""
    review = common.open_review(package)
    for workflow_id in by_glob(review, glob):
        drawn = (graphs.around if around else graphs.inside)(review, workflow_id)
        common.print_lines([drawn.title])
        for row in drawn.rows():
            vertex = drawn.vertices.get(row.item)
            words = (vertex.name, vertex.note, badge(vertex.findings), drawn.cycle_note(row)) if vertex else ()
            common.print_lines(["  ".join((row.drawing, *filter(None, words)))])
