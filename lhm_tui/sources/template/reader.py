"""A filled template: one workbook, or a folder or zip of workbooks or CSV files and the scripts that they name."""

import posixpath
from dataclasses import dataclass, field, replace

from lhm_tui.errors import InputError, LimitError
from lhm_tui.fields import field_of
from lhm_tui.files.bundle import Bundle
from lhm_tui.files.sheets import cell_problem
from lhm_tui.model import (
    Dependency,
    DependencyType,
    Estate,
    Finding,
    Lazy,
    Node,
    Progress,
    Trigger,
    Workflow,
    finding,
    stable_id,
)
from lhm_tui.sources.template import ENGINE, cells
from lhm_tui.sources.template.rows import Row, candidates, named_like, tables
from lhm_tui.sources.template.sheets import DEPENDENCIES, EXAMPLE_FOLDER, NODES, SHEETS, WORKFLOWS, Sheet
from lhm_tui.text import some

_FILES_TO_SNIFF = 20
_MANUAL = ("manual", "none", "手动")
_FIELDS = {
    Workflow: ("owner", "description", "instance_mode"),
    Node: (
        *("owner", "description", "datasource", "resource_group"),
        *("retries", "retry_interval", "timeout", "priority", "run_mode"),
    ),
}


def recognises(bundle: Bundle) -> bool:
    is_alone = len(bundle.names) == 1
    # Another engine's export may well come with somebody's list of workflows and schedules.
    told_by = SHEETS if is_alone else (NODES,)
    for name in candidates(bundle)[:_FILES_TO_SNIFF]:
        try:
            if any(found.sheet in told_by for found in tables(bundle, name)):
                return True
        except InputError:
            if is_alone:
                raise
    return False


@dataclass
class _Draft:
    workflow: Workflow
    nodes: dict[str, Node] = field(default_factory=dict)
    depends: dict[str, dict[Dependency, None]] = field(default_factory=dict)
    """By node name, with "" for the workflow's own."""
    findings: list[Finding] = field(default_factory=list)

    def fault(self, row: Row, message: str, node: str = "", field: str = "", code: str = "template-bad-row") -> None:
        self.findings.append(
            finding(code, f"{row.where}: {message}", workflow=self.workflow.id, node=node, field=field)
        )

    def note_spoilt(self, row: Row) -> None:
        if row.has_surplus:
            self.fault(row, "it has more cells than the header; put quotes round a cell that holds the separator")
        for cell in row.cells.values():
            if problem := cell_problem(cell):
                self.fault(row, f"{cell}: {problem}")

    def filled[Item: (Workflow, Node)](self, item: Item, row: Row) -> Item:
        for key in ("parameters", *_FIELDS[type(item)]):
            if text := row.get(key):
                editable = field_of(item, key)
                try:
                    if key == "parameters":
                        item = replace(item, parameters=cells.parameters(text))
                    else:
                        item = editable.put(item, editable.clean(cells.plain_number(text)))
                except ValueError as error:
                    node = item.id if isinstance(item, Node) else ""
                    self.fault(row, f"{editable.label}: {error}", node, "" if key == "parameters" else key)
        return item

    def finished(self) -> Workflow:
        nodes = (replace(node, depends=tuple(self.depends.get(name, ()))) for name, node in self.nodes.items())
        depends = tuple(self.depends.get("", ()))
        return replace(self.workflow, nodes=tuple(nodes), depends=depends, findings=tuple(self.findings))


