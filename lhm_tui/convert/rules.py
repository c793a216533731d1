"""The converter config, as conversion and the review use it."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from lhm_tui.convert.config_model import Config, Link, Rule, Section, Settings, nearest
from lhm_tui.convert.targets import type_key
from lhm_tui.errors import InputError
from lhm_tui.files.config import read_config, validate
from lhm_tui.model import Json, Node, Workflow
from lhm_tui.timing.dataworks import parse_value
from lhm_tui.timing.patterns import ExpressionError
from lhm_tui.timing.zones import DEFAULT_ZONE
lazy from lhm_tui.convert.config_text import with_entry
lazy from lhm_tui.files.bundle import read_file
lazy from lhm_tui.files.documents import decode
lazy from lhm_tui.files.output import write_file

NAME_MAP, VALUE_MAP, LINKS = "param.map", "param.value.map", "di.datasource.map"
SECTIONS = (NAME_MAP, VALUE_MAP, "variables", LINKS, "node.type.map", "settings")
# In the vendor's template, and able to hold keys: never read, never stored.
_CONNECTIONS = ("schedule_datasource", "target_schedule_datasource")
_UNFILLED: tuple[object, ...] = (None, "", [], {})


class NodeRules(NamedTuple):
    """The default rule, under each custom rule whose `nodes` names a node."""

    settings: Settings
    node_types: dict[str, str]
    skip_unsupported: bool
    go_on: bool
    skipped: frozenset[str]
    custom_types: frozenset[str]


def _flattened(document: Json, where: object) -> Json:
    """The vendor puts some keys under `self` and some beside it. Either place will do for any."""
    flat = {key: value for key, value in document.items() if key not in (*_CONNECTIONS, "self")}
    inner = document.get("self") or {}
    if not isinstance(inner, dict):
        raise InputError(f'{where}: "self" must be an object')
    if slip := next((key for key in flat if nearest(key, ["self"]) or sorted(key) == sorted("self")), None):
        raise InputError(f'{where}: unknown key "{slip}"; did you mean "self"?')
    if isinstance(flat.get("conf"), dict) and "schedule_datasource" in document:
        raise InputError(f"{where}: this is a reader's or writer's config, not a converter's")
    for key, value in inner.items():
        if flat.get(key) in _UNFILLED:
            flat[key] = value
        elif value not in _UNFILLED and flat[key] != value:
            raise InputError(f'{where}: "{key}" is given both under "self" and beside it; keep one')
    return flat


def link_name(entry: Json) -> str:
    return str(entry.get("dataArtsLinkName") or entry.get("linkName") or "")


def link_entry(name: str, value: str) -> Json:
    kind, _, target = (each.strip() for each in value.replace("：", ":").partition(":"))
    if not (kind and target):
        raise InputError(f"{value}: expected TYPE:name, such as MYSQL:orders")
    return {"dataArtsLinkName": name, "dwDataSourceType": kind.upper(), "dwConnectionName": target}


def names_of(node: Node) -> set[str]:
    """What a config may call a node: its name, our id, or the source's code or id."""
    raw = node.raw or {}
    return {node.name, node.id, *(str(raw[key]) for key in ("code", "id") if isinstance(raw.get(key), str | int))}


