"""A program in a real pseudo-terminal, with its screen kept by a terminal emulator."""

import os
import sys
import time

import pexpect
import pyte

LHM = [sys.executable, "-m", "lhm_tui"]
ENTER, ESCAPE, DOWN, CLEAR = "\r", "\x1b", "\x1b[B", "\x15"


class Terminal:
    def __init__(self, command, size=(120, 40), cwd=None, env=None):
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.received = b""
        environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {})
        program, *arguments = map(str, command)
        self.child = pexpect.spawn(program, arguments, dimensions=size[::-1], cwd=cwd, env=environment)
        self.child.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    def read(self, seconds):
        """What arrives next, within that time."""
        try:
            data = self.child.read_nonblocking(1 << 16, seconds)
        except pexpect.TIMEOUT, pexpect.EOF:
            return b""
        self.received += data
        self._stream.feed(data)
        return data

    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows)

    def send(self, keys, then=None):
        self.child.send(keys.encode())
        if keys.endswith(ESCAPE):
            # Followed at once by another key, it would be read as Alt.
            self.read(0.3), time.sleep(0.3)
        if then:
            self.until(then)

    def until(self, text, seconds=120):
        deadline = time.monotonic() + seconds
        while text not in self.text():
            alive = self.child.isalive()
            assert (self.read(0.1) or alive) and time.monotonic() < deadline, f"{text!r} never appeared:\n{self.text()}"

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        self.child.setwinsize(lines, columns)

    def exit_status(self, seconds=60):
        deadline = time.monotonic() + seconds
        while self.child.isalive():
            self.read(0.1)
            assert time.monotonic() < deadline, f"it is still running:\n{self.text()}"
        return self.child.exitstatus
