"""Opening and saving packages, ours and the vendor's."""

import gc
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from lhm_tui.errors import InputError
from lhm_tui.files.bundle import Bundle, ZipBundle, read_file
from lhm_tui.model import Estate, Progress, no_progress
from lhm_tui.package import layout, records
from lhm_tui.package.archive import first_entry, package_output, unchanging
from lhm_tui.package.layout import Layout, find_layout, is_package
lazy from lhm_tui.package.opening import open_own
lazy from lhm_tui.package.vendor.package import VendorPackage
lazy from lhm_tui.package.writing import GENERATOR, write_estate

__all__ = ["Package", "collector_off", "is_package", "open_package", "preview", "write_package"]


class Package(Protocol):
    estate: Estate
    """With the report's edits and deleted rows applied, and recorded among its changes."""
    vendor: bool

    def save(self, estate: Estate, out: Path, progress: Progress = no_progress) -> None:
        """Any number of times, and also over the package itself."""

    def can_store(self, is_node: bool, field_name: str) -> bool:
        """Whether saving would keep a change to this field."""


@contextmanager
def collector_off() -> Iterator[None]:
    """An estate has millions of objects and no cycles. Searching them for some costs more than loading them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_on:
            gc.enable()


class _OwnPackage:
    vendor = False

    def __init__(self, bundle: ZipBundle, places: Layout, progress: Progress) -> None:
        self.estate, self._source = open_own(bundle, places, progress)

    def save(self, estate: Estate, out: Path, progress: Progress = no_progress) -> None:
        with package_output(out) as writer:
            write_estate(writer, estate, progress, self._source)

    def can_store(self, is_node: bool, field_name: str) -> bool:
        return True


def _is_ours(bundle: Bundle, root: str) -> bool:
    project = root + layout.PROJECT_FILE
    return root + layout.MANIFEST in bundle.names or (
        project in bundle.names and f'"generator": "{GENERATOR}"'.encode() in bundle.read(project)
    )


def open_package(bundle: Bundle, progress: Progress = no_progress) -> Package:
    with collector_off():
        places = find_layout(bundle)
        if _is_ours(bundle, places.root):
            return _OwnPackage(unchanging(bundle), places, progress)
        return VendorPackage(unchanging(bundle), places, progress)


def write_package(estate: Estate, out: Path, progress: Progress = no_progress) -> None:
    """A zip if `out` ends in .zip, otherwise a folder."""
    with collector_off(), package_output(out) as writer:
        write_estate(writer, estate, progress)


def preview(path: Path) -> Estate | None:
    """The workflows' headers as lhm last saved them, where they can be had at once. Opening reports any fault."""
    name = layout.ROOT + layout.PREVIEW
    try:
        data = read_file(path / name) if path.is_dir() else first_entry(path, name)
        if data is None:
            return None
        with collector_off():
            manifest = records.load(records.Manifest, data, name)
    except InputError, OSError, zlib.error:
        return None
    return manifest.estate if manifest.format == records.FORMAT else None
