"""A Switch task's JavaScript conditions, in the Python of a branch node."""

import ast
import re

from lhm_tui.convert import control, nodes
from lhm_tui.convert.control import Arm
from lhm_tui.convert.task import Task
from lhm_tui.model import Node
from lhm_tui.sources.dolphinscheduler.branches import targets_of
from lhm_tui.sources.dolphinscheduler.expressions import NAME
from lhm_tui.sources.dolphinscheduler.sql import type_of

_NUMBER = r"-?(?:0|[1-9]\d*)(?:\.\d+)?"
_OPERAND = rf"""['"]?\$\{{{NAME}\}}['"]?|'[^'"\\$]*'|"[^'"\\$]*"|{_NUMBER}|true|false"""
_TOKEN = re.compile(rf"\s*(?:({_OPERAND})\s*([=!]==?|[<>]=?)\s*({_OPERAND})|(&&|\|\||!(?=\s*\()|[()]|true|false))\s*")
_WORDS = {"&&": " and ", "||": " or ", "!": "not ", "true": "True", "false": "False"}
_KINDS = dict.fromkeys(("INTEGER", "LONG", "FLOAT", "DOUBLE"), "number") | {"BOOLEAN": "truth"}


def _operand(task: Task, written: str) -> tuple[str, str]:
    """Its text and its JavaScript type. A variable has that of its parameter, whatever quotes stand round it."""
    text = written.strip("'\"")
    if text.startswith("${"):
        return task.text(text), _KINDS.get(type_of(task, text[2:-1]), "text")
    return text, "text" if text != written else "truth" if text in ("true", "false") else "number"


def _comparison(task: Task, left: str, sign: str, right: str) -> str:
    (one, kind), (other, other_kind) = _operand(task, left), _operand(task, right)
    kinds = {kind, other_kind}
    if (len(kinds) > 1 and (len(sign) == 3 or "truth" in kinds)) or re.search(r"['\\]", one + other):
        raise ValueError
    if "number" not in kinds:
        return f"'{one}' {sign[:2]} '{other}'"
    # JavaScript reads "08" as 8 beside a number, where Python would refuse a bare 08.
    return f" {sign[:2]} ".join(text if re.fullmatch(_NUMBER, text) else f"float('{text}')" for text in (one, other))


def to_python(task: Task, condition: str) -> str | None:
    python, end = "", 0
    try:
        while found := _TOKEN.match(condition, end):
            python += _WORDS.get(found[4], found[4]) if found[4] else _comparison(task, found[1], found[2], found[3])
            end = found.end()
        ast.parse(python, mode="eval")
    except ValueError, SyntaxError, RecursionError:
        return None
    return python if end == len(condition) else None


def switch(task: Task) -> Node:
    """The first condition that holds wins, where a branch node takes every one."""
    if task.source.run_mode == "Skip":
        return nodes.virtual(task)
    arms: list[Arm] = []
    earlier: list[str] = []
    for case in task.raw.get("cases", ()):
        python = to_python(task, case["condition"])
        if python is None:
            message = f"{case['condition']} is not comparisons joined by && and ||, so its branch is never taken"
            task.report("expression-untranslated", message, case["condition"], "code")
        own = f"({python or False})"
        arms.append(Arm(" and ".join([*earlier, own]), targets_of(task, case["then"]), case["condition"]))
        earlier.append(f"not {own}")
    arms.append(Arm(" and ".join(earlier) or "True", targets_of(task, task.raw.get("else", ())), "otherwise"))
    return control.branch(task, arms)
