"""The engines that can be read. Each is a package with a `reader` and a `converter` module, imported when needed."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple, Protocol, cast
lazy from importlib.metadata import EntryPoint, entry_points

from lhm_tui.errors import InputError
lazy from lhm_tui.convert.conversion import NodeRule
lazy from lhm_tui.convert.converter import Converter
lazy from lhm_tui.files import memory
lazy from lhm_tui.files.bundle import Bundle
lazy from lhm_tui.model import Estate, Progress


class Reader(Protocol):
    """A module. One for a live server also has `recognises_config(config)` and `read_live(config, where, progress)`."""

    def recognises(self, bundle: Bundle) -> bool: ...

    def read(self, bundle: Bundle, progress: Progress) -> Estate: ...


class Source(NamedTuple):
    title: str
    package: str
    looks_like: str
    """For the message when no engine recognises an input."""
    plugin: str = ""
    """How the vendor's plugin names begin, where that is not the engine's key."""

    @property
    def reader(self) -> Reader:
        return cast(Reader, import_module(f"{self.package}.reader"))

    def read(self, bundle: Bundle, progress: Progress) -> Estate:
        reader = self.reader
        return memory.watched(lambda: reader.read(bundle, progress), bundle.path, len(bundle.names))

    @property
    def converter(self) -> Converter:
        return cast("Converter", import_module(f"{self.package}.converter").CONVERTER)


SOURCES = {
    "dataarts": Source("DataArts Studio", f"{__name__}.dataarts", ".job files", "dataartsstudio"),
    "dolphinscheduler": Source("DolphinScheduler", f"{__name__}.dolphinscheduler", "exported workflows as JSON"),
    "azkaban": Source("Azkaban", f"{__name__}.azkaban", ".job or .flow files"),
    "oozie": Source("Oozie", f"{__name__}.oozie", "workflow, coordinator or bundle XML"),
    "airflow": Source("Airflow", f"{__name__}.airflow", "exported or serialized DAGs as JSON"),
    "template": Source("Template workbook", f"{__name__}.template", "lhm's template, filled in"),
    "dataworks": Source("DataWorks Spec", f"{__name__}.dataworks", "JSON or YAML with version and kind", "dw-newidea"),
}
_PLUGIN_ENDINGS = {"reader": r"(?:-reader)?", "converter": r"(?:(?:-dw)?-conver?ter)?"}


def _entry_points(group: str) -> list[EntryPoint]:
    return sorted(entry_points(group=group), key=lambda each: each.name)


def _load(entry: EntryPoint) -> object:
    try:
        return entry.load()
    except Exception as error:
        raise InputError(f"the plugin {entry.name} ({entry.value}) cannot be loaded: {error}") from error


@cache
def all_sources() -> dict[str, Source]:
    """Ours, and each `Source` that a site's package offers under the entry point `lhm_tui.sources`."""
    return SOURCES | {each.name: cast(Source, _load(each)) for each in _entry_points("lhm_tui.sources")}


@cache
def node_rules() -> list[NodeRule]:
    """A site's functions under `lhm_tui.node_rules`. Each gets a Task, and returns its Node or None to pass."""
    return [cast("NodeRule", _load(each)) for each in _entry_points("lhm_tui.node_rules")]


def engine_of_plugin(plugin: str, role: str) -> str:
    """The vendor's names work, with or without a version digit, and so does an engine's key."""
    names = {engine: source.plugin or engine for engine, source in all_sources().items()}
    for engine, name in names.items():
        if re.fullmatch(
            rf"(?:{re.escape(name)}|{re.escape(engine)})\d?{_PLUGIN_ENDINGS[role]}", plugin.strip().lower()
        ):
            return engine
    ending = "-reader" if role == "reader" else "-dw-converter"
    raise InputError(
        f"there is no {role} called {plugin}; there are {', '.join(each + ending for each in names.values())}"
    )


def type_rows() -> Iterator[tuple[str, str, str, str]]:
    """The engine's title, a source type, its default target, and what is lost."""
    for source in SOURCES.values():
        for name, row in source.converter.types.items():
            yield source.title, name, row.target, row.lost
