"""Code that is being typed, in a file of its own until it becomes an edit, so that a dropped link loses none."""

from pathlib import Path

from lhm_tui.files.state import state_folder
from lhm_tui.model import stable_id
from lhm_tui.review.bulk import Place
from lhm_tui.review.journal import path_key
from lhm_tui.review.session import Review


def _prefix(review: Review) -> str:
    return f"{path_key(review.path)}-"


def file_for(review: Review, place: Place, extension: str) -> Path:
    """The one that is there, or else a new name, whose extension tells an editor the language."""
    folder, stem = state_folder("drafts"), _prefix(review) + stable_id(*place)
    # An editor's own swap and backup files have a second dot or a tilde.
    found = (each for each in folder.glob(f"{stem}.*") if each.stem == stem and each.suffix[1:].isalnum())
    return next(found, folder / f"{stem}.{extension}")


def first_place(review: Review) -> Place | None:
    """A node whose code was left unfinished."""
    prefix = _prefix(review)
    left = {each.name.removeprefix(prefix).partition(".")[0] for each in state_folder("drafts").glob(f"{prefix}*")}
    for workflow in review.workflows.values() if left else ():
        for node in workflow.nodes:
            place = workflow.id, node.id
            file = stable_id(*place) in left and file_for(review, place, "")
            if file and file.exists() and file.read_bytes() != node.code.encode():
                return place
    return None
