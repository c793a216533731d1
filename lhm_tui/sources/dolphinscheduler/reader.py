"""Console exports and MigrationX packages. A live server is read by `server`."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.bundle import Bundle
from lhm_tui.model import Estate, Json, Progress
from lhm_tui.sources.dolphinscheduler.catalog import Catalog
from lhm_tui.sources.dolphinscheduler.export import Export
from lhm_tui.sources.dolphinscheduler.layout import DEFINITION_KEYS
from lhm_tui.sources.sniffing import head
lazy from lhm_tui.sources.dolphinscheduler.server import read_server

_SIGN = re.compile(rb'"(?:processDefinitionJson|taskDefinitionList)"\s*:')
_API_ERROR = re.compile(rb'\W*\{\s*"code"\s*:\s*[1-9]\d*\s*,\s*"msg"')
_PAGE = re.compile(r"(?:^|/)projects/([^/]+)/processDefinition/", re.IGNORECASE)
_RESOURCE = re.compile(r"(?:^|/)resource/(.+)")
_LISTS: dict[str, Callable[[Catalog, Iterable[Json]], None]] = {
    r"projects\.json": Catalog.add_projects,
    r"datasource/[^/]+": Catalog.add_datasources,
    r"udfFunction/[^/]+": Catalog.add_functions,
    r"resource/resources\.json": Catalog.add_resources,
}
_FILES_TO_SNIFF = 50


def _documents(bundle: Bundle) -> list[str]:
    return list(bundle.names) if len(bundle.names) == 1 else bundle.ending(".json")


def recognises(bundle: Bundle) -> bool:
    names = _documents(bundle)
    if any(_PAGE.search(name) for name in names):
        return True
    for name in names[:_FILES_TO_SNIFF]:
        with suppress(InputError):
            data = head(bundle.read(name))
            if _SIGN.search(data) or (len(names) == 1 and _API_ERROR.match(data)):
                return True
    return False


def recognises_config(config: Json) -> bool:
    source = config.get("schedule_datasource")
    return isinstance(source, dict) and str(source.get("type")).lower() == "dolphinscheduler"


def read_live(config: Json, where: str, progress: Progress) -> Estate:
    return read_server(config, where, progress)


def _entries(bundle: Bundle, name: str) -> list[Any]:
    """A file holds a list or one item, perhaps as the API's reply. MigrationX leaves some of them empty."""
    if not bundle.read(name).strip():
        return []
    document = bundle.json(name)
    if isinstance(document, dict) and {"code", "msg"} <= document.keys():
        if document["code"] != 0:
            reply = f"{document['msg']} (code {document['code']})"
            raise InputError(f"{bundle.where(name)}: DolphinScheduler's error reply, not an export: {reply}")
        document = document.get("data")
    return document if isinstance(document, list) else [document]


def _read_file(export: Export, bundle: Bundle, name: str) -> None:
    for pattern, add in _LISTS.items():
        if re.search(f"(?:^|/){pattern}$", name, re.IGNORECASE) and not _SIGN.search(bundle.read(name)):
            try:
                return add(export.catalog, _entries(bundle, name))
            except (KeyError, TypeError, AttributeError) as error:
                raise InputError(f"{bundle.where(name)}: not a list as MigrationX writes it ({error})") from error
    page = _PAGE.search(name)
    if not page and _RESOURCE.search(name) and not _SIGN.search(bundle.read(name)):
        return None
    entries = _entries(bundle, name)
    if page and not entries and not bundle.read(name).strip():
        raise InputError(f"{bundle.where(name)}: empty, so its workflows are missing; export it again")
    is_definition = [isinstance(each, dict) and not each.keys().isdisjoint(DEFINITION_KEYS) for each in entries]
    if page or any(is_definition):
        for number, entry in enumerate(entries, 1):
            export.add(entry, f"{bundle.where(name)}, workflow {number}", page[1] if page else "")
    return None


def _file_text(bundle: Bundle, catalog: Catalog, files: dict[str, str], reference: Json) -> str | None:
    name = files.get(catalog.resource(reference))
    return bundle.text(name) if name else None


def read(bundle: Bundle, progress: Progress) -> Estate:
    export = Export(bundle.path.stem)
    files = {found[1]: name for name in bundle.names if (found := _RESOURCE.search(name))}
    export.catalog.file_text = partial(_file_text, bundle, export.catalog, files)
    names = _documents(bundle)
    for done, name in enumerate(names, 1):
        try:
            _read_file(export, bundle, name)
        except LimitError:
            raise
        except InputError as error:
            export.unreadable(error)
        progress("Reading files", done, len(names))
    estate = export.estate(progress)
    if not estate.workflows:
        raise InputError(f"{bundle.path}: holds no DolphinScheduler workflow")
    return estate
