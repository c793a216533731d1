"""Turning bindings into DataWorks parameters, and their uses into marks."""

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lhm_tui.convert.binding import UNTRANSLATED, Binding, Chunk, Problem
from lhm_tui.convert.marks import mark, plain
from lhm_tui.convert.scope import Scope
from lhm_tui.fields import PARAM
from lhm_tui.model import Parameter
lazy from lhm_tui.convert.job import Job

# DataWorks forbids spaces and =. The rest would be interpreted on a Shell node's command line or in a DI job's JSON.
_UNSAFE = re.compile(r"""([\s=$`'"\\;&|<>(){}\[\]*?!#~]+)""")
_SIGNS = str.maketrans({"-": "_minus_", "+": "_plus_"})


class Use(NamedTuple):
    """How one binding appears in DataWorks."""

    name: str
    binding: Binding
    values: dict[str, str]
    """The parameters that carry it: one, several if it was split, or none."""
    text: str
    """What stands for it in code."""

    def problems(self) -> Iterator[tuple[Problem, str]]:
        """Each with the field whose edit settles it."""
        field = PARAM + self.name if list(self.values) in ([self.name], []) else ""
        for problem in self.binding.problems:
            named = self.binding.name != problem.subject or problem.code != "missing-variable"
            yield problem._replace(message=f"{self.name}: {problem.message}") if named else problem, field


@lru_cache(4096)
def _words(chunks: tuple[Chunk, ...]) -> list[tuple[str, bool]]:
    """The new value cut at unsafe text, which is at the odd places, and whether each word holds an expression."""
    words = [("", False)]
    for chunk in chunks:
        first, *rest = [chunk.text] if chunk.is_expression and " " not in chunk.text else _cut(chunk.text, chunk[1])
        words[-1] = (words[-1][0] + first, words[-1][1] or chunk.is_expression)
        words += [(text, chunk.is_expression and index % 2 == 1) for index, text in enumerate(rest)]
    return words


def _cut(text: str, is_expression: bool) -> list[str]:
    """A map's `$[yyyy-mm-dd hh24-1]` becomes two expressions, each with the offset."""
    if not is_expression:
        return _UNSAFE.split(text)
    found = re.fullmatch(r"\$\[([^()]*?)((?:[+-][\d*/]+)*)\]", text)
    if not found:
        return [text.replace(" ", "")]
    return [word if " " in word else word and f"$[{word}{found[2]}]" for word in re.split("( +)", found[1])]


@lru_cache(4096)
def _name_for(value: str) -> str:
    """`$[yyyymmdd-1]` is called yyyymmdd_minus_1."""
    words = re.sub(r"[+-](?=\d)", lambda sign: sign[0].translate(_SIGNS), value.replace("${", "biz_"))
    name = "_".join(re.findall("[A-Za-z0-9]+", words))
    return name if name[:1].isalpha() and len(name) < 40 else _hashed(value)


def _hashed(text: str) -> str:
    return f"expr_{hashlib.blake2b(text.encode(errors='replace'), digest_size=3).hexdigest()}"


@lru_cache(4096)
def shared_parameter(name: str, value: str) -> Parameter:
    """Thousands of nodes have the same one, and need only one object between them."""
    return Parameter(name=name, value=value)


class Namer:
    """Legal parameter names for one workflow, such that no name stands for two things."""

    def __init__(self) -> None:
        self._owners: dict[str, object] = {}
        self._uses: dict[Binding, Use] = {}

    def _claim(self, wanted: str, owner: object, scope: Scope) -> str:
        name = wanted if wanted.isidentifier() and wanted.isascii() else re.sub(r"\W", "_", wanted)
        name = f"p_{name}" if name[:1].isdigit() or not name else name
        while (name != owner and scope.has(name)) or self._owners.setdefault(name, owner) != owner:
            name += "_"
        return name

    def use(self, binding: Binding, scope: Scope) -> Use:
        if binding not in self._uses:
            self._uses[binding] = self._lay_out(binding, scope)
        return self._uses[binding]

    def _lay_out(self, binding: Binding, scope: Scope) -> Use:
        own = binding.name and self._claim(binding.name, binding.name, scope)
        if binding.rule == UNTRANSLATED:
            name = own or self._claim(_hashed(binding.old), ("source", binding.old), scope)
            if binding.name and not scope.has(binding.name):
                return Use(name, binding, {}, mark(name))
            return Use(name, binding, {name: binding.new}, mark(name))

        words = _words(tuple(binding.chunks))
        if own and len(words) == 1:
            return Use(own, binding, {own: binding.new}, mark(own))
        # A date with its time stays two parameters; of a longer text, only what varies needs one.
        is_pair = bool(own) and len(words) == 3 and words[1][0] in (" ", "=") and bool(words[0][0] and words[2][0])
        values: dict[str, str] = {}
        text = ""
        for index, (word, varies) in enumerate(words):
            if varies or (is_pair and index != 1):
                wanted = f"{own}_{len(values) + 1}" if own else _name_for(word)
                name = self._claim(wanted, (own, len(values)) if own else ("value", word), scope)
                values[name] = word
                word = mark(name)
            text += word
        # It goes by a parameter's name only if that parameter holds all of it.
        whole = next((name for name, value in values.items() if value == binding.new), "")
        return Use(own or whole or (plain(text) if values else _hashed(binding.old)), binding, values, text)


def report_uses(job: Job) -> None:
    """What is wrong with a workflow's parameter is said once, not at each node that has a copy."""
    shared = {use.binding for use in job.uses[""]}
    for node_id, uses in job.uses.items():
        for use in uses if not node_id or node_id in job.nodes else ():
            if node_id and use.binding in shared:
                continue
            for problem, field in use.problems():
                job.report(
                    problem.code, problem.message, node_id, problem.subject, field, suggestion=problem.suggestion
                )
            if use.binding.name and not use.values and use.binding.rule != UNTRANSLATED:
                job.report("value-in-code", f"the value of {use.name} holds spaces or signs", node_id, use.name)
