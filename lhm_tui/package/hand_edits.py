"""A workflow.json that is not as lhm wrote it."""

import dataclasses
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import orjson

from lhm_tui.errors import InputError
from lhm_tui.fields import NODE_FIELDS, WORKFLOW_FIELDS, field_of
from lhm_tui.files.bundle import ZipBundle
from lhm_tui.model import Change, Json, Lazy, Node, Workflow
from lhm_tui.package.changes import changes_to
from lhm_tui.package.records import StoredCode
from lhm_tui.package.spec.reading import embedded_workflow
from lhm_tui.package.spec.shape import as_object, take_text
from lhm_tui.package.writing import workflow_document

_DOCUMENTED_KEYS = {"workflowName": "name", "categoryValue": "folder", "owner": "owner"}


def read_document(bundle: ZipBundle, folder: str, document: Any) -> Workflow:
    def find_code(script: Json, _name: str) -> Lazy[str] | None:
        if not (file := take_text(script, "file")):
            return None
        if folder + file not in bundle.names:
            raise InputError(f"its script {file} is missing")
        return StoredCode(bundle, folder + file)

    if (workflow := embedded_workflow(as_object(document, "the file"), find_code)) is None:
        raise InputError("it has no customProperties.spec")
    return workflow


def with_documented_keys(workflow: Workflow, document: Json, before: Json) -> Workflow:
    edited = {key: document[key] for key in _DOCUMENTED_KEYS if key in document and document[key] != before.get(key)}
    values: dict[str, Any] = {_DOCUMENTED_KEYS[key]: take_text(edited, key) for key in list(edited)}
    workflow = replace(workflow, **values)
    return replace(workflow, folder=workflow.folder.strip("/"))


def _with_differences[Item: (Workflow, Node)](saved: Item, written: Item, edited: Item) -> Item:
    """Spec does not hold all of a workflow, so only what the edit changed in it is taken from it."""
    names = (each.name for each in dataclasses.fields(saved) if each.name not in ("nodes", "findings"))
    return replace(saved, **{name: new for name in names if (new := getattr(edited, name)) != getattr(written, name)})


def hand_edited(bundle: ZipBundle, folder: str, document: Any, saved: Workflow, files: dict[str, str]) -> Workflow:
    before = orjson.loads(orjson.dumps(workflow_document("", saved, files)))
    written, edited = read_document(bundle, folder, before), read_document(bundle, folder, document)
    if edited.id != saved.id:
        raise InputError("the workflow's id was changed")
    saved_nodes, written_nodes = ({node.id: node for node in each.nodes} for each in (saved, written))
    nodes = tuple(
        _with_differences(saved_nodes[node.id], written_nodes[node.id], node) if node.id in saved_nodes else node
        for node in edited.nodes
    )
    workflow = replace(_with_differences(saved, written, edited), nodes=nodes)
    return with_documented_keys(workflow, document, before)


def field_changes(old: Workflow, new: Workflow) -> Iterator[Change]:
    for field in (*WORKFLOW_FIELDS, field_of(old, "name")):
        yield from changes_to(old.id, old, field, field.get(new))
    old_nodes = {node.id: node for node in old.nodes}
    for node in new.nodes:
        if before := old_nodes.get(node.id):
            for field in (*NODE_FIELDS, field_of(node, "name"), field_of(node, "code")):
                yield from changes_to(old.id, before, field, field.get(node))
