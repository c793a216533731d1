"""The console, the v1 API and the Factory API spell one job in three ways. All are read as the console's."""

import re
from functools import lru_cache
from typing import Any

import orjson

from lhm_tui.model import Json

ENGINE = "dataarts"

SQL_DIALECTS = {"HiveSQL": "hive", "SparkSQL": "spark", "DLISQL": "spark", "DWSSQL": "dws", "RDSSQL": "mysql"}
TYPES = (
    *SQL_DIALECTS,
    *("CDMJob", "Shell", "Python", "DLISpark", "MRSSpark", "MRSSparkPython", "MapReduce", "RESTAPI"),
    *("DLFSubJob", "ForEachJob", "Note", "Dummy"),
)
_TYPE_BY_LETTERS = {each.lower(): each for each in TYPES} | {
    "mrshivesql": "HiveSQL",
    "mrssparksql": "SparkSQL",
    "mrsmapreduce": "MapReduce",
    "restclient": "RESTAPI",
    "subjob": "DLFSubJob",
    "foreach": "ForEachJob",
}
_RENAMED = {"preNodeNames": "preNodeName", "currentDatabase": "database"}


@lru_cache(maxsize=1024)
def type_name(spelling: str) -> str:
    return _TYPE_BY_LETTERS.get(re.sub(r"[\s_]", "", spelling).lower(), spelling)


@lru_cache(maxsize=4096)
def _console_keys(keys: tuple[str, ...]) -> tuple[str, ...] | None:
    """None if they are that already."""
    joined = (re.sub(r"_([a-z])", lambda found: found[1].upper(), key) for key in keys)
    renamed = tuple(_RENAMED.get(key, key) for key in joined)
    return None if renamed == keys else renamed


def section(value: Any) -> Json:
    """An object with the console's keys. The service writes an empty one as [] or ""."""
    if not value:
        return {}
    if not isinstance(value, dict):
        raise ValueError(f"an object was expected where there is a {type(value).__name__}")
    keys = _console_keys(tuple(value))
    return dict(zip(keys, value.values(), strict=True)) if keys else value


def listed(value: Any) -> list[Any]:
    """The service writes a list of one as that item, and an empty one as {} or ""."""
    return value if isinstance(value, list) else [value] if value else []


def flag(value: Any) -> bool:
    """Booleans come as false, "false", "0" and 0."""
    return bool(value) and str(value).strip().lower() in ("true", "1", "1.0", "yes")


def whole(value: Any, what: str) -> int | None:
    if value is None or value == "":
        return None
    try:
        return int(float(value))
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{what} is {value!r}, which is not a number") from None


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else orjson.dumps(value).decode()


def is_set(value: Any) -> bool:
    """An export lists every option, and most with a value that means "off"."""
    return as_text(value).strip().lower() not in ("", "0", "0.0", "-1", "false", "none", "no", "{}", "[]")


def marked_sensitive(entries: Any) -> set[str]:
    if not isinstance(entries, list):
        return set()
    return {
        str(each.get("name")).strip()
        for each in entries
        if len(each) > 2 and flag(section(each).get("valueIsSensitive"))
    }


def pairs(value: Any) -> Json:
    """A list of {name, value}, or an object, as an object."""
    if isinstance(value, dict):
        return dict(value)
    return {str(each["name"]).strip(): each.get("value") for each in listed(value) if each.get("name")}
