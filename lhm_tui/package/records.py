"""What only lhm knows, as JSON. Pydantic reads and writes it, so a new attribute of the model needs nothing here."""

from dataclasses import field, replace
from functools import cache
from typing import Any

import orjson
from pydantic import TypeAdapter, ValidationError

from lhm_tui.errors import InputError
from lhm_tui.files import limits
from lhm_tui.files.bundle import ZipBundle
from lhm_tui.files.documents import decode
from lhm_tui.model import Estate, Lazy, Workflow, record

FORMAT = 1

_LAZY_PARTS: Any = {"workflow": {"original": True, "nodes": {"__all__": {"script"}}}}


@record
class Manifest:
    format: int
    version: str
    """Of the lhm that wrote it."""
    estate: Estate
    """Without workflows; in the preview, with their headers."""
    folders: tuple[str, ...] = ()
    report_crc: int = 0


@record
class WorkflowRecord:
    """A workflow as it was saved. The checksums tell which of its files have been edited since."""

    workflow: Workflow
    crc: int
    scripts: dict[int, tuple[str, int]] = field(default_factory=dict)
    """The file and checksum of each script, by its node's position."""
    has_original: bool = False


@record
class OriginalRecord:
    workflow: Workflow
    code: tuple[str, ...]


@cache
def _adapter[T](kind: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(kind)


def dump(value: object) -> bytes:
    try:
        return _adapter(type(value)).dump_json(value, exclude_defaults=True, exclude=_LAZY_PARTS)  # type: ignore[arg-type]
    except ValueError as error:
        name = getattr(getattr(value, "workflow", None), "path", "the package")
        raise InputError(f"{name}: cannot be stored as JSON ({error})") from error


def dump_document(document: object, path: str) -> bytes:
    """Indented, for people to read and edit."""
    try:
        return orjson.dumps(document, option=orjson.OPT_INDENT_2)
    except orjson.JSONEncodeError as error:
        raise InputError(f"{path}: cannot be stored as JSON ({error})") from error


def load[T](kind: type[T], data: bytes, where: str) -> T:
    try:
        return _adapter(kind).validate_json(data)  # type: ignore[arg-type,no-any-return]
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{where}: damaged ({' '.join(map(str, (*problem['loc'], problem['msg'])))})") from error


def load_versioned[T](kind: type[T], data: bytes, where: str) -> T:
    """The format is looked at first, since a newer one may differ in any way."""
    try:
        stated = orjson.loads(data)["format"]
    except ValueError, TypeError, KeyError:
        stated = None
    if isinstance(stated, int) and stated > FORMAT:
        raise InputError(f"{where}: written in format {stated} by a newer lhm; this one reads {FORMAT}. Upgrade lhm")
    return load(kind, data, where)


def dump_original(workflow: Workflow) -> bytes:
    return dump(OriginalRecord(workflow=workflow, code=tuple(node.code for node in workflow.nodes)))


def encode_code(code: str) -> bytes:
    """Reading drops one byte order mark, so code that starts with one gets a second."""
    return code.encode("utf-8-sig" if code.startswith("\ufeff") else "utf-8", "backslashreplace")


class Entry[T](Lazy[T]):
    """A value that stays in its zip. It is read each time, so a pass over all code does not fill the memory."""

    __slots__ = ("name", "source")

    def __init__(self, source: ZipBundle, name: str) -> None:
        self.source = source
        self.name = name


class StoredCode(Entry[str]):
    __slots__ = ()

    def get(self) -> str:
        # Whatever was stored comes back, though a script this large would be refused in an export.
        return decode(self.source.read(self.name), self.source.where(self.name), limits.MAX_FILE_BYTES)


class StoredOriginal(Entry[Workflow]):
    __slots__ = ()

    def get(self) -> Workflow:
        stored = load(OriginalRecord, self.source.read(self.name), self.source.where(self.name))
        pairs = zip(stored.workflow.nodes, stored.code, strict=False)
        return replace(stored.workflow, nodes=tuple(replace(node, script=Lazy(code)) for node, code in pairs))