class _Reading:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.drafts: dict[str, _Draft] = {}
        self.findings: list[Finding] = []
        self._by_name: dict[str, list[str]] = {}

    def _path(self, text: str) -> str:
        """A workflow's name alone will do where only one has it."""
        path = cells.path(text)
        matches = self._by_name.get(path, ())
        return matches[0] if path not in self.drafts and len(matches) == 1 else path

    def _new(self, path: str) -> _Draft:
        folder, _, name = path.rpartition("/")
        self._by_name.setdefault(name, []).append(path)
        self.drafts[path] = _Draft(Workflow(id=stable_id(ENGINE, path), name=name, folder=folder))
        return self.drafts[path]

    def add_workflow(self, row: Row) -> None:
        path = cells.path(row.get("workflow"))
        if not path:
            raise InputError(f"{self.bundle.where(row.file)}: {row.where} names no workflow")
        if path in self.drafts:
            return self.drafts[path].fault(row, f"{path} is listed twice; this row was left out")
        draft = self._new(path)
        draft.note_spoilt(row)
        if draft.workflow.folder == EXAMPLE_FOLDER:
            draft.fault(row, "the template's example is still there", code="template-example")
        limits = {}
        for key, day_time in (("start", (0, 0, 0)), ("end", (23, 59, 59))):
            try:
                limits[key] = cells.moment(row.get(key), day_time, row.get("timezone")) if row.get(key) else None
            except ValueError as error:
                draft.fault(row, f"{key.title()} {row.get(key)}: {error}")
        cron = cells.cron(row.get("schedule"))
        trigger = Trigger(cron=cron or None, timezone=row.get("timezone") or None, **limits)  # type: ignore[arg-type]
        if cron.lower() in _MANUAL:
            draft.workflow = replace(draft.workflow, kind="ManualWorkflow")
            trigger = Trigger(type="Manual")
        draft.workflow = draft.filled(replace(draft.workflow, trigger=trigger), row)
        return None

    def owner_of(self, row: Row, above: _Draft | None) -> _Draft:
        """An empty cell continues the row above, as merged cells do."""
        path = self._path(row.get("workflow"))
        if path and path not in self.drafts:
            self._new(path).fault(row, f"the sheet {WORKFLOWS.name} has no row for {path}")
        if draft := self.drafts.get(path) or above:
            return draft
        raise InputError(f"{self.bundle.where(row.file)}: {row.where} names no workflow")

    def _code(self, draft: _Draft, row: Row, node: str) -> str:
        code = row.cells.get("code", "").replace("\r\n", "\n")
        if not row.get("file"):
            return code
        name = posixpath.normpath(posixpath.join(posixpath.dirname(row.file), row.get("file").replace("\\", "/")))
        try:
            if code.strip():
                raise InputError("it has both code and a code file; keep one")
            if name not in self.bundle.names:
                raise InputError(f"{name} is not in the input; read the folder or zip that holds it and the workbook")
            return self.bundle.text(name).replace("\r\n", "\n")
        except LimitError:
            raise
        except InputError as error:
            draft.fault(row, str(error), node, "code", code="missing-code")
            return code

    def add_node(self, draft: _Draft, row: Row) -> None:
        name = row.get("node")
        if not name or name in draft.nodes:
            return draft.fault(row, f"{name} is listed twice; this row was left out" if name else "Node is empty")
        node_id, callee = stable_id(ENGINE, draft.workflow.path, name), self._path(row.get("calls"))
        node = Node(
            id=node_id,
            name=name,
            type=cells.node_type(row.get("type")),
            script=Lazy(self._code(draft, row, node_id)),
            calls=stable_id(ENGINE, callee) if callee else "",
        )
        if callee and callee not in self.drafts:
            draft.fault(row, f"it calls {callee}, which the sheet {WORKFLOWS.name} does not have", node_id)
        draft.nodes[name] = draft.filled(node, row)
        return None

    def add_dependency(self, draft: _Draft, row: Row) -> None:
        path = self._path(row.get("upstream_workflow")) or draft.workflow.path
        upstream, written = self.drafts.get(path), row.get("upstream_node")
        is_one = not written or (upstream and written in upstream.nodes)
        for upstream_name in [written] if is_one else cells.names(written) or [written]:
            self._add_link(draft, row, path, upstream_name)

    def _add_link(self, draft: _Draft, row: Row, path: str, upstream_name: str) -> None:
        name, upstream = row.get("node"), self.drafts.get(path)
        try:
            kind = cells.cycle(row.get("cycle"))
            for holder, node in ((draft, name), (upstream, upstream_name)):
                if holder and node and node not in holder.nodes:
                    raise ValueError(f"{holder.workflow.path} has no node {node}")
            if upstream is draft and name == upstream_name and kind == DependencyType.PREVIOUS_OTHER:
                dependency = Dependency(type=DependencyType.PREVIOUS_SELF.value)
            elif upstream is draft and kind == DependencyType.NORMAL and not (name and upstream_name):
                raise ValueError("within one workflow, name both the node and its upstream node")
            else:
                names = (path, upstream_name) if upstream_name else (path,)
                label = upstream_name if upstream is draft and upstream_name else "/".join(names)
                dependency = Dependency(output=stable_id(ENGINE, *names), type=kind.value, label=label)
            draft.depends.setdefault(name, {})[dependency] = None
        except ValueError as error:
            draft.fault(row, str(error), draft.nodes[name].id if name in draft.nodes else "")


def _rows(bundle: Bundle, findings: list[Finding]) -> dict[Sheet, list[Row]]:
    rows: dict[Sheet, list[Row]] = {sheet: [] for sheet in SHEETS}
    for name in candidates(bundle):
        for found in tables(bundle, name):
            where = f"{bundle.where(name)}: {found.title}"
            if found.sheet:
                rows[found.sheet] += found.rows()
                if unread := found.unread_headers():
                    findings.append(finding("template-unread", f"{where}: the columns {some(unread)} were not read"))
            elif not any(map(any, found.table.rows)):
                findings.append(finding("template-unread", f"{where} is empty"))
            elif sheet := named_like(found.title):
                headers = [column.header for column in sheet.columns if column.key in sheet.required]
                raise InputError(f"{where} has no header row with the columns {', '.join(headers)}")
            elif found.title != "Help":
                findings.append(finding("template-unread", f"{where} has none of the template's header rows"))
    return rows


def read(bundle: Bundle, progress: Progress) -> Estate:
    reading = _Reading(bundle)
    rows = _rows(bundle, reading.findings)
    if not rows[NODES]:
        raise InputError(f"{bundle.path}: no nodes; they go under the headers Workflow, Node and Type")
    for row in rows[WORKFLOWS]:
        reading.add_workflow(row)
    for sheet, add in ((NODES, reading.add_node), (DEPENDENCIES, reading.add_dependency)):
        draft = None
        for done, row in enumerate(rows[sheet], 1):
            draft = reading.owner_of(row, draft)
            draft.note_spoilt(row)
            add(draft, row)
            progress(f"Reading {sheet.name.lower()}", done, len(rows[sheet]))
    workflows = {draft.workflow.id: draft.finished() for draft in reading.drafts.values()}
    return Estate(name=bundle.path.stem, engine=ENGINE, workflows=workflows, findings=tuple(reading.findings))
