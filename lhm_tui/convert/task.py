"""The conversion of one node."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from operator import attrgetter
from typing import Any

from lhm_tui.convert import marks, positional, targets
from lhm_tui.convert.binding import UNTRANSLATED, Binding
from lhm_tui.convert.limits import bring_within_range, legal_name
from lhm_tui.convert.parameters import Use, shared_parameter
from lhm_tui.convert.scope import Expr, Ref
from lhm_tui.model import DataSource, Json, Lazy, Node, Severity
from lhm_tui.model.node_types import POSITIONAL_TYPES
from lhm_tui.timing.dataworks import split_value
from lhm_tui.timing.expression import Value
lazy from lhm_tui.convert.job import Job

_PYODPS = ("PY_ODPS", "PYODPS3")
_KEPT = (
    *("id", "name", "parent", "depends", "outputs", "owner", "description", "resource_group", "retries"),
    *("retry_interval_ms", "rerun_mode", "timeout", "timeout_unit", "priority", "run_mode", "instance_mode"),
)
_kept_values = attrgetter(*_KEPT)


class _Encoded(Lazy[str]):
    """One Chinese comment doubles the size of a `str`, and an estate's code is held until it is saved."""

    __slots__ = ("_data",)

    def __init__(self, code: str) -> None:
        self._data = code.encode(errors="surrogatepass")

    def get(self) -> str:
        return self._data.decode(errors="surrogatepass")


