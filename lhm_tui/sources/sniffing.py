"""Telling an engine's files from others by how they begin, which costs the same however large they are."""

import re
from collections.abc import Iterable

from lhm_tui.errors import InputError
from lhm_tui.files import limits
from lhm_tui.files.bundle import Bundle


def head(data: bytes) -> bytes:
    """PowerShell's > writes UTF-16, which a reader must recognise in order to say so."""
    return data[: limits.SNIFFED_BYTES].replace(b"\0", b"")


def any_shows(bundle: Bundle, names: Iterable[str], sign: re.Pattern[bytes]) -> bool:
    for name in names:
        try:
            if sign.search(head(bundle.read(name))):
                return True
        except InputError:
            # Among others, a file that cannot be read may be none of the export's.
            if len(bundle.names) == 1:
                raise
    return False
