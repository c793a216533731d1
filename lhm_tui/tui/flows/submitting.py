"""The questions on the way to a submit: which target, what to do with a conflict or hold, and whether to go."""

from lhm_tui.dataworks.plan import Item
from lhm_tui.dataworks.standing import Action
from lhm_tui.review import submitting
from lhm_tui.review.submitter import Submitter
from lhm_tui.text import count, some
from lhm_tui.tui.app import LhmApp
from lhm_tui.tui.dialogs.choose import Choose, Confirm, Option
from lhm_tui.tui.flows.paths import pick_path
from lhm_tui.tui.panes.submit_rows import plan_summary
from lhm_tui.tui.spans import BLANK, CAUTION, DIM, PLAIN, labelled, prose


async def choose_target(app: LhmApp) -> Submitter | None:
    options = [Option("sandbox", "Rehearse on the sandbox", "y"), Option("config", "Choose a writer config", "w")]
    about = prose("The sandbox is a stand-in for DataWorks on this machine.")
    choice = await app.dialog(Choose("Submit to where?", about, options))
    config = await pick_path(app, "Writer config") if choice == "config" else None
    if not (config or choice == "sandbox"):
        return None
    submitter = Submitter(app.review, config)
    app.setup.writer = config
    return submitter


async def hand_to_vendor(app: LhmApp) -> None:
    review, config = app.review, app.setup.writer
    message = await app.work(
        "Saving", lambda _: submitting.hand_over(review, config, None, edited=bool(review.version))
    )
    await app.tell("For the vendor's tool", message)


async def settle_conflict(app: LhmApp, submitter: Submitter, item: Item) -> None:
    assert submitter.plan
    one, every = [item.workflow], submitter.conflicts
    options: list[Option[tuple[list[str], list[str]]]] = [
        Option((one, []), "Overwrite it", "o", "its Spec is saved first"),
        Option(([], one), "Keep DataWorks' version", "k"),
    ]
    if len(every) > 1:
        options += [
            Option((every, []), f"Overwrite all {len(every):,}", "O"),
            Option(([], every), "Keep them all", "K"),
        ]
    if choice := await app.dialog(Choose(item.path, prose(submitter.plan.compared[item.workflow].reason), options)):
        settled = submitter.plan.settled(*choice)
        submitter.plan = await app.work("Planning", lambda _: settled.worked_out())


async def accept_problems(app: LhmApp, submitter: Submitter, item: Item) -> bool:
    """Whether the operator accepted what holds it, for every workflow that it holds."""
    assert submitter.plan
    alike = sum(not set(each.codes).isdisjoint(item.codes) for each in submitter.plan.items)
    about = [*prose(item.reason), BLANK, *prose("Better: put it right in DataWorks, then plan again.", DIM)]
    if not await app.dialog(
        Confirm(item.path, about, f"Accept {some(list(item.codes))} for {count(alike, 'workflow')}")
    ):
        return False
    submitter.accepted.update(item.codes)
    return True


async def confirm_and_start(app: LhmApp, submitter: Submitter) -> bool:
    plan = submitter.plan
    assert plan
    app.review.refuse_if_read_only()
    going = [item for item in plan.items if item.calls]
    if not going and not any(item.adopt for item in plan.items):
        app.say(f"Nothing to {'send' if plan.write else 'deploy'}: {plan.totals}.")
        return False
    about = list(plan_summary(submitter.target, plan))
    if overwritten := [item.path for item in going if item.action is Action.OVERWRITE]:
        about.insert(2, labelled("Replaces", (some(overwritten), PLAIN)))
    about += [BLANK, *prose("Deployed workflows run on their schedules.")] if plan.deploy else []
    verb, place = "Submit" if plan.write else "Deploy", submitter.target.short_label
    if not await app.dialog(
        Confirm(f"{verb} to {place}?", about, f"{verb} {count(len(going), 'workflow')} to {place}")
    ):
        return False
    await app.work("Starting", lambda _: submitter.start(), in_background=True)
    return True


async def roll_back(app: LhmApp, submitter: Submitter, path: str) -> bool:
    app.review.refuse_if_read_only()
    batch, paths = submitter.restorable()
    options = [Option(paths, f"Put back {count(len(paths), 'workflow')}", "y")]
    options += [Option([path], f"Only {path}", "t")] if path in paths and len(paths) > 1 else []
    about = prose(f"Run {batch} replaced {some(paths)} in {submitter.target.label}.\nWorkflows that it created stay.")
    if not submitter.is_latest(batch):
        about = prose("The latest submit replaced nothing. This is an earlier one.", CAUTION) + about
    if chosen := await app.dialog(Choose(f"Roll back in {submitter.target.short_label}?", about, options)):
        await app.work("Starting", lambda _: submitter.roll_back(batch, chosen))
    return bool(chosen)
