"""Many analyses at once, on every core where that pays."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from contextlib import redirect_stderr
from itertools import batched, chain
lazy import multiprocessing
lazy from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from lhm_tui.convert.sql.job import Analysis, Job
from lhm_tui.convert.sql.table_map import TableMap
from lhm_tui.errors import RefusedError
lazy from lhm_tui.convert.sql.analysis import analyse

_CHUNK = 100
_MAX_WORKERS = 8
_CHUNKS_AHEAD_OF_A_WORKER = 5
_CHARACTERS_WORTH_A_POOL = {"fork": 150_000, "spawn": 600_000}
_worker_map = TableMap()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker(table_map: TableMap) -> None:
    global _worker_map
    _worker_map = table_map
    # Ctrl+C is the parent's to handle. If the parent is killed instead, nobody would tell this process to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # A syntax tree is all cycles. Without this, collecting them would also walk the parent's whole estate.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


def _analyse_chunk(jobs: Sequence[Job], table_map: TableMap | None = None) -> list[Analysis]:
    found = {job: analyse(job, _worker_map if table_map is None else table_map) for job in dict.fromkeys(jobs)}
    return [found[job] for job in jobs]


def analyse_each(jobs: Iterable[Job], table_map: TableMap) -> Generator[Analysis]:
    """In order, and a little behind `jobs`: making them and using the answers both overlap with the analysis."""
    chunks = batched(jobs, _CHUNK, strict=False)
    cores = os.process_cpu_count() or 1
    # A child forked beside other threads may inherit a lock that nobody will release.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    first: list[tuple[Job, ...]] = []
    characters = 0
    for chunk in chunks:
        first.append(chunk)
        characters += sum(len(job.code) for job in chunk)
        if cores > 1 and characters >= _CHARACTERS_WORTH_A_POOL[method]:
            break
    else:
        yield from chain.from_iterable(_analyse_chunk(chunk, table_map) for chunk in first)
        return

    workers = min(cores, _MAX_WORKERS)
    # Setting up a pool needs a stderr with a descriptor, which Textual's stand-in lacks.
    with redirect_stderr(sys.__stderr__):
        context = multiprocessing.get_context(method)
        pool = ProcessPoolExecutor(workers, context, _start_worker, (table_map,))
    pending: deque[Future[list[Analysis]]] = deque()
    try:
        for chunk in chain(first, chunks):
            pending.append(pool.submit(_analyse_chunk, chunk))
            while pending and (pending[0].done() or len(pending) > workers * _CHUNKS_AHEAD_OF_A_WORKER):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor as error:
        raise RefusedError("a process that was reading SQL was killed, perhaps for lack of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)
