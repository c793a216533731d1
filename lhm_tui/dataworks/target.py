"""The writer config: which workspace to write to, and how."""

import ipaddress
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator

from lhm_tui.dataworks.credentials import Credentials, make_credentials
from lhm_tui.errors import InputError
from lhm_tui.files.config import read_config, validate

SANDBOX_KEY_ID = "lhm-sandbox"
SANDBOX_LEDGER = "sandbox"
_TEMPLATE_NAME = "YourProject"


@dataclass(frozen=True, kw_only=True)
class Target:
    url: str
    project_id: str
    project_name: str = ""
    credentials: Credentials | None = None
    """Those in the config, if any."""
    group: str = ""
    di_group: str = ""
    type_table: Path | None = None
    default_owner: str = ""
    qps: float = 5
    budget: int | None = None
    timeout: float = 30
    ledger_name: str = ""
    notes: tuple[str, ...] = ()

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(urlsplit(self.url).hostname or "")

    @property
    def is_sandbox(self) -> bool:
        key_id = self.credentials.key_id if self.credentials else self.ledger_name
        return self.is_loopback and key_id in (SANDBOX_KEY_ID, SANDBOX_LEDGER)

    @property
    def key(self) -> str:
        """Names its ledger and lock. A region's public and VPC endpoints lead to one workspace."""
        place = self.ledger_name or self.host.replace("dataworks-vpc.", "dataworks.")
        return re.sub(r"[^\w.-]", "_", f"{place}-{self.project_id}")

    @property
    def short_label(self) -> str:
        return "sandbox" if self.is_sandbox else f"{self.project_name or 'workspace'} ({self.project_id})"

    @property
    def label(self) -> str:
        return self.short_label if self.is_sandbox else f"{self.short_label} at {self.host}"


class _Section(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key.strip().lower(): value for key, value in given.items() if value not in (None, "")}


class _Properties(_Section):
    endpoint: str
    project_id: str = Field(min_length=1)
    project_name: str = ""
    ak: str = ""
    sk: SecretStr = SecretStr("")
    security_token: SecretStr = SecretStr("")


class _DataSource(_Section):
    properties: _Properties


class _Conf(_Section):
    group: str = Field("", alias="resource.group.identifier")
    di_group: str = Field("", alias="di.resource.group.identifier")
    type_table: str = Field("", alias="dataworks.node.type.xls")
    qps: float = Field(5, alias="qps.limit", gt=0, le=1000)
    budget: int | None = Field(None, alias="call.budget", gt=0)
    timeout: float = Field(30, alias="timeout.seconds", gt=0, le=3600)
    default_owner: str = Field("", alias="default.owner")
    ledger_name: str = Field("", alias="ledger.name")


class _Config(_Section):
    schedule_datasource: _DataSource
    conf: _Conf = _Conf.model_validate({})


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _url(endpoint: str, where: Path) -> str:
    found = re.fullmatch(r"(?:(https?)://)?([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?", endpoint.lower())
    if not found or int(found[3] or 0) > 65535:
        raise InputError(f"{where}: the endpoint must be a host name, such as dataworks.cn-hangzhou.aliyuncs.com")
    scheme, host, port = found[1] or "https", found[2], found[3]
    if scheme == "http" and not _is_loopback(host.strip("[]")):
        raise InputError(f"{where}: plain http:// is for loopback only; give the endpoint as {host} to use HTTPS")
    is_default = port in (None, {"http": "80", "https": "443"}[scheme])
    return f"{scheme}://{host}" if is_default else f"{scheme}://{host}:{port}"


def _table_path(text: str, config: Path) -> Path:
    """Relative to the working folder, as for the vendor's tool, or else to the config."""
    path = Path(os.path.expanduser(text))
    return (path if path.exists() else config.parent / path).absolute()


def load_target(path: Path) -> Target:
    config = validate(_Config, read_config(path), path)
    properties, conf = config.schedule_datasource.properties, config.conf
    sections = {"conf": conf, "properties": properties, "the top level": config}
    notes = [
        f"{path.name}: the setting {key} is not known in {name}, and is ignored"
        for name, section in sections.items()
        for key in section.model_extra or ()
    ]
    if "*" in conf.group + conf.di_group:
        notes.append(f"{path.name}: a resource group still has the template's stars, and is ignored")
    secret, token = properties.sk.get_secret_value(), properties.security_token.get_secret_value()
    return Target(
        url=_url(properties.endpoint, path),
        project_id=properties.project_id,
        project_name="" if properties.project_name == _TEMPLATE_NAME else properties.project_name,
        credentials=make_credentials(properties.ak, secret, token, str(path)),
        group="" if "*" in conf.group else conf.group,
        di_group="" if "*" in conf.di_group else conf.di_group,
        type_table=_table_path(conf.type_table, path) if conf.type_table else None,
        default_owner=conf.default_owner,
        qps=conf.qps,
        budget=conf.budget,
        timeout=conf.timeout,
        ledger_name=conf.ledger_name,
        notes=tuple(notes),
    )
