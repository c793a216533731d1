"""Processes that outlive the terminal that started them."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lhm_tui.errors import LhmError

_LONGEST_START = 300


class Detached:
    """A module of ours, run in a session of its own. `stdin` is in neither a file nor the process list."""

    def __init__(self, arguments: list[str], log: Path, stdin: bytes = b"") -> None:
        self.log = log
        # -P: a file in the working folder must not be imported in place of a library.
        command = [sys.executable, "-P", "-m", *arguments]
        with open(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o600), "wb") as output:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True
            )
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            pipe.write(stdin)
        threading.Thread(target=self._process.wait, daemon=True).start()

    @property
    def exit_status(self) -> int | None:
        """None while it runs."""
        return self._process.returncode

    @property
    def last_words(self) -> str:
        return self.log.read_text(errors="replace").strip().rpartition("\n")[2].removeprefix("lhm: ")

    def wait_until(self, has_started: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _LONGEST_START
        while True:
            has_ended = self.exit_status is not None
            if has_started():
                return
            if has_ended or time.monotonic() > deadline:
                raise LhmError(self.last_words or f"it did not start; see {self.log}")
            time.sleep(0.05)
