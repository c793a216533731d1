"""Building blocks of the model."""

import dataclasses
import hashlib
from collections.abc import Callable
from typing import Any, cast, dataclass_transform

from pydantic import ConfigDict
from pydantic.dataclasses import dataclass

Json = dict[str, Any]

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how many are done, and how many there are."""


def no_progress(_step: str, _done: int, _total: int) -> None:
    pass


_CONFIG = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True, defer_build=True)


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(dataclasses.field,))
def record[T](cls: type[T]) -> type[T]:
    """A validated, immutable type. Slots keep 100,000 nodes in a third of a BaseModel's memory."""
    return cast(type[T], dataclass(cls, config=_CONFIG, frozen=True, slots=True, kw_only=True))


class Lazy[T]:
    """A value that may stay in its package until it is needed. This one holds it; the package's subclass fetches it."""

    __slots__ = ("_value",)

    def __init__(self, value: T) -> None:
        self._value = value

    def get(self) -> T:
        return self._value

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Lazy) and self.get() == other.get())

    def __hash__(self) -> int:
        return hash(self.get())

    def __repr__(self) -> str:
        return f"Lazy({self.get()!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Lazy, (self.get(),)


def stable_id(*names: str) -> str:
    """A 19-digit id, within DataWorks' 63 bits, that is the same whenever the names are."""
    digest = hashlib.blake2b("\0".join(names).encode(), digest_size=8).digest()
    return str(10**18 + int.from_bytes(digest) % (8 * 10**18))
