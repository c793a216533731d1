"""Telling DataWorks Spec from other input. Reading it needs YAML, which is imported only then."""

import re
from contextlib import suppress

from lhm_tui.errors import InputError
from lhm_tui.files.bundle import Bundle
from lhm_tui.model import Estate, Progress, no_progress
from lhm_tui.sources.dataworks import SUFFIXES
from lhm_tui.sources.sniffing import head
lazy from lhm_tui.sources.dataworks.estate import read_estate

_KIND = re.compile(
    rb"""\bkind["']?\s*:\s*["']?\s*((Cycle|Manual|Trigger|Temporary)Workflow|Node|Resource|Function|DataSource)\b""",
    re.IGNORECASE,
)
_MOST_FILES_SNIFFED = 200


def recognises(bundle: Bundle) -> bool:
    for name in bundle.ending(*SUFFIXES)[:_MOST_FILES_SNIFFED]:
        with suppress(InputError):
            data = head(bundle.read(name))
            if _KIND.search(data) and b"apiVersion" not in data[:1000]:
                return True
    return False


def read(bundle: Bundle, progress: Progress = no_progress) -> Estate:
    return read_estate(bundle, progress)
