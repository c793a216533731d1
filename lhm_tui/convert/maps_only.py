"""Rewriting the values of a workflow's parameters, and nothing else."""

from collections.abc import Callable
from dataclasses import replace

from lhm_tui.convert.binding import Binding
from lhm_tui.convert.job import Job
from lhm_tui.convert.parameters import Use, report_uses
from lhm_tui.convert.scope import Scope
from lhm_tui.model import Node, Parameter, Workflow

Bind = Callable[[Scope, str, str], Binding]
# A Shell node's values, as one list with spaces between them.
_LIST_OF_VALUES = "NoKvVariableExpression"
_WITH_VALUES = ("System", "Constant", _LIST_OF_VALUES)


def _rewritten[Item: (Workflow, Node)](job: Job, item: Item, node_id: str, scope: Scope, bind: Bind) -> Item:
    uses = job.uses[node_id] = []

    def rewrite(parameter: Parameter) -> Parameter:
        if parameter.type not in _WITH_VALUES:
            return parameter
        words = parameter.value.split(" ") if parameter.type == _LIST_OF_VALUES else [parameter.value]
        bindings = [bind(scope, parameter.name, word) for word in words]
        uses.extend(Use(parameter.name, each, {parameter.name: each.new}, "") for each in bindings)
        value = " ".join(each.new for each in bindings)
        if value == parameter.value:
            return parameter
        return replace(parameter, value=value, type="System" if parameter.type == "Constant" else parameter.type)

    parameters = tuple(map(rewrite, item.parameters))
    return replace(item, parameters=parameters, rewrites=tuple(use.binding.rewrite(use.name) for use in uses))


def apply_maps(job: Job, bind: Bind) -> Workflow:
    for node in job.source.nodes:
        job.add(_rewritten(job, node, node.id, job.scope.of_node(node), bind) if node.parameters else node)
    workflow = _rewritten(job, job.source, "", job.scope, bind)
    report_uses(job)
    return replace(workflow, nodes=tuple(job.nodes.values()))
