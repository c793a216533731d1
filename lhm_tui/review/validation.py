"""Whether typed text is a good value for a field of this package."""

import re

from lhm_tui import fields
from lhm_tui.errors import InputError
from lhm_tui.model import DependencyType, Estate, Node, Workflow
from lhm_tui.review.edits import DEPENDS, NOTES, RULE, SOURCE, Edit, field_of
lazy from lhm_tui.sources.pipeline import source_cron_problem
lazy from lhm_tui.timing.dataworks import value_problem

_ARGUMENT_LIST = "-"
_UNDECODED = re.compile("[\ud800-\udfff]")


def _clean_parameter(estate: Estate, name: str, value: str) -> str:
    if "=" in name or len(name.split()) != 1:
        raise ValueError("a parameter's name cannot hold a space or =")
    if not estate.needs_conversion:
        for part in value.split() if name == _ARGUMENT_LIST else [value.strip()]:
            if problem := value_problem(part):
                raise ValueError(problem)
    return value.strip()


def _clean(estate: Estate, item: Workflow | Node, name: str, value: str) -> str:
    field = field_of(item, name)
    if value == field.get(item):
        return value
    if _UNDECODED.search(value):
        raise ValueError("not UTF-8 text; check the terminal's encoding")
    if name.startswith(fields.PARAM):
        return _clean_parameter(estate, name.removeprefix(fields.PARAM), value)
    if name.startswith(DEPENDS) and not set(value.split()) <= set(DependencyType):
        raise ValueError(f"expected {' or '.join(DependencyType)}")
    if not (field.in_source_notation and estate.needs_conversion):
        return field.clean(value)
    if name == "cron" and (problem := source_cron_problem(estate.engine, value.strip())):
        raise ValueError(problem)
    return value.strip()


def cleaned(estate: Estate, item: Workflow | Node | None, edit: Edit) -> list[Edit]:
    """The edit in its usual spelling, or several for a whole cell of parameters."""
    if item is None or edit.field.startswith((RULE, SOURCE, *NOTES)):
        return [edit]
    if edit.value is None and edit.field.startswith((fields.PARAM, DEPENDS)):
        return [edit]
    try:
        value = _clean(estate, item, edit.field, edit.value or "")
    except ValueError as error:
        raise InputError(f"{edit.field}: {error}") from error
    if edit.field != fields.PARAMETERS.name:
        return [edit._replace(value=value)]
    parts = (edit._replace(field=name, value=new) for name, new in fields.parameter_edits(item, value).items())
    return [each for part in parts for each in cleaned(estate, item, part)]
