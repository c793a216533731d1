"""Our export script's JSON, serialized DAGs, and the MigrationX exporter's JSON. A DAG's Python is never run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.bundle import Bundle
from lhm_tui.model import Asset, Estate, Finding, Json, Progress, Workflow, finding
from lhm_tui.sources.sniffing import any_shows
lazy from lhm_tui.sources.airflow import exporter, serialized
lazy from lhm_tui.sources.airflow.dags import ENGINE
lazy from lhm_tui.sources.airflow.ties import tied
lazy from lhm_tui.sources.airflow.workflows import workflow_of
lazy from lhm_tui.sources.credentials import scrub_text

_SIGN = re.compile(rb'"(?:airflowTask|lhm_airflow_export)"\s*:|"_?dag_id"\s*:')
_DAG_FILE = re.compile(rb"^[ \t]*(?:from|import) airflow\b", re.MULTILINE)
_FILES_TO_SNIFF = 50
_SCRIPT_VERSION = 1
_USE_THE_SCRIPT = (
    "holds Airflow DAGs as Python, which lhm never runs. Export them where Airflow is installed:\n"
    "  lhm airflow-script -o export_dags.py\n"
    "  python export_dags.py DAG_FOLDER -o dags.json    # with Airflow's own Python\n"
    "  lhm read -f dags.json -o read.zip"
)


def _documents(bundle: Bundle) -> list[str]:
    is_alone = len(bundle.names) == 1 and not bundle.ending(".py")
    return list(bundle.names) if is_alone else bundle.ending(".json")


def _holds_python(bundle: Bundle) -> bool:
    return any_shows(bundle, bundle.ending(".py")[:_FILES_TO_SNIFF], _DAG_FILE)


def recognises(bundle: Bundle) -> bool:
    return any_shows(bundle, _documents(bundle)[:_FILES_TO_SNIFF], _SIGN) or _holds_python(bundle)


class _Export:
    def __init__(self) -> None:
        self.workflows: dict[str, Workflow] = {}
        self.findings: list[Finding] = []

    @contextmanager
    def going_on(self, where: str) -> Iterator[None]:
        try:
            yield
        except LimitError:
            raise
        except InputError as error:
            self._unreadable(str(error) if str(error).startswith(where) else f"{where}: {error}")
        except KeyError as error:
            self._unreadable(f"{where}: a DAG lacks {error}")
        except (TypeError, AttributeError, ValueError, OverflowError, OSError, RecursionError) as error:
            self._unreadable(f"{where}: a DAG is not as Airflow writes it ({' '.join(str(error).split())[:200]})")

    def _unreadable(self, message: str) -> None:
        self.findings.append(finding("unreadable-file", message))

    def _keep(self, workflow: Workflow, where: str) -> None:
        first = self.workflows.setdefault(workflow.id, workflow)
        if (first.nodes, first.trigger) != (workflow.nodes, workflow.trigger):
            again = finding("airflow-duplicate", f"{where} defines it differently, and was left out", workflow=first.id)
            self.workflows[first.id] = replace(first, findings=(*first.findings, again))

    def _add_entry(self, entry: Json, raw: Json, where: str) -> None:
        with self.going_on(where):
            for dag in serialized.dags_of(entry, raw) if "dag" in entry else [exporter.dag_of(entry)]:
                self._keep(workflow_of(dag), where)

    def _add_ours(self, document: Json, where: str) -> None:
        if document["lhm_airflow_export"] > _SCRIPT_VERSION:
            raise InputError("written by the script of a newer lhm; upgrade lhm")
        for file, cause in document["errors"].items():
            self.findings.append(finding("airflow-import-error", f"{file}: {scrub_text(cause)}", subject=file))
        for entry in document["dags"]:
            self._add_entry(entry, {key: document[key] for key in ("exported", "separator")}, where)

    def add(self, document: Any, where: str) -> None:
        for entry in document if isinstance(document, list) else [document]:
            # A row of the table serialized_dag has the document under `data`.
            entry = entry["data"] if isinstance(entry, dict) and isinstance(entry.get("data"), dict) else entry
            if not isinstance(entry, dict):
                continue
            if "lhm_airflow_export" in entry:
                self._add_ours(entry, where)
            elif "dag" in entry or {"dag_id", "workflow"} <= entry.keys():
                self._add_entry(entry, {"partial": True}, where)
            elif "tasks" in entry and not entry.keys().isdisjoint(("dag_id", "_dag_id")):
                version = 3 if "dag_id" in entry else 1
                self._add_entry({"__version": version, "dag": entry}, {"partial": True}, where)


def _why_empty(bundle: Bundle, findings: list[Finding]) -> str:
    if _holds_python(bundle):
        return f"{bundle.path}: {_USE_THE_SCRIPT}"
    causes = "\n".join(each.message for each in findings[:5])
    return causes or f"{bundle.path}: holds no Airflow DAG with its tasks; export them with `lhm airflow-script`"


def read(bundle: Bundle, progress: Progress) -> Estate:
    export, names = _Export(), _documents(bundle)
    for done, name in enumerate(names, 1):
        with export.going_on(bundle.where(name)):
            export.add(bundle.json(name), bundle.where(name))
        progress("Reading files", done, len(names))
    if not export.workflows:
        raise InputError(_why_empty(bundle, export.findings))
    workflows = tied(dict(sorted(export.workflows.items(), key=lambda item: item[1].name)))
    if any(each.cron and "paused" not in (each.raw or {}) for each in workflows.values()):
        export.findings.append(finding("airflow-paused-unknown", "the export does not say which DAGs are paused"))
    connections = {node.datasource.name for each in workflows.values() for node in each.nodes if node.datasource}
    return Estate(
        name=bundle.path.stem,
        engine=ENGINE,
        workflows=workflows,
        datasources=tuple(Asset(name=name) for name in sorted(connections)),
        findings=tuple(export.findings),
    )
