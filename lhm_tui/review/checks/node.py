"""Checks of one node: its name, code, parameters and limits."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lhm_tui.fields import LEGAL_NAME, PARAM, parameter_values
from lhm_tui.model import Estate, Finding, Node, Severity, Workflow, finding
from lhm_tui.model.node_types import POSITIONAL_TYPES, node_type
from lhm_tui.review.secrets import is_secret, secrets_in
lazy from lhm_tui.convert.positional import passed_by_position, positions
lazy from lhm_tui.timing.dataworks import value_problem

MAX_SQL_BYTES = 128 * 1024
MAX_SQL_STATEMENTS = 200
MAX_RETRIES = 10

_VARIABLE = re.compile(r"\$\{([^\W\d]\w*)\}")
_SQL_COMMENT_OR_STRING = re.compile(r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|--[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL)


def check_item(estate: Estate, workflow: Workflow, item: Workflow | Node) -> Iterator[Finding]:
    """What nodes and workflows have in common."""
    for parameter in item.parameters:
        field = PARAM + parameter.name
        if is_secret(parameter.name, parameter.value):
            yield finding("password-in-code", f"the parameter {parameter.name} holds a password", field=field)
        elif estate.needs_conversion or parameter.type not in ("System", "Constant"):
            continue
        elif (problem := value_problem(parameter.value)) and not any(
            each.subject and each.subject in parameter.value and each.severity is Severity.ERROR
            for each in workflow.findings
        ):
            message = f"{parameter.name}={parameter.value}: {problem}"
            yield finding("bad-parameter", message, subject=parameter.value, field=field)
    if not estate.needs_conversion and not LEGAL_NAME.fullmatch(item.name):
        yield finding("illegal-name", f'"{item.name[:130]}" is not 1 to 128 letters, digits, _ or .', field="name")


def _undefined_variables(workflow: Workflow, node: Node, code: str, *, is_sql: bool) -> Iterator[Finding]:
    defined = {parameter.name for parameter in (*workflow.parameters, *node.parameters)}
    if defined.issuperset(_VARIABLE.findall(code)):
        return
    inputs = (node.extra or {}).get("inputs") or {}
    defined |= {
        str(each.get("inputName") or each.get("name")) for each in inputs.get("variables") or () if type(each) is dict
    }
    reported = {each.subject for each in workflow.findings if each.node in ("", node.id)}
    live_code = _SQL_COMMENT_OR_STRING.sub(r"\1", code) if is_sql else code
    for name in dict.fromkeys(_VARIABLE.findall(live_code)):
        if name in defined or reported & {name, f"${{{name}}}"}:
            continue
        similar = next((each for each in defined if each.lower() == name.lower()), None)
        yield finding(
            "undefined-variable",
            f"the code uses ${{{name}}}, which no parameter sets" + (f"; there is {similar}" if similar else ""),
            subject=name,
            field=PARAM + name,
            severity=Severity.WARNING if similar else None,
        )


def _sql_limits(code: str) -> Iterator[Finding]:
    if len(code) * 4 > MAX_SQL_BYTES and (size := len(code.encode())) > MAX_SQL_BYTES:
        yield finding("code-too-large", f"{size:,} bytes of SQL, past the limit of {MAX_SQL_BYTES:,}", field="code")
    if code.count(";") >= MAX_SQL_STATEMENTS:
        statements = sum(1 for each in _SQL_COMMENT_OR_STRING.sub("", code).split(";") if each.strip())
        if statements > MAX_SQL_STATEMENTS:
            message = f"{statements} statements, past the limit of {MAX_SQL_STATEMENTS}"
            yield finding("code-too-large", message, field="code")


def _parameter_clashes(workflow: Workflow, node: Node) -> Iterator[Finding]:
    for outer in workflow.parameters:
        for own in node.parameters:
            if own.name == outer.name and own.value != outer.value:
                message = f"the node and its workflow give {own.name} different values"
                yield finding("parameter-clash", message, subject=own.name, field=PARAM + own.name)


def _shifted_arguments(node: Node, code: str) -> Iterator[Finding]:
    expected, passed = positions(code) or [], list(passed_by_position(parameter_values(node)))
    if passed[: len(expected)] != expected:
        message = f"the code takes {' '.join(expected)} by position, and would get {' '.join(passed) or 'nothing'}"
        yield finding("arguments-shifted", message)


def _findings(estate: Estate, workflow: Workflow, node: Node) -> Iterator[Finding]:
    yield from check_item(estate, workflow, node)
    code = node.code
    for line, name in secrets_in(code):
        yield finding("password-in-code", f"line {line} gives a value for {name}", field="code")
    if estate.needs_conversion or not workflow.understood:
        return
    kind = node_type(node.type)
    if kind is None:
        yield finding("unknown-node-type", f'"{node.type}" is not a known node type', subject=node.type, field="type")
    # In scripts ${name} may be the language's own, so only SQL and DI jobs can be judged.
    elif "${" in code and (kind.extension == "sql" or kind.engine == "DI"):
        yield from _undefined_variables(workflow, node, code, is_sql=kind.extension == "sql")
    yield from _parameter_clashes(workflow, node)
    if node.type in POSITIONAL_TYPES and workflow.original:
        yield from _shifted_arguments(node, code)
    if node.type == "ODPS_SQL":
        yield from _sql_limits(code)
    if node.retries and node.retries > MAX_RETRIES:
        yield finding("out-of-range", f"{node.retries} retries; DataWorks takes at most {MAX_RETRIES}", field="retries")
    if node.timeout and not node.timeout_unit:
        message = f"a timeout of {node.timeout} with no unit, which may be read as hours or as seconds"
        yield finding("timeout-without-unit", message, subject=str(node.timeout), field="timeout")


def inputs_of(node: Node) -> object:
    """All that the checks of a node depend on."""
    odd_retries, odd_timeout = max(node.retries or 0, MAX_RETRIES), 0 if node.timeout_unit else node.timeout or 0
    return node.id, node.name, node.type, node.script, node.parameters, odd_retries, odd_timeout


def check_node(estate: Estate, workflow: Workflow, node: Node) -> list[Finding]:
    return [replace(each, workflow=workflow.id, node=node.id) for each in _findings(estate, workflow, node)]
