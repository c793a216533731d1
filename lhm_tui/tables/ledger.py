"""What we wrote into each target table, and how far each source table is verified."""

import time
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

import orjson

from lhm_tui.tables.shapes import EMPTY, Fingerprint, Key, Name
from lhm_tui.tables.store import Store


class Entry(NamedTuple):
    """One partition of a target table."""

    mark: Fingerprint = EMPTY
    """Of all its columns, as we left it. While it is the same, nobody else has written there."""
    source: Fingerprint | None = None
    """Of the source's rows that it holds, or is being given."""
    is_ours: bool = False
    is_verified: bool = False
    is_being_written: bool = False


class Claim(NamedTuple):
    """A target table that we have worked on."""

    origin: str
    """The source catalog's identity."""
    source: list[str]
    """Its database and table."""
    target: str
    layout: list[str]
    columns: list[str]

    @property
    def owner(self) -> tuple[str, str]:
        return self.origin, ".".join(self.source).lower()


class State(StrEnum):
    VERIFIED = "verified"
    PARTIAL = "partly verified"
    NOT_COPIED = "not copied"
    STALE = "changed since"
    FAILED = "failed"


class Verdict(NamedTuple):
    target: str
    state: State
    at: float


def _verdict_shelf(origin: str) -> str:
    return f"verdicts {origin}"


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._verdicts = _verdict_shelf(store.origin)

    def claims(self) -> list[Claim]:
        return [Claim(*body) for body in self._store.shelf("claims").values()]

    def read(self, target: Name) -> tuple[Claim | None, dict[Key, Entry]]:
        claim = self._store.get("claims", target.folded)
        entries = {
            tuple(orjson.loads(key)): Entry(Fingerprint.parse(mark), source and Fingerprint.parse(source), *flags)
            for key, (mark, source, *flags) in self._store.shelf(f"entries {target.folded}").items()
        }
        return claim and Claim(*claim), entries

    def claim(self, target: Name, claim: Claim, entries: Mapping[Key, Entry]) -> None:
        if (earlier := self._store.get("claims", target.folded)) and (owner := Claim(*earlier).owner) != claim.owner:
            # The table that was copied there before is about to lose its copy.
            shelf, name = _verdict_shelf(owner[0]), owner[1]
            if (verdict := self._store.get(shelf, name)) and verdict[0] == target.folded:
                self._store.put(shelf, [(name, Verdict(target.folded, State.NOT_COPIED, time.time()))])
        # In this order, a kill in between cannot hand one source's partitions to another.
        self.write(target, entries, alone=True)
        self._store.put("claims", [(target.folded, claim)])

    def write(self, target: Name, entries: Mapping[Key, Entry], *, alone: bool = False, durable: bool = False) -> None:
        documents = [
            (orjson.dumps(key).decode(), (str(mark), source and str(source), *flags))
            for key, (mark, source, *flags) in entries.items()
        ]
        self._store.put(f"entries {target.folded}", documents, alone=alone, durable=durable)

    def verdicts(self) -> dict[str, Verdict]:
        """By the source table's name in lower case."""
        shelf = self._store.shelf(self._verdicts)
        return {name: Verdict(target, State(state), at) for name, (target, state, at) in shelf.items()}

    def state(self, source: Name, target: Name) -> State:
        verdict = self._store.get(self._verdicts, source.folded)
        return State(verdict[1]) if verdict and verdict[0] == target.folded else State.NOT_COPIED

    def judge(self, source: Name, target: Name, state: State) -> None:
        self._store.put(self._verdicts, [(source.folded, Verdict(target.folded, state, time.time()))])

    def doubt(self, source: Name, target: Name) -> None:
        """Records that the source and the target may no longer agree."""
        state = self.state(source, target)
        self.judge(source, target, State.STALE if state in (State.VERIFIED, State.PARTIAL) else state)
