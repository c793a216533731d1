"""The engines that do the work. Each is an optional extra, imported only when a scenario names it."""

from importlib import import_module, util

from lhm_tui.errors import InputError
from lhm_tui.tables.scenario import Scenario
lazy from lhm_tui.tables.engines.base import Engine

# Each engine's library, the extra that brings it, and our module for it.
_ENGINES = {"duckdb": ("duckdb", "tables", "duck"), "spark": ("pyspark", "spark", "spark")}


def connect(scenario: Scenario, *, writable: bool) -> Engine:
    library, extra, module = _ENGINES[scenario.engine]
    if util.find_spec(library) is None:
        raise InputError(
            f"the engine {scenario.engine} is not installed; in lhm's folder, run: pip install '.[{extra}]'"
        )
    engine: Engine = import_module(f"{__name__}.{module}").connect(scenario, writable)
    return engine
