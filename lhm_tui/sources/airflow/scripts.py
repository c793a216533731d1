"""Operators that become shell scripts."""

import re
import shlex
from urllib.parse import quote_plus

from lhm_tui.convert import nodes, shell
from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.marks import MARK
from lhm_tui.convert.task import Task
from lhm_tui.model import Node
from lhm_tui.sources.airflow.arguments import argument, code, connection, report_unseen, text, texts
from lhm_tui.sources.airflow.dags import listed

_CONTEXT = {
    "AIRFLOW_CTX_DAG_ID": "{{ dag.dag_id }}",
    "AIRFLOW_CTX_TASK_ID": "{{ task.task_id }}",
    "AIRFLOW_CTX_EXECUTION_DATE": "{{ ts }}",
    "AIRFLOW_CTX_LOGICAL_DATE": "{{ ts }}",
}
_COMMAND = r"(?:^|[;&|(`]|\b(?:then|do|sudo)\s)[ \t]*"
_TOOL = re.compile(rf"{_COMMAND}(hive|beeline|hadoop|hdfs|spark-submit|spark-sql|sqoop|impala-shell|airflow)\s", re.M)
_FILE = re.compile(r"/(?<![\w:/}.-]/)[\w./-]+\.(?:sh|py|jar|pl|sql|hql)\b")
_HAS_TEXT = re.compile(r"""lambda (\w+): *(?:True if )?(["'])([^"'\\]+)\2 in \1\.text(?: else False)?[,)]?\s*$""")
_BETWEEN_MARKS = re.compile(f"{MARK.pattern}|.", re.DOTALL)
_WEEK = 7 * 86400


def _script(task: Task) -> tuple[str, dict[str, str]]:
    script, source = code(task), task.source.code
    environment = {}
    for name in dict.fromkeys(re.findall(r"\$\{?(AIRFLOW_\w+)", source)):
        if name in _CONTEXT:
            environment[name] = task.text(_CONTEXT[name])
        else:
            task.report("behaviour-lost", f"it uses ${name}, which only Airflow sets", name, "code")
    for needed in dict.fromkeys([*_TOOL.findall(source), *_FILE.findall(source)]):
        if needed == "airflow":
            task.report("behaviour-lost", "it calls Airflow's own command line", needed, "code")
        else:
            task.report("resource-needed", f"it needs {needed}, which was on Airflow's workers", needed)
    if directory := text(task, "cwd"):
        script = f"cd -- {shlex.quote(directory)} || exit\n{script}"
    return script, environment | texts(task, "env")


def may_skip_itself(node: Node) -> bool:
    raw = node.raw or {}
    codes = "|".join(map(re.escape, listed(raw.get("skip_on_exit_code", raw.get("skip_exit_code", 99)))))
    return node.type == "BashOperator" and bool(re.search(rf"exit(?<!\wexit) +(?:{codes})\b", node.code))


def bash(task: Task) -> Node:
    script, environment = _script(task)
    if may_skip_itself(task.source):
        task.report("behaviour-lost", "its exit status can mean skip, which is now a failure", "skip exit code", "code")
    return nodes.shell(task, script, environment=environment)


def ssh(task: Task) -> Node:
    report_unseen(task, "ssh_conn_id")
    host = text(task, "remote_host") or task.ref(f"conn.{connection(task, 'ssh_default')}.host")
    task.report("resource-needed", "it needs the connection's user and key in the node's SSH config", "ssh")
    command = shell.exports(texts(task, "environment")) + code(task)
    return nodes.commands(task, [["ssh", "-o", "BatchMode=yes", "--", host, command]])


def _polling(task: Task, script: str) -> str:
    pause, limit = (int(argument(task, *each)) for each in (("poke_interval", 60), ("timeout", _WEEK)))
    if task.raw.get("soft_fail"):
        task.report("behaviour-lost", "on a timeout it was skipped, and now it fails", "soft_fail")
    give_up = f"[ $SECONDS -lt {limit} ] || {{ echo 'Timed out' >&2; exit 1; }}"
    return f"until (\n{script.rstrip()}\n); do\n  {give_up}\n  sleep {pause}\ndone\n"


def bash_sensor(task: Task) -> Node:
    script, environment = _script(task)
    return nodes.shell(task, _polling(task, script), environment=environment)


def time_delta_sensor(task: Task) -> Node:
    """It counts from the end of the interval, which is the scheduled time."""
    if not isinstance(seconds := argument(task, "delta"), int | float):
        raise Unsupported("its delta is not in the export; use `lhm airflow-script`")
    end = task.text("{{ data_interval_end | ts_nodash }}")
    script = f"""end={shlex.quote(end)}
due=$(($(date -u -d "${{end:0:8}} ${{end:9:2}}:${{end:11:2}}:${{end:13:2}}" +%s) + {int(seconds)}))
left=$((due - $(date +%s)))
[ "$left" -le 0 ] || sleep "$left"
"""
    return nodes.shell(task, script)


def _encoded(found: re.Match[str]) -> str:
    return found[0] if len(found[0]) > 1 else quote_plus(found[0])


def _form(task: Task, name: str) -> str:
    """A value that varies is a date or a number, whose signs a URL can hold but for the + of a zone."""
    values = texts(task, name)
    if any(re.search(r"\bts\b|isoformat", str(each)) for each in task.raw.get(name, {}).values()):
        raise Unsupported(f"a timestamp in its {name} would have to be encoded at run time")
    pairs = ((key, task.constant(value) or value) for key, value in values.items())
    return "&".join(f"{quote_plus(key)}={_BETWEEN_MARKS.sub(_encoded, value)}" for key, value in pairs)


def _request(task: Task, method: str, data: str) -> str:
    report_unseen(task, "http_conn_id", "method", "response_check")
    method = str(argument(task, "method", method)).upper()
    server = task.ref(f"conn.{connection(task, 'http_default')}.url")
    url = f"{server}/{text(task, 'endpoint').lstrip('/')}"
    body = _form(task, data) if isinstance(task.raw.get(data), dict) else text(task, data)
    headers = texts(task, "headers")
    if method == "GET" and body:
        url += f"{'&' if '?' in url else '?'}{body}"
    check = str(task.raw.get("response_check", "")).strip()
    wanted = _HAS_TEXT.search(check)
    if check and not wanted:
        task.report("behaviour-lost", f"only the status is checked, not {check[:200]}", "response_check", "code")
    options = dict(argument(task, "extra_options", {}))
    timeout = options.pop("timeout", None)
    if options:
        task.report("setting-dropped", f"it had the options {', '.join(options)}", "extra_options")
    sent = None if method in ("GET", "HEAD") else body
    return shell.curl(url, method, headers.items(), sent, timeout, contains=wanted[3] if wanted else None)


def http(task: Task) -> Node:
    if task.raw.get("pagination_function"):
        raise Unsupported("it fetches page after page with a Python function")
    return nodes.shell(task, _request(task, "POST", "data"))


def http_sensor(task: Task) -> Node:
    return nodes.shell(task, _polling(task, _request(task, "GET", "request_params")))
