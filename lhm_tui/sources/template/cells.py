"""Cells as people type them. Each function raises a ValueError that says what is expected."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime

lazy from dateutil.parser import parse

from lhm_tui.fields import PARAMETERS
from lhm_tui.files.documents import parse_json
from lhm_tui.model import DependencyType, Parameter
from lhm_tui.timing.zones import DEFAULT_ZONE, zone

_NEXT_PAIR = re.compile(r"\s*[\n;；,，]\s*(?=[\w.]+\s*=)|\s+(?=[\w.]+=)")
_BARE_DATE = re.compile(r"(?:\$\(?|[\[{])yy[-ymdhis:/\d]*[\]})]?|yy[-ymdh24is:/]*[+-]\d+", re.IGNORECASE)
_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?((?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|Z|UTC|GMT)$")
_CYCLES = {
    DependencyType.NORMAL: ("", "same", "current", "本周期", "同周期"),
    DependencyType.PREVIOUS_OTHER: ("previous", "last", "上一周期", "跨周期"),
}


def path(text: str) -> str:
    return "/".join(filter(None, map(str.strip, re.split(r"[/\\]", text))))


def cron(text: str) -> str:
    """A seventh field means Quartz, whose weekday numbers are not ours. Without them it says the same."""
    fields = unicodedata.normalize("NFKC", text).split()
    is_plain_quartz = len(fields) == 7 and fields[6] == "*" and not re.search(r"\d", fields[5])
    return " ".join(fields[:6] if is_plain_quartz else fields)


def node_type(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text)


def plain_number(text: str) -> str:
    """A script that writes a column with gaps, as pandas does, makes 2.0 of 2."""
    return re.sub(r"\A(\d{1,9})\.0+\Z", r"\1", text)


def names(text: str) -> list[str]:
    return [name.strip() for name in re.split(r"[,，、;；\n]", text) if name.strip()]


def moment(text: str, day_time: tuple[int, int, int], timezone: str = "") -> str:
    """In any spelling that has one reading, which 01/02/2027 has not. An offset is turned into `timezone`."""
    text = re.sub("[年月]", "-", text).replace("日", " ")
    day_first = not re.match(r"\d{4}", text)
    clock = (0, 0, 0) if ":" in text else day_time
    # A part that was left out comes from the default, and so differs too.
    readings = (False, datetime(2000, 1, 1, *clock)), (day_first, datetime(2004, 3, 3, *clock))
    with suppress(ValueError, OverflowError):
        one, other = (parse(text, default=default, dayfirst=first, ignoretz=True) for first, default in readings)
        if one == other and re.search(r"\d{4}", text):
            # dateutil would read GMT+8 as eight hours behind.
            if offset := _OFFSET.search(text):
                one = one.replace(tzinfo=zone(offset[1])).astimezone(zone(timezone or DEFAULT_ZONE))
            return one.replace(tzinfo=None).isoformat(" ", "seconds")
    raise ValueError("expected the year, month and day in that order, such as 2027-01-31")


def parameters(text: str) -> tuple[Parameter, ...]:
    """Pairs, or the report's JSON. No DataWorks value holds `=`, so the next name ends a value."""
    if text.startswith("{"):
        pairs = list(parse_json(PARAMETERS.clean(text), "").items())
    else:
        pairs = [tuple(map(str.strip, pair.split("=", 1))) for pair in _NEXT_PAIR.split(text.rstrip(";；,，"))]
    if any(len(pair) != 2 or not re.fullmatch(r"[\w.]+", pair[0]) or "\n" in pair[1] for pair in pairs):
        raise ValueError("expected one name=value a line")
    if bare := next((value for _, value in pairs if _BARE_DATE.fullmatch(value)), None):
        raise ValueError(f"{bare} would be passed as it stands; a date is written as $[yyyymmdd-1]")
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a name is given twice")
    return tuple(Parameter(name=name, value=value) for name, value in pairs)


def cycle(text: str) -> DependencyType:
    for kind, spellings in _CYCLES.items():
        if text.lower() in spellings:
            return kind
    raise ValueError("expected same or previous")
