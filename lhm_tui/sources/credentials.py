"""Leaving credentials out of what a reader keeps. Report each with the finding `secret-removed`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

REMOVED = "******"

_NAME = r"(?:password|passwd|pwd|secret|(?:secret|access|api|private)[_.-]?key|token|authorization|credentials?)"
_SECRET_NAME = re.compile(rf"{_NAME}$|(?:^|[_.-])(?:sk|pass|cookie)$", re.IGNORECASE)
# A reference to a variable holds no secret.
_LITERAL = r"(?![$#]|\{\{)"
# Apart and each with a plain first character, these search several times faster than as one.
_IN_TEXT = (
    re.compile(rf"""(://[^\s/:@]{{1,100}}:){_LITERAL}[^\s/@]+(?=@)"""),
    re.compile(rf"""([;&?][\w.-]{{0,40}}?(?i:{_NAME})=){_LITERAL}[^\s;&'"]+"""),
    re.compile(rf"""(--[\w-]{{0,40}}?(?i:{_NAME})[ =]+)(?!['"]?[$#]|['"]?\{{\{{|-)(?:'[^']*'|"[^"]*"|\S+)"""),
)


@lru_cache(1024)
def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def is_secret(name: str, value: object) -> bool:
    """Whether a property, header or variable of this name holds a credential that is written out."""
    return (
        isinstance(value, str | int)
        and not isinstance(value, bool)
        and bool(_is_secret_name(name) and re.match(r"(?!\*+$)(?!.*(?:[$#]\{|\{\{)).", str(value)))
    )


def scrub_text(text: str) -> str:
    """Without the passwords of URLs, JDBC strings and `--password` options."""
    for pattern in _IN_TEXT:
        text = pattern.sub(lambda found: found[1] + REMOVED, text)
    return text


def scrub_arguments(words: Sequence[str]) -> list[str]:
    def clean(previous: str, word: str) -> str:
        name, equals, value = word.partition("=")
        if previous.startswith("-") and not word.startswith("-") and is_secret(previous, word):
            return REMOVED
        return name + equals + REMOVED if is_secret(name, value) else scrub_text(word)

    return [clean(previous, word) for previous, word in zip(["", *words], words, strict=False)]


def scrub(document: Any) -> Any:
    """A copy of parsed JSON or of properties. It differs from the original only if something was removed."""
    if isinstance(document, dict):
        return {key: REMOVED if is_secret(str(key), value) else scrub(value) for key, value in document.items()}
    if isinstance(document, list):
        return scrub_arguments(document) if all(isinstance(each, str) for each in document) else [*map(scrub, document)]
    return scrub_text(document) if isinstance(document, str) else document
