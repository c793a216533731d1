"""The files of an export other than its jobs, found by their extension and known by the name inside them."""

import base64
import re
from collections import defaultdict
from collections.abc import Callable
from posixpath import commonpath
from typing import NamedTuple

import orjson
import pyjson5

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files import documents
from lhm_tui.files.bundle import Bundle
from lhm_tui.model import Asset, Finding, Json, Progress, Severity, finding
from lhm_tui.sources.dataarts.redact import redacted
from lhm_tui.sources.dataarts.spelling import as_text, flag, listed, pairs, section

SHAPE_FAULTS = (ValueError, TypeError, KeyError, AttributeError)
"""What reading JSON of another shape than expected raises."""

_SWAP_J_AND_L = str.maketrans("JL", "LJ")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe)?\s*(?:\[\s*)?\{")
_SCRIPT_MARK = re.compile(rb'^\s*\{(?:[^\n]*|[^{}]*)"content"\s*:', re.MULTILINE)
_JOB_MARKS = re.compile(rb'"(processType|process_type|preNodeName|pre_node_names)"')


class Script(NamedTuple):
    file: str
    content: str = ""
    connection: str = ""
    database: str = ""
    version: str = ""
    problem: str = ""


class CdmLink(NamedTuple):
    name: str
    connector: str
    place: str
    """The database, schema or bucket that one job reaches through it."""


class CdmJob(NamedTuple):
    file: str
    content: str
    """Its settings as JSON, without the export's nesting."""
    links: tuple[CdmLink, ...]
    scheduled: bool


def stem(file: str) -> str:
    return file.rpartition("/")[2].rpartition(".")[0]


def _opens_as_json(data: bytes) -> bool:
    return bool(_JSON_START.match(data))


def looks_like_job(data: bytes) -> bool:
    """Azkaban's files end in .job too, and are not JSON."""
    return _opens_as_json(data) and bool(_JOB_MARKS.search(data))


def problem_of(file: str, error: Exception, bundle: Bundle) -> str:
    """Names the file within the export, so that a finding is the same wherever the export lies."""
    if isinstance(error, LimitError):
        raise error
    if isinstance(error, InputError):
        return f"{file}: {str(error).removeprefix(bundle.where(file) + ': ')}"
    return f"{file}: {error if type(error) is ValueError else 'it does not have the shape of a DataArts file'}"


def nearest[T](candidates: list[T], file: str) -> list[T]:
    """A batch export gives each job its own copy of a script. More than one result means that they differ."""
    if len(candidates) < 2:
        return candidates
    by_closeness: defaultdict[int, dict[str, T]] = defaultdict(dict)
    for each in candidates:
        by_closeness[len(commonpath([each.file, file]))].setdefault(each.content, each)  # type: ignore[attr-defined]
    return list(by_closeness[max(by_closeness)].values())


def _extended(values: Json) -> Json:
    """Settings that CDM packs as base64 with two letters swapped."""
    packed = (values.get("extended-configs") or values.get("extended_configs") or {}).get("value")
    if not packed:
        return {}
    for spelling in (packed.translate(_SWAP_J_AND_L), packed):
        try:
            return dict(orjson.loads(base64.b64decode(spelling)))
        except ValueError, TypeError:
            continue
    return {"extendedFields": packed}


def _settings(values: Json | None) -> Json:
    found = _extended(values or {})
    for group in listed((values or {}).get("configs")):
        for name, value in pairs(group.get("inputs")).items():
            if value is not None and value != "":
                found[name.partition(".")[2] or name] = value
    return found


def cdm_job(document: Json, file: str) -> CdmJob:
    job = {key.replace("_", "-"): value for key, value in document.items()}
    flat = {"name": job["name"], "type": job.get("job-type") or "NORMAL_JOB"}
    links = []
    for side in ("from", "to"):
        connector = str(job.get(f"{side}-connector-name") or "").removesuffix("-connector")
        link = {"link": str(job.get(f"{side}-link-name") or ""), "connector": connector}
        flat[side] = link | redacted(_settings(job.get(f"{side}-config-values"))) | link
        place = flat[side].get("database") or flat[side].get("schemaName") or flat[side].get("bucketName")
        links.append(CdmLink(link["link"], connector, as_text(place).lower()))
    flat["driver"] = redacted(_settings(job.get("driver-config-values")))
    content = orjson.dumps(flat, option=orjson.OPT_INDENT_2).decode()
    return CdmJob(file, content, tuple(links), flag(flat["driver"].get("isSchedulerJob")))


class Export:
    def __init__(self, bundle: Bundle, progress: Progress) -> None:
        self._bundle = bundle
        self.name = ""
        self.job_files = bundle.ending(".job")
        self.scripts: defaultdict[str, list[Script]] = defaultdict(list)
        self.cdm_jobs: defaultdict[str, list[CdmJob]] = defaultdict(list)
        self.resources: dict[str, Asset] = {}
        self.resource_needs: dict[str, list[str]] = {}
        self.findings: list[Finding] = []

        scripts = bundle.ending(".script")
        for done, file in enumerate(scripts):
            if done % 500 == 0:
                progress("Reading scripts", done, len(scripts))
            self._add_script(file)
        for file in bundle.ending(".resource"):
            self._guarded(self._add_resource, file)
        for file in bundle.ending(".json"):
            self._guarded(self._add_json, file)
        for file in bundle.ending(".zip"):
            message = f"{file} is a zip inside the export, and was not read; unpack it if it holds jobs or scripts"
            self.findings.append(finding("unreadable-file", message, subject=file, severity=Severity.WARNING))

    def cdm_links(self) -> set[CdmLink]:
        return {link for jobs in self.cdm_jobs.values() for job in jobs for link in job.links}

    def _guarded(self, add: Callable[[str], None], file: str) -> None:
        try:
            add(file)
        except (InputError, *SHAPE_FAULTS) as error:
            self.findings.append(finding("unreadable-file", problem_of(file, error, self._bundle), subject=file))

    def _add_script(self, file: str) -> None:
        name = stem(file)
        try:
            data = self._bundle.read(file)
            if not _opens_as_json(data) and not _SCRIPT_MARK.search(data):
                # The console sometimes writes a script's text and nothing else.
                script = Script(file, documents.decode(data, self._bundle.where(file)))
            else:
                found = section(documents.parse_json(data, self._bundle.where(file)))
                name = str(found.get("name") or name).strip()
                texts = (as_text(found.get(key)) for key in ("content", "connectionName", "database", "version"))
                script = Script(file, *texts)
        except (InputError, *SHAPE_FAULTS) as error:
            script = Script(file, problem=problem_of(file, error, self._bundle))
        self.scripts[name].append(script)

    def _add_resource(self, file: str) -> None:
        found = section(self._bundle.json(file))
        name = str(found.get("name") or stem(file))
        location, description = as_text(found.get("location")), as_text(found.get("desc"))
        self.resources[name] = Asset(
            name=name, type=as_text(found.get("type")), location=location, description=description
        )
        packages = [each["location"] for each in listed(found.get("dependPackages"))]
        self.resource_needs[name] = [str(each) for each in packages or listed(found.get("dependFiles"))]

    def _add_json(self, file: str) -> None:
        data = self._bundle.read(file)
        if looks_like_job(data):
            self.job_files.append(file)
        elif file.lower().rpartition("/")[2] == "project.json":
            self._add_project(self._bundle.text(file))
        elif b"link" in data or "cdms" in file.lower().split("/"):
            document = documents.parse_json(data, self._bundle.where(file))
            jobs = document.get("jobs", document) if isinstance(document, dict) else document
            for job in listed(jobs):
                if "name" in job:
                    self.cdm_jobs[str(job["name"]).strip()].append(cdm_job(job, file))

    def _add_project(self, text: str) -> None:
        """The one file that is typed by hand, so it may have comments."""
        try:
            document = pyjson5.decode(text)
        except pyjson5.Json5Exception:
            raise ValueError("not valid JSON") from None
        project = {key.lower(): as_text(value) for key, value in document.items()}
        self.name = project.get("dataartsworkspacename", "")
