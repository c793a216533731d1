"""Commands for a migration in several rounds: `diff`, `replay`, `batches` and `handover`."""

import sys
from pathlib import Path

import click

from lhm_tui.cli import common
from lhm_tui.text import count
lazy from lhm_tui.review import batches, compare, replay, summary, triage
lazy from lhm_tui.review.handover import write_handover


@click.command()
@click.argument("old", type=common.PATH)
@click.argument("new", type=common.PATH)
@common.json_option
def diff(old: Path, new: Path, as_json: bool) -> None:
    """Show what differs between two packages or exports."""
    found = list(compare.differences(common.open_review(old), common.open_review(new)))
    if as_json:
        common.print_json({"differences": [each._asdict() for each in found]})
    else:
        common.print_lines(line for each in found for line in compare.lines(each))
        common.say(count(len(found), "difference"))


@click.command("replay")
@click.argument("reviewed", type=common.PATH)
@click.argument("fresh", type=common.PATH)
@common.output_option
@click.option("--take", type=click.Choice(["ours", "theirs"]), help="Settle every conflict this way.")
def replay_(reviewed: Path, fresh: Path, output: Path, take: str | None) -> None:
    """Carry a review to a fresh export. Exits 1 on conflicts, which OUT holds as findings."""
    earlier, later = common.open_review(reviewed), common.open_review(fresh)
    with common.progress_bar() as progress:
        result = replay.replay(earlier, later, progress)
    conflicts = replay.open_conflicts(result)
    common.print_lines(f"conflict: {result.place(each.workflow, each.node)}: {each.message}" for each in conflicts)
    if take:
        result.commit("Settle", result.draft(triage.fixing(result, conflicts, take)))
    common.save_review(result, output)
    common.say(replay.outcome(earlier, result))
    common.say(f"Wrote {output}, {summary.headline(result)}")
    if conflicts and not take:
        common.say(f"Settle them in `lhm {output}`, or with `lhm fix {output} {conflicts[0].code} ours|theirs -o OUT`.")
        sys.exit(1)


@click.command("batches")
@common.package_argument
@click.option("--size", type=click.IntRange(1), default=50, show_default=True, help="Workflows in a wave.")
@click.option("--budget", type=click.IntRange(1), help="API calls for a wave, in place of --size.")
@click.option("--wave", type=click.IntRange(1), help="Save this wave alone to OUT.")
@click.option("-o", "--output", type=common.PATH, help="The package for --wave, or a folder for all waves.")
@common.json_option
def batches_(
    package: Path, size: int, budget: int | None, wave: int | None, output: Path | None, as_json: bool
) -> None:
    """Split the included workflows into ordered waves, none of which strands a workflow."""
    if wave and not output:
        raise click.UsageError("--wave needs -o OUT.")
    review = common.open_review(package)
    size = batches.size_for_budget(review, budget) if budget else size
    waves = batches.waves(review, size)
    if not waves:
        common.say("Every workflow is excluded, so there is no wave.")
    if output:
        targets = {wave: output} if wave else {it: output / f"wave_{it:02}.zip" for it in range(1, len(waves) + 1)}
        for number, target in targets.items():
            common.save_review(batches.only_wave(review, waves, number), target)
            common.say(f"Wrote {target}")
    numbered = [(number, [review.workflows[each].path for each in ids]) for number, ids in enumerate(waves, 1)]
    if as_json:
        shown = [
            {"wave": it, "calls": batches.calls_for(review, len(paths)), "workflows": paths} for it, paths in numbered
        ]
        common.print_json({"waves": shown})
    else:
        for number, paths in numbered:
            common.print_lines([batches.title(review, waves, number, size), *(f"  {path}" for path in paths)])


@click.command()
@common.package_argument
@common.output_option
def handover(package: Path, output: Path) -> None:
    """Write the findings and changes as a workbook for the jobs' owners."""
    write_handover(common.open_review(package), output)
    common.say(f"Wrote {output}")
