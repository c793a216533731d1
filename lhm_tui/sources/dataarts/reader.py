"""A DataArts export as an estate: the hand-made package, and the console's one-job and batch exports."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from lhm_tui.errors import InputError
from lhm_tui.fields import PARAM
from lhm_tui.files.bundle import Bundle
from lhm_tui.model import (
    Asset,
    Dependency,
    DependencyType,
    Estate,
    Finding,
    Json,
    Node,
    Parameter,
    Progress,
    Severity,
    Workflow,
    finding,
    stable_id,
)
from lhm_tui.sources.dataarts.export import SHAPE_FAULTS, Export, looks_like_job, problem_of, stem
from lhm_tui.sources.dataarts.read_node import NodeReader, Report
from lhm_tui.sources.dataarts.read_schedule import LONG_INTERVALS, trigger_of, unknown_periods, upstreams_of
from lhm_tui.sources.dataarts.redact import redacted
from lhm_tui.sources.dataarts.scanner import may_hold_expression
from lhm_tui.sources.dataarts.spelling import (
    ENGINE,
    as_text,
    flag,
    is_set,
    listed,
    marked_sensitive,
    pairs,
    section,
    whole,
)
from lhm_tui.sources.sniffing import head
from lhm_tui.text import some

_FILES_TRIED = 20
_BASIC_KEYS = ("instanceTimeout", "priority", "executeUser", "agency", "encrypt")
_CRON_KEYS = ("concurrent", "isSkipSelfDepJob", "calendarScheduling", "monitorObsPath")


class _Entry(NamedTuple):
    """A job before it is read, since each needs the ids of all."""

    file: str
    name: str
    folder: str = ""
    packed: bytes = b""
    """Its JSON, which takes a tenth of the memory of the parsed form."""
    problem: str = ""

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}".lstrip("/")


def recognises(bundle: Bundle) -> bool:
    try:
        files = bundle.ending(".job")[:_FILES_TRIED] or bundle.ending(".json")[:_FILES_TRIED]
        projects = bundle.ending("project.json")[:_FILES_TRIED]
        return any(looks_like_job(head(bundle.read(file))) for file in files) or any(
            b"dataartsworkspace" in head(bundle.read(file)).lower() for file in projects
        )
    except InputError:
        return bool(bundle.ending(".script"))


def _entries(bundle: Bundle, file: str) -> list[_Entry]:
    try:
        document = bundle.json(file)
        jobs = document.get("jobs", document) if isinstance(document, dict) else document
        found = []
        for job in map(section, listed(jobs) or [{}]):
            if "nodes" not in job and "name" not in job:
                raise ValueError("it has no name and no nodes, so it is not a DataArts job")
            folder = "/".join(filter(None, as_text(job.get("directory")).strip().split("/")))
            name = as_text(job.get("name")).strip() or stem(file)
            found.append(_Entry(file, name, folder, orjson.dumps(job, option=orjson.OPT_SORT_KEYS)))
    except (InputError, *SHAPE_FAULTS) as error:
        return [_Entry(file, stem(file), problem=problem_of(file, error, bundle))]
    return found


def _nodes(job: Json, entry: _Entry, reader: NodeReader, owner: str, report: Report) -> Iterator[Node]:
    documents = [section(each) for each in listed(job.get("nodes"))]
    names = [as_text(each.get("name")).strip() or f"node_{place}" for place, each in enumerate(documents, 1)]
    ids = {name: stable_id(ENGINE, entry.path, name) for name in names}
    edges = {name: Dependency(output=node_id, label=name) for name, node_id in ids.items()}
    run_mode = "Skip" if flag(job.get("emptyRunningJob")) else "Normal"
    seen = set()
    for place, (name, node) in enumerate(zip(names, documents, strict=True)):
        node_id = ids[name]
        if name in seen:
            node_id = stable_id(node_id, str(place))
            report("dependency-lost", f"two nodes are named {name}; others wait for the first only", node=node_id)
        seen.add(name)
        before = [
            *listed(node.get("preNodeName")),
            *(section(each).get("preNodeName") for each in listed(node.get("conditions"))),
        ]
        upstreams = dict.fromkeys([str(each).strip() for each in before if each])
        for absent in [each for each in upstreams if each not in edges]:
            report("dependency-lost", f"it waits for {absent}, which is not in its job", node=node_id, subject=absent)
        depends = [edges[each] for each in upstreams if each in edges]
        yield reader.read(node, id=node_id, name=name, depends=tuple(depends), owner=owner, run_mode=run_mode)


def _parameters(job: Json, report: Report) -> tuple[Parameter, ...]:
    given = {name: as_text(value) for name, value in pairs(job.get("params")).items()}
    masked = {each.get("name") if isinstance(each, dict) else each for each in listed(job.get("maskedParams"))}
    values = redacted(given, {*marked_sensitive(job.get("params")), *map(str, masked)})
    for name in (name for name in given if given[name] != values[name]):
        message = f"the value of {name} is a secret"
        report("secret-removed", message, subject=name, field=PARAM + name, severity=Severity.ERROR)
    for each in listed(job.get("params")):
        if each.get("type") == "constants" and may_hold_expression(as_text(each.get("value"))):
            message = f"{each.get('name')} is marked as a constant, and is still read as an expression"
            report("key-guessed", message, subject="constants")
    return tuple(Parameter(name=name, value=value) for name, value in values.items())


def _workflow(entry: _Entry, export: Export, ids: dict[str, str], used_cdm: set[str]) -> Workflow:
    findings: list[Finding] = []

    def report(code: str, message: str, **others: Any) -> None:
        findings.append(finding(code, message, workflow=ids[entry.name], **others))

    job = orjson.loads(entry.packed)
    basic, schedule = section(job.get("basicConfig")), section(job.get("schedule"))
    cron = section(schedule.get("cron"))
    trigger = trigger_of(job, schedule, cron)
    # A job that was switched to manual keeps the cron it once had, which then means nothing.
    cron = cron if trigger.type == "Scheduler" else {}
    upstreams = upstreams_of(cron)
    depends = [Dependency(type=DependencyType.PREVIOUS_SELF.value)] if flag(cron.get("dependPrePeriod")) else []
    for each in upstreams:
        label = f"{each.workspace}:{each.job}" if each.workspace else each.job
        kind = DependencyType.PREVIOUS_OTHER if each.cycles_back else DependencyType.NORMAL
        depends.append(Dependency(output=ids.get(label) or stable_id(ENGINE, label), type=kind.value, label=label))
    for period in unknown_periods(cron) if upstreams else ():
        report("setting-unknown", f"its dependPeriod is {period}, and it now waits for the same cycle", subject=period)

    settings = {key: basic.get(key) for key in _BASIC_KEYS} | {key: cron.get(key) for key in _CRON_KEYS}
    settings["requireManualConfirmBeforeExecute"] = schedule.get("requireManualConfirmBeforeExecute")
    raw = {key: value for key, value in settings.items() if is_set(value)}
    if whole(schedule.get("scheduleOffset"), "scheduleOffset") not in (None, 1):
        raw["scheduleOffset"] = schedule["scheduleOffset"]
    if (interval := as_text(cron.get("intervalType")).strip().lower()) in LONG_INTERVALS:
        raw["intervalType"] = interval
    if upstreams:
        raw["upstreams"] = [each._asdict() for each in upstreams]
    if trigger.type == "Custom":
        raw["event"] = section(schedule.get("event"))

    owner = as_text(basic.get("owner"))
    reader = NodeReader(export, entry.file, ids, report)
    nodes = tuple(_nodes(job, entry, reader, owner, report))
    used_cdm.update(reader.cdm_names)
    parameters = _parameters(job, report)
    return Workflow(
        id=ids[entry.name],
        name=entry.name,
        folder=entry.folder,
        kind="ManualWorkflow" if trigger.type == "Manual" else "CycleWorkflow",
        nodes=nodes,
        parameters=parameters,
        depends=tuple(dict.fromkeys(depends)),
        owner=owner,
        description=as_text(job.get("description") or basic.get("jobDescription")),
        trigger=trigger,
        raw=raw or None,
        source_id=as_text(job.get("id")),
        findings=tuple(findings),
    )


def _unreadable(entry: _Entry, workflow_id: str, problem: str) -> Workflow:
    """It keeps its place, so that the jobs that wait for it are held back with it."""
    found = finding("unreadable-file", problem, workflow=workflow_id, subject=entry.file)
    return Workflow(id=workflow_id, name=entry.name, folder=entry.folder, findings=(found,))


def _cdm_findings(export: Export, used: set[str]) -> Iterator[Finding]:
    idle = []
    for name, jobs in export.cdm_jobs.items():
        if name not in used and any(job.scheduled for job in jobs):
            yield finding(
                "cdm-own-schedule", f"the CDM job {name} runs on its own schedule, and no job calls it", subject=name
            )
        elif name not in used:
            idle.append(name)
    if idle:
        yield finding("cdm-job-unused", f"no job calls {some(idle)}")


def _data_sources(export: Export, workflows: dict[str, Workflow]) -> tuple[Asset, ...]:
    types = {link.name: link.connector for link in sorted(export.cdm_links())}
    sources = (node.datasource for workflow in workflows.values() for node in workflow.nodes if node.datasource)
    types |= {each.name: each.type for each in sources}
    return tuple(Asset(name=name, type=kind) for name, kind in sorted(types.items()) if name)


def _shared(export: Export, workflows: dict[str, Workflow]) -> Json:
    """Each resource's files, and the links that reach more than one database or bucket."""
    files = {name: [each.location, *export.resource_needs.get(name, ())] for name, each in export.resources.items()}
    reached = {(link.name, link.place) for link in export.cdm_links()}
    reached |= {
        (node.datasource.name, node.database) for job in workflows.values() for node in job.nodes if node.datasource
    }
    places = Counter(name for name, place in reached if place)
    return {"resources": files, "wide_links": sorted(name for name, count in places.items() if count > 1)}


