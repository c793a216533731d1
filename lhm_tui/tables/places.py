"""Where a scenario's source and target are, told without connecting and without credentials."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from pydantic import SecretStr

from lhm_tui.files.state import state_folder
from lhm_tui.tables.scenario import SECRET_KEY, Scenario, without_credentials

_SERVER = re.compile(r"(postgres(?:ql)?|mysql):(.*)", re.DOTALL | re.IGNORECASE)
_METASTORE_KEYS = ("hive.metastore.uris", "ConnectionURL", "warehouse.dir")


class Server(NamedTuple):
    type: str
    address: str


def duckdb_place(scenario: Scenario, value: SecretStr) -> Path | Server:
    text = scenario.reveal(value)
    if found := _SERVER.fullmatch(text):
        is_url = found[2].startswith("//")
        return Server(found[1].lower().replace("postgresql", "postgres"), text if is_url else found[2])
    return scenario.file(text).resolve()


def identity(scenario: Scenario, value: SecretStr) -> str:
    """The same for every scenario that names the same place."""
    if scenario.engine == "duckdb":
        place = duckdb_place(scenario, value)
        return str(place) if isinstance(place, Path) else f"{place.type}:{without_credentials(place.address)}"
    catalog = scenario.reveal(value).lower()
    own = f"spark.sql.catalog.{catalog}"
    settings = [
        without_credentials(setting)
        for key, setting in sorted(scenario.settings().items())
        if key.endswith(_METASTORE_KEYS)
        or (key.lower().startswith(own) and key.lower().endswith(("url", "uri", "warehouse", "project")))
        if not SECRET_KEY.search(key)
    ]
    if scenario.remote:
        settings.append(scenario.reveal(scenario.remote).partition(";")[0])
    return " ".join(["spark", catalog, *(settings or [str(scenario.file("").resolve())])])


def state_file(scenario: Scenario, suffix: str) -> Path:
    """One of the files that we keep for the scenario's target."""
    name = hashlib.blake2b(identity(scenario, scenario.target).encode(), digest_size=10).hexdigest()
    return state_folder("tables") / f"{name}.{suffix}"
