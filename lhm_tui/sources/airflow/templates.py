"""Jinja templates, split into text, variables and expressions. They are parsed, and never rendered."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from jinja2 import Environment, TemplateSyntaxError, nodes

from lhm_tui.convert.scope import Expr, Piece, Ref, Scope
from lhm_tui.convert.task import Task
from lhm_tui.sources.airflow.meaning import MOST_ITEMS, Meaning
from lhm_tui.timing.expression import ExpressionError, Unknown

_JINJA = Environment(extensions=["jinja2.ext.do"])
_MOST_STEPS = 50 * MOST_ITEMS
_SILENT = ("comment_begin", "comment", "comment_end", "raw_begin", "raw_end")


class _Template(NamedTuple):
    tree: nodes.Template
    written: dict[int, str]
    """By the id of its node, each `{{ }}` and `{% set %}` as it stands in the text."""
    texts: list[str]
    """What lies between the tags. The tree has the index of each in its place."""


def _tags(text: str) -> Iterator[str]:
    tag = ""
    for _, kind, value in _JINJA.lex(text):
        tag = value if kind in ("variable_begin", "block_begin") else tag + value
        if kind == "variable_end" or (kind == "block_end" and tag.lstrip("{%+- \t\n").split()[0] == "set"):
            yield tag.strip()


def _tagged(node: nodes.Node) -> Iterator[nodes.Node]:
    for child in node.iter_child_nodes():
        if isinstance(child, nodes.Assign | nodes.AssignBlock):
            yield child
        if isinstance(child, nodes.Output):
            yield from (each for each in child.nodes if not isinstance(each, nodes.TemplateData))
        else:
            yield from _tagged(child)


def _outline(text: str) -> tuple[str, list[str]]:
    """The tags alone, which thousands of scripts have in common, and the texts between them."""
    outline: list[str] = []
    texts: list[str] = []
    tokens = (token for token in _JINJA.lex(text) if token[1] not in _SILENT)
    for is_text, run in groupby(tokens, lambda token: token[1] == "data"):
        joined = "".join(value for _, _, value in run)
        outline.append(str(len(texts)) if is_text else joined)
        texts += [joined] * is_text
    return "".join(outline), texts


@lru_cache(4096)
def _parsed(outline: str) -> tuple[nodes.Template, dict[int, str]]:
    tree = _JINJA.parse(outline)
    return tree, dict(zip(map(id, _tagged(tree)), _tags(outline), strict=True))


@lru_cache(1024)
def _template(text: str) -> _Template:
    try:
        outline, texts = _outline(text)
        try:
            return _Template(*_parsed(outline), texts)
        except TemplateSyntaxError:
            _JINJA.parse(text)  # The same error, with the text's own line.
            raise
    except TemplateSyntaxError as error:
        raise ExpressionError(f"Jinja cannot read line {error.lineno}: {error.message}") from error
    except (RecursionError, SyntaxError, ValueError) as error:
        raise ExpressionError("it is nested too deeply, has a malformed number, or prints with a statement") from error


class _Unrolling:
    """Loops and conditions are followed where they hang on constants."""

    def __init__(self, template: _Template, scope: Scope) -> None:
        self.written, self.texts, self.meaning = template.written, template.texts, Meaning(scope)
        self.definitions: dict[str, str] = {}
        """The `{% set %}` tags that give each local name its value."""
        self.steps = 0

    def _standing_alone(self, node: nodes.Node, tag: nodes.Node) -> str:
        """With its local names defined before it, so that one text always has one meaning."""
        if not self.definitions:
            return self.written[id(tag)]
        names = [node] if isinstance(node, nodes.Name) else node.find_all(nodes.Name)
        text = "".join(dict.fromkeys(self.definitions.get(each.name, "") for each in names)) + self.written[id(tag)]
        if len(text) > _MOST_STEPS:
            raise ExpressionError("its names build on each other too often")
        return text

    def _expression(self, node: nodes.Node) -> Piece:
        text = self._standing_alone(node, node)
        try:
            value = self.meaning.of(node)
            if isinstance(value, Ref):
                return Ref(value.name, text)
            parts = self.meaning.parts(value)
        except ExpressionError as error:
            return Expr(text, (Unknown(str(error)),))
        return parts[0] if len(parts) == 1 and isinstance(parts[0], str) else Expr(text, parts)

    def _bind(self, target: nodes.Node, value: Any, definition: str = "") -> None:
        if isinstance(target, nodes.Name):
            self.meaning.locals[target.name] = value
            self.definitions[target.name] = definition or f"{{% set {target.name} = {value!r} %}}"
        elif isinstance(target, nodes.Tuple) and isinstance(value, list | tuple) and len(value) == len(target.items):
            for each, item in zip(target.items, value, strict=True):
                self._bind(each, item)
        else:
            raise ExpressionError("it assigns to something other than names")

    def _loop(self, node: nodes.For) -> Iterator[Piece]:
        items = self.meaning.plain(node.iter)
        if node.test or node.recursive or not isinstance(items, list | tuple | dict | str):
            raise ExpressionError("its loop is not a plain one over a list")
        outer = self.meaning.locals, self.definitions
        for index, item in enumerate(items):
            self.meaning.locals, self.definitions = dict(outer[0]), dict(outer[1])
            place = {"index": index + 1, "index0": index, "first": not index, "last": index + 1 == len(items)}
            self._bind(nodes.Name("loop", "store"), place)
            self._bind(node.target, item)
            yield from self.pieces(node.body)
        self.meaning.locals, self.definitions = outer
        yield from self.pieces([] if items else node.else_)

    def pieces(self, body: Sequence[nodes.Node]) -> Iterator[Piece]:
        self.steps += 1 + len(body)
        if self.steps > _MOST_STEPS:
            raise ExpressionError("its loops are too long")
        for node in body:
            if isinstance(node, nodes.Output):
                self.steps += len(node.nodes)
                for each in node.nodes:
                    yield self.texts[int(each.data)] if isinstance(each, nodes.TemplateData) else self._expression(each)
            elif isinstance(node, nodes.Assign):
                self._bind(node.target, self.meaning.of(node.node), self._standing_alone(node.node, node))
            elif isinstance(node, nodes.For):
                yield from self._loop(node)
            elif isinstance(node, nodes.If):
                taken = (arm.body for arm in (node, *node.elif_) if self.meaning.plain(arm.test))
                yield from self.pieces(next(taken, node.else_))
            else:
                raise ExpressionError(f"Jinja's {type(node).__name__} statement is not translated")


def _pieces(text: str, scope: Scope) -> list[Piece]:
    if "{{" not in text and "{%" not in text and "{#" not in text:
        return [text]
    template = _template(text)
    return list(_Unrolling(template, scope).pieces(template.tree.body))


def parse(text: str, scope: Scope) -> Sequence[Piece]:
    try:
        return _pieces(text, scope)
    except ExpressionError as error:
        return [Expr(text, (Unknown(str(error)),))]


def rendered(task: Task, value: object) -> str:
    """As `Task.text`, but a template that cannot be followed stays in the code, and does not become one parameter."""
    text = str(value)
    try:
        _pieces(text, task.scope) if "{%" in text else _template(text) if "{{" in text or "{#" in text else None
    except ExpressionError as error:
        task.report("airflow-template", f"its template stays as it was written: {error}", str(error), "code")
        return text
    return task.text(text)
