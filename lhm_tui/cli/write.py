"""Planning and submitting."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from lhm_tui.cli import common
from lhm_tui.cli.common import PATH, say
from lhm_tui.cli.runs import report, showing_progress, target_option
from lhm_tui.errors import RefusedError
lazy from lhm_tui.dataworks.ledger import Ledger
lazy from lhm_tui.dataworks.plan import Plan
lazy from lhm_tui.dataworks.session import open_session
lazy from lhm_tui.dataworks.target import load_target
lazy from lhm_tui.model import Estate
lazy from lhm_tui.review import submitting
lazy from lhm_tui.review.plan_diff import diff_lines
lazy from lhm_tui.review.query import by_glob


def _print_plan(estate: Estate, ledger: Ledger, plan: Plan, *, diff: bool, as_json: bool) -> None:
    target = ledger.database.target
    diffs = {item.workflow: diff_lines(estate, ledger, plan, item) for item in plan.items} if diff else {}
    if as_json:
        keys = ("path", "action", "reason", "codes", "remote_id", "pulled_in", "calls")
        workflows = [
            {key: getattr(item, key) for key in keys} | ({"diff": diffs[item.workflow]} if diff else {})
            for item in plan.items
        ]
        summary = {"target": target.label, "calls": plan.calls, "seconds": round(plan.seconds), "notes": plan.notes}
        common.print_json(summary | {"workflows": workflows})
        return
    common.print_lines([f"Plan for {target.label}: {plan.totals}; {plan.cost}"])
    for item in plan.items:
        common.print_lines([f"{item.action:9}  {item.path}  {item.remark}".rstrip()])
        common.print_lines(f"    {line}" for line in diffs.get(item.workflow, ()))


@click.command()
@target_option
@common.input_option
@click.option("-o", "--output", type=PATH, help="Where to write the WriterOutput. Not needed with --plan.")
@common.plugin_option
@click.option("--only", multiple=True, metavar="GLOB", help="These workflows, and the upstreams that the target lacks.")
@click.option("--plan", "plan_only", is_flag=True, help="Show what would happen, and write nothing.")
@click.option("--diff", is_flag=True, help="Like --plan, with each changed field and line of code.")
@click.option("--overwrite", is_flag=True, help="Replace workflows that conflict. Their Spec is saved first.")
@click.option("--keep", multiple=True, metavar="GLOB", help="Leave these conflicts as they are in DataWorks.")
@click.option("--accept", multiple=True, metavar="CODE|all", help="Send workflows that are held for this code.")
@click.option("--deploy", is_flag=True, help="Then put them on the schedule.")
@click.option("--budget", type=click.IntRange(min=1), metavar="CALLS", help="Make no more calls than this.")
@click.option("--no-refresh", is_flag=True, help="Do not read back what has changed on neither side by its time stamp.")
@common.json_option
def write(
    config: Path,
    source: Path,
    output: Path | None,
    plugin: str | None,
    only: tuple[str, ...],
    plan_only: bool,
    diff: bool,
    overwrite: bool,
    keep: tuple[str, ...],
    accept: tuple[str, ...],
    deploy: bool,
    budget: int | None,
    no_refresh: bool,
    as_json: bool,
) -> None:
    """Submit a package to DataWorks, without a prompt.

    Running it again sends only what changed, and finishes a run that was stopped or killed.
    """
    if plugin not in (None, submitting.WRITER_PLUGIN):
        raise click.BadParameter(f"the only writer is {submitting.WRITER_PLUGIN}", param_hint="-t")
    out = None if plan_only or diff else output
    if not (out or plan_only or diff):
        raise click.UsageError("Give -o for the WriterOutput, or --plan to write nothing.")
    target = load_target(config)
    target = replace(target, budget=budget or target.budget)
    review = common.open_review(source)
    if submitting.is_for_the_vendor(review):
        raise RefusedError(submitting.hand_over(review, config, output))
    chosen, kept = ([each for glob in globs for each in by_glob(review, glob)] for globs in (only, keep))
    codes = submitting.accepted_codes(review, accept)
    request = submitting.request_for(review, chosen or None, codes, refresh=not no_refresh, deploy=deploy)
    if out:
        submitting.refuse_unwritable(out)
    estate, is_partial = review.estate, bool(request.errors and not only)
    with open_session(target) as session:
        with common.progress_bar() as progress:
            plan = session.plan(estate, request, progress)
        plan = plan.settled(plan.compared if overwrite else (), kept)
        for note in plan.notes:
            say(f"Note: {note}")
        if not out:
            _print_plan(estate, session.ledger, plan, diff=diff, as_json=as_json)
            sys.exit(0 if plan.is_clear and not is_partial else 1)
        say(f"Plan for {target.label}: {plan.totals}; {plan.cost}")
        with showing_progress(target, plan.last_run):
            session.submit(estate, plan, partial(submitting.write_output, review.package, estate, out))
    report(target, session.board, as_json=as_json)
    if is_partial:
        raise RefusedError("the package has open errors of its own, named above; fix them, or --accept their code")
