"""A script for Hive's own client, which puts in its variables before it reads the SQL."""

import re
from collections.abc import Callable, Iterable, Mapping

from lhm_tui.convert import nodes
from lhm_tui.convert.task import Task
from lhm_tui.model import Node

_VARIABLE = re.compile(r"\$\{(?:(hivevar|hiveconf):)?([^${}\s]+)\}")
_SET = re.compile(r"^[ \t]*set\s+(?:hive(?:var|conf):)?([\w.]+)\s*=", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"^([ \t]*--.*)$", re.MULTILINE)


def hive_node(
    task: Task, given: Mapping[str, Callable[[], str]], settings: Iterable[str], database: str = "", script: str = ""
) -> Node:
    """`given` makes the text of each variable from the command line, under `name` or `hiveconf:name`.

    `script` takes the place of the task's code, for a source that has put in values of its own before Hive does.
    """
    script = script or task.source.code
    if not script.strip():
        return nodes.sql(task, "", dialect="hive", database=database)
    set_here = set(_SET.findall(script))

    def value(found: re.Match[str]) -> str:
        key = f"hiveconf:{found[2]}" if found[1] == "hiveconf" else found[2]
        if found[2] in set_here or ":" in found[2]:
            message = f"{found[0]} is put in by Hive's own client, and only a Hive node has one"
            task.report("hive-variable", message, found[0], "code")
            return found[0]
        return given[key]() if key in given else task.ref(found[2])

    # Scripts often list their variables in a comment, along with some that they no longer have.
    pieces = _COMMENT.split(script)
    code = "".join(
        piece.replace("${", "{") if index % 2 else _VARIABLE.sub(value, piece) for index, piece in enumerate(pieces)
    )
    return nodes.sql(task, "".join(f"SET {each};\n" for each in settings) + code, dialect="hive", database=database)
