"""A Spark application, as spark-submit and as MaxCompute take it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import orjson

from lhm_tui.convert.marks import plain

_FILE_OPTIONS = {"--jars": "jars", "--py-files": "py_files", "--files": "files", "--archives": "archives"}
_SWITCHES = ("--verbose", "-v", "--supervise")
# Options that are another way to write a setting.
_AS_SETTINGS = {
    "--name": "spark.app.name",
    "--driver-memory": "spark.driver.memory",
    "--driver-cores": "spark.driver.cores",
    "--executor-memory": "spark.executor.memory",
    "--executor-cores": "spark.executor.cores",
    "--num-executors": "spark.executor.instances",
    "--driver-java-options": "spark.driver.extraJavaOptions",
}
# MaxCompute decides where a job runs.
_PLACEMENT = ("--master", "--deploy-mode", *_SWITCHES)


@dataclass(frozen=True)
class SparkJob:
    main: str
    main_class: str = ""
    arguments: Sequence[str] = ()
    conf: Mapping[str, str] = field(default_factory=dict)
    jars: Sequence[str] = ()
    py_files: Sequence[str] = ()
    files: Sequence[str] = ()
    archives: Sequence[str] = ()
    options: Sequence[str] = ()
    """Any other words of spark-submit's own."""

    @classmethod
    def from_arguments(cls, words: Sequence[str]) -> SparkJob:
        """From what follows `spark-submit` on a command line."""
        rest = list(reversed(words))
        main_class, conf, options = "", {}, []
        lists: dict[str, list[str]] = {name: [] for name in _FILE_OPTIONS.values()}
        while rest and rest[-1].startswith("-"):
            option, equals, value = rest.pop().partition("=")
            if not equals and option not in _SWITCHES and rest:
                value = rest.pop()
            if option == "--class":
                main_class = value
            elif option in ("--conf", "-c"):
                key, _, conf[key] = value.partition("=")
            elif option in _FILE_OPTIONS:
                lists[_FILE_OPTIONS[option]] += value.split(",")
            else:
                options += [option] if option in _SWITCHES else [option, value]
        return cls(rest.pop() if rest else "", main_class, rest[::-1], conf, options=options, **lists)


def file_name(path: str) -> str:
    return path.partition("#")[0].rstrip("/").rpartition("/")[2]


def submit_command(job: SparkJob) -> list[str]:
    words = ["spark-submit", *(["--class", job.main_class] if job.main_class else []), *job.options]
    for key, value in job.conf.items():
        words += ["--conf", f"{key}={value}"]
    for option, name in _FILE_OPTIONS.items():
        words += [option, ",".join(getattr(job, name))] if getattr(job, name) else []
    return [*words, job.main, *job.arguments]


def maxcompute_code(job: SparkJob, settled: Callable[[str], str]) -> tuple[str, list[str]]:
    """The content of an ODPS_SPARK node, and the options left out. `settled` fills in a file name's constants."""
    job = SparkJob.from_arguments(submit_command(job)[1:])
    conf, dropped = dict(job.conf), []
    words = iter(job.options)
    for option in words:
        value = "" if option in _SWITCHES else next(words, "")
        if option in _AS_SETTINGS:
            conf[_AS_SETTINGS[option]] = value
        elif option not in _PLACEMENT:
            dropped += [option, value]

    def names(paths: Sequence[str]) -> list[str]:
        return [file_name(settled(path)) for path in paths]

    main = names([job.main])[0]
    is_python = main.endswith(".py")
    lists = {
        "assistJars": job.jars,
        "assistPys": job.py_files,
        "assistFiles": job.files,
        "assistArchives": job.archives,
    }
    document = {
        "version": "2.x",
        "language": "python" if is_python else "java",
        **({"mainPy": main} if is_python else {"mainJar": main, "mainClass": job.main_class}),
        "args": " ".join(job.arguments),
        "configs": [f"{key}={value}" for key, value in conf.items()],
        **{key: names(paths) for key, paths in lists.items()},
        "archivesName": [path.partition("#")[2] or file_name(path) for path in job.archives],
    }
    resources = dict.fromkeys([main, *(name for paths in lists.values() for name in names(paths))])
    references = "".join(f"##@resource_reference{{{orjson.dumps(plain(name)).decode()}}}\n" for name in resources)
    return references + orjson.dumps(document, option=orjson.OPT_INDENT_2).decode(), dropped
