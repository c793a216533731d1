"""YAML and XML, parsed with no code run, no entity expanded and bounded nesting."""

import re
from typing import Any, ClassVar
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import yaml

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files import limits
from lhm_tui.files.documents import decode

_YAML_MARKS = (b"\n", b",", b": ", b"- ", b"? ", b"[", b"{")


class _Loader(yaml.CSafeLoader):
    """Keeps `010002`, `1.10`, `02:30`, `no` and dates as the text that they are, where YAML 1.1 would not."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]
    # Bytes, sets and dates have no JSON form, so their tags are refused like any unknown one.
    yaml_constructors: ClassVar[dict[Any, Any]] = {
        tag: constructor
        for tag, constructor in yaml.CSafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":null", ":bool", ":int", ":float", ":str", ":seq", ":map"))
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Keys are text, as in JSON."""
        self.flatten_mapping(node)
        for key, _ in node.value:
            key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "~|null|Null|NULL|",
    "int": "0|-?[1-9][0-9]{0,17}",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), None)


def _measure_yaml(text: str, where: str) -> None:
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    values = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in opened):
                raise InputError(f"{where}: the YAML alias *{event.anchor} contains itself")
            values += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = limits.weight(event.value) - 1
            values += sizes[event.anchor]
        values += 1
        if len(opened) > limits.MAX_NESTING:
            raise limits.too_deep(where)
        if values > limits.MAX_MARKUP_VALUES:
            raise LimitError(f"{where}: expands past the limit of {limits.MAX_MARKUP_VALUES:,} YAML values")


def parse_yaml(data: bytes, where: str) -> Any:
    text = decode(data, where)
    limits.refuse_many(limits.MAX_MARKUP_VALUES, data, _YAML_MARKS, "YAML values", where)
    try:
        _measure_yaml(text, where)
        document = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, LookupError, TypeError) as error:  # The likes of `!!int x` raise the rest.
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise InputError(f"{where}: not valid YAML: {cause}") from error
    limits.refuse_deep(document, where)  # Aliases can nest deeper than the text does.
    return document


class _Tree(TreeBuilder):
    """Without namespaces, which differ by version and which a long one could make fill the memory."""

    def __init__(self, where: str) -> None:
        super().__init__()
        self._where, self._depth = where, 0

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.MAX_NESTING:
            raise limits.too_deep(self._where)
        plain = {name: value for name, value in attributes.items() if ":" not in name and name != "xmlns"}
        self.start(tag.rpartition(":")[2], plain)

    def leave(self, tag: str) -> None:
        self._depth -= 1
        self.end(tag.rpartition(":")[2])

    def refuse_entities(self, *_: object) -> None:
        raise InputError(f"{self._where}: declares XML entities or defaults, which are never expanded")


def parse_xml(data: bytes, where: str) -> Element:
    """The root element, with namespaces dropped from every tag."""
    limits.refuse_past(limits.MAX_TEXT_BYTES, len(data), "bytes of XML", where)
    limits.refuse_many(limits.MAX_MARKUP_VALUES, data, (b"<", b"="), "XML tags and attributes", where)
    tree, parser = _Tree(where), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = tree.enter, tree.leave
    parser.CharacterDataHandler = tree.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = tree.refuse_entities
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise InputError(f"{where}: not valid XML: {error}") from error
    return tree.close()
