"""A job as a node of the ReaderOutput. Its code is its commands, one to a line, or its Hive script."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from itertools import count, takewhile
from typing import NamedTuple

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.bundle import Bundle
from lhm_tui.model import Dependency, Finding, Json, Lazy, Node, finding, stable_id
from lhm_tui.sources.azkaban.flows import Job
from lhm_tui.sources.azkaban.references import expanded, referred_to
from lhm_tui.sources.credentials import scrub
from lhm_tui.sources.passwords import lacks_password, password_names, scrub_script, without_passwords
from lhm_tui.sources.shipped import mentioned_files

STRUCTURE = ("type", "dependencies", "flow.name", "root.node", "condition")
"""What places a job in its flow, and so is never handed down."""
SPARK_OPTIONS = (
    *("master", "deploy-mode", "class", "name", "jars", "packages", "repositories", "py-files", "files", "archives"),
    *("driver-memory", "driver-cores", "driver-java-options", "driver-class-path", "driver-library-path"),
    *("executor-memory", "executor-cores", "num-executors", "queue", "properties-file"),
)
INLINE_QUERY = re.compile(r"hive\.query(\.\d+)?")
_PROCESS = r"env\..+|working\.dir"
_JVM = r"classpath|global\.classpaths|(global\.)?jvm\.args|Xm[sx]|hadoop-inject\..+"
_JAVA = rf"{_PROCESS}|{_JVM}|(java|job)\.class|main\.args"
# The properties that each type reads.
_SETTINGS = {
    "command": _PROCESS,
    "hadoopshell": _PROCESS,
    "javaprocess": _JAVA,
    "java": _JAVA,
    "hadoopjava": _JAVA,
    "hive": r"hivevar\..+|hiveconf\..+|hadoop-inject\..+|hive\.query.*|hive\.script",
    "pig": rf"{_PROCESS}|pig\.script|param\..+|hadoop-inject\..+",
    "spark": rf"{'|'.join(SPARK_OPTIONS)}|execution-jar|params|conf\..+|flag\..+|env\..+",
    "noop": "",
    "flow": "",
}
_SERVICES = re.compile(r"(failure|success|notify)\.emails|job\.notification\..+|user\.to\.proxy")


class ReadJob(NamedTuple):
    node: Node
    used: dict[str, str]
    """The properties that it refers to."""
    services: list[str]
    """Settings that ask something of Azkaban itself."""
    findings: list[Finding]


def _commands(values: Mapping[str, str]) -> list[str]:
    """Azkaban stops at the first gap in the numbers."""
    keys = takewhile(values.__contains__, (f"command.{number}" if number else "command" for number in count()))
    return [values[key] for key in keys]


def _hive_script(bundle: Bundle, job: Job, values: Mapping[str, str]) -> str:
    if inline := [values[key] for key in sorted(values) if INLINE_QUERY.fullmatch(key)]:
        return "\n".join(inline)
    path = expanded(values.get("hive.script") or values.get("hive.query.file", ""), {"working.dir": ".", **values})
    if (name := posixpath.normpath(posixpath.join(job.folder, path))) not in bundle.names:
        raise InputError(f"the script {path} is not in the export" if path else "it names no hive.script")
    return scrub_script(bundle.text(name), ".hql")


def _notes(job: Job, values: Mapping[str, str], commands: list[str]) -> Iterator[tuple[str, str, str]]:
    if unrun := [key for key in job.own if re.fullmatch(r"command\.\d+", key) and int(key[8:]) >= len(commands)]:
        yield (
            "azkaban-command-gap",
            f"Azkaban never ran {', '.join(unrun)}, which follows a gap in the numbers",
            "command",
        )
    if values.get("job.succeed.on.failure", "").lower() == "true":
        yield "behaviour-lost", "the flow went on when this job failed; DataWorks will stop", "job.succeed.on.failure"


def _whole_number(values: Mapping[str, str], key: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,12}", text := expanded(values.get(key, ""), values)) else None


def read_job(bundle: Bundle, job: Job, handed: Mapping[str, str], workflow_id: str) -> ReadJob:
    """What an embedding flow has `handed` down beats the properties files, as it does since Azkaban 3."""
    values = {**job.inherited, **handed, **job.own}
    node_id, kind = stable_id(workflow_id, job.name), job.type.lower()
    keys = re.compile(_SETTINGS.get(kind, ""))
    settings = {key: values[key] for key in values if keys.fullmatch(key)}
    commands = _commands(values) if kind in ("command", "hadoopshell") or kind not in _SETTINGS else []
    code = "\n".join(scrub_script(each).replace("\n", "\\\n") for each in commands)
    notes = list(_notes(job, values, commands))
    if kind == "hive":
        try:
            code = _hive_script(bundle, job, values)
        except LimitError:
            raise
        except InputError as error:
            notes.append(("missing-code", str(error), values.get("hive.script", "")))
    texts = [*commands, *settings.values()]
    used = without_passwords(
        {name: values[name] for name in referred_to(texts, values) if name in values}, password_names(texts)
    )
    raw: Json = {"settings": scrub(settings if kind in _SETTINGS else job.own)}
    if kind != "hive" and (files := mentioned_files(bundle, job.folder, (expanded(each, values) for each in texts))):
        raw["files"] = files
    raw |= {key: value for key, value in (("condition", job.own.get("condition")), ("inside", job.inside)) if value}
    if lacks_password(f"{code}{used}{raw}"):
        notes.append(("secret-removed", "a password in this job was left out", job.type))
    retries = _whole_number(values, "retries")
    if retries is None and values.get("retries"):
        notes.append(("setting-dropped", f"retries is {values['retries']}, which is not a number", "retries"))
    node = Node(
        id=node_id,
        name=job.name,
        type=job.type,
        script=Lazy(code),
        retries=retries,
        retry_interval_ms=_whole_number(values, "retry.backoff") if retries else None,
        depends=tuple(Dependency(output=stable_id(workflow_id, name), label=name) for name in job.after),
        raw=raw,
    )
    findings = [
        finding(
            code, message, workflow=workflow_id, node=node_id, subject=subject, field="code" * (code == "missing-code")
        )
        for code, message, subject in notes
    ]
    return ReadJob(node, used, [key for key in values if _SERVICES.fullmatch(key) and values[key]], findings)
