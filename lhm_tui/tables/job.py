"""One run of a scenario: its engine, scope and records, and the threads that do the work."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from lhm_tui.errors import LhmError
from lhm_tui.tables import engines
from lhm_tui.tables.custom import refuse_unless_query
from lhm_tui.tables.engines.base import Engine
from lhm_tui.tables.history import Item, Recorder, Status, tally
from lhm_tui.tables.ledger import Ledger
from lhm_tui.tables.request import Request
from lhm_tui.tables.scenario import Scenario
from lhm_tui.tables.scope import Scope
from lhm_tui.tables.shapes import StoppedError
from lhm_tui.tables.store import Store

_SECONDS_BETWEEN_LOOKS = 0.25


@dataclass
class Job:
    scenario: Scenario
    request: Request
    engine: Engine
    scope: Scope
    store: Store
    ledger: Ledger
    recorder: Recorder
    earlier_listing: dict[str, list[str]]
    """The source's tables at the run before, by database in lower case."""
    note: Callable[[str], object]
    progress: Callable[[str, int, int], None]
    started: float = field(default_factory=time.time)

    @property
    def has_trouble(self) -> bool:
        return any(item.status.is_trouble for item in self.recorder.items)

    def each[T, R](self, step: str, work: Callable[[T], R], things: Sequence[T]) -> list[R]:
        """Does them as many at a time as the scenario allows. An interrupt cancels what is under way."""
        busy: set[int] = set()

        def tracked(thing: T) -> R:
            busy.add(threading.get_ident())
            try:
                return work(thing)
            finally:
                busy.discard(threading.get_ident())

        with ThreadPoolExecutor(self.scenario.concurrency) as pool:
            try:
                futures = [pool.submit(tracked, thing) for thing in things]
                waiting = set(futures)
                while waiting:
                    if self.recorder.is_asked_to_stop:
                        raise StoppedError("stopped")
                    self.recorder.say(f"{step}: {len(things) - len(waiting):,} of {len(things):,}")
                    self.progress(step, len(things) - len(waiting), len(things))
                    ended, waiting = wait(waiting, _SECONDS_BETWEEN_LOOKS, FIRST_EXCEPTION)
                    for future in ended:
                        future.result()
            except BaseException:
                self.engine.stopped = True
                pool.shutdown(wait=False, cancel_futures=True)
                # Again and again, since a statement that is just about to start misses an interrupt.
                while busy:
                    self.engine.interrupt()
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
                raise
        return [future.result() for future in futures]


@contextmanager
def start(
    scenario: Scenario,
    request: Request,
    note: Callable[[str], object] | None = None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Iterator[Job]:
    """Only `copy` opens the target for writing. With no `note` to take them, notes go into the run's results."""
    with closing(Store(scenario)) as store, store.locked():
        recorder = Recorder(store, scenario.path, request.command)
        note = note or (lambda text: recorder.add([Item("", "", Status.NOTE, detail=text)]))
        try:
            with closing(engines.connect(scenario, writable=request.command == "copy")) as engine:
                for rule in scenario.verify.rules:
                    for query in filter(None, (rule.sql, rule.target_sql)):
                        refuse_unless_query(query, engine.dialect, scenario.path)
                scope = Scope(scenario, engine, request, note)
                earlier = store.shelf(f"listing {store.origin}")
                store.put(f"listing {store.origin}", [(db.lower(), tables) for db, tables in scope.listing.items()])
                recorder.add(scope.missing)
                job = Job(scenario, request, engine, scope, store, Ledger(store), recorder, earlier, note, progress)
                yield job
        except KeyboardInterrupt, StoppedError:
            recorder.end("stopped", tally(recorder.items))
            raise StoppedError(f"stopped; run `lhm tables {request.command}` again to go on") from None
        except LhmError as error:
            recorder.end("failed", str(error))
            raise
        recorder.end("failed" if job.has_trouble else "done", tally(recorder.items))
