"""`lhm fix` and `lhm accept`."""

from pathlib import Path

import click

from lhm_tui.cli import common
from lhm_tui.cli.editing import apply, writes
from lhm_tui.errors import InputError
from lhm_tui.text import some
lazy from lhm_tui.model import Finding
lazy from lhm_tui.review import Review, triage
lazy from lhm_tui.review.query import select
lazy from lhm_tui.review.summary import within

subject_option = click.option("--subject", help="Only findings about this link, variable, type or expression.")


def _findings(
    review: Review, code: str, subject: str | None, query: str | None, *, accepted: bool = False
) -> list[Finding]:
    pool = dict(review.findings.accepted()) if accepted else review.findings.open()
    alike = (each for each in pool if code in (each.code, "all") and subject in (each.subject, None))
    if not (found := within(alike, select(review, query) if query else None)):
        raise InputError(f"no {'accepted' if accepted else 'open'} finding matches {code} {subject or ''}".strip())
    return found


@click.command()
@common.package_argument
@click.argument("code")
@click.argument("value", required=False)
@subject_option
@common.filter_option
@writes
def fix(
    package: Path,
    code: str,
    value: str | None,
    subject: str | None,
    query: str | None,
    output: Path | None,
    dry_run: bool,
) -> None:
    """Apply the quick fix of the findings with this CODE."""
    review = common.open_review(package)
    found = _findings(review, code, subject, query)
    subjects = sorted({each.subject for each in found})
    if len(subjects) > 1 and value not in (None, "ours", "theirs"):
        raise InputError(f"one value cannot suit them all; choose with --subject: {some(subjects, 20)}")
    apply(review, triage.fixing(review, found, value, alone=bool(query)), output, dry_run)


@click.command()
@common.package_argument
@click.argument("code")
@click.option("--reason", help="Why it is safe. Kept in the package.")
@click.option("--withdraw", is_flag=True, help="Open accepted findings again.")
@subject_option
@common.filter_option
@writes
def accept(
    package: Path,
    code: str,
    reason: str | None,
    withdraw: bool,
    subject: str | None,
    query: str | None,
    output: Path | None,
    dry_run: bool,
) -> None:
    """Accept the findings with this CODE, or `all`, so that they hold nothing back."""
    review = common.open_review(package)
    found = _findings(review, code, subject, query, accepted=withdraw)
    apply(review, triage.accepting(review, found, None if withdraw else reason or ""), output, dry_run)
