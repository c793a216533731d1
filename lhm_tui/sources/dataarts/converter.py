"""DataArts' node types, and the steps that a job goes through around them."""

import re
from dataclasses import replace

from lhm_tui.convert.binding import DERIVED
from lhm_tui.convert.converter import Converter, TaskType
from lhm_tui.convert.job import Job
from lhm_tui.model import Node, Workflow
from lhm_tui.sources.dataarts import flow, loops, sub_jobs, tasks
from lhm_tui.sources.dataarts.cdm.job import cdm_job
from lhm_tui.sources.dataarts.copies import with_copies
from lhm_tui.sources.dataarts.notation import parse
from lhm_tui.sources.dataarts.policies import checked_dependencies
from lhm_tui.timing.cron import DATAARTS

_SQL = TaskType(tasks.sql, "ODPS_SQL", "The SQL is checked for the target, and not rewritten")
_DATE_OR_NAME = re.compile(r"\$\{((?:(?:yy|mm|dd)_*)+)\}")
_HOST = "Runs on a resource group, not on your host"
_SPARK = "The cluster or queue; you upload the files"

TYPES = {
    "CDMJob": TaskType(cdm_job, "DI", "Field transforms, whole-database jobs and creating the target table"),
    **dict.fromkeys(("HiveSQL", "SparkSQL", "DLISQL", "DWSSQL", "RDSSQL"), _SQL),
    "Shell": TaskType(tasks.shell_script, "DIDE_SHELL", _HOST),
    "Python": TaskType(tasks.python_script, "PYTHON", _HOST),
    "DLISpark": TaskType(tasks.dli_spark, "ODPS_SPARK", _SPARK),
    "MRSSpark": TaskType(tasks.mrs_spark, "ODPS_SPARK", _SPARK),
    "MRSSparkPython": TaskType(tasks.mrs_spark, "ODPS_SPARK", _SPARK),
    "MapReduce": TaskType(tasks.map_reduce, "ODPS_MR", "The jar must be adapted to MaxCompute"),
    "RESTAPI": TaskType(tasks.rest, "DIDE_SHELL", "Signing, polling and passing the reply on"),
    "DLFSubJob": TaskType(sub_jobs.sub_job, "SUB_PROCESS", "A job that is run in several ways is copied for each"),
    "ForEachJob": TaskType(loops.for_each, "CONTROLLER_TRAVERSE", "Parallel rounds; fixed rows are unrolled"),
    "Note": TaskType(tasks.no_op, "VIRTUAL"),
    "Dummy": TaskType(tasks.no_op, "VIRTUAL"),
}
_OTHER = TaskType(tasks.other, "VIRTUAL")
_ADDED = {
    flow.BRANCH: TaskType(flow.branch_node, "CONTROLLER_BRANCH"),
    flow.JOIN: TaskType(flow.join_node, "CONTROLLER_JOIN"),
    loops.LOOP_EDGE: TaskType(loops.loop_edge, "VIRTUAL"),
}


def _with_own_arguments(job: Job, node: Node) -> Node:
    """The job's and workspace's values beat a script argument, but not one that the operator has set.

    `dt=` and `dt=${dt}` leave the value to them; if neither has one, it is missing, not empty.
    """
    exported = (node.raw or {}).get("arguments", {})
    kept = []
    for each in node.parameters:
        if each.value in ("", f"${{{each.name}}}"):
            continue
        above = job.scope.find(each.name) if exported.get(each.name) == each.value else None
        if above is None:
            kept.append(each)
        elif each.value.replace("'", '"') not in (above.old.replace("'", '"'), f'#{{Job.getParam("{each.name}")}}'):
            message = f"its argument {each.name}={each.value} gives way to {above.old}, as the manual ranks them"
            job.report("argument-overridden", message, node.id, each.name)
    return node if len(kept) == len(node.parameters) else replace(node, parameters=tuple(kept))


def _prepare(job: Job) -> Workflow:
    source = job.source
    depends = checked_dependencies(job)
    nodes = loops.with_loop_bodies(job, flow.with_control_nodes(job, source.nodes))
    return replace(source, depends=depends, nodes=tuple(_with_own_arguments(job, node) for node in nodes))


def _report_guessed_dates(job: Job) -> None:
    """No export says whether the simple variable set is on, or whether the workspace has a variable called yyyymmdd."""
    seen = set()
    for node_id, uses in job.uses.items():
        for use in uses:
            for name in _DATE_OR_NAME.findall(use.binding.old) if use.binding.rule == DERIVED else ():
                if name not in seen and not job.node_scopes[node_id].has(name):
                    seen.add(name)
                    message = (
                        f"${{{name}}} is read as the business date, the day before the run; "
                        "if the workspace has a variable of that name, give it under variables"
                    )
                    job.report("key-guessed", message, node_id, f"${{{name}}}")


def _finish(job: Job) -> None:
    loops.publish_rows(job)
    _report_guessed_dates(job)


CONVERTER = Converter(
    parse=parse,
    types=TYPES,
    fallback=lambda name: _ADDED.get(name, _OTHER),
    cron=DATAARTS,
    passed=sub_jobs.passed,
    unfold=with_copies,
    prepare=_prepare,
    finish=_finish,
)
