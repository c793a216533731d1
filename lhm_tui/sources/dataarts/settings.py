"""A node's or CDM job's settings, with a record of which ones its conversion has read."""

from collections.abc import Iterable
from typing import Any

import orjson

from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.task import Task
from lhm_tui.model import Json
from lhm_tui.sources.dataarts.scanner import may_hold_expression
from lhm_tui.sources.dataarts.spelling import as_text, flag, is_set
from lhm_tui.text import some


def written_settings(code: str) -> Json:
    """Of a node whose code is its settings, which the operator may have edited."""
    try:
        document = orjson.loads(code or "{}")
    except orjson.JSONDecodeError as error:
        raise Unsupported(f"its settings are not valid JSON at line {error.lineno}") from None
    if not isinstance(document, dict):
        raise Unsupported("its settings are not a JSON object")
    return document


class Settings:
    def __init__(self, task: Task, values: Json | None = None) -> None:
        self.task = task
        self._values = written_settings(task.code) if values is None else values
        self._unread = dict(self._values)

    def take(self, key: str) -> Any:
        self._unread.pop(key, None)
        return self._values.get(key)

    def word(self, key: str) -> str:
        """One of a fixed set of choices, in upper case."""
        return as_text(self.take(key)).strip().upper()

    def flag(self, key: str) -> bool:
        return flag(self.take(key))

    def text(self, key: str) -> str:
        """The user's own text, with its expressions made parameters."""
        text = as_text(self.take(key))
        return self.task.text(text) if may_hold_expression(text) else text

    def unread(self, harmless: Iterable[str] = ()) -> Json:
        return {key: value for key, value in self._unread.items() if key not in harmless and is_set(value)}

    def lost(self, key: str, what: str) -> None:
        """An error if this setting is on."""
        if is_set(self.take(key)):
            self.task.report("behaviour-lost", f"{what} ({key}), which is not carried over", key)

    def report_unread(self, harmless: Iterable[str] = (), code: str = "setting-dropped") -> None:
        if keys := sorted(self.unread(harmless)):
            self.task.report(code, f"not converted: {some(keys, 12)}", keys[0])
