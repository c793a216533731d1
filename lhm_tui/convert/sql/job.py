"""What is asked about one node's code, and the answer. Both are small and plain, so they can cross processes."""

import re
from typing import NamedTuple

from lhm_tui.convert.sql.dialects import DI, dialect_of_type, usual_name
from lhm_tui.convert.sql.edits import Edit, Note
from lhm_tui.model import Node

_MARKED_NATIVE = re.compile(r"(?im)^[^\S\n]*+--\s*lhm:\s*native\b")


class Job(NamedTuple):
    code: str
    source: str
    """The dialect that the code is written in, as `target` is the one that will run it."""
    target: str
    database: str = ""
    earlier: str | None = None
    """The code before the operator's edits, which tells a table that was mapped from one that is still to be."""


class Analysis(NamedTuple):
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    notes: tuple[Note, ...] = ()
    statements: int = 0
    unparsed: int = 0
    map_rows: tuple[str, ...] = ()
    """The sources of the table map's rows that this code met."""


def job_of(node: Node, assumed_dialect: str = "") -> Job | None:
    """None for a node that holds neither SQL nor a DI job. Only then is its code not fetched."""
    if not (target := dialect_of_type(node.type)):
        return None
    code = node.code
    source = usual_name(node.dialect or assumed_dialect) or target
    is_native = target == DI or (source != target and "lhm:" in code.lower() and _MARKED_NATIVE.search(code))
    return Job(code, target if is_native else source, target, node.database)
