"""Telling an Oozie export from other input. Every `lhm read` imports this, so it loads the rest only to read one."""

import re

from lhm_tui.files.bundle import Bundle
from lhm_tui.model import Estate, Progress
from lhm_tui.sources.sniffing import any_shows
lazy from lhm_tui.sources.oozie.estate import read_estate

_APPLICATION = re.compile(rb"<(?:\w+:)?(?:workflow|coordinator|bundle)-app[\s>]")


def recognises(bundle: Bundle) -> bool:
    return any_shows(bundle, bundle.ending(".xml"), _APPLICATION)


def read(bundle: Bundle, progress: Progress) -> Estate:
    return read_estate(bundle, progress)