def read(bundle: Bundle, progress: Progress) -> Estate:
    export = Export(bundle, progress)
    if not export.job_files:
        raise InputError(f"{bundle.path}: no .job file in it; unpack the console's export of the jobs into jobs/jobs/")
    entries: dict[str, _Entry] = {}
    rivals: dict[str, str] = {}
    for entry in (entry for file in export.job_files for entry in _entries(bundle, file)):
        if (first := entries.setdefault(entry.name, entry)).packed != entry.packed:
            rivals[entry.name] = f"{first.file} and {entry.file} hold different versions of it; the first is used"
    ids = {name: stable_id(ENGINE, entry.path) for name, entry in entries.items()}

    workflows: dict[str, Workflow] = {}
    used_cdm: set[str] = set()
    for done, entry in enumerate(sorted(entries.values(), key=lambda each: each.path)):
        progress("Reading jobs", done, len(entries))
        key, problem = ids[entry.name], entry.problem
        try:
            workflow = _unreadable(entry, key, problem) if problem else _workflow(entry, export, ids, used_cdm)
        except SHAPE_FAULTS as error:
            workflow = _unreadable(entry, key, problem_of(entry.file, error, bundle))
        if entry.name in rivals:
            rival = finding("ambiguous-copy", rivals[entry.name], workflow=key, subject=entry.name)
            workflow = replace(workflow, findings=(*workflow.findings, rival))
        workflows[key] = workflow

    return Estate(
        name=export.name or bundle.path.stem,
        engine=ENGINE,
        workflows=workflows,
        resources=tuple(export.resources.values()),
        datasources=_data_sources(export, workflows),
        findings=(*export.findings, *_cdm_findings(export, used_cdm)),
        raw=_shared(export, workflows),
    )
