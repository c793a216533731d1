"""Telling an Azkaban project from other input. Every `lhm read` imports this, so it loads the rest only to read one."""

import re

from lhm_tui.files.bundle import Bundle
from lhm_tui.model import Estate, Progress
from lhm_tui.sources.sniffing import any_shows
lazy from lhm_tui.sources.azkaban.estate import read_estate

# Other tools have files with these endings too.
_SIGNS = {
    ".job": re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*(?:type|command|dependencies)\s*[=:]", re.MULTILINE),
    ".flow": re.compile(rb"""nodes["']?\s*:"""),
    ".project": re.compile(rb"azkaban-flow-version"),
}
_FILES_TO_SNIFF = 50


def recognises(bundle: Bundle) -> bool:
    return any(any_shows(bundle, bundle.ending(end)[:_FILES_TO_SNIFF], sign) for end, sign in _SIGNS.items())


def read(bundle: Bundle, progress: Progress) -> Estate:
    return read_estate(bundle, progress)
