"""The shape of a converter config: the vendor's keys, and ours."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from lhm_tui.convert import targets
from lhm_tui.model import DataSource
from lhm_tui.timing.zones import zone_name

_PREFIX = "workflow.converter."


def _engine(name: str) -> str:
    if name.strip().upper() not in targets.ENGINES:
        raise ValueError("expected MaxCompute, EMR or CDH")
    return name.strip().upper()


def _one_of(*choices: str) -> AfterValidator:
    def chosen(text: str) -> str:
        if text.strip().lower() not in choices:
            raise ValueError(f"expected {' or '.join(choices)}")
        return text.strip().lower()

    return AfterValidator(chosen)


def _listed(value: object) -> object:
    return [word.strip() for word in re.split("[,，]", str(value))] if isinstance(value, str | int) else value


NodeTypeName = Annotated[str, AfterValidator(targets.command_of)]
Zone = Annotated[str, AfterValidator(zone_name)]
Names = Annotated[list[str], BeforeValidator(_listed)]
Text = Annotated[str, BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value)]


class Section(BaseModel):
    """A key that is nearly one of ours is an error. Any other may be the vendor's, so it is only reported."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, defer_build=True)

    @classmethod
    def keys(cls) -> list[str]:
        aliases = (field.validation_alias or name for name, field in cls.model_fields.items())
        return [str(key) for each in aliases for key in (each.choices if isinstance(each, AliasChoices) else [each])]

    @model_validator(mode="before")
    @classmethod
    def _without_slips(cls, document: Any) -> Any:
        if not isinstance(document, dict):
            return document
        known = cls.keys()
        for key in document.keys() - known:
            if meant := nearest(key, known):
                raise ValueError(f'unknown key "{key}"; did you mean "{meant}"?')
        return {key: value for key, value in document.items() if value is not None and value != ""}


def nearest(key: str, known: Iterable[str]) -> str | None:
    spellings = {each.removeprefix(_PREFIX).lower(): each for each in known}
    close = get_close_matches(key.strip().removeprefix(_PREFIX).lower(), spellings, 1, 0.84)
    return spellings[close[0]] if close else None


class Settings(Section):
    shell: NodeTypeName | None = Field(None, alias="workflow.converter.shellNodeType")
    command_sql: NodeTypeName | None = Field(None, alias="workflow.converter.commandSqlAs")
    spark: NodeTypeName | None = Field(None, alias="workflow.converter.sparkSubmitAs")
    map_reduce: NodeTypeName | None = Field(None, alias="workflow.converter.mrNodeType")
    unknown: NodeTypeName | None = Field(None, alias="workflow.converter.target.unknownNodeTypeAs")
    engine: Annotated[str, AfterValidator(_engine)] | None = Field(None, alias="workflow.converter.target.engine.type")
    sql: dict[Annotated[str, AfterValidator(targets.source_type)], NodeTypeName] = Field(
        {}, alias="workflow.converter.dolphinscheduler.sqlNodeTypeMapping"
    )
    source_zone: Zone | None = Field(None, alias="source.timezone")
    target_zone: Zone | None = Field(None, alias="target.timezone")
    dependency_mode: Annotated[str, _one_of("natural", "traditional")] | None = Field(None, alias="dependency.mode")
    multi_if: Annotated[str, _one_of("or", "and")] | None = Field(None, alias="multi.if")
    if_false: Annotated[str, _one_of("skip-all", "skip-next")] | None = Field(None, alias="if.false")

    def under(self, other: Settings) -> Settings:
        """Another engine brings its own node types, so those chosen for this one do not carry over."""
        base = Settings.model_validate({}) if other.engine not in (None, self.engine) and self.engine else self
        given = {name: getattr(other, name) for name in other.model_fields_set & type(self).model_fields.keys()}
        return base.model_copy(update=given | {"sql": base.sql | other.sql})

    @property
    def types(self) -> targets.Engine:
        return targets.ENGINES[self.engine or "MAXCOMPUTE"]


class Link(Section):
    name: str = Field(validation_alias=AliasChoices("dataArtsLinkName", "linkName"))
    source_type: str = Field("", validation_alias=AliasChoices("dataArtsLinkDataSourceType", "linkType"))
    type: Annotated[str, AfterValidator(targets.source_type)] = Field("", alias="dwDataSourceType")
    target: Annotated[str, AfterValidator(str.strip)] = Field("", alias="dwConnectionName")

    @model_validator(mode="after")
    def _typed(self) -> Link:
        if self.target and not self.type:
            raise ValueError(f"the link {self.name} needs a dwDataSourceType")
        return self

    @cached_property
    def datasource(self) -> DataSource:
        return DataSource(name=self.target, type=self.type.lower())


class TableMeta(Section):
    table: str = Field("", alias="tableName")
    partition: str = ""


class Rule(Section):
    settings: Settings = Field(default_factory=lambda: Settings.model_validate({}))
    node_types: dict[str, NodeTypeName | None] = Field({}, alias="node.type.map")
    skip_unsupported: bool = Field(True, alias="skipUnSupportType")
    go_on_after_task: bool = Field(True, alias="transformContinueWithError")
    go_on_after_workflow: bool = Field(True, alias="specContinueWithError")
    skipped: Names = Field([], alias="skipTaskCodes")
    custom_types: Names = Field([], alias="tempTaskTypes")
    # These choose among the vendor's own code paths and output languages.
    format: object = None
    locale: object = None


class CustomRule(Section):
    rule: Rule
    nodes: Names = Field(["all"])


class Config(Rule):
    by_name: dict[str, Text | None] = Field({}, alias="param.map")
    by_value: dict[str, Text | None] = Field({}, alias="param.value.map")
    variables: dict[str, Text | None] = {}
    links: list[Link] = Field([], alias="di.datasource.map")
    tables: list[TableMeta] = Field([], alias="table.meta.list")
    hbase_version: str = Field("", alias="hBasePluginVersion")
    custom: list[CustomRule] = Field([], alias="conf")
    name: object = None
    migrationx: object = Field(None, alias="if.use.migrationx.before")
    default_convert: object = Field(None, alias="if.use.default.convert")
    new_studio: object = Field(None, alias="if.use.dataworks.newidea")
