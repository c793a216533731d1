"""The UI against the clock, in a real pseudo-terminal of 120x40."""

import os
import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import pexpect

from benchmarks.harness import LHM

_QUIET_SECONDS = 0.12
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=]*[ $]?[a-zA-Z]")


class Session:
    """Reads raw bytes. A terminal emulator in Python would be slower than what it timed."""

    def __init__(self, *arguments: object, cwd: Path) -> None:
        self.started = time.perf_counter()
        environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.child = pexpect.spawn(LHM, list(map(str, arguments)), dimensions=(40, 120), cwd=str(cwd), env=environment)
        self.child.delaybeforesend = None
        self.seen = b""

    def read(self, seconds: float) -> bytes:
        try:
            data = self.child.read_nonblocking(1 << 16, seconds)
        except pexpect.TIMEOUT:
            return b""
        self.seen += data
        return data

    def shows(self, text: str) -> bool:
        return bool(re.search(text.encode(), _ESCAPES.sub(b"", self.seen)))

    def until(self, text: str, since: float | None = None) -> float:
        """Seconds from the start, or from `since`, until the pattern has been drawn."""
        while not self.shows(text):
            if not self.read(300):
                raise SystemExit(
                    f"{text} never appeared: {_ESCAPES.sub(b'', self.seen)[-3000:].decode(errors='replace')}"
                )
        return time.perf_counter() - (since or self.started)

    def press(self, keys: str, until: str = "") -> tuple[float, int]:
        """Seconds until the last byte of the answer, or until the pattern; and the bytes."""
        self.seen = b""
        sent = last = time.perf_counter()
        self.child.send(keys.encode())
        if until:
            return self.until(until, sent), self.bytes_in(2 * _QUIET_SECONDS)
        wait = 5.0
        while self.read(wait):
            last, wait = time.perf_counter(), _QUIET_SECONDS
        return last - sent, len(self.seen)

    def longest_stall(self, until: str, most_seconds: float = 300) -> float:
        """Moves the cursor up and down until the pattern is drawn, and returns the longest wait for it."""
        longest, keys, deadline = 0.0, "jk", time.perf_counter() + most_seconds
        while not self.shows(until) and time.perf_counter() < deadline:
            self.seen, keys = self.seen[-200:] + b"\0", keys[::-1]
            sent = time.perf_counter()
            self.child.send(keys[1])
            while not re.search(rb"\x1b\[7m[^\0]*$", self.seen) and self.read(5):
                pass
            longest = max(longest, time.perf_counter() - sent)
            while self.read(0.02):
                pass
        return longest

    def bytes_in(self, seconds: float) -> int:
        self.seen, deadline = b"", time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self.read(left)
        return len(self.seen)

    def peak_mb(self) -> int:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) // 1024

    def close(self) -> None:
        self.child.close(force=True)


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms"


def _p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]


def time_ui(package: Path) -> Iterator[tuple[str, str]]:
    loaded = r"Next runs|Nodes  "
    starts = []
    for _ in range(7):
        ui = Session(package, cwd=package.parent)
        starts.append((ui.until(r"\[x\] >"), ui.until(loaded)))
        ui.close()
    yield "Workflow list on screen", f"{statistics.median(each[0] for each in starts):.2f} s"
    yield "Fully loaded, with findings", f"{statistics.median(each[1] for each in starts):.2f} s"

    ui = Session(package, cwd=package.parent)
    ui.until(r"\[x\] >")
    yield "Longest stall while loading", _ms(ui.longest_stall(loaded))
    ui.bytes_in(1)
    yield "Bytes while idle for 5 s", str(ui.bytes_in(5))
    moves = [ui.press(key) for _ in range(12) for key in "j\rjjjjjjjjh"]
    yield "A key, 95th percentile", _ms(_p95([seconds for seconds, _ in moves]))
    yield (
        "Bytes for a cursor move with its details, 95th percentile",
        f"{_p95([size for _, size in moves]) / 1000:.1f} KB",
    )
    typed = []
    for text in ("job_001", "type:DI", "owner:team_1 is:warning", "table:dim.order_price", "*pay*"):
        ui.press("/")
        typed += [ui.press(key)[0] for key in text]
        ui.press("\x1b")
    yield "A key of a filter, 95th percentile", _ms(_p95(typed))
    yield "Search of all code", _ms(ui.press("/code:no_such_text\r", "0 of [0-9,]+  /code:no_such_text")[0])
    ui.press("\x1b")
    for key, screen in {"2": "Findings", "3": "Parameters", "4": "Changes", "6": "Overview", "7": "SQL"}.items():
        yield f"First rows of the {screen} screen", _ms(ui.press(key, "╭|│")[0])
        while ui.read(1.5):
            pass
    ui.press("1")
    for key, (view, shown) in {"g": ("graph", "Nodes of"), "v": ("source beside the target", "filled in")}.items():
        yield f"Open the {view}", _ms(ui.press(key, shown)[0])
        ui.press("\x1b")
    ui.press("/type:ODPS_SQL\r\rji", "u undoes it")
    yield "A key in the code editor, 95th percentile", _ms(_p95([ui.press(key)[0] for key in "-- a remark of ours\r"]))
    ui.press("\x1b", "1 change")
    ui.press("\x1b")
    ui.press("h")
    yield "Open the edit form", _ms(ui.press("e", "New parameter")[0])
    ui.press("2")
    yield "Apply an edit, with its recheck and redraw", _ms(ui.press("\r", "1 change")[0])
    ui.press("s")
    ui.press("\x15saved.zip")
    ui.seen, sent = b"", time.perf_counter()
    ui.child.send("\r")
    stall = ui.longest_stall(r"lhm +saved\.zip")
    yield "Save", f"{time.perf_counter() - sent:.2f} s"
    yield "Longest stall while saving", _ms(stall)
    yield "Peak memory, after all of the above", f"{ui.peak_mb()} MB"

    ui.press("5", "Rehearse")
    yield "Plan a submit to the sandbox", f"{ui.press('y', 'Cost')[0]:.2f} s"
    ui.press("\r", "Cancel")
    ui.seen = b""
    ui.child.send("y")
    stall = ui.longest_stall("calls/s")
    ui.press("\x1b[H")
    yield "Bytes a second during a live submit", f"{ui.bytes_in(10) / 10_000:.1f} KB"
    yield "Longest stall while submitting", _ms(max(stall, ui.longest_stall("finished", 5)))
    ui.child.send("xy")
    ui.until("stopped")
    ui.close()
    (package.parent / "saved.zip").unlink()
