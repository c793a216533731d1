"""An action's XML, as its converter reads it."""

import posixpath
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.task import Task
from lhm_tui.errors import InputError
from lhm_tui.fields import parameter_values
from lhm_tui.files.markup import parse_xml
from lhm_tui.model import Node
from lhm_tui.sources.oozie.el import EXPRESSION
from lhm_tui.sources.oozie.library import pairs
from lhm_tui.text import some


@lru_cache(1024)
def _parsed(xml: str) -> Element:
    """Wiring and conversion both ask, and neither changes it."""
    return parse_xml(xml.encode(), "its code")


class Action:
    def __init__(self, body: Element) -> None:
        self.body = body

    @classmethod
    def of(cls, node: Node) -> Action:
        try:
            return cls(_parsed((node.raw or {}).get("xml", node.code)))
        except InputError as error:
            raise Unsupported(str(error)) from error

    def all(self, path: str) -> list[Element]:
        return self.body.findall(path)

    def texts(self, *tags: str) -> list[str]:
        return [(each.text or "").strip() for tag in tags for each in self.all(tag)]

    def text(self, tag: str) -> str:
        return "".join(self.texts(tag)[:1])

    def configuration(self, task: Task, *, kept: bool = True) -> dict[str, str]:
        """The job's Hadoop settings. Those that are lost, which without `kept` is all, are reported."""
        raw = task.job.source.raw or {}
        values: dict[str, str] = raw["configuration"] | pairs(self.body.find("configuration"))
        lost = [
            name for name in values if not kept or name.startswith("oozie.") or "queue" in name.rpartition(".job")[2]
        ]
        if lost:
            task.report("setting-dropped", f"it no longer sets {some(lost)}", "configuration")
        for path in (*raw["job-xml"], *self.texts("job-xml")):
            task.report("setting-dropped", f"the settings in {path} are not carried over", "job-xml")
        return {task.text(name): task.text(value) for name, value in values.items() if name not in lost}


def with_structure(task: Task, text: str) -> str:
    """As `Task.text`, for a list of options or files: a property that holds several, or an option, is written out."""
    values = parameter_values(task.job.source)

    def written(found: re.Match[str]) -> str:
        value = values.get(found[1].strip(), "")
        return value if re.search(r"[\s,]|^-|\.py$", EXPRESSION.sub("x", value)) else found[0]

    return task.text(EXPRESSION.sub(written, text))


def in_application(task: Task, path: str) -> str:
    """Oozie takes a relative path from the application's folder. `path` has been through `Task.text`."""
    known = task.constant(path) or path
    is_relative = known[:1].isascii() and not known.startswith("/") and "://" not in known
    return posixpath.join(task.text((task.job.source.raw or {})["folder"]), path) if is_relative else path
