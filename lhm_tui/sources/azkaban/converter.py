"""Azkaban's job types for the shared conversion."""

import posixpath
import re
from collections.abc import Iterable
from functools import partial

from lhm_tui.convert import nodes
from lhm_tui.convert.converter import Converter, TaskType, Unsupported
from lhm_tui.convert.shell import command_line
from lhm_tui.convert.sqoop import sqoop
from lhm_tui.convert.task import Task
from lhm_tui.fields import parameter_values
from lhm_tui.model import Node
from lhm_tui.sources.azkaban import wiring
from lhm_tui.sources.azkaban.expressions import parse, split
from lhm_tui.sources.azkaban.jobs import INLINE_QUERY, SPARK_OPTIONS
from lhm_tui.sources.azkaban.references import expanded
from lhm_tui.sources.hive_script import hive_node
from lhm_tui.sources.passwords import missed_passwords
from lhm_tui.sources.shipped import shell_node

_WORD = re.compile(r"""(?:'[^']*'?|"[^"]*"?|[^ '"])+""")
_QUOTED = re.compile(r"""'([^']*)'?|"([^"]*)"?""")
_FILE = re.compile(r"[^\s=:]+\.(?:sh|bash|py|pl|rb|jar|sql|hql|q|pig)")
_SHELL_SIGNS = ("|", "||", "&&", ";", ">", ">>", "2>&1")
_PROPERTY_FILES = re.compile(r"JOB_(?:OUTPUT_)?PROP_FILE")


def _words(task: Task, text: str) -> list[str]:
    """Azkaban puts in its properties, then splits at spaces outside quotes. No shell is involved."""
    values = parameter_values(task.job.source) | parameter_values(task.source)

    def changes_words(name: str) -> bool:
        return bool(re.search("""[ '"]|^-""", "".join(split(expanded(values[name], values))[::2])))

    marked = task.text(expanded(text, values, changes_words))
    # It drops an empty word, quoted or not.
    words = (_QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or "", word) for word in _WORD.findall(marked))
    return [word for word in words if word and task.constant(word) != ""]


def _setting(task: Task, key: str) -> str:
    return task.text(task.raw["settings"].get(key, ""))


def _prefixed(task: Task, prefix: str) -> dict[str, str]:
    return {key.removeprefix(prefix): _setting(task, key) for key in task.raw["settings"] if key.startswith(prefix)}


def _process(task: Task, commands: list[list[str]], needs: Iterable[str] = ()) -> Node:
    """In the job's own folder, or else in its working.dir."""
    files, folder = task.raw.get("files", {}), _setting(task, "working.dir")
    carried = {path: text for path, text in files.items() if text is not None}
    known = (task.constant(word) or word for words in commands for word in words)
    for path in dict.fromkeys([*needs, *filter(_FILE.fullmatch, known), *files]):
        if posixpath.normpath(path) not in carried:
            what = f"the jars in {path[:-1]}" if path.endswith("*") else path
            task.report(
                "resource-needed", f"it needs {what}, which must be put where it runs", posixpath.basename(path)
            )
    if used := _PROPERTY_FILES.search("".join([task.source.code, *carried.values()])):
        task.report("behaviour-lost", f"it uses {used[0]}, which only Azkaban provides", used[0], "code")
    lines = [command_line(words) for words in (*([["cd", "--", folder]] if folder else []), *commands)]
    environment = _prefixed(task, "env.")
    if any("JOB_NAME" in text for text in carried.values()):
        environment["JOB_NAME"] = task.source.name.rpartition(":")[2]
    return shell_node(task, lines, carried or None, environment)


def _native(task: Task, program: str, arguments: list[str]) -> Node | None:
    """A job that does nothing but call an engine's client becomes a node of that engine."""
    match posixpath.basename(task.constant(program) or program), arguments:
        case "spark-submit" | "spark2-submit", _:
            return nodes.spark(task, nodes.SparkJob.from_arguments(arguments))
        case "sqoop", ["import" | "export", *_]:
            return sqoop(task, arguments)
        case "hive", ["-e", sql]:
            return nodes.sql(task, sql, dialect="hive")
        case "hive", ["-f", path] if (
            sql := task.raw.get("files", {}).get(posixpath.normpath(path))
        ) and "${" not in sql:
            return nodes.sql(task, sql, dialect="hive")
    return None


def _command(task: Task) -> Node:
    lines = re.split(r"(?<!\\)\n", task.source.code)
    commands = [words for line in lines if (words := _words(task, line.replace("\\\n", "\n")))]
    if not commands:
        raise Unsupported("it has no command")
    for sign in sorted({word for words in commands for word in words if word in _SHELL_SIGNS}):
        task.report("azkaban-no-shell", f"{sign} is passed to the program as an argument, as Azkaban did", sign)
    if len(commands) == 1 and not task.raw["settings"] and not task.mapped_type:
        try:
            if node := _native(task, commands[0][0], commands[0][1:]):
                return node
        except Unsupported:
            pass
    return _process(task, commands)


