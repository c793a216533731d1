"""DataArts' script, Spark and HTTP nodes."""

import re
import shlex

from lhm_tui.convert import marks, nodes, shell, targets
from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.nodes import SparkJob
from lhm_tui.convert.task import Task
from lhm_tui.fields import parameter_values
from lhm_tui.model import Node, Severity
from lhm_tui.model.node_types import node_type
from lhm_tui.sources.dataarts import comments
from lhm_tui.sources.dataarts.read_node import assignments
from lhm_tui.sources.dataarts.settings import Settings
from lhm_tui.sources.dataarts.spelling import as_text

# They say where in Huawei Cloud a node runs, or what it is called there.
_PLACEMENT = ("clusterName", "jobName", "queueName", "agentName", "resourceType", "scriptName", "scriptVersion", "host")
_READS_ARGUMENTS = re.compile(r"\$\{?[1-9@*#]|\bgetopts?\b|\bargv\b|\bargparse\b")
_CLASS_NAME = re.compile(r"(?:[a-z_]\w*\.)+[A-Z]\w*", re.ASCII)
_OPTION = re.compile(r"([^\s:=]+)\s*[:=\s]?\s*(.*)", re.DOTALL)


def _lines(text: str, separators: str = "\n") -> list[str]:
    return [line.strip() for line in re.split(f"[{separators}]", text) if line.strip()]


def _words(text: str) -> list[str]:
    if not any(mark in text for mark in "'\"\\"):
        return text.split()
    try:
        return shlex.split(text)
    except ValueError:
        raise Unsupported("its arguments have a quote that is not closed") from None


def _script_settings(task: Task) -> Settings:
    if "settings" not in task.raw or task.code.startswith("{"):
        # It was read as a node without a script, and the operator has changed its type.
        nodes.require_code(task.source)
    return Settings(task, task.raw.get("settings", {}))


def sql(task: Task) -> Node:
    source = task.source
    _script_settings(task).report_unread(_PLACEMENT)
    link = source.datasource
    if link and link.name in task.job.raw["wide_links"] and (whole := task.rules.link(link.name)):
        key = f"{link.name}.{source.database}"
        if source.database and task.rules.link(link.name, source.database) is whole:
            message = (
                f"{link.name} reaches several databases, which would all become {whole.datasource.name}; map {key}"
            )
            task.report("unmapped-link", message, key, "datasource", Severity.WARNING)
    return nodes.sql(
        task,
        comments.code_of(task, comments.SQL),
        dialect=source.dialect,
        database=task.text(source.database),
        link=task.text(link.name) if link else "",
        link_type=link.type if link else "",
        default="ODPS_SQL",
    )


def _host_arguments(task: Task, settings: Settings) -> list[str]:
    """The user guide passes words by position. The SDK describes key=value lines, which were read as parameters."""
    host = as_text(settings.take("host"))
    task.report(
        "ran-on-host", f"it ran on {host or 'a host of yours'}, and now runs on a DataWorks resource group", host
    )
    if settings.flag("named"):
        if not _READS_ARGUMENTS.search(task.code):
            settings.take("arguments")
            return []
        task.report("key-guessed", "its key=value arguments are passed by position as they are written", "arguments")
        given, current = assignments(settings.take("arguments"))[0], parameter_values(task.source)
        text = task.text(" ".join(f"{name}={current.get(name, value)}" for name, value in given.items()))
    else:
        text = settings.text("arguments")
    if re.search(r"[`$]", re.sub("'[^']*'", "", text)):
        task.report(
            "behaviour-lost", f"the host's shell may have expanded its arguments {text}; now none does", "arguments"
        )
    elif re.search("[|;&<>*]", re.sub("'[^']*'|\"[^\"]*\"", "", text)):
        task.report("key-guessed", f"the signs in its arguments {text} are passed as plain text", "signs in arguments")
    # A parameter without a value left no word behind, unless it stood in quotes.
    return _words(marks.MARK.sub(lambda found: "" if task.constant(found[0]) == "" else found[0], text))


def shell_script(task: Task) -> Node:
    settings = _script_settings(task)
    arguments = _host_arguments(task, settings)
    settings.report_unread(_PLACEMENT)
    return nodes.shell(task, comments.code_of(task, comments.SCRIPT, shell=True), arguments)


def python_script(task: Task) -> Node:
    settings = _script_settings(task)
    arguments = _host_arguments(task, settings)
    if re.match(r"\D*2", settings.word("pythonVersion")):
        task.report("approximated", "it was run with Python 2, and DataWorks runs Python 3", "Python 2")
    settings.report_unread(_PLACEMENT)
    return nodes.python(task, comments.code_of(task, comments.SCRIPT), arguments)


def _files(task: Task, settings: Settings) -> list[str]:
    """`resourcePath` is an OBS path, or the name of a resource that lists the files that it needs."""
    path = settings.text("resourcePath").strip()
    known = task.job.raw.get("resources", {}).get(task.constant(path) or "")
    return known if known and known[0] else [path]