class Task:
    def __init__(self, job: Job, source: Node, like: Node | None = None) -> None:
        self.job, self.source, self.rules = job, source, job.rules
        self.scope = job.scope.of_node(like or source)
        self.node_rules = job.rules.for_node(job.source, like or source)
        types = self.node_rules.node_types
        self.mapped_type = types.get(targets.type_key(source.type)) if types else None
        """What `node.type.map` asks for."""
        self.uses: dict[tuple[str, str], Use] = {}
        self._values: dict[str, str] = {}
        self._code: str | None = None

    @property
    def code(self) -> str:
        """The source's, which a package would unpack again each time."""
        if self._code is None:
            self._code = self.source.code
        return self._code

    @property
    def raw(self) -> Json:
        return self.source.raw or {}

    def report(
        self, code: str, message: str, subject: str = "", field: str = "", severity: Severity | None = None
    ) -> None:
        self.job.report(code, message, node=self.source.id, subject=subject, field=field, severity=severity)

    def declare(self, name: str, text: str) -> None:
        self.scope.declare(name, text)

    def _use(self, binding: Binding) -> str:
        use = self.job.namer.use(binding, self.scope)
        if self._values and any(self._values.get(name, value) != value for name, value in use.values.items()):
            use = self.job.namer.use(replace(binding, name=""), self.scope)
        self._values |= use.values
        # An expression that amounts to plain text, such as the job's name, is no parameter.
        if binding.name or use.values or binding.problems or binding.rule.startswith("param."):
            self.uses[use.name, binding.old] = use
        return use.text

    def ref(self, name: str) -> str:
        return self._use(self.scope.resolve(Ref(name, f"${{{name}}}")))

    def lift(self, value: Value, name: str, old: str) -> str:
        """A parameter for a value that the converter worked out."""
        binding = self.scope.expression(Expr(old, value))
        is_free = not self.scope.has(name) and binding.rule != UNTRANSLATED
        return self._use(replace(binding, name=name) if is_free else binding)

    def text(self, source_text: str, *, shell: bool = False) -> str:
        """The source's text, with a mark wherever a parameter gives its value."""
        if not source_text:
            return ""
        parts = []
        done: dict[str, str] = {}
        for piece in self.scope.parse(source_text):
            if isinstance(piece, str):
                parts.append(piece)
                continue
            if piece.text not in done:
                done[piece.text] = self._piece(piece, source_text if shell else None)
            parts.append(done[piece.text])
        return "".join(parts)

    def _piece(self, piece: Ref | Expr, script: str | None) -> str:
        if isinstance(piece, Expr):
            return self._use(self.scope.expression(piece))
        if script is None or self.scope.has(piece.name):
            return self._use(self.scope.resolve(piece))
        if not re.fullmatch(r"[\w.]+", piece.name) or positional.is_set_by_shell(piece.name, script):
            return piece.text
        binding = self.scope.resolve(piece)
        if binding.rule != UNTRANSLATED:
            return self._use(binding)
        may_be_set = positional.loads_other_code(script)
        message = f"{piece.text} has no value" + (", unless a file that the script loads sets it" if may_be_set else "")
        self.report("missing-variable", message, piece.name, severity=Severity.WARNING if may_be_set else None)
        return piece.text

    def constant(self, text: str) -> str | None:
        """The text with its marks filled in, unless one of them varies or has no value."""
        if marks.OPEN not in text:
            return text
        known = (use for use in self.uses.values() if use.binding.rule != UNTRANSLATED)
        values = {name: value for use in known for name, value in use.values.items() if len(split_value(value)) == 1}
        filled = marks.fill(text, lambda name: values.get(name, marks.OPEN))
        return None if marks.OPEN in filled else filled

    def settled(self, text: str) -> str:
        """For a name that DataWorks takes as it is: filled in if it is constant, else with `${name}` showing."""
        return self.constant(text) or marks.plain(text)

    def link(self, name: str, link_type: str = "", database: str = "", *, required: bool = True) -> DataSource:
        name, database = self.settled(name), self.settled(database)
        if found := self.rules.link(name, database):
            if meant := targets.meant_source_type(found.type):
                message = f"di.datasource.map gives {found.name} the type {found.type}; did you mean {meant}?"
                fix = f"{meant}:{found.target}"
                self.job.report("unmapped-link", message, self.source.id, found.name, suggestion=fix)
            return found.datasource
        # Each Hive database is usually a MaxCompute project of its own.
        key = f"{name}.{database}" if database and link_type.upper() == "HIVE" else name
        self.job.conversion.link_types.setdefault(key, link_type.upper())
        message = f"the {link_type + ' ' if link_type else ''}connection {key} is not in di.datasource.map"
        field, severity = ("", None) if required else ("datasource", Severity.WARNING)
        message += "" if required else ", so the workspace's default data source is used"
        guess = f"{targets.usual_target(link_type)}:{legal_name(key).replace('.', '_')}" if link_type else ""
        self.job.report("unmapped-link", message, self.source.id, key, field, severity, guess)
        return DataSource(name=name, type=targets.source_type(link_type).lower())

    def build(self, node_type: str, code: str = "", arguments: Sequence[str] = (), **fields: Any) -> Node:
        """The DataWorks node, with the parameters that the source declared or that `text` came across."""
        for name in self.scope.declared() if self.scope.node is self.source else ():
            self.ref(name)
        command = targets.command_of(node_type)
        values = self._values
        if command in POSITIONAL_TYPES:
            missing = (use.name for use in self.uses.values() if not use.values and use.binding.rule == UNTRANSLATED)
            values = positional.passed_by_position(dict.fromkeys(missing, positional.NO_VALUE) | values)
            write = positional.python_code if command == "PYTHON" else positional.shell_code
            code = write(code, values, arguments)
        elif command in _PYODPS:
            code = positional.python_code(code, values, arguments, from_args=True)

        source = self.source
        fields = dict(zip(_KEPT, _kept_values(source), strict=True), source_type=source.type) | fields
        for field, message in bring_within_range(fields):
            self.report("approximated", message, field, field)
        self.job.node_scopes[fields["id"]] = self.scope
        self.job.uses[fields["id"]] = uses = list(self.uses.values())
        return Node(
            type=command,
            script=_Encoded(marks.plain(code)),
            parameters=tuple(starmap(shared_parameter, values.items())),
            rewrites=tuple([use.binding.rewrite(use.name) for use in uses]),
            **fields,
        )
