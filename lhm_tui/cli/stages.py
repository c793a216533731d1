"""`lhm read` and `lhm convert`."""

from pathlib import Path

import click

from lhm_tui.cli import common
lazy from lhm_tui.convert.rules import Rules
lazy from lhm_tui.model import Severity
lazy from lhm_tui.review import Review, stages, summary, triage

_MOST_CAUSES = 10


def _finish(review: Review, output: Path) -> None:
    common.save_review(review, output)
    causes = triage.causes(each for each in review.findings.open() if each.severity is Severity.ERROR)
    for cause in causes[:_MOST_CAUSES]:
        first, others = cause.findings[0], len(cause.findings) - 1
        alike = f" (and {others:,} alike)" if others else ""
        common.say(f"error {cause.code}: {review.place(first.workflow, first.node)}: {first.message}{alike}")
    if len(causes) > _MOST_CAUSES:
        common.say(f"{len(causes) - _MOST_CAUSES:,} more causes: see `lhm check {output}`")
    common.say(f"Wrote {output}, {summary.headline(review)}")


@click.command()
@click.option(
    "-f", "--file", "source", type=common.PATH, help="The export. Left out for a live server named in CONFIG."
)
@common.output_option
@common.plugin_option
@common.config_option
def read(source: Path | None, output: Path, plugin: str | None, config: Path | None) -> None:
    """Read an export into a ReaderOutput package."""
    with common.progress_bar() as progress:
        review = stages.read(source, plugin, config, progress)
    _finish(review, output)


@click.command()
@common.input_option
@common.output_option
@common.plugin_option
@common.config_option
def convert(source: Path, output: Path, plugin: str | None, config: Path | None) -> None:
    """Convert a ReaderOutput, or an export, into a ConverterOutput package."""
    document = Rules.load(config).document if config else None
    review = common.open_review(source)
    with common.progress_bar() as progress:
        review = stages.convert(review, document, progress, plugin)
    _finish(review, output)
