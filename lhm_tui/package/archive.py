"""Writing named files as a zip or a folder, and holding on to those of an opened package."""

import os
import struct
import tempfile
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from isal import isal_zlib

from lhm_tui.errors import InputError, LhmError, LimitError
from lhm_tui.files import limits
from lhm_tui.files.bundle import ENCRYPTED, UTF8_NAMES, Bundle, ZipBundle, stored_path
from lhm_tui.files.output import replacing
from lhm_tui.package.layout import PROJECT

_FIRST_OF_1980 = 0x21
_UNICODE_PATH = 0x7075
_FILE_MODE, _FOLDER_MODE = 0o100644 << 16, 0o40755 << 16 | 0x10
_WORTH_PACKING, _SMALL_FILE = 128, 50_000
_LITTER = ("._", ".DS_Store", "__MACOSX")
_BESIDE_THE_ROOT = ("统计报表", "metadata", "manifest.json", "write_verify_report.json")
_HEADER = struct.Struct("<5H3L2H")
_DIRECTORY_TAIL = struct.Struct("<3H2L")


def _deflated(data: bytes) -> bytes:
    """ISA-L is over twice as fast, but could pack a large repetitive file past the expansion that we accept."""
    compress = isal_zlib.compress if len(data) < _SMALL_FILE else zlib.compress
    return compress(data, 1, -zlib.MAX_WBITS)


class _Name(NamedTuple):
    raw: bytes
    flags: int = UTF8_NAMES
    extra: bytes = b""


def _stored_name(entry: zipfile.ZipInfo) -> _Name:
    """With the UTF-8 spelling that WinRAR puts beside a GBK name, since other programs unpack by that."""
    if entry.flag_bits & UTF8_NAMES:
        return _Name(entry.orig_filename.encode())
    raw, spelling = entry.orig_filename.encode("cp437"), entry.filename.encode()
    if entry.filename == entry.orig_filename:
        return _Name(raw, 0)
    field = struct.pack("<2HBL", _UNICODE_PATH, 5 + len(spelling), 1, zlib.crc32(raw)) + spelling
    return _Name(raw, 0, field)


class Writer(ABC):
    @abstractmethod
    def add(self, name: str, data: bytes, *, pack: bool = True) -> int:
        """Returns the data's checksum."""

    def copy(self, source: ZipBundle, name: str, new_name: str | None = None) -> int:
        return self.add(new_name or name, source.read(name))

    def replace(self, source: ZipBundle, name: str, data: bytes) -> None:
        """New content under an entry's own name."""
        self.add(name, data)

    @abstractmethod
    def add_folder(self, entry: zipfile.ZipInfo) -> None: ...


class FolderWriter(Writer):
    def __init__(self, root: Path) -> None:
        root.mkdir()
        self._root = root

    def add(self, name: str, data: bytes, *, pack: bool = True) -> int:
        path = os.path.join(self._root, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)
        return zlib.crc32(data)

    def add_folder(self, entry: zipfile.ZipInfo) -> None:
        if (name := stored_path(entry)).isascii():
            (self._root / name).mkdir(parents=True, exist_ok=True)


