"""Keeping what input takes in memory under one limit, whatever its shape.

No count of bytes or values can: 300 MB of real tasks need less than 30 MB of `[[[]]]`. So the memory itself is
watched. Python code is interrupted when it passes the limit. A library call cannot be, so one that might pass it runs
in a process of its own, under the kernel's ceiling.
"""

import os
import pickle
import resource
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from pkgutil import resolve_name
from typing import NamedTuple
lazy import ctypes
lazy from subprocess import DEVNULL, PIPE, Popen

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files import limits

type Parser[T] = Callable[[bytes, str], T]
"""A function of a module. It takes a file's bytes, and how to name the file."""

_SETTING = "LHM_READ_MEMORY_MIB"
_SECONDS_BETWEEN_LOOKS = 0.02
_HARMLESS_BYTES = 16 * limits.MIB
"""Too little to be worth a look."""


class _Allowance(NamedTuple):
    limit: int
    start: int
    """The size of the process when reading began."""


_watching: ContextVar[_Allowance | None] = ContextVar("watching", default=None)


class _Interrupt(BaseException):
    """No Exception, so that a reader does not take it for one broken file and go on."""


def _limit(files: int = 1) -> int:
    if watching := _watching.get():
        return watching.limit
    if not (mebibytes := os.environ.get(_SETTING)):
        return max(limits.READ_MEMORY_MIB * limits.MIB, files * limits.READ_MEMORY_PER_FILE)
    if not mebibytes.isdecimal():
        raise InputError(f"{_SETTING} is {mebibytes}; expected a whole number of MiB")
    return int(mebibytes) * limits.MIB


def _size(*, resident: bool = True) -> int:
    """Of this process. Only Linux tells it."""
    with suppress(OSError), open("/proc/self/statm") as pages:
        return int(pages.read().split()[resident]) * resource.getpagesize()
    return 0


def _room() -> int:
    watching = _watching.get()
    return _limit() - (_size() - watching.start if watching else 0)


def _refusal(where: object, advice: str = "") -> LimitError:
    advice = advice or f"if it is really that large, set {_SETTING} higher"
    return LimitError(f"{where}: cannot be read within the limit of {_limit() // limits.MIB} MiB of memory; {advice}")


def afford(needed: int, where: object) -> None:
    """Before one step that takes this many bytes."""
    if needed > _HARMLESS_BYTES and needed > _room():
        raise _refusal(where)


def watched[T](read: Callable[[], T], where: object, files: int) -> T:
    """Refuses the input as soon as `read` has made the process grow past the limit."""
    reader, finished = ctypes.c_ulong(threading.get_ident()), threading.Event()
    allowance = _Allowance(_limit(files), _size())

    def watch() -> None:
        while not finished.wait(_SECONDS_BETWEEN_LOOKS):
            if _size() - allowance.start > allowance.limit:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(reader, ctypes.py_object(_Interrupt))
                return

    watcher, token = threading.Thread(target=watch, daemon=True), _watching.set(allowance)
    try:
        try:
            watcher.start()
            return read()
        finally:
            finished.set()
            watcher.join()
    except _Interrupt, MemoryError:
        raise _refusal(where) from None
    finally:
        _watching.reset(token)


def serve() -> None:
    """The other process. It answers with the result or an InputError, or with nothing if its memory runs out."""
    name, where, room, wants_result = pickle.load(sys.stdin.buffer)
    parse = resolve_name(name)
    for kind, ceiling in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, _size(resident=False) + room)):
        with suppress(ValueError):  # A lower one is set already, or the system has none.
            resource.setrlimit(kind, (ceiling, ceiling))
    try:
        result = parse(sys.stdin.buffer.read(), where)
        pickle.dump(result if wants_result else None, sys.stdout.buffer)
    except InputError as error:
        pickle.dump(error, sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # Freeing millions of objects one by one takes as long as making them.


def confined[T](parse: Parser[T], data: bytes, where: str, advice: str = "", *, wants_result: bool = True) -> T:
    """Runs `parse` in another process, with the memory that is left."""
    command = [sys.executable, "-P", "-c", f"import gc, {__name__} as it; gc.disable(); it.serve()"]
    # A Rust library that runs out of memory while it prints a backtrace never ends.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "RUST_BACKTRACE": "0"}
    # Outside `watched`, the room has not yet been charged for this process's copy of the data.
    room = _room() + (len(data) if _watching.get() else 0)
    try:
        with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment) as other:
            assert other.stdin and other.stdout
            with other.stdin:
                pickle.dump((f"{parse.__module__}:{parse.__name__}", where, max(room, 0), wants_result), other.stdin)
                other.stdin.write(data)
            answer: T | InputError = pickle.load(other.stdout)
    except BrokenPipeError, EOFError, pickle.UnpicklingError:
        raise _refusal(where, advice) from None
    if isinstance(answer, InputError):
        raise answer
    return answer


def parsed[T](parse: Parser[T], data: bytes, where: str, growth: int) -> T:
    """`growth` is the most memory that `parse` can take for a byte. If that may be too much, it is tried first."""
    if (most := len(data) * growth) > _HARMLESS_BYTES and most > _room():
        confined(parse, data, where, wants_result=False)
    return parse(data, where)
