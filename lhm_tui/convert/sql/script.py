"""A script as statements of tokens, each of which knows its place in the text."""

import logging
import re
import threading
from collections.abc import Container, Iterator
from functools import cached_property, lru_cache
from itertools import compress, count
from operator import attrgetter
from typing import Any

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError, TokenError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from lhm_tui.convert.sql.edits import Span

# sqlglot logs what it only half understands, which would land on the operator's screen.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

Range = tuple[int, int]
"""Token indexes, the second inclusive."""
STRING, QUOTED = "'", '"'
"""What stands in `Statement.words` for any string, and for any quoted name."""

_EL = r"\{(?:[^{}\n]|\{[^{}\n]*\})*\}"
# Each branch starts with one plain character, which lets the search skip all others.
PLACEHOLDERS = re.compile(rf"\$\{{[^{{}}'\n]*\}}|#{_EL}|!{_EL}|\$\[[^\[\]'\n]*\]|\{{\{{[^{{}}\n]*\}}\}}")
_STAND_INS = {kind: STRING for kind in TokenType if kind.name.endswith("STRING")} | {TokenType.IDENTIFIER: QUOTED}
_OPENERS, _CLOSERS = ("(", "["), (")", "]")
_BRACKETS = frozenset((TokenType.L_PAREN, TokenType.R_PAREN, TokenType.L_BRACKET, TokenType.R_BRACKET))
_LANDMARKS = frozenset((*_STAND_INS, *_BRACKETS, TokenType.SELECT))
_KIND, _TEXT = attrgetter("token_type"), attrgetter("text")
_MAX_DEPTH = 100
_CLAUSES = ("INSERT", "SELECT", "FROM", "JOIN", "ON", "WHERE", "GROUP BY", "HAVING", "ORDER BY", "LIMIT")
_ENDS_TERM = frozenset((*_STAND_INS, TokenType.NUMBER, TokenType.VAR, TokenType.NULL, TokenType.R_PAREN))

# A script whose proposals were taken holds the target's spellings too, and must still be readable.
# The `$` keeps `t_$dt` one name.
_ALSO_READ: dict[str, dict[str, Any]] = {
    "postgres": {"IDENTIFIERS": ['"', "`"], "RAW_STRINGS": [('R"(', ')"')]},
    "spark": {"BYTE_STRINGS": [("E'", "'")], "BYTE_STRING_ESCAPES": ["\\"], "VAR_SINGLE_TOKENS": {"$"}},
}


class UnreadableError(Exception):
    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.offset = offset


def _readers(grammar: str) -> tuple[Tokenizer, Parser]:
    """Both hold their place in a text, and the UI reads an edit while another thread surveys the estate."""
    return _readers_of_thread(grammar, threading.get_ident())


@lru_cache(64)
def _readers_of_thread(grammar: str, _thread: int) -> tuple[Tokenizer, Parser]:
    dialect = Dialect.get_or_raise(grammar)
    base = dialect.tokenizer_class
    # With no COMMANDS, the rest of a VACUUM or MSCK is tokens as well, instead of one string.
    settings = {"COMMANDS": set(), "KEYWORDS": base.KEYWORDS | {"MINUS": TokenType.EXCEPT}}
    return type("Tokenizer", (base,), settings | _ALSO_READ.get(grammar, {}))(dialect=dialect), dialect.parser()


