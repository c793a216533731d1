"""The scenario file: where the tables are, where they go, and which of them."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PrivateAttr, SecretStr

from lhm_tui.errors import InputError
from lhm_tui.files.config import read_config, validate
from lhm_tui.tables.rules import Section, Verification
from lhm_tui.tables.window import Window

SECRET_KEY = re.compile(r"secret|passw|pwd|token|credential|access.?(?:key|id)|\.[as]k$", re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_INLINE_SECRET = re.compile(
    r"(?<=://)[^/:@\s]*:(?P<url>\S+)@|(?:passw(?:or)?d|pwd|token)\s*=\s*(?:'(?P<quoted>(?:\\.|[^'])*)'|(?P<bare>[^\s;&]+))",
    re.IGNORECASE,
)


def _setting(value: object) -> object:
    return str(value).lower() if isinstance(value, bool | int | float) else value


def _names(value: object) -> object:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


class Scenario(Section):
    name: str = ""
    description: str = ""
    engine: Annotated[Literal["duckdb", "spark"], BeforeValidator(lambda name: str(name).strip().lower())] = "duckdb"
    source: SecretStr
    target: SecretStr
    remote: SecretStr | None = None
    parameters: dict[str, Annotated[SecretStr, BeforeValidator(_setting)]] = Field(default_factory=dict)
    table_format: str = Field("", pattern=r"^[\w.]*$")

    databases: dict[str, str] | list[str] | str | None = None
    """Here and in the next four, a string is the path of a CSV file or workbook."""
    table_map: dict[str, str] | str | None = None
    blacklist: list[str] | str | None = None
    tables: list[str] | str | None = None
    partitions: dict[str, list[str]] | str | None = None
    partition_columns: dict[str, Annotated[list[str], BeforeValidator(_names)]] = Field(default_factory=dict)
    time: Annotated[Window, BeforeValidator(lambda v: {"range": v} if isinstance(v, str | int) else v)] | None = None

    concurrency: int = Field(3, ge=1, le=10)
    split_rows: int = Field(50_000_000, ge=1)
    group_rows: int = Field(100_000, ge=0)
    verify: Annotated[Verification, BeforeValidator(lambda v: {"mode": v} if isinstance(v, str) else v)] = (
        Verification()
    )

    _path: Path = PrivateAttr()

    @classmethod
    def load(cls, path: Path) -> Scenario:
        scenario = validate(cls, read_config(path), path)
        scenario._path = path
        return scenario

    @property
    def path(self) -> Path:
        return self._path

    def file(self, name: str) -> Path:
        """A path in the scenario, which is relative to the scenario's own folder."""
        return self.path.absolute().parent / os.path.expanduser(name)

    def reveal(self, value: SecretStr) -> str:
        """The value with each `${NAME}` taken from the environment."""
        try:
            return _VARIABLE.sub(lambda found: os.environ[found[1]], value.get_secret_value())
        except KeyError as error:
            raise InputError(f"{self.path}: the environment variable {error.args[0]} is not set") from None

    def settings(self) -> dict[str, str]:
        return {key: self.reveal(value) for key, value in self.parameters.items()}

    def redact(self, message: str) -> str:
        """An engine's message, without the credentials that engines like to repeat."""
        given = [self.source, self.target, *filter(None, [self.remote]), *self.parameters.values()]
        secrets = [value for key, value in self.settings().items() if SECRET_KEY.search(key)]
        for value in given:
            names = _VARIABLE.findall(value.get_secret_value())
            secrets += [os.environ[name] for name in names if SECRET_KEY.search(name)]
            secrets += ["".join(found) for found in _INLINE_SECRET.findall(self.reveal(value))]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            message = message.replace(secret, "***")
        return message


def without_credentials(address: str) -> str:
    """An address that may be stored, and that stays the same when its password changes."""
    return _INLINE_SECRET.sub("", address)
