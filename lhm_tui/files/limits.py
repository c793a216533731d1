"""How much input we take. An estate of 100,000 nodes needs about a fifth of the archive limits."""

import gc
from collections.abc import Iterable, Iterator
from typing import Any

from lhm_tui.errors import LimitError

MIB = 1 << 20

MAX_ARCHIVE_BYTES = 2048 * MIB
MAX_EXPANDED_BYTES = 2048 * MIB
MAX_ENTRIES = 600_000
MAX_DIRECTORY_BYTES = 128 * MIB
"""Of a zip's list of entries."""
MAX_FILE_BYTES = 384 * MIB
"""One JSON or CSV file may hold a whole estate."""
MAX_TEXT_BYTES = 32 * MIB
"""Of a script, a config, or an XML, YAML or properties file."""
MAX_EXPANSION = 250
"""How many times its packed size an archive may expand to, once past `EXPANSION_GRACE_BYTES`."""
EXPANSION_GRACE_BYTES = 32 * MIB
MAX_WORKBOOK_BYTES = 512 * MIB
MAX_CELLS = 10_000_000
"""Of a CSV file, or of all sheets from A1 to their last row and column."""
MAX_NESTING = 100
MAX_JSON_VALUES = 20_000_000
MAX_MARKUP_VALUES = 2_000_000
"""Of a config, of YAML, XML or properties, and of what aliases and references expand to."""
READ_MEMORY_MIB = 850
"""With the program itself, under 1 GB."""
READ_MEMORY_PER_FILE = 32 << 10
"""The limit on an export of so many files that this comes to more. Oozie's 100,000 actions can need 2 GB."""
SNIFFED_BYTES = MIB
"""How far into a file a reader looks to tell whether it is its own."""

_CHARACTERS_IN_A_VALUE = 64


def refuse_past(limit: int, amount: int, what: str, where: object) -> None:
    if amount > limit:
        raise LimitError(f"{where}: {amount:,} {what}, past the limit of {limit:,}")


def refuse_many(limit: int, data: bytes, marks: Iterable[bytes], what: str, where: object) -> None:
    """Counting the marks that set values apart takes a hundredth of the time of parsing them."""
    if len(data) > limit:
        refuse_past(limit, sum(map(data.count, marks)), what, where)


def weight(text: str) -> int:
    """How many values a text counts as, so that repeating a long one cannot expand without bound."""
    return 1 + len(text) // _CHARACTERS_IN_A_VALUE


def too_deep(where: str) -> LimitError:
    return LimitError(f"{where}: nested past the limit of {MAX_NESTING} levels")


def levels(document: object, where: str) -> Iterator[list[Any]]:
    """The values of a parsed document, from the outside in."""
    level = [document]
    for _ in range(MAX_NESTING + 1):
        yield level
        # What the lists and objects of one level hold, ten times as fast as a loop over them.
        if not (level := gc.get_referents(*level)):
            return
    raise too_deep(where)


def refuse_deep(document: object, where: str) -> None:
    """Code that recurses over a parsed document relies on this."""
    for _ in levels(document, where):
        pass
