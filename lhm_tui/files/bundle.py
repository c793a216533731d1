"""A zip, a folder or a single file, seen as one flat list of named files. Nothing is ever extracted."""

import os
import struct
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import Any

from isal import isal_zlib

from lhm_tui.errors import InputError
from lhm_tui.files import documents, limits, memory
from lhm_tui.files.limits import refuse_past

UTF8_NAMES = 0x800
ENCRYPTED = 0x1
_LOCAL_HEADER = struct.Struct("<26xHH")
_USUAL_HEADER_BYTES = 512
_SPREADSHEETS = {".xlsx", ".xlsm", ".ods"}
_LITTER_FOLDERS = {"__MACOSX", ".git"}
_LITTER_FILES = ("._", "~$", ".~lock.", ".DS_Store", "Thumbs.db", "desktop.ini")


def _is_litter(name: str) -> bool:
    """What Finder, Explorer, git and spreadsheet programs leave beside the user's files."""
    if name.startswith(_LITTER_FILES, name.rfind("/") + 1):
        return True
    return ("__MACOSX" in name or ".git" in name) and not _LITTER_FOLDERS.isdisjoint(name.split("/"))


def _printable(name: bytes) -> str:
    """Names in another encoding stay distinct, and nothing depends on reading them."""
    return name.decode(errors="backslashreplace").replace("\\x", "%")


def stored_path(entry: zipfile.ZipInfo) -> str:
    """Not its `filename`, which an extra field may override: this is the name that is checked, and copied."""
    return entry.orig_filename.replace("\\", "/").replace("\0", "%00")


def _refuse_unlisted(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}") from error


class Bundle(ABC):
    path: Path
    names: Collection[str]
    """Files only, with forward slashes."""

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    def where(self, name: str) -> str:
        """How to name one of its files in a message."""
        return f"{self.path}: {name}"

    def ending(self, *suffixes: str) -> list[str]:
        """The names with one of these lower-case endings in any letter case, sorted."""
        return sorted(name for name in self.names if name.lower().endswith(suffixes))

    def text(self, name: str) -> str:
        return documents.decode(self.read(name), self.where(name))

    def json(self, name: str) -> Any:
        return documents.parse_json(self.read(name), self.where(name))


class FolderBundle(Bundle):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_folder = not path.is_file()
        self._files = self._walk(path) if self._is_folder else {path.name: str(path)}
        self.names = self._files.keys()

    @staticmethod
    def _walk(root: Path) -> dict[str, str]:
        files = {}
        inside = os.path.join(root.resolve(), "")
        for folder, subfolders, names in os.walk(inside, onerror=_refuse_unlisted):
            subfolders[:] = sorted(set(subfolders) - _LITTER_FOLDERS)
            for name in sorted(names) + subfolders:
                file = os.path.join(folder, name)
                # A link could bring any file of the operator's into a package that is then handed on.
                if os.path.islink(file) and not os.path.join(os.path.realpath(file), "").startswith(inside):
                    raise InputError(f"{file}: a link that leads out of {root}; put the file itself there")
                if not _is_litter(name) and os.path.isfile(file):
                    files[_printable(os.fsencode(file[len(inside) :]))] = file
            refuse_past(limits.MAX_ENTRIES, len(files), "files", root)
        return files

    def where(self, name: str) -> str:
        return os.path.join(self.path, name) if self._is_folder else str(self.path)

    def read(self, name: str) -> bytes:
        return read_file(self._files[name])


class ZipBundle(Bundle):
    """Safe to read from several threads, and after the file has been replaced."""

    def __init__(self, path: Path) -> None:
        self.path = path
        refuse_past(limits.MAX_ARCHIVE_BYTES, path.stat().st_size, "bytes", path)
        self._archive = self._open(path)
        self._descriptor = self._archive.fp.fileno()  # type: ignore[union-attr]
        self.entries: dict[str, zipfile.ZipInfo] = {}
        for entry in self._archive.infolist():
            name = stored_path(entry)
            if not entry.flag_bits & UTF8_NAMES and not name.isascii():
                name = _printable(name.encode("cp437"))
            if name.startswith("/") or (".." in name and ".." in name.split("/")):
                raise InputError(f"{path}: the entry {name} points outside the archive")
            is_file = not name.endswith("/") and not _is_litter(name)
            if is_file and self.entries.setdefault(name.removeprefix("./"), entry).CRC != entry.CRC:
                raise InputError(f"{path}: holds two different files named {name}; unpack it and zip it again")
        sizes = [entry.file_size for entry in self.entries.values()]
        allowed = max(limits.EXPANSION_GRACE_BYTES, path.stat().st_size * limits.MAX_EXPANSION)
        refuse_past(min(allowed, limits.MAX_EXPANDED_BYTES), sum(sizes), "bytes when unpacked", path)
        refuse_past(limits.MAX_FILE_BYTES, max(sizes, default=0), "bytes in one entry", path)
        self.names = self.entries.keys()

    @staticmethod
    def _open(path: Path) -> zipfile.ZipFile:
        try:
            # zipfile lists every entry on opening, so their number is read from the end record first.
            with path.open("rb") as file:
                if end := zipfile._EndRecData(file):  # type: ignore[attr-defined]
                    refuse_past(limits.MAX_ENTRIES, end[4], "entries", path)
                    refuse_past(limits.MAX_DIRECTORY_BYTES, end[5], "bytes of entry names", path)
            return zipfile.ZipFile(path)
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise InputError(f"{path}: not a whole zip file ({error})") from error

    def packed(self, name: str) -> bytes:
        """The entry's bytes as stored, for copying into another zip without compressing them again."""
        entry = self.entries[name]
        block = os.pread(self._descriptor, _USUAL_HEADER_BYTES + entry.compress_size, entry.header_offset)
        start = _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(block))
        if start > _USUAL_HEADER_BYTES:
            return os.pread(self._descriptor, entry.compress_size, entry.header_offset + start)
        return block[start : start + entry.compress_size]

    def read(self, name: str) -> bytes:
        entry = self.entries[name]
        if entry.flag_bits & ENCRYPTED or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{self.where(name)}: encrypted, or not packed with Deflate; unpack it and zip it again")
        memory.afford(entry.file_size + entry.compress_size, self.path)
        try:
            # Several times faster than ZipFile.read on small entries, and never inflates past the declared size.
            data = self.packed(name)
            if entry.compress_type == zipfile.ZIP_DEFLATED:
                data = isal_zlib.decompressobj(-isal_zlib.MAX_WBITS).decompress(data, entry.file_size + 1)
        except (isal_zlib.error, struct.error, OSError) as error:  # type: ignore[misc]
            raise InputError(f"{self.where(name)}: damaged ({error})") from error
        if isal_zlib.crc32(data) != entry.CRC:
            raise InputError(f"{self.where(name)}: damaged (its checksum is wrong)")
        return data


def read_file(path: Path | str) -> bytes:
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            refuse_past(limits.MAX_FILE_BYTES, size, "bytes", path)
            memory.afford(size, path)
            # A pipe or a device has no size, and may have no end.
            return file.read(size or limits.MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def open_bundle(path: Path) -> Bundle:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    suffix = path.suffix.lower()
    try:
        if path.is_file() and (suffix == ".zip" or (suffix not in _SPREADSHEETS and zipfile.is_zipfile(path))):
            return ZipBundle(path)
        return FolderBundle(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