def _java(task: Task) -> Node:
    settings = task.raw["settings"]
    main = _setting(task, "java.class" if task.source.type.lower() == "javaprocess" else "job.class")
    if not main:
        raise Unsupported("it names no class")
    if task.source.type.lower() != "javaprocess":
        message = f"Azkaban gave {main} the job's properties and called its run method; it now needs a main method"
        task.report("behaviour-lost", message, "job.class", "code")
    paths = [*_setting(task, "global.classpaths").split(","), *(_setting(task, "classpath") or "./*").split(",")]
    paths = [path.strip() for path in paths if path.strip()]
    options = _words(task, f"{settings.get('global.jvm.args', '')} {settings.get('jvm.args', '')}")
    options += [f"-{key}{_setting(task, key)}" for key in ("Xms", "Xmx") if key in settings]
    options += [f"-D{name}={value}" for name, value in _prefixed(task, "hadoop-inject.").items()]
    command = ["java", *options, "-cp", ":".join(paths), main, *_words(task, settings.get("main.args", ""))]
    return _process(task, [command], paths)


def _hive(task: Task) -> Node:
    given = {
        key.removeprefix("hivevar.").replace("hiveconf.", "hiveconf:", 1): partial(_setting, task, key)
        for key in task.raw["settings"]
    }
    settings = _prefixed(task, "hadoop-inject.") | _prefixed(task, "hiveconf.")
    if any(map(INLINE_QUERY.fullmatch, given)):
        return nodes.sql(task, task.text(task.source.code), dialect="hive")
    return hive_node(task, given, (f"{name}={value}" for name, value in settings.items() if "." in name))


def _pig(task: Task) -> Node:
    if not (script := _setting(task, "pig.script")):
        raise Unsupported("it names no pig.script")
    options = [f"-D{name}={value}" for name, value in _prefixed(task, "hadoop-inject.").items()]
    options += [word for name, value in _prefixed(task, "param.").items() for word in ("-param", f"{name}={value}")]
    return _process(task, [["pig", *options, "-file", script]])


def _spark(task: Task) -> Node:
    settings = task.raw["settings"]
    words = [word for key in SPARK_OPTIONS if key in settings for word in (f"--{key}", _setting(task, key))]
    words += [word for name, value in _prefixed(task, "conf.").items() for word in ("--conf", f"{name}={value}")]
    words += ["--verbose"] * (settings.get("flag.verbose") == "true")
    for name in _prefixed(task, "env."):
        task.report("setting-dropped", f"spark-submit no longer gets the environment variable {name}", "env")
    arguments = [_setting(task, "execution-jar"), *_words(task, settings.get("params", ""))]
    return nodes.spark(task, nodes.SparkJob.from_arguments([*words, *arguments]))


def _flow(task: Task) -> Node:
    holds_nodes = (task.job.source.raw or {})["version"] == 2
    return nodes.virtual(task) if holds_nodes else nodes.sub_workflow(task)


_SHELL = "DIDE_SHELL"
_RUN_METHOD = "jars are not uploaded, and the class needs a main method"
CONVERTER = Converter(
    parse=parse,
    prepare=wiring.prepare,
    finish=lambda job: job.findings.extend(missed_passwords(job.source, job.nodes.values())),
    late_binding=True,
    types={
        "command": TaskType(
            _command, f"{_SHELL}; a lone spark-submit, sqoop or hive as its own type", "output properties"
        ),
        "hadoopShell": TaskType(_command, "as command", "output properties, the proxy user's Hadoop token"),
        "javaprocess": TaskType(_java, _SHELL, "jars are not uploaded; output properties"),
        "java": TaskType(_java, _SHELL, _RUN_METHOD),
        "hadoopJava": TaskType(_java, _SHELL, _RUN_METHOD),
        "hive": TaskType(_hive, "ODPS_SQL", "auxiliary jars"),
        "pig": TaskType(_pig, _SHELL, "it still runs on Hadoop"),
        "spark": TaskType(_spark, "ODPS_SPARK", "jars are not uploaded"),
        "noop": TaskType(nodes.virtual, "VIRTUAL"),
        "flow": TaskType(
            _flow, "SUB_PROCESS; in flow 2.0 its jobs join the workflow, and it stays as their VIRTUAL end"
        ),
        wiring.START: TaskType(nodes.virtual, "VIRTUAL"),
        wiring.STATUS: TaskType(
            wiring.status_gate, "CONTROLLER_JOIN", "jobs that were cancelled by a failure further up"
        ),
        wiring.OUTPUT: TaskType(
            wiring.output_gate, "CONTROLLER_BRANCH", "the upstream job's output has to be passed on by hand"
        ),
    },
)
