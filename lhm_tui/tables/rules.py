"""The `verify` section of a scenario: which tables and columns are compared in which mode, and how closely."""

import re
from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from lhm_tui.files.sheets import header_key
from lhm_tui.tables.shapes import Column, Name


class Section(BaseModel):
    """A mistyped key is refused, since ignoring `blacklst` would copy what it names."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys_loosely(cls, document: Any) -> Any:
        if not isinstance(document, dict):
            return document
        known = {header_key(name): name for name in cls.model_fields}
        matched = {known.get(header_key(key), key): value for key, value in document.items()}
        if len(matched) < len(document):
            raise ValueError("a key is given twice, in two spellings")
        return {key: value for key, value in matched.items() if value is not None}


class Mode(StrEnum):
    COUNT = "count"
    METRICS = "metrics"
    WEAK = "weak"
    FULL = "full"
    NULLS = "nulls"
    CUSTOM = "custom"

    @classmethod
    def _missing_(cls, value: object) -> Mode | None:
        name = header_key(str(value)).removesuffix("content")
        name = {"checksum": "weak", "metric": "metrics", "null": "nulls", "customsql": "custom"}.get(name, name)
        return next((mode for mode in cls if mode == name), None)


class Tolerance(NamedTuple):
    amount: Decimal = Decimal(0)
    is_percent: bool = False

    @classmethod
    def parse(cls, value: object) -> Tolerance:
        found = re.fullmatch(r"(\d*\.?\d+(?:e[-+]?\d{1,3})?) *(%?)", str(value).strip().lower())
        if not found:
            raise ValueError('expected an amount such as 5, or a share such as "0.1%"')
        return cls(Decimal(found[1]), bool(found[2]))

    def allows(self, difference: Decimal | int, of: Decimal | int) -> bool:
        return Decimal(difference).copy_abs() <= (
            abs(Decimal(of)) * self.amount / 100 if self.is_percent else self.amount
        )


EXACT = Tolerance()
ToleranceField = Annotated[Tolerance, PlainValidator(Tolerance.parse)]


class Condition(Section):
    """All that are given must hold, in any letter case."""

    equals: str | None = None
    contains: str | None = None
    does_not_contain: str | None = None

    def matches(self, *spellings: str) -> bool:
        """The first spelling is the full one."""
        names = [spelling.lower() for spelling in spellings]
        return (
            (self.equals is None or self.equals.lower() in names)
            and (self.contains is None or any(self.contains.lower() in name for name in names))
            and (self.does_not_contain is None or self.does_not_contain.lower() not in names[0])
        )


ConditionField = Annotated[
    Condition, BeforeValidator(lambda value: {"equals": value} if isinstance(value, str) else value)
]


class Rule(Section):
    table: ConditionField = Condition()
    type: ConditionField | None = None
    mode: Mode
    tolerance: ToleranceField = EXACT
    sql: str = ""
    target_sql: str = ""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.mode is Mode.CUSTOM) != bool(self.sql) or (self.target_sql and not self.sql):
            raise ValueError("the mode custom needs sql, and no other mode takes it")
        if any(query and "{table}" not in query for query in (self.sql, self.target_sql)):
            raise ValueError("sql must read from {table}, which stands for the source and the target in turn")
        if self.type and self.mode in (Mode.COUNT, Mode.CUSTOM):
            raise ValueError(f"the mode {self.mode} looks at whole tables, so it cannot choose columns by type")
        return self


class Check(NamedTuple):
    rule: Rule
    columns: tuple[Column, ...]


class Verification(Section):
    mode: Mode = Mode.WEAK
    tolerance: ToleranceField = EXACT
    rules: tuple[Rule, ...] = ()
    samples: int = Field(default=5, ge=0, le=1000)

    @model_validator(mode="after")
    def _default_needs_no_sql(self) -> Self:
        if self.mode is Mode.CUSTOM:
            raise ValueError("the mode custom belongs in a rule, with its sql")
        return self

    def checks(self, name: Name, columns: Sequence[Column]) -> list[Check]:
        """A rule by type takes its columns out of the table's other checks; one by name alone replaces the default."""
        rules = [rule for rule in self.rules if rule.table.matches(str(name), name.table)]
        by_type = [
            Check(rule, chosen)
            for rule in rules
            if rule.type
            and (chosen := tuple(each for each in columns if rule.type.matches(each.type, each.type.split("(")[0])))
        ]
        taken = {column for check in by_type for column in check.columns}
        rest = tuple(column for column in columns if column not in taken)
        whole = [rule for rule in rules if not rule.type]
        # A query of one's own is a check more, never a reason to stop comparing the rows.
        if all(rule.mode is Mode.CUSTOM for rule in whole):
            whole.insert(0, Rule.model_construct(mode=self.mode, tolerance=self.tolerance))
        return [*(Check(rule, rest) for rule in whole), *by_type]

    def only(self, mode: Mode) -> Verification:
        """This mode for every table, with those of the rules that are in it."""
        rules = tuple(rule for rule in self.rules if rule.mode is mode)
        tolerance = self.tolerance if mode is self.mode else EXACT
        default = Mode.COUNT if mode is Mode.CUSTOM else mode
        return self.model_copy(update={"mode": default, "tolerance": tolerance, "rules": rules})
