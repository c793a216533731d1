"""The Spec documents of an export, each with the code and properties that lie beside it."""

import posixpath
import re
from collections import defaultdict
from functools import cache, partial
from typing import Any, NamedTuple

from lhm_tui.files.bundle import Bundle
from lhm_tui.files.markup import parse_yaml
from lhm_tui.model import Json, Lazy
from lhm_tui.package.spec.references import normalised
from lhm_tui.package.spec.shape import as_object, as_objects
from lhm_tui.sources.dataworks import SUFFIXES
from lhm_tui.sources.properties import read_properties

PLACEHOLDER = re.compile(r"\$\{(projectIdentifier|(?:spec|script)\.[\w.]+)\}")
_PROPERTIES = "dataworks.properties"
_SPEC_SUFFIX = re.compile(r"(\.spec)?\.(json|ya?ml)$", re.IGNORECASE)


class Document(NamedTuple):
    file: str
    root: Json

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.file)

    @property
    def kind(self) -> str:
        return str(self.root.get("kind"))

    @property
    def spec(self) -> Json:
        spec: Json = self.root["spec"]
        return spec


def stem(file: str) -> str:
    return _SPEC_SUFFIX.sub("", posixpath.basename(file))


def folders_above(file: str) -> list[str]:
    """Nearest first, down to the export's own."""
    parts = file.split("/")[:-1]
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def _is_spec(document: Any) -> bool:
    if not isinstance(document, dict) or "apiVersion" in document:
        return False
    return "spec" in document or ("kind" in document and not document.keys().isdisjoint(("nodes", "workflows")))


def _filled(value: Any, properties: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(each, properties) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, properties) for each in value]
    return PLACEHOLDER.sub(lambda found: properties.get(found[1], found[0]), value) if isinstance(value, str) else value


class SpecFiles:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        # The files that could hold code: by folder, and by their path without its extension.
        self._in_folder: defaultdict[str, list[str]] = defaultdict(list)
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)
        for name in bundle.names:
            if not name.lower().endswith((".properties", ".md")):
                self._in_folder[posixpath.dirname(name)].append(name)
                self._by_stem[posixpath.splitext(name)[0]].append(name)
        self._read_properties = cache(partial(read_properties, bundle))
        self.code: set[str] = set()
        """The files that turned out to hold a node's code."""

    def documents(self, file: str) -> list[Document]:
        """None if the file holds something else."""
        bundle = self._bundle
        is_json = file.lower().endswith(".json")
        parsed = bundle.json(file) if is_json else parse_yaml(bundle.read(file), bundle.where(file))
        roots = [normalised(each) for each in (parsed if isinstance(parsed, list) else [parsed]) if _is_spec(each)]
        for root in roots:
            if root.get("kind") == "Node":
                self._add_sibling_code(file, root["spec"])
        properties = self._properties(file) if roots else {}
        return [Document(file, _filled(root, properties) if properties else root) for root in roots]

    def _properties(self, file: str) -> dict[str, str]:
        names = (posixpath.join(folder, _PROPERTIES) for folder in reversed(folders_above(file)))
        found = (self._read_properties(name) for name in names if name in self._bundle.names)
        merged = {key: value for properties in found for key, value in properties.items()}
        # Only code can make use of a blank. For a name or a schedule it is a line that nobody filled in.
        return {key: value for key, value in merged.items() if value or key.startswith("script.")}

    def _add_sibling_code(self, file: str, spec: Json) -> None:
        """The file named like the Spec, or else the only other one in the node's own folder."""
        nodes = spec["nodes"] = as_objects(spec.get("nodes"), "nodes")
        folder = posixpath.dirname(file)
        stems = {posixpath.join(folder, each) for each in (stem(file), *(str(node.get("name")) for node in nodes))}
        found = [name for each in stems for name in self._by_stem.get(each, ()) if name != file]
        if not found and len(beside := self._in_folder[folder]) == 2:
            found = [name for name in beside if not name.lower().endswith(SUFFIXES)]
        if len(nodes) == len(found) == 1:
            script = nodes[0]["script"] = as_object(nodes[0].get("script"), "script")
            script["content"] = self._bundle.text(found[0]) or script.get("content")
            self.code.add(found[0])

    def code_at(self, file: str, script: Json) -> Lazy[str] | None:
        """The file that `script.path` names, seen from the Spec's folder or one above it."""
        path = str(script.get("path") or "").strip("/")
        beside = posixpath.join(posixpath.dirname(file), posixpath.basename(path))
        for name in (*(posixpath.join(folder, path) for folder in folders_above(file)), beside):
            if name in self._bundle.names and name != file:
                self.code.add(name)
                return Lazy(self._bundle.text(name))
        return None
