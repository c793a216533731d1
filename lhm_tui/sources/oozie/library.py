"""The files of an export, and which of them an HDFS path means."""

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.bundle import Bundle
from lhm_tui.files.markup import parse_xml
from lhm_tui.model import Finding, Progress, finding
from lhm_tui.sources.passwords import password_names, without_passwords
from lhm_tui.sources.properties import read_properties
from lhm_tui.sources.sniffing import head

WORKFLOW, COORDINATOR, BUNDLE, DATASETS = "workflow-app", "coordinator-app", "bundle-app", "datasets"
_PROPERTIES = ".properties"
_DEFAULT_NAMES = {WORKFLOW: "workflow.xml", COORDINATOR: "coordinator.xml", BUNDLE: "bundle.xml"}
# Projects often keep what goes to HDFS in a subfolder, beside the properties.
_APP_FOLDERS = ("hdfs", "app")
_APP_FOLDER = re.compile(f"/(?:{'|'.join(_APP_FOLDERS)})/(?=[^/]+$)")
_OOZIES_OWN = re.compile(rb"<(?:\w+:)?(?:(?:workflow|coordinator|bundle)-app|datasets)[\s/>]")
_OUR_ROOTS = re.compile(_OOZIES_OWN.pattern + rb"|<configuration[\s/>]")
_HOST = re.compile(r"^(?:\w+://[^/]*|\$\{[^}]*\}(?=/))")


class Place(NamedTuple):
    file: str
    """Its name in the export."""
    remote: str = ""
    """Its path in HDFS, where that is known."""
    guessed: bool = False
    written: str = ""
    """The path as whatever starts it gives it."""


def pairs(holder: Element | None) -> dict[str, str]:
    """The properties of a `configuration` or `parameters` element. A parameter with no default has no `value`."""
    return {
        (each.findtext("name") or "").strip(): value.strip()
        for each in (() if holder is None else holder.iterfind("property"))
        if (value := each.findtext("value")) is not None
    }


def guessed(path: str) -> str:
    return f"no file matches {path}, so the only one that could be meant was taken for it"


def without_host(path: str) -> str:
    return posixpath.normpath(re.sub("/+", "/", _HOST.sub("", path.strip())))


def _tails(path: str) -> list[str]:
    """Longest first."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


class Library:
    def __init__(self, bundle: Bundle, progress: Progress) -> None:
        self.bundle = bundle
        self.roots: dict[str, Element] = {}
        self.properties: dict[str, dict[str, str]] = {}
        """Properties files, and XML files that hold a configuration."""
        self.findings: list[Finding] = []
        self.passwords: set[str] = set()
        names = bundle.ending(".xml", ".properties")
        for done, name in enumerate(names):
            progress("Reading Oozie files", done, len(names))
            self._load(name)
        self.properties = {name: without_passwords(each, self.passwords) for name, each in self.properties.items()}
        self._by_tail: defaultdict[str, list[str]] = defaultdict(list)
        for name in sorted(bundle.names):
            for tail in {*_tails(name), *_tails(_APP_FOLDER.sub("/", name))}:
                self._by_tail[tail].append(name)
        self._by_folder: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for name, root in self.roots.items():
            self._by_folder[posixpath.dirname(name), root.tag].append(name)
        for name in bundle.ending(_PROPERTIES):
            if name in self.properties:
                self._by_folder[posixpath.dirname(name), _PROPERTIES].append(name)

    def _load(self, name: str) -> None:
        is_xml = name.lower().endswith(".xml")
        data = b""
        try:
            if not is_xml:
                self.properties[name] = read_properties(self.bundle, name)
                return
            data = self.bundle.read(name)
            # Other XML, such as a pom or a job's own data, is none of ours.
            if not _OUR_ROOTS.search(head(data)):
                return
            root = parse_xml(data.lstrip(), self.bundle.where(name))
        except LimitError:
            raise
        except InputError as error:
            if not data or name.endswith("config-default.xml") or _OOZIES_OWN.search(head(data)):
                self.findings.append(finding("unreadable-file", str(error), subject=name))
            return
        if root.tag == "configuration":
            self.properties[name] = pairs(root)
        else:
            self.roots[name] = root
            for element in root.iter():
                element.tail = None  # Indentation, which would be a tenth of the memory.
            self.passwords |= password_names([data.decode(errors="replace")])

    def files(self, kind: str) -> list[str]:
        """Those with the usual name come first, and so give their workflow its plain name."""
        names = (name for name, root in self.roots.items() if root.tag == kind)
        return sorted(names, key=lambda name: (posixpath.basename(name) != _DEFAULT_NAMES[kind], name))

    def beside(self, file: str, name: str) -> dict[str, str]:
        return self.properties.get(posixpath.join(posixpath.dirname(file), name), {})

    def nearest_properties(self, file: str) -> dict[str, str]:
        """job.properties, or else the only properties file, in the file's application."""
        for folder in (posixpath.dirname(file), posixpath.dirname(posixpath.dirname(file))):
            found = self._by_folder.get((folder, _PROPERTIES), [])
            if len(named := [name for name in found if posixpath.basename(name) == "job.properties"] or found) == 1:
                return self.properties[named[0]]
            if posixpath.basename(folder) not in _APP_FOLDERS:
                break
        return {}

    def find(self, path: str, origin: Place, kind: str = "") -> Place | None:
        """The file that `origin` means by `path`. With `kind`, an XML file of that root, whose folder will do too."""
        remote = without_host(path)
        if kind in _DEFAULT_NAMES and not remote.lower().endswith(".xml"):
            remote = posixpath.join(remote, _DEFAULT_NAMES[kind])
        folder = posixpath.dirname(origin.file)

        def fits(name: str) -> bool:
            if kind:
                return name in self.roots and self.roots[name].tag == kind
            return name in self.bundle.names

        relative = remote
        if remote.startswith("/") and origin.remote.startswith("/"):
            relative = posixpath.relpath(remote, posixpath.dirname(origin.remote))
        if fits(nearby := posixpath.normpath(posixpath.join(folder, relative))):
            return Place(
                nearby, posixpath.normpath(posixpath.join(posixpath.dirname(origin.remote), remote)), written=path
            )
        for tail in _tails(remote):
            if tail in _DEFAULT_NAMES.values():
                break
            found = [name for name in self._by_tail.get(tail, ()) if fits(name) and name != origin.file]
            closest = [name for name in found if posixpath.dirname(name) == folder] or found
            if closest:
                # A script's bare name says too little: another application may have its own of that name.
                is_guess = "/" not in tail and posixpath.dirname(closest[0]) != folder
                return Place(closest[0], remote, is_guess, path) if len(closest) == 1 else None
        return None

    def neighbour(self, path: str, origin: Place, kind: str) -> Place | None:
        """For a path that matches nothing: the one file of its kind in the same folder, or else in a usual one."""
        remote = without_host(path)
        if not remote.lower().endswith(".xml"):
            remote = posixpath.join(remote, _DEFAULT_NAMES[kind])
        folder = posixpath.dirname(origin.file)
        for each in (folder, *(posixpath.join(folder, name) for name in _APP_FOLDERS), posixpath.dirname(folder)):
            found = self._by_folder.get((each, kind), [])
            named = [name for name in found if posixpath.basename(name) == posixpath.basename(remote)] or found
            if len(named) == 1:
                return Place(named[0], remote, guessed=True, written=path)
        return None
