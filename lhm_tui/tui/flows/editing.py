"""Editing fields and dependencies."""

from lhm_tui.review import bulk, dependencies
from lhm_tui.review.bulk import Place
from lhm_tui.text import count
from lhm_tui.tui.app import LhmApp
from lhm_tui.tui.dialogs.choose import Option, Pick
from lhm_tui.tui.dialogs.form import EditForm
from lhm_tui.tui.flows.bulk import apply_after_preview


async def edit_fields(app: LhmApp, places: list[Place]) -> None:
    app.review.refuse_if_read_only()
    # Workflows and nodes have different fields, so of a mixture the nodes are edited.
    places = [each for each in places if each[1]] or places
    what = count(len(places), "node" if places[0][1] else "workflow") if places[1:] else app.review.place(*places[0])
    if values := await app.dialog(EditForm(f"Edit {what}", app.review, places)):
        label, edits = f"Edit {', '.join(values)} of {what}", bulk.assign(places, values)
        await (apply_after_preview(app, label, edits) if places[1:] else app.edit(label, edits))


async def edit_dependencies(app: LhmApp, place: Place) -> None:
    review = app.review
    review.refuse_if_read_only()
    present = {each.output: dependencies.name_of(review, each) for each in dependencies.current(review, place)}
    options = [Option((False, output), f"remove {name}") for output, name in present.items()]
    options += [
        Option((True, it), f"add {it}")
        for it, each in dependencies.candidates(review, place).items()
        if each not in present
    ]
    if choice := await app.dialog(Pick(f"What {review.place(*place)} waits for", options)):
        is_added, name = choice
        edits = (dependencies.adding if is_added else dependencies.removing)(review, [place], name)
        await app.edit(f"{'Add' if is_added else 'Remove'} a dependency of {review.place(*place)}", edits)
