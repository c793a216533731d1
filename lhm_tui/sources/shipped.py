"""Jobs that run from a folder of their own files. A DataWorks node has only its code, so it writes them out first."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from lhm_tui.convert import nodes
from lhm_tui.convert.task import Task
from lhm_tui.errors import InputError
from lhm_tui.files.bundle import Bundle
from lhm_tui.model import Node
from lhm_tui.model.node_types import POSITIONAL_TYPES
from lhm_tui.sources.passwords import scrub_script

MOST_CHARACTERS = 100_000
"""Of one file that is written into a node's code."""

_PATH = re.compile(r"[\w./-]+")
_CLUSTER_TOOLS = re.compile(
    r"(?:^|[\s;&|(`/])(hadoop|hdfs|mapred|yarn|hive|beeline|sqoop|pig|oozie|spark-submit|spark-sql) "
)


@lru_cache(256)
def carried_text(bundle: Bundle, name: str) -> str | None:
    """None for a jar, or anything else that code cannot hold."""
    with suppress(InputError, UnicodeDecodeError):
        # No character takes more than four bytes.
        text = bundle.read(name)[: 4 * MOST_CHARACTERS + 8].decode("utf-8-sig")
        if "\0" not in text and len(text) <= MOST_CHARACTERS:
            return scrub_script(text, name)
    return None


@lru_cache(1)
def _file_names(bundle: Bundle) -> frozenset[str]:
    return frozenset(name.rpartition("/")[2] for name in bundle.names)


@lru_cache(256)
def _possible_paths(bundle: Bundle, text: str) -> list[str]:
    """Its words that end in the name of some file. A script that many jobs share is searched once."""
    names = _file_names(bundle)
    return [word for word in dict.fromkeys(_PATH.findall(text)) if word.rpartition("/")[2] in names]


def mentioned_files(bundle: Bundle, folder: str, texts: Iterable[str]) -> dict[str, str | None]:
    """The export's files that the texts name from `folder`, and those that these name in turn, by that path."""
    found: dict[str, str | None] = {}
    pending = [("", text) for text in texts]
    for beside, text in pending:
        for word in _possible_paths(bundle, text):
            # What follows a variable, as in $(dirname $0)/lib.sh, begins with a slash.
            for path in {posixpath.normpath(posixpath.join(each, word.lstrip("/"))) for each in ("", beside)}:
                name = posixpath.normpath(posixpath.join(folder, path))
                if path not in found and name in bundle.names:
                    found[path] = carried_text(bundle, name)
                    pending.append((posixpath.dirname(path), found[path] or ""))
    return dict(sorted(found.items()))


def here_document(command: str, text: str) -> str:
    end = "LHM_FILE"
    while end in text:
        end += "_"
    return f"{command} <<'{end}'\n{text.removesuffix(chr(10))}\n{end}"


def _written_out(files: Mapping[str, str], *, replaces_names: bool) -> list[str]:
    # A path may climb out of the job's folder, but never out of the temporary one.
    depth = max(path.split("/").count("..") for path in files) if files else 0
    lines = ['lhm_folder="$(mktemp -d)"', """trap 'rm -rf "$lhm_folder"' EXIT""", 'cd "$lhm_folder"']
    lines += ["mkdir job; cd job"] * depth
    for path, text in files.items():
        target, copy = shlex.quote(f"./{path}"), "cat"
        if replaces_names and "${" in text:
            # The file's own ${name} must not be taken for the node's parameter.
            copy, text = "sed 's/[$]@{/$''{/g'", text.replace("${", "$@{")
        lines += [shlex.join(["mkdir", "-p", f"./{posixpath.dirname(path)}"])] if "/" in path else []
        lines += [here_document(f"{copy} >{target}", text), f"chmod +x {target}"]
    return lines


def shell_node(
    task: Task,
    lines: Iterable[str],
    files: Mapping[str, str] | None = None,
    environment: Mapping[str, str] | None = None,
) -> Node:
    """It stops at the first line that fails. With `files`, even none, it runs in a folder of its own."""
    command = nodes.shell_type(task)
    setup = [] if files is None else _written_out(files, replaces_names=command not in POSITIONAL_TYPES)
    script = "\n".join(["set -e", *setup, *lines, ""])
    if not command.startswith(("EMR_", "CDH_")):
        for tool in sorted(set(_CLUSTER_TOOLS.findall(script))):
            task.report(
                "resource-needed", f"it calls {tool}, which a {command} node lacks unless it is installed", tool
            )
    return nodes.shell(task, script, environment=environment)
