"""The steps that turn one source workflow into a DataWorks one."""

from collections.abc import Iterable
from dataclasses import replace

from lhm_tui.convert import edges, nodes
from lhm_tui.convert.conversion import Conversion
from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.job import Job
from lhm_tui.convert.limits import new_names
from lhm_tui.convert.parameters import Use, report_uses, shared_parameter
from lhm_tui.convert.rules import names_of
from lhm_tui.convert.targets import type_key
from lhm_tui.convert.task import Task
from lhm_tui.convert.triggers import CALLED, MANUAL, trigger_of
from lhm_tui.errors import LimitError, RefusedError
from lhm_tui.model import Finding, Lazy, Node, Severity, Workflow, finding


def _by_rule(task: Task) -> Node:
    job, source, rules = task.job, task.source, task.node_rules
    if rules.skipped and rules.skipped & names_of(source):
        task.report("task-skipped", f"this {source.type} task is in skipTaskCodes", source.type)
        return task.build("VIRTUAL", nodes.source_text(source))
    for rule in job.conversion.node_rules:
        if node := rule(task):
            return node
    if rules.custom_types and type_key(source.type) in rules.custom_types:
        message = f"tempTaskTypes lists {source.type}, but no plugin converts it, so the usual rules apply"
        task.report("rule-ignored", message, source.type)
    row = job.conversion.converter.task_type(source.type)
    if row is None or (task.mapped_type == "VIRTUAL" and row.target != "VIRTUAL"):
        return nodes.as_mapped(task)
    node = row.convert(task)
    if task.mapped_type not in (None, node.type):
        message = f"node.type.map asks for {task.mapped_type}, but this {source.type} task can only be {node.type}"
        task.report("rule-ignored", message, source.type)
    return node


def _convert_node(job: Job, source: Node) -> Node:
    task = Task(job, source)
    try:
        return _by_rule(task)
    except Unsupported as error:
        return nodes.unsupported(Task(job, source), str(error))
    except LimitError, RefusedError:
        raise
    except Exception as error:
        why = f"{type(error).__name__}: {error}"
        if not task.node_rules.go_on:
            raise RefusedError(
                f"{job.source.path} > {source.name}: {why} (transformContinueWithError is off)"
            ) from error
        job.report(
            "conversion-failed", f"this {source.type} task could not be converted: {why}", source.id, source.type
        )
        return _placeholder(source)


def _placeholder(source: Node) -> Node:
    kept = {name: getattr(source, name) for name in ("id", "name", "depends", "outputs", "owner")}
    return Node(type="VIRTUAL", script=Lazy(nodes.source_text(source)), source_type=source.type, **kept)


def _own_parameters(job: Job) -> list[Use]:
    """Whether a workflow's parameter beats a node's is unknown, so the two never differ.

    A node has its own copy of each value that it uses, and a name that any node sets otherwise leaves the workflow.
    """
    bindings = (job.scope.find(name) for name in job.scope.declared())
    uses = [job.namer.use(binding, job.scope) for binding in bindings if binding]
    values = {name: value for use in uses for name, value in use.values.items()}
    others = (each for node in job.nodes.values() for each in node.parameters)
    overridden = {each.name for each in others if values.get(each.name, each.value) != each.value}
    return [use for use in uses if overridden.isdisjoint(use.values)]


def _rename_nodes(job: Job) -> None:
    for node_id, name in new_names(job.nodes.values()).items():
        node = job.nodes[node_id]
        if node.source_type:
            job.report("renamed", f'"{node.name}" is now {name}', node_id)
        job.add(replace(node, name=name))


def _usual_steps(job: Job) -> Workflow:
    converter = job.conversion.converter
    if converter.prepare:
        job.source = converter.prepare(job)
        job.scope = job.conversion.scope_of(job.source)
        job.depends = list(job.source.depends)
    for source in job.source.nodes:
        job.add(_convert_node(job, source))
    edges.apply_rewiring(job)
    if converter.finish:
        job.rewired.clear()
        converter.finish(job)
        edges.apply_rewiring(job)
    edges.put_preludes_first(job)
    edges.seal_sub_workflows(job)
    _rename_nodes(job)
    job.uses[""] = own = _own_parameters(job)
    report_uses(job)

    name = job.conversion.name_of(job.source)
    if name != job.source.name:
        job.report("renamed", f'"{job.source.name}" is now {name}')
    trigger = trigger_of(job)
    return replace(
        job.source,
        name=name,
        kind="ManualWorkflow" if trigger.type == MANUAL.type else "CycleWorkflow",
        nodes=tuple(job.nodes.values()),
        parameters=tuple(shared_parameter(*each) for use in own for each in use.values.items()),
        rewrites=tuple(use.binding.rewrite(use.name) for use in own),
        depends=tuple(job.depends),
        trigger=trigger,
        citable=True if trigger is CALLED else None,
        raw=None,
    )


def _noting_disabled(source: Workflow, findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """An error in a disabled task stays one: anybody may enable the node in DataWorks, and would get no warning."""
    disabled = {node.id for node in source.nodes if node.run_mode == "Skip"}
    return tuple(
        replace(each, message=f"{each.message} (its run mode was Skip)")
        if each.node in disabled and each.severity is Severity.ERROR
        else each
        for each in findings
    )


def run_job(conversion: Conversion, source: Workflow) -> tuple[Workflow, Job]:
    job = Job(conversion, source)
    converted = (conversion.converter.whole or _usual_steps)(job)
    findings = _noting_disabled(job.source, dict.fromkeys((*job.source.findings, *job.findings)))
    return replace(converted, findings=findings, original=Lazy(source)), job


def convert_workflow(conversion: Conversion, source: Workflow) -> Workflow:
    """One that fails keeps its place as a manual workflow of no-ops, with an error."""
    try:
        return run_job(conversion, source)[0]
    except LimitError, RefusedError:
        raise
    except Exception as error:
        why = f"{type(error).__name__}: {error}"
        if not conversion.rules.config.go_on_after_workflow:
            raise RefusedError(f"{source.path}: {why} (specContinueWithError is off)") from error
        failure = finding("conversion-failed", f"the workflow could not be converted: {why}", workflow=source.id)
        return replace(
            source,
            name=conversion.name_of(source),
            kind="ManualWorkflow",
            nodes=tuple(map(_placeholder, source.nodes)),
            parameters=(),
            trigger=MANUAL,
            raw=None,
            findings=(*source.findings, failure),
            original=Lazy(source),
        )
