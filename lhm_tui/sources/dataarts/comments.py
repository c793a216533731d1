"""A comment may name variables that are long gone, and that makes no difference to the run."""

import re

from lhm_tui.convert.scope import Expr, Ref
from lhm_tui.convert.task import Task
from lhm_tui.timing.expression import Unknown

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\\."""
SQL = re.compile(rf"{_QUOTED}|(--[^\n]*|/\*(?!\+).*?(?:\*/|\Z))", re.DOTALL)
SCRIPT = re.compile(rf"{_QUOTED}|((?<!\S)#(?!\{{)[^\n]*)", re.DOTALL)
# Unicode's noncharacters stand for the signs that open an expression.
_DOLLAR, _HASH = "\ufdee", "\ufdef"
# Apart, since a pattern that starts with fixed text is found several times faster.
_MAY_BE_IN_COMMENT = (re.compile(r"--[^\n$#]*+[$#]"), re.compile(r"#[^\n$#]*+[$#]"), re.compile(r"/\*"))


def _has_values(task: Task, text: str) -> bool:
    pieces = (piece for piece in task.scope.parse(text) if not isinstance(piece, str))
    parts = [part for piece in pieces for part in (piece.value if isinstance(piece, Expr) else (piece,))]
    return not any(
        isinstance(part, Unknown) or (isinstance(part, Ref) and not task.scope.has(part.name)) for part in parts
    )


def code_of(task: Task, comments: re.Pattern[str], *, shell: bool = False) -> str:
    """The node's code through `Task.text`, but for the comments whose expressions have no value."""
    if not any(each.search(task.code) for each in _MAY_BE_IN_COMMENT):
        return task.text(task.code, shell=shell)

    def hidden(found: re.Match[str]) -> str:
        is_kept = not found[1] or _has_values(task, found[1])
        return found[0] if is_kept else found[0].replace("$", _DOLLAR).replace("#", _HASH)

    return task.text(comments.sub(hidden, task.code), shell=shell).replace(_DOLLAR, "$").replace(_HASH, "#")
