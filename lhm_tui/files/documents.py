"""Bytes to text and JSON. `where` names the file in the error."""

from math import inf
from typing import Any

from pydantic_core import from_json

from lhm_tui.errors import InputError
from lhm_tui.files import limits, memory

_BOM = b"\xef\xbb\xbf"
_JSON_GROWTH = 60
_TEXT_GROWTH = 5
"""One emoji makes every character take four bytes."""
_LOWEST, _HIGHEST = -(2**63), 2**64 - 1


def not_utf8(where: str, detail: str = "") -> InputError:
    return InputError(f"{where}: not UTF-8 text{detail}; save it as UTF-8")


def decode(data: bytes, where: str, most_bytes: int | None = None) -> str:
    limits.refuse_past(most_bytes or limits.MAX_TEXT_BYTES, len(data), "bytes of text", where)
    memory.afford(len(data) * _TEXT_GROWTH, where)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8(where, f" (at byte {error.start})") from error


def _long_numbers_as_text(value: Any) -> Any:
    """A package cannot hold a number of more than 64 bits, and rounding it would change an id."""
    if isinstance(value, dict):
        return {key: _long_numbers_as_text(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_long_numbers_as_text(each) for each in value]
    is_long = isinstance(value, int) and not _LOWEST <= value <= _HIGHEST
    return str(value) if is_long or value in (inf, -inf) else value


def _json(data: bytes, where: str) -> Any:
    try:
        # It takes half of orjson's memory, and reserves none in advance.
        document = from_json(data.removeprefix(_BOM), allow_inf_nan=False)
    except ValueError as error:
        cause, _, place = str(error).partition(" at line ")
        if "recursion limit" in cause:
            raise limits.too_deep(where) from error
        if "unicode" in cause or b"\0" in data[:4]:
            raise not_utf8(where, f" (at line {place.split()[0]})") from error
        raise InputError(f"{where}: not valid JSON at line {place.split()[0]}: {cause}") from error
    numbers = [each for level in limits.levels(document, where) for each in level if type(each) in (int, float)]
    is_writable = not numbers or (min(numbers) >= _LOWEST and max(numbers) <= _HIGHEST)
    return document if is_writable else _long_numbers_as_text(document)


def parse_json(data: bytes | str, where: str) -> Any:
    data = data if isinstance(data, bytes) else data.encode(errors="surrogatepass")
    limits.refuse_many(limits.MAX_JSON_VALUES, data, (b",", b"[", b"{"), "JSON values", where)
    return memory.parsed(_json, data, where, _JSON_GROWTH)