class Statement:
    def __init__(self, text: str, grammar: str, tokens: list[Token], kinds: list[TokenType], end: int) -> None:
        self.text = text
        """The whole script."""
        self.grammar = grammar
        self.tokens = tokens
        self.kinds = kinds
        self.words = list(map(str.upper, map(_TEXT, tokens)))
        self._landmarks = list(compress(count(), map(_LANDMARKS.__contains__, kinds)))
        for index in self.where(_STAND_INS):
            self.words[index] = _STAND_INS[self.kinds[index]]
        self.last = len(tokens) - 1
        self.end = end
        """The offset after its semicolon."""

    def where(self, kinds: Container[TokenType]) -> list[int]:
        """The tokens of these kinds, which must be among `_LANDMARKS`."""
        own = self.kinds
        return [index for index in self._landmarks if own[index] in kinds]

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index <= self.last else ""

    def has(self, index: int, *words: str) -> bool:
        return index >= 0 and tuple(self.words[index : index + len(words)]) == words

    def span(self, first: int, last: int | None = None) -> Span:
        return self.tokens[first].start, self.tokens[first if last is None else last].end + 1

    def source(self, first: int, last: int | None = None) -> str:
        start, end = self.span(first, last)
        return self.text[start:end]

    def literal(self, tokens: Range) -> str | None:
        """What stands between the quotes, if these tokens are one plain string."""
        is_string = tokens[0] == tokens[1] <= self.last and self.kinds[tokens[0]] == TokenType.STRING
        return self.source(*tokens)[1:-1] if is_string else None

    def is_name(self, index: int) -> bool:
        word = self.word(index)
        return word == QUOTED or word[:1].isalnum() or word[:1] == "_"

    @cached_property
    def outline(self) -> str:
        """The words, each followed by one space, for matching with a regular expression."""
        return "\0".join(self.words).replace(" ", "_").replace("\0", " ") + " "

    @cached_property
    def partner(self) -> dict[int, int]:
        """For each bracket, the one that matches it."""
        pairs: dict[int, int] = {}
        opened: list[int] = []
        for index in self.where(_BRACKETS):
            if (word := self.words[index]) in _OPENERS:
                opened.append(index)
                if len(opened) > _MAX_DEPTH:
                    raise UnreadableError(f"brackets nest more than {_MAX_DEPTH} deep", self.tokens[index].start)
            else:
                if not opened:
                    raise UnreadableError(f"nothing opens this {word}", self.tokens[index].start)
                pairs[index] = opened.pop()
                pairs[pairs[index]] = index
        if opened:
            raise UnreadableError("a bracket is never closed", self.tokens[opened[-1]].start)
        return pairs

    def level(self, first: int, last: int | None = None) -> Iterator[int]:
        """The tokens from `first` on that are in no deeper bracket, until the enclosing one closes."""
        index, last = first, self.last if last is None else last
        while index <= last and self.words[index] not in _CLOSERS:
            yield index
            index = self.partner.get(index, index) + 1

    def find(self, words: tuple[str, ...], first: int = 0, last: int | None = None) -> int | None:
        return next((index for index in self.level(first, last) if self.words[index] in words), None)

    def items(self, first: int, last: int) -> list[Range]:
        """A list split at its own commas."""
        commas = [index for index in self.level(first, last) if self.words[index] == ","]
        ranges = zip([first, *(index + 1 for index in commas)], [*(index - 1 for index in commas), last], strict=True)
        return [each for each in ranges if each[0] <= each[1]]

    def inside(self, opener: int) -> list[Range]:
        return self.items(opener + 1, self.partner[opener] - 1)


def parse_tokens(tokens: list[Token], text: str, grammar: str) -> exp.Expr:
    try:
        tree = _readers(grammar)[1].parse(tokens, text)[0]
    except ParseError as error:
        near = str(error.errors[0].get("highlight") or "") if error.errors else ""
        # A string may be a password.
        where = f" near '{near[:40]}'" if near and QUOTED not in near and STRING not in near else ""
        raise UnreadableError(f"unexpected syntax{where}", tokens[0].start) from None
    except Exception as error:
        # sqlglot's function builders raise IndexError and the like on arguments that they do not expect.
        raise UnreadableError(f"the parser gave up ({type(error).__name__})", tokens[0].start) from None
    if not isinstance(tree, exp.Query | exp.DML | exp.MultitableInserts | exp.Values):
        raise UnreadableError("not a statement that the parser knows", tokens[0].start)
    return tree


def simplified(tokens: list[Token], grammar: str) -> list[Token]:
    """For a second try at a query: without the valid SQL that the parser refuses, none of which names a table."""
    parser = _readers(grammar)[1]
    words = ["" if token.token_type in _STAND_INS else token.text.upper() for token in tokens]
    kept: list[Token] = []
    clause, resume = "", 0
    for index, (token, word) in enumerate(zip(tokens, words, strict=True)):
        clause = word if word in _CLAUSES else clause
        # A parameter that holds more conditions, as in `WHERE 1 = 1 ${filter}`.
        is_fragment = set(word) == {"_"} and clause in ("WHERE", "ON", "HAVING") and kept[-1].token_type in _ENDS_TERM
        following = words[index : index + 3]
        if following == ["(", "+", ")"] or (clause == "INSERT" and following == ["IF", "NOT", "EXISTS"]):
            resume = index + 3
        elif words[index : index + 2] == ["ZORDER", "BY"]:
            kept.append(Token(TokenType.ORDER_BY, "ORDER BY"))
            resume = index + 2
        elif words[index + 1 : index + 2] == ["("] and word in parser.FUNCTIONS and word not in parser.FUNCTION_PARSERS:
            # The parser has its own idea of each function's arguments.
            kept.append(Token(token.token_type, "f", token.line, token.col, token.start, token.end))
        elif index >= resume and not is_fragment:
            kept.append(token)
    return kept


def statements_of(text: str, grammar: str) -> list[Statement]:
    """Each placeholder is read as a run of underscores, so it joins the name around it and moves no offset."""
    masked = PLACEHOLDERS.sub(lambda found: "_" * len(found[0]), text).replace("\ufeff", " ")
    try:
        tokens = _readers(grammar)[0].tokenize(masked)
    except TokenError as error:
        raise UnreadableError("a quote or comment is never closed", error.start or 0) from None
    kinds = [*map(_KIND, tokens), TokenType.SEMICOLON]
    statements, first = [], 0
    while first < len(tokens):
        index = kinds.index(TokenType.SEMICOLON, first)
        if index > first:
            end = tokens[min(index, len(tokens) - 1)].end + 1
            statements.append(Statement(text, grammar, tokens[first:index], kinds[first:index], end))
        first = index + 1
    return statements
