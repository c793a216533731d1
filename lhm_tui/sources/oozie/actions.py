"""An action as a node of the ReaderOutput. Its code is its Hive script, or else its own XML."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, indent, tostring

from lhm_tui.errors import InputError, LimitError
from lhm_tui.model import Dependency, Json, Lazy, Node, Parameter
from lhm_tui.sources.credentials import REMOVED, is_secret, scrub_arguments
from lhm_tui.sources.oozie import el
from lhm_tui.sources.oozie.library import Library, Place, guessed
from lhm_tui.sources.oozie.scope import Scope
from lhm_tui.sources.passwords import lacks_password, scrub_script
from lhm_tui.sources.shipped import carried_text

HIVE_TYPES = ("hive", "hive2")
_NOT_THE_JOB = ("ok", "error", "info")
# Where the job ran on the old cluster.
_PLACEMENT = ("job-tracker", "resource-manager", "name-node")

Note = tuple[str, str, str]
"""A finding's code, message and subject."""


def body_of(action: Element) -> Element:
    """The element that says what the action does. Its credentials are removed in place."""
    body = next((each for each in action if each.tag not in _NOT_THE_JOB), Element(""))
    body[:] = [each for each in body if each.tag not in _PLACEMENT]
    for parent in body.iter():
        words = scrub_arguments([(each.text or "").strip() for each in parent])
        for child, word in zip(parent, words, strict=True):
            name = parent.findtext("name", "").strip() if child.tag == "value" else child.tag
            child.text = REMOVED if is_secret(name, word) else word
    body.text = body.tail = None
    indent(body)
    return body


def names_in(*elements: Element) -> Iterator[str]:
    """The properties that the elements' expressions may ask for."""
    for element in (each for outer in elements for each in outer.iter()):
        for source in el.EXPRESSION.findall(" ".join([element.text or "", *element.attrib.values()])):
            yield source
            for term in el.walk(el.parse(source.strip())):
                match term:
                    case el.Name(name) | el.Call("wf:conf", (str(name),)):
                        yield name
                    case el.Call("wf:user"):
                        yield "user.name"


def _whole_number(text: str | None, scope: Scope) -> int | None:
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value := scope.text(text)) else None


class ActionReader:
    def __init__(self, library: Library, place: Place, scope: Scope, taken: set[str]) -> None:
        self._library, self._place, self._scope, self._taken = library, place, scope, taken
        self.notes: list[Note] = []

    def _find(self, path: str) -> str | None:
        found = self._library.find(path, self._place)
        if found and found.guessed:
            self.notes.append(("oozie-path-guessed", guessed(path), path))
        return found and found.file

    def _script(self, body: Element) -> str:
        if (query := body.findtext("query")) is not None:
            return query
        path = self._scope.text(body.findtext("script"))
        shipped = self._shipped(body)
        why = f"the script {path} is not in the export"
        if file := self._find(shipped.get(path, path)):
            try:
                return scrub_script(self._library.bundle.text(file), ".hql")
            except LimitError:
                raise
            except InputError as error:
                why = str(error)
        self.notes.append(("missing-code", why, path))
        return ""

    def _shipped(self, body: Element) -> dict[str, str]:
        """The path of each file that Oozie puts in the job's folder, by its name there."""
        listed = (self._scope.text(each.text).partition("#") for each in body.iterfind("file"))
        return {alias or posixpath.basename(path): path for path, _, alias in listed}

    def _files(self, body: Element) -> Json:
        """The text of those that a node can carry. The application's own lib folder is shipped unasked."""
        shipped = self._shipped(body)
        if body.tag == "pig":
            path = self._scope.text(body.findtext("script"))
            shipped.setdefault(posixpath.basename(path), path)
        program = self._scope.text(body.findtext("exec")).removeprefix("./")
        if posixpath.join(posixpath.dirname(self._place.file), "lib", program) in self._library.bundle.names:
            shipped.setdefault(program, f"lib/{program}")
        files = {name: self._find(path) for name, path in shipped.items()}
        texts = {name: carried_text(self._library.bundle, file) for name, file in files.items() if file}
        return {name: {"path": path, "text": texts.get(name)} for name, path in shipped.items()}

    def node(self, node_id: str, action: Element, body: Element, depends: tuple[Dependency, ...]) -> Node:
        code = tostring(body, "unicode") if body.tag else ""
        raw: Json = {}
        parameters = {}
        if body.tag in HIVE_TYPES:
            raw["xml"], code = code, self._script(body)
            given = dict((each.text or "").partition("=")[::2] for each in body.iterfind("param"))
            # One that shares a property's name would hide that property from the others.
            parameters = {name: value for name, value in given.items() if el.PROPERTY.fullmatch(name)}
            parameters = {name: value for name, value in parameters.items() if name not in self._taken}
        elif files := self._files(body):
            raw["files"] = files
        if lacks_password(code + str(raw)):
            self.notes.append(("secret-removed", "a password in this action was left out", body.tag))
        if action.get("retry-policy", "periodic").lower() != "periodic":
            self.notes.append(("approximated", "its retries now come at a fixed interval", "retry-policy"))
        if action.find("info") is not None:
            self.notes.append(("setting-dropped", "its SLA and its alerts are not carried over", "sla"))
        retries = _whole_number(action.get("retry-max"), self._scope)
        minutes = _whole_number(action.get("retry-interval", "10"), self._scope)
        if retries is None and action.get("retry-max"):
            self.notes.append(("setting-dropped", f"retry-max is {action.get('retry-max')}, not a number", "retry-max"))
        return Node(
            id=node_id,
            name=action.get("name", "").strip(),
            type=body.tag,
            script=Lazy(code),
            parameters=tuple(Parameter(name=name, value=value) for name, value in parameters.items()),
            depends=depends,
            retries=retries,
            retry_interval_ms=minutes * 60_000 if retries and minutes else None,
            raw=raw or None,
        )