class ZipWriter(Writer):
    """`zipfile` cannot copy an entry without packing it again, which takes eight times as long. Holds no clock time."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._directory = bytearray()
        self._offset = self._count = self._expanded = 0

    def add(self, name: str, data: bytes, *, pack: bool = True) -> int:
        crc, is_packed = zlib.crc32(data), pack and len(data) >= _WORTH_PACKING
        packed = _deflated(data) if is_packed else data
        method = zipfile.ZIP_DEFLATED if is_packed else zipfile.ZIP_STORED
        self._put(_Name(name.encode()), method, crc, len(data), packed)
        return crc

    def copy(self, source: ZipBundle, name: str, new_name: str | None = None) -> int:
        """Without `new_name` the name keeps its very bytes, whatever their encoding."""
        entry = source.entries[name]
        try:
            packed = source.packed(name)
        except struct.error as error:
            raise InputError(f"{source.where(name)}: damaged ({error})") from error
        stored = _Name(new_name.encode()) if new_name else _stored_name(entry)
        if entry.flag_bits & ENCRYPTED:
            stored = stored._replace(flags=stored.flags | ENCRYPTED)
        self._put(stored, entry.compress_type, entry.CRC, entry.file_size, packed)
        return entry.CRC

    def replace(self, source: ZipBundle, name: str, data: bytes) -> None:
        self._put(_stored_name(source.entries[name]), zipfile.ZIP_STORED, zlib.crc32(data), len(data), data)

    def add_folder(self, entry: zipfile.ZipInfo) -> None:
        self._put(_stored_name(entry), zipfile.ZIP_STORED, 0, 0, b"")

    def _put(self, stored: _Name, method: int, crc: int, size: int, packed: bytes) -> None:
        name, flags, extra = stored
        header = _HEADER.pack(20, flags, method, 0, _FIRST_OF_1980, crc, len(packed), size, len(name), len(extra))
        tail = _DIRECTORY_TAIL.pack(0, 0, 0, _FOLDER_MODE if name.endswith(b"/") else _FILE_MODE, self._offset)
        self._directory += b"PK\x01\x02\x14\x03" + header + tail + name + extra
        self._offset += self._file.write(b"PK\x03\x04" + header + name + extra + packed)
        self._count += 1
        self._expanded += size
        is_too_large = self._offset > limits.MAX_ARCHIVE_BYTES or self._expanded > limits.MAX_EXPANDED_BYTES
        if is_too_large or size > limits.MAX_FILE_BYTES or self._count > limits.MAX_ENTRIES:
            raise LimitError("the output would be past the limits on a package, and not open again; split the estate")

    def finish(self) -> None:
        count, size, start = self._count, len(self._directory), self._offset
        self._file.write(self._directory)
        if count >= 0xFFFF:
            self._file.write(struct.pack("<4sQ2H2L4Q", b"PK\x06\x06", 44, 45, 45, 0, 0, count, count, size, start))
            self._file.write(struct.pack("<4sLQL", b"PK\x06\x07", 0, start + size, 1))
        short = min(count, 0xFFFF)
        self._file.write(struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, short, short, size, start, 0))


def first_entry(path: Path, name: str) -> bytes | None:
    """The first entry of a zip that `ZipWriter` wrote, if it has this name, without listing the others."""
    with path.open("rb") as file:
        start = file.read(4 + _HEADER.size + len(name))
        if start[:4] != b"PK\x03\x04" or start[4 + _HEADER.size :] != name.encode():
            return None
        _, _, method, _, _, crc, packed_size, _, _, _ = _HEADER.unpack_from(start, 4)
        data = file.read(min(packed_size, limits.MAX_TEXT_BYTES))
    if method == zipfile.ZIP_DEFLATED:
        data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, limits.MAX_TEXT_BYTES)
    return data if zlib.crc32(data) == crc else None


@contextmanager
def zip_file(path: Path) -> Iterator[ZipWriter]:
    with path.open("wb", buffering=limits.MIB) as file:
        writer = ZipWriter(file)
        yield writer
        writer.finish()


def _refuse_foreign(folder: Path) -> None:
    """Replacing a folder deletes all that it holds, so it has to hold one package and nothing else."""
    children = [child for child in folder.iterdir() if not child.name.startswith(_LITTER)]
    roots = [each for each in (folder, *children) if (each / PROJECT).is_dir()]
    if children and len(roots) != 1:
        raise LhmError(f"{folder}: a folder that is not a package, so it is not replaced; name a new one or a .zip")
    parts = {*_BESIDE_THE_ROOT, *(("data", "lhm") if folder in roots else (each.name for each in roots))}
    for child in children:
        if child.name not in parts and not any(child.glob("LHMPackageOverview*")):
            raise LhmError(f"{folder}: also holds {child.name}, so it is not replaced; name a new folder or a .zip")


@contextmanager
def package_output(out: Path) -> Iterator[Writer]:
    """A zip if `out` ends in .zip or is a zip already, otherwise a folder."""
    is_zip = (out.suffix.lower() == ".zip" and not out.is_dir()) or (out.is_file() and zipfile.is_zipfile(out))
    if out.is_dir():
        _refuse_foreign(out)
    elif out.exists() and not (is_zip and out.is_file()):
        raise LhmError(f"{out}: not a package, so it is not replaced; name a new folder or a .zip")
    with replacing(out) as draft:
        if is_zip:
            with zip_file(draft) as writer:
                yield writer
        else:
            yield FolderWriter(draft)


class _Snapshot(ZipBundle):
    def where(self, name: str) -> str:
        return str(self.path / name)


def unchanging(bundle: Bundle) -> ZipBundle:
    """Its files as they are now, whatever is saved over them. An open zip has that by itself; a folder is copied."""
    if isinstance(bundle, ZipBundle):
        return bundle
    try:
        with tempfile.TemporaryDirectory(prefix="lhm-") as scratch:
            with zip_file(Path(scratch, "snapshot.zip")) as writer:
                for name in bundle.names:
                    writer.add(name, bundle.read(name), pack=False)
            snapshot = _Snapshot(Path(scratch, "snapshot.zip"))
    except OSError as error:
        raise LhmError(f"{bundle.path}: cannot be copied to the temporary folder ({error}); set TMPDIR") from error
    snapshot.path = bundle.path
    return snapshot
