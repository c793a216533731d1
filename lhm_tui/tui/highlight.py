"""Code as coloured lines, lexed only as far as it is looked at."""

from collections.abc import Iterator
from functools import cache

lazy from pygments.lexer import Lexer
lazy from pygments.lexers import get_lexer_by_name

from lhm_tui.model.node_types import node_type
from lhm_tui.review.secrets import masked
from lhm_tui.tui.spans import DIM, HANG, PLAIN, Line, Span

_LEXERS = {"sql": "sql", "ms": "sql", "sh": "bash", "py": "python", "json": "json"}
# For the types of a source, which have no row in the table of node types.
_EXTENSION_BY_WORD = {"sql": "sql", "hive": "sql", "python": "py", "shell": "sh", "bash": "sh", "command": "sh"}
_STYLES = {
    "Comment": DIM,
    "Keyword": "magenta",
    "Literal.String": "green",
    "Literal.Number": "cyan",
    "Name.Variable": "yellow",
    "Name.Builtin": "cyan",
    "Name.Tag": "cyan",
}
# A lexer's patterns may take very long on one huge line.
_LONGEST_LEXED_LINE = 2000


def extension_of(type_name: str) -> str:
    if known := node_type(type_name):
        return known.extension
    return next((extension for word, extension in _EXTENSION_BY_WORD.items() if word in type_name.lower()), "txt")


@cache
def lexer_for(extension: str) -> Lexer:
    return get_lexer_by_name(_LEXERS.get(extension, "text"))


def warm_up() -> None:
    """Building a lexer takes several keys' time, so it is done before the first node is looked at."""
    for extension in _LEXERS:
        lexer_for(extension)


@cache
def _style(token: tuple[str, ...]) -> str:
    return next((style for prefix, style in _STYLES.items() if ".".join(token).startswith(prefix)), PLAIN)


def _lines(code: str, extension: str) -> Iterator[list[Span]]:
    if max(map(len, code.split("\n"))) > _LONGEST_LEXED_LINE:
        extension = "txt"
    line: list[Span] = []
    for _, token, text in lexer_for(extension).get_tokens_unprocessed(code):
        style = _style(token)
        for index, part in enumerate(text.split("\n")):
            if index:
                yield line
                line = []
            if line and (line[-1][1] == style or part.isspace()):
                line[-1] = (line[-1][0] + part, line[-1][1])
            elif part:
                line.append((part, style))
    if line:
        yield line


def code_lines(code: str, type_name: str) -> Iterator[Line]:
    """Numbered, with passwords masked."""
    code = masked(code).replace("\r\n", "\n").expandtabs(4)
    for number, line in enumerate(_lines(code + "\n" * (not code.endswith("\n")), extension_of(type_name)), 1):
        yield [(f"{number:>3} ", DIM), HANG, *line]
