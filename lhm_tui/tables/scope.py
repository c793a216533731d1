"""Which source tables a scenario covers, and which target table each one becomes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from lhm_tui.convert.sql.table_map import TableMap, name_parts
from lhm_tui.errors import InputError
from lhm_tui.tables.engines.base import Engine
from lhm_tui.tables.history import Item, Status
from lhm_tui.tables.lists import Lists, Pattern, Patterns, Wanted, pattern
from lhm_tui.tables.places import identity
from lhm_tui.tables.request import Request
from lhm_tui.tables.scenario import Scenario
from lhm_tui.tables.shapes import Name


class Route(NamedTuple):
    source: Name
    target: Name
    target_exists: bool
    partition_columns: tuple[str, ...] = ()
    must_partition: bool = False
    """False where the columns were named for a whole database, some of whose tables may lack them."""
    wanted: tuple[Wanted, ...] = ()

    def item(self, status: Status) -> Item:
        return Item(str(self.source), str(self.target), status)


class Scope:
    def __init__(self, scenario: Scenario, engine: Engine, request: Request, note: Callable[[str], object]) -> None:
        self._scenario, self._engine = scenario, engine
        self._read = None if request.read is None else set(request.read)
        self._databases = cache(lambda catalog: {name.lower(): name for name in engine.databases(catalog)})
        self._target_tables = cache(lambda db: {name.lower(): name for name in engine.tables(engine.target, db)})
        lists = Lists(scenario, self._databases(engine.source), note)
        self._mapping = lists.databases()
        self._table_map = _table_map(scenario)
        self._blacklist = lists.tables("blacklist", scenario.blacklist or [])
        self._tables = None if scenario.tables is None else lists.tables("tables", scenario.tables)
        self._wanted: dict[str, list[Wanted]] = defaultdict(list)
        for wanted in lists.partitions(scenario.partitions or {}):
            self._wanted[wanted.table.text.lower()].append(wanted)
        self._listed = Patterns([each[0].table for each in self._wanted.values()])
        self._keyed = Patterns(
            [pattern(key, f"{scenario.path}: partition_columns") for key in scenario.partition_columns]
        )
        self._only = Patterns([Pattern(text if "." in text else f"*.{text}", "--only") for text in request.only])

        self.listing = {db: engine.tables(engine.source, db) for db in self._source_databases()}
        """Every table of each database that the scope reaches into."""
        names = [Name(engine.source, db, table) for db, tables in self.listing.items() for table in sorted(tables)]
        routes = [self._route(name) for name in names if self._is_in_scenario(name)]
        self._refuse_clashes(routes, names)
        self.routes = [route for route in routes if self._is_in_run(route.source, route.target.folded)]
        self.missing = [
            Item(each.text, "", Status.FAILED, detail=f"not in the source ({each.where})")
            for each in _unmatched(self._tables, names) + _unmatched(self._listed, names)
            if not request.only and request.read is None
        ]
        for each in _unmatched(self._only, [route.source for route in routes]):
            raise InputError(f"--only {each.text.removeprefix('*.')}: no such table in the scenario's scope")
        for each in _unmatched(self._blacklist, names) + _unmatched(self._keyed, names):
            note(f"{each.where}: {each.text} matches no table in scope")

    def covers(self, source: Name, target: str) -> bool:
        """Whether the table would be part of this run if it existed."""
        return source.database in self.listing and self._is_in_scenario(source) and self._is_in_run(source, target)

    def _source_databases(self) -> list[str]:
        known = self._databases(self._engine.source)
        named = [*(self._tables.all if self._tables else ()), *self._listed.all]
        if self._tables is None and self._scenario.partitions is None:
            return [known[name] for name in sorted(known if self._mapping is None else self._mapping)]
        databases = Patterns([each._replace(text=each.text.partition(".")[0]) for each in named])
        return [known[name] for name in sorted(known) if databases.matching(name)]

    def _is_in_scenario(self, name: Name) -> bool:
        if self._blacklist.matching(name.folded):
            return False
        if self._tables is None and self._scenario.partitions is None:
            return True
        # A wildcard for the database does not reach past those that the scenario maps.
        is_mapped = self._mapping is None or name.database.lower() in self._mapping
        found = self._listed.matching(name.folded) + (self._tables.matching(name.folded) if self._tables else [])
        return any(is_mapped or "*" not in each.text.partition(".")[0] for each in found)

    def _is_in_run(self, source: Name, target: str) -> bool:
        is_read = self._read is None or any(
            name in self._read for name in (source.folded, target, source.table.lower())
        )
        return is_read and (not self._only.all or bool(self._only.matching(source.folded)))

    def _route(self, source: Name) -> Route:
        database = (self._mapping or {}).get(source.database.lower(), source.database)
        database = source.database if database.lower() == source.database.lower() else database
        table = source.table
        if row := self._table_map.row_for(str(source), f"{source.database}.*"):
            mapped = self._table_map.rows[row]
            *above, last = name_parts(mapped)
            if "${" in mapped or (len(above) == 2 and above[0].lower() != self._engine.target.lower()):
                raise InputError(f"{self._scenario.path}: table_map: {source} needs a target db.table, not {mapped}")
            database, table = above[-1] if above else database, last.replace("*", table)
        existing_database = self._databases(self._engine.target).get(database.lower())
        existing = self._target_tables(existing_database).get(table.lower()) if existing_database else None
        target = Name(self._engine.target, existing_database or database, existing or table)
        wanted = [each for found in self._listed.matching(source.folded) for each in self._wanted[found.text.lower()]]
        columns, must = list(dict.fromkeys(name for each in wanted for name in each.values)), bool(wanted)
        if keyed := self._keyed.matching(source.folded):
            columns, must = self._scenario.partition_columns[keyed[0].text], must or "*" not in keyed[0].text
        return Route(source, target, bool(existing), tuple(columns), must, tuple(wanted))

    def _refuse_clashes(self, routes: Sequence[Route], sources: Sequence[Name]) -> None:
        scenario = self._scenario
        is_one_catalog = identity(scenario, scenario.source) == identity(scenario, scenario.target)
        read_only = {name.folded for name in sources} if is_one_catalog else set()
        taken: dict[str, Name] = {}
        for source, target, *_ in routes:
            if target.folded in read_only:
                raise InputError(
                    f"{scenario.path}: {source} would be written to {target}, which is itself a source table; "
                    "map it to another database"
                )
            if (other := taken.setdefault(target.folded, source)) != source:
                raise InputError(
                    f"{scenario.path}: {other} and {source} would both become {target}; "
                    "rename one in table_map, or blacklist it"
                )


def _table_map(scenario: Scenario) -> TableMap:
    if isinstance(scenario.table_map, str):
        return TableMap.load(scenario.file(scenario.table_map))
    try:
        return TableMap((scenario.table_map or {}).items())
    except ValueError as error:
        raise InputError(f"{scenario.path}: table_map: {error}") from error


def _unmatched(patterns: Patterns | None, names: Sequence[Name]) -> list[Pattern]:
    if patterns is None:
        return []
    matched = {each.text.lower() for name in names for each in patterns.matching(name.folded)}
    return [each for each in patterns.all if each.text.lower() not in matched]