class Rules:
    def __init__(self, flat: Json, where: object) -> None:
        self.config = config = validate(Config, flat, where)
        self.ignored = sorted(set(self._unknown_keys()))
        self._flat = {key: value for key, value in flat.items() if key not in (config.model_extra or ())}
        # A null is a placeholder that has not been filled in.
        self.by_name = {key: value for key, value in config.by_name.items() if value is not None}
        self.by_value = {key.strip(): value for key, value in config.by_value.items() if value is not None}
        self.variables = {key: value for key, value in config.variables.items() if value is not None}
        self._links: dict[str, Link] = {}
        for link in (each for each in config.links if each.target):
            first = self._links.setdefault(link.name.strip(), link)
            if (first.type, first.target) != (link.type, link.target):
                raise InputError(f"{where}: {LINKS} maps {link.name} twice, to {first.target} and to {link.target}")
        self._links = {name.lower(): link for name, link in self._links.items()} | self._links
        self._scopes = [set(each.nodes) for each in config.custom]
        self._merged: dict[tuple[int, ...], NodeRules] = {}

    @classmethod
    def load(cls, path: Path | None) -> Rules:
        return cls(_flattened(read_config(path), path), path) if path else cls.from_document({})

    @classmethod
    def from_document(cls, document: Json) -> Rules:
        return cls(_flattened(document, "converter config"), "converter config")

    def _unknown_keys(self) -> Iterator[str]:
        config = self.config
        rules = [config, *(each.rule for each in config.custom)]
        sections: list[Section] = [*rules, *(each.settings for each in rules), *config.custom, *config.links]
        for section in (*sections, *config.tables):
            yield from section.model_extra or ()

    @property
    def document(self) -> Json:
        return {"self": deepcopy(self._flat)} if self._flat else {}

    @property
    def source_zone(self) -> str:
        """The zone of a schedule that names none."""
        return self.config.settings.source_zone or DEFAULT_ZONE

    def link(self, name: str, database: str = "") -> Link | None:
        specific = self.link(f"{name}.{database}") if database else None
        return specific or self._links.get(name) or self._links.get(name.lower())

    def for_node(self, workflow: Workflow, node: Node) -> NodeRules:
        """A rule that names the node beats one for `all`; among equals, the later one wins."""
        matching: tuple[int, ...] = ()
        if self._scopes:
            names = names_of(node) | {f"{workflow.name}/{node.name}", f"{workflow.path}/{node.name}"}
            general = [index for index, scope in enumerate(self._scopes) if scope & {"all", "ALL", "All"}]
            matching = (*general, *(index for index, scope in enumerate(self._scopes) if scope & names))
        if matching not in self._merged:
            self._merged[matching] = _merge([self.config, *(self.config.custom[index].rule for index in matching)])
        return self._merged[matching]

    def entry(self, section: str, key: str) -> str | None:
        if section == LINKS:
            link = self._links.get(key)
            return f"{link.type}:{link.target}" if link else None
        value = (self._flat.get(section) or {}).get(key)
        return None if value is None else str(value)

    def with_entry(self, section: str, key: str, value: str | None) -> Rules:
        """Raises InputError if the value cannot stand there. None removes the entry."""
        if section not in SECTIONS:
            raise InputError(f"{section} is not one of {', '.join(SECTIONS)}")
        if value and section in (NAME_MAP, VALUE_MAP):
            try:
                parse_value(value)
            except ExpressionError as error:
                raise InputError(str(error)) from error
        entries: Json | list[Json]
        if section == LINKS:
            known = self._flat.get(LINKS) or []
            old: Json = next((each for each in known if link_name(each) == key), {})
            entries = [each for each in known if link_name(each) != key]
            if value is not None:
                entries.append(
                    {name: text for name, text in old.items() if name != "linkName"} | link_entry(key, value)
                )
        else:
            entries = (self._flat.get(section) or {}) | {key: value}
            if value is None:
                del entries[key]
        flat = {name: each for name, each in (self._flat | {section: entries}).items() if each or name != section}
        return Rules(flat, section)


def _merge(rules: list[Rule]) -> NodeRules:
    def last(name: str) -> bool:
        return next((bool(getattr(each, name)) for each in reversed(rules) if name in each.model_fields_set), True)

    settings = rules[0].settings
    for each in rules[1:]:
        settings = settings.under(each.settings)
    return NodeRules(
        settings,
        {type_key(name): command for each in rules for name, command in each.node_types.items() if command},
        last("skip_unsupported"),
        last("go_on_after_task"),
        frozenset(name for each in rules for name in each.skipped),
        frozenset(type_key(name) for each in rules for name in each.custom_types),
    )


def save_entry(path: Path, section: str, key: str, value: str | None) -> None:
    """Changes one entry of the file, which is made if absent, and leaves its comments and layout alone."""
    Rules.load(path if path.exists() else None).with_entry(section, key, value)
    text = decode(read_file(path), str(path)) if path.exists() else '{\n  "self": {}\n}\n'
    write_file(path, with_entry(text, section, key, value).encode())
