"""Who has a package open.

Each holds a lock on an empty file of their own beside the package, so operators under different accounts see each
other, and a claim dies with its process. For a raw export, or where the folder is read-only, the file goes in the
state folder: nobody can overwrite what is open, and only this user's journal needs guarding.
"""

import fcntl
import getpass
import glob
import os
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lhm_tui.errors import RefusedError
from lhm_tui.files.state import state_folder
from lhm_tui.review.journal import path_key

_TAKE_OVER_SECONDS = 5


class Visitor(NamedTuple):
    role: str
    pid: str
    login: str

    @property
    def is_editing(self) -> bool:
        return self.role == "editing"

    @property
    def is_same_login(self) -> bool:
        return self.login == _login()

    def __str__(self) -> str:
        return f"{self.login} (process {self.pid})"


def _login() -> str:
    return f"{getpass.getuser()}@{socket.gethostname()}"


def _prefixes(package: Path) -> list[str]:
    name = f".lhm-open-{path_key(package)}"
    return [str(package.resolve().parent / name), str(state_folder("journals") / name)]


def visitors(package: Path) -> list[Visitor]:
    """Other processes that have it open. Files that dead ones left are cleared away."""
    found = []
    for prefix in _prefixes(package):
        for name in glob.glob(f"{glob.escape(prefix)}+*+*+*"):
            visitor = Visitor(*name.removeprefix(prefix + "+").split("+", 2))
            if visitor.is_same_login and visitor.pid == str(os.getpid()):
                continue
            with suppress(OSError), open(name) as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    found.append(visitor)
                else:
                    os.unlink(name)
    return found


def editor(package: Path) -> Visitor | None:
    return next((visitor for visitor in visitors(package) if visitor.is_editing), None)


def refuse_if_edited(package: Path) -> None:
    if package.exists() and (other := editor(package)):
        raise RefusedError(f"{package} is being edited by {other}; write to another file")


def take_over(package: Path) -> None:
    """Ends this user's own earlier `lhm`, such as one left behind a dead SSH link. Its edits are in the journal."""
    deadline = time.monotonic() + _TAKE_OVER_SECONDS
    while (other := editor(package)) and other.is_same_login:
        # One that is stuck writing to a dead terminal cannot finish a clean exit.
        with suppress(ProcessLookupError):
            os.kill(int(other.pid), signal.SIGTERM if time.monotonic() < deadline else signal.SIGKILL)
        time.sleep(0.2)


class Claim:
    def __init__(self, package: Path, *, editing: bool, is_export: bool = False) -> None:
        beside, in_state = _prefixes(package)
        prefix = in_state if is_export or not os.access(os.path.dirname(beside), os.W_OK) else beside
        self._path = f"{prefix}+{'editing' if editing else 'reading'}+{os.getpid()}+{_login()}"
        # Locked before it gets its name, so that nobody takes it for a dead process's.
        unnamed = f"{prefix}-{os.getpid()}"
        self._file = open(unnamed, "w")  # noqa: SIM115
        os.chmod(unnamed, 0o644)
        fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.rename(unnamed, self._path)

    def release(self) -> None:
        if self._file.closed:
            return
        with suppress(OSError), self._file:
            # Opening the same package again has put a new claim under this name.
            if os.path.samestat(os.stat(self._path), os.fstat(self._file.fileno())):
                os.unlink(self._path)
