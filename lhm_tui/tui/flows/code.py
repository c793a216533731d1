"""Editing a node's code, here or in the operator's own editor."""

import os
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

from textual.app import SuspendNotSupported

from lhm_tui.errors import RefusedError
from lhm_tui.files.bundle import read_file
from lhm_tui.files.documents import decode
from lhm_tui.files.output import write_file
from lhm_tui.review import Edit, changes, guards, unfinished
from lhm_tui.review.bulk import Place
from lhm_tui.text import visible
from lhm_tui.tui.app import LhmApp
from lhm_tui.tui.dialogs.choose import Choose, Option
from lhm_tui.tui.highlight import extension_of
from lhm_tui.tui.spans import diff_lines
lazy from lhm_tui.tui.dialogs.code_editor import CodeEditor


def _read(draft: Path) -> str:
    return decode(read_file(draft), str(draft))


def _in_own_editor(app: LhmApp, code: str, draft: Path) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    write_file(draft, code.encode())
    try:
        with app.suspend():
            status = subprocess.call(f"{editor} {shlex.quote(str(draft))}", shell=True)
    except SuspendNotSupported as error:
        raise RefusedError("This terminal cannot hand over to an editor. Press i to edit here.") from error
    if status:
        raise RefusedError(f"{editor} exited with status {status}, so nothing was changed. The file is {draft}")
    return _read(draft)


async def _in_our_editor(app: LhmApp, title: str, code: str, draft: Path) -> str:
    def keep(text: str) -> None:
        # No key waits for the disk, and a full one does not close the editor: the journal reports that.
        with suppress(OSError):
            draft.write_bytes(text.encode(errors="backslashreplace"))

    typed = await app.dialog(CodeEditor(title, code, keep))
    return code if typed is None else typed


async def edit_code(app: LhmApp, place: Place, *, external: bool = False) -> None:
    review = app.review
    review.refuse_if_read_only()
    guards.refuse_unstorable(review.package, Edit(*place, "code", ""))
    if not (node := review.workflows[place[0]].node(place[1])):
        raise RefusedError("Only a node has code. Enter opens the workflow.")
    code, draft = node.code, unfinished.file_for(review, place, extension_of(node.type))
    if draft.exists() and (left := _read(draft)) != code:
        options = [Option("resume", "Go on with it", "g"), Option("discard", "Discard it", "D")]
        about = list(diff_lines(changes.text_diff(code, left)))
        if not (choice := await app.dialog(Choose(f"Unfinished code of {review.place(*place)}", about, options))):
            return
        if choice == "discard":
            draft.unlink()
            return
        code = left
    label = f"Edit the code of {review.place(*place)}"
    # The built-in editor would send control characters to the terminal as they are.
    if external or visible(code, keep_lines=True) != code.replace("\r\n", "\n"):
        code = _in_own_editor(app, code, draft)
    else:
        code = await _in_our_editor(app, label, code, draft)
    await app.edit(label, [Edit(*place, "code", code)])
    draft.unlink(missing_ok=True)
