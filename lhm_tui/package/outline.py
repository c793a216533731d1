"""The names of a package's files, keys and columns, without any value, so that it is safe to send."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.bundle import Bundle
from lhm_tui.files.sheets import read_workbook
from lhm_tui.model import Progress
from lhm_tui.package.layout import WORKFLOWS, find_layout
from lhm_tui.package.vendor.json_paths import leaves
from lhm_tui.text import count

_TYPES = {str: "text", int: "number", float: "number", bool: "true/false", dict: "{}", list: "[]"}
_OUR_OWN = re.compile(r"(lhm/\w+/).*")
_ID_AS_KEY = re.compile(r"(?<![^.])[^.\[]*\d{6}[^.\[]*")


def _pattern(name: str, root: str) -> str:
    """Folders and scripts are named after workflows and nodes."""
    if not name.startswith(root):
        return name
    inner = name[len(root) :]
    if inner.startswith(WORKFLOWS) and (rest := inner[len(WORKFLOWS) :].partition("/")[2]):
        folder, nested, _ = rest.partition("/")
        inner = f"{WORKFLOWS}*/{folder}/*{posixpath.splitext(rest)[1]}" if nested else f"{WORKFLOWS}*/{rest}"
    return ("<package>/" if root else "") + _OUR_OWN.sub(r"\1*", inner)


def _headers(bundle: Bundle, name: str) -> Iterator[str]:
    for title, rows in read_workbook(bundle.read(name), name).items():
        filled = ([cell for cell in row if cell.strip()] for row in rows)
        header = next((row for row in filled if len(row) > 2), [])
        is_header = not any(re.search(r"\d{4}", cell) for cell in header)
        yield f"sheet {title}: {' | '.join(header) if is_header else '(no header row)'}"


@lru_cache(maxsize=4096)
def _key_line(path: str, kind: str) -> str:
    return f"{_ID_AS_KEY.sub('*', path) or '(the file)'}: {kind}"


def _contents(bundle: Bundle, name: str, pattern: str, reports: list[str]) -> list[str]:
    if name in reports:
        return list(_headers(bundle, name))
    if not name.lower().endswith(".json") or "/script/" in pattern or "lhm/" in pattern:
        return []
    keys = dict.fromkeys((path, _TYPES.get(type(value), "null")) for path, value in leaves(bundle.json(name)))
    return [_key_line(*each) for each in keys]


def outline(bundle: Bundle, progress: Progress) -> Iterator[str]:
    places = find_layout(bundle)
    files: Counter[str] = Counter()
    contents: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for done, name in enumerate(bundle.names):
        progress("Inspecting files", done, len(bundle.names))
        files[pattern := _pattern(name, places.root)] += 1
        try:
            contents[pattern] |= dict.fromkeys(_contents(bundle, name, pattern, places.reports))
        except LimitError:
            raise
        except InputError:
            contents[pattern]["(cannot be read)"] = None
    for pattern, number in sorted(files.items()):
        yield f"{pattern}  ({count(number, 'file')})"
        yield from (f"    {line}" for line in contents[pattern])