def _submit_options(text: str) -> list[str]:
    """`--class:a.B|spark.x:1`, or one such entry on each line."""
    words: list[str] = []
    for entry in _lines(text, "|\n"):
        found = _OPTION.fullmatch(entry)
        if not found:
            raise Unsupported(f"its option {entry} has no name")
        key, value = found.groups()
        is_setting = "." in key and not key.startswith("-")
        words += ["--conf", f"{key}={value}"] if is_setting else [key if key[0] == "-" else f"--{key}", value]
    return [word for word in words if word]


def _spark(task: Task, files: list[str], options: list[str], arguments: list[str]) -> Node:
    main, *needed = files
    if not main:
        raise Unsupported("it has no resourcePath")
    for option, endings in (("--jars", ".jar"), ("--py-files", (".py", ".zip", ".egg"))):
        if paths := [each for each in needed if each.endswith(endings)]:
            options += [option, ",".join(paths)]
            needed = [each for each in needed if each not in paths]
    options += ["--files", ",".join(needed)] if needed else []
    if "--class" not in options and not main.endswith(".py"):
        if arguments and _CLASS_NAME.fullmatch(arguments[0]):
            task.report("key-guessed", f"its first argument, {arguments[0]}, is taken as its main class", "main class")
            options += ["--class", arguments.pop(0)]
        else:
            task.report("behaviour-lost", "it names no main class, which DataWorks needs", "main class")
    return nodes.spark(task, SparkJob.from_arguments([*options, main, *arguments]))


def dli_spark(task: Task) -> Node:
    settings = Settings(task)
    files, main_class = _files(task, settings), settings.text("jobClass").strip()
    options = (["--class", main_class] if main_class else []) + _submit_options(settings.text("sparkConfig"))
    # The console takes one on each line; the export's separator is not documented.
    text = settings.text("jarArgs").strip()
    arguments = _lines(text) if "\n" in text else _words(text)
    if "\n" not in text and len(arguments) > 1:
        task.report("key-guessed", f"its jarArgs, {text}, are taken as {len(arguments)} arguments", "jarArgs")
    settings.report_unread(_PLACEMENT)
    return _spark(task, files, options, arguments)


def _mrs_arguments(task: Task, settings: Settings) -> list[str]:
    paths = [path for path in (settings.text("input").strip(), settings.text("output").strip()) if path]
    if paths:
        task.report("key-guessed", "its input and output paths are passed as its last arguments", "input and output")
    return _words(settings.text("parameters")) + paths


def mrs_spark(task: Task) -> Node:
    settings = Settings(task)
    files, options = _files(task, settings), _submit_options(settings.text("programParameter"))
    arguments = _mrs_arguments(task, settings)
    is_documented = task.source.type == "MRSSpark"
    if not is_documented and files[0]:
        task.report(
            "key-guessed", "the keys of this type are not documented; it is read as MRSSpark is", task.source.type
        )
    settings.report_unread(_PLACEMENT, "setting-dropped" if is_documented else "setting-unknown")
    return _spark(task, files, options, arguments)


def map_reduce(task: Task) -> Node:
    settings = Settings(task)
    jar, arguments = _files(task, settings)[0], _mrs_arguments(task, settings)
    settings.lost("programParameter", "it had options of its own")
    settings.report_unread(_PLACEMENT)
    # `hadoop jar` takes the class as its first argument too, so the line is the same either way.
    return nodes.map_reduce(task, jar, "", arguments)


def rest(task: Task) -> Node:
    settings = Settings(task)
    url, method, body = settings.text("url").strip(), settings.word("method") or "GET", settings.text("body")
    if not url:
        raise Unsupported("it has no url")
    given = settings.take("headers")
    if isinstance(given, dict):
        headers = [(task.text(name), task.text(as_text(value))) for name, value in given.items()]
    else:
        lines = _lines(task.text(as_text(given)))
        headers = [(re.split("[=:]", line)[0], re.sub("^[^=:]*[=:]?", "", line, count=1)) for line in lines]
    if body.lstrip()[:1] in ("{", "[") and "content-type" not in (name.strip().lower() for name, _ in headers):
        task.report("key-guessed", "it names no Content-Type, so its body is sent as application/json", "Content-Type")
        headers.append(("Content-Type", "application/json"))
    settings.lost("securityAuthentication", "it signed its request")
    settings.lost("retry", "it asked again until the reply was as expected")
    if settings.word("requestMode") not in ("", "SYNC"):
        task.report(
            "behaviour-lost", "it polled until the work was done, and now ends at the first reply", "requestMode"
        )
    settings.report_unread(_PLACEMENT, "setting-unknown")
    return nodes.shell(task, shell.curl(url, method, headers, body or None))


def other(task: Task) -> Node:
    """A type without a handler, or a DataWorks type that the operator has given the node."""
    if own := node_type(task.source.type):
        task.mapped_type = task.mapped_type or own.command
    language = targets.extension_of(task.mapped_type or "")
    if "host" in task.raw.get("settings", {}) and language in ("sh", "py"):
        return (shell_script if language == "sh" else python_script)(task)
    if task.source.datasource and language == "sql":
        task.report("type-mapped", f"its SQL is run as it is by a {task.mapped_type} node", task.source.type)
        return sql(task)
    return nodes.as_mapped(task)


def no_op(task: Task) -> Node:
    """Whatever text it has is kept, under whichever key."""
    return nodes.virtual(task, "\n".join(map(as_text, Settings(task).unread().values())))
