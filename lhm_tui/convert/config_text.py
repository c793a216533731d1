"""Editing one entry in the text of a config, so that comments and layout stay as their author left them."""

import re
from dataclasses import dataclass, field

import orjson
import pyjson5

from lhm_tui.convert.rules import LINKS, link_entry, link_name

_TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{}\[\]:,]|[^\s{}\[\]:,/]+""", re.DOTALL)


@dataclass
class _Span:
    """A value, with its key if it has one."""

    key: str
    key_start: int
    start: int
    end: int
    comma: int | None = None
    members: list[_Span] = field(default_factory=list)

    def member(self, key: str) -> _Span | None:
        return next((each for each in reversed(self.members) if each.key == key), None)


def _outline(text: str) -> _Span:
    """Of text that is known to be valid."""
    stack = [_Span("", 0, 0, 0)]
    key: _Span | None = None
    for token in _TOKEN.finditer(text):
        word, members = token[0], stack[-1].members
        if word == ":":
            key = members.pop()
        elif word == ",":
            members[-1].comma = token.start()
        elif word in ("}", "]"):
            stack.pop().end = token.end()
        elif not word.startswith("/"):
            name = text[key.start : key.end] if key else ""
            name = pyjson5.decode(name) if name.startswith(("'", '"')) else name
            members.append(_Span(name, key.start if key else token.start(), *token.span()))
            key = None
            if word in ("{", "["):
                stack.append(members[-1])
    return stack[0].members[0]


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _added(text: str, holder: _Span, member: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    outer = _indent_at(text, holder.key_start)
    last = holder.members[-1] if holder.members else None
    indent = _indent_at(text, last.key_start) if last and "\n" in text[holder.start : last.start] else outer + "  "
    head = text[: holder.end - 1].rstrip()
    if last and last.comma is None:
        head = f"{head[: last.end]},{head[last.end :]}"
    return f"{head}{newline}{indent}{member}{newline}{outer}{text[holder.end - 1 :]}"


def _removed(text: str, holder: _Span, member: _Span) -> str:
    head = text[: member.key_start]
    tail = text[member.end :]
    if member.comma is not None:
        tail = text[member.end : member.comma] + text[member.comma + 1 :]
    elif len(holder.members) > 1 and (comma := holder.members[-2].comma):
        head = head[:comma] + head[comma + 1 :]
    blank_line = re.match(r"[ \t]*\r?\n", tail) if head.rstrip(" \t").endswith("\n") else None
    return head.rstrip(" \t") + tail[blank_line.end() :] if blank_line else head + tail


def _put(text: str, holder: _Span, key: str, value: str) -> str:
    if old := holder.member(key):
        return text[: old.start] + value + text[old.end :]
    return _added(text, holder, f"{_json(key)}: {value}")


def _link_span(text: str, links: _Span, name: str) -> _Span | None:
    return next(
        (each for each in links.members if link_name(pyjson5.decode(text[each.start : each.end])) == name), None
    )


def _section(text: str, name: str) -> tuple[_Span, _Span | None]:
    root = _outline(text)
    inner = root.member("self")
    homes = [inner, root] if inner and text[inner.start] == "{" else [root]
    found = [(home, span) for home in homes if (span := home.member(name))]
    return max(found, key=lambda pair: len(pair[1].members)) if found else (homes[0], None)


def with_entry(text: str, section: str, key: str, value: str | None) -> str:
    home, holder = _section(text, section)
    if holder is None or text[holder.start] not in "{[":
        empty = "[]" if section == LINKS else "{}"
        return text if value is None else with_entry(_put(text, home, section, empty), section, key, value)
    member = _link_span(text, holder, key) if section == LINKS else holder.member(key)
    if value is None:
        return with_entry(_removed(text, holder, member), section, key, None) if member else text
    if section != LINKS:
        return _put(text, holder, key, _json(value))
    entry = link_entry(key, value)
    if member is None:
        return _added(text, holder, _json(entry))
    for name in ("dwDataSourceType", "dwConnectionName"):
        links = _section(text, LINKS)[1] or holder
        text = _put(text, _link_span(text, links, key) or member, name, _json(entry[name]))
    return text
