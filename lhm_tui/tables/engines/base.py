"""What we ask of an engine: one connection on which the source and the target are both catalogs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

from sqlglot import exp

from lhm_tui.errors import LhmError
from lhm_tui.tables import sql
from lhm_tui.tables.scenario import Scenario
from lhm_tui.tables.shapes import Column, Key, Name, Part, StoppedError, Table, TableError
from lhm_tui.tables.sql import Sql
lazy from lhm_tui.tables.view import View

Row = tuple[Any, ...]


class Engine(ABC):
    """Safe to use from several threads."""

    dialect: ClassVar[str]
    text_type: ClassVar[str]
    instant_type: ClassVar[str]
    """The timestamp with a time zone. It is printed in UTC."""
    binary_collation: ClassVar[str]
    sum_type: ClassVar[str]
    """Wide enough for the sum of any number of 64-bit integers. Empty where the engine widens sums by itself."""
    has_transactions: ClassVar[bool]
    """If not, rows can be replaced only by the target's own partitions."""
    has_row_order: ClassVar[bool] = False
    """Whether two tables can be read side by side, row by row."""

    def __init__(self, scenario: Scenario, source: str, target: str) -> None:
        self.scenario = scenario
        self.source = source
        """A catalog's name, as is `target`."""
        self.target = target
        self.stopped = False

    def render(self, statement: Sql) -> str:
        return statement.sql(self.dialect, copy=False)

    def run(self, statement: Sql | str) -> list[Row]:
        """Raises TableError for whatever the engine refuses."""
        if self.stopped:
            raise StoppedError("stopped")
        return self._execute(statement if isinstance(statement, str) else self.render(statement))

    def refusal(self, error: Exception) -> LhmError:
        if self.stopped:
            return StoppedError("stopped")
        message = self.scenario.redact(str(error)).strip().partition("\n")[0]
        return TableError(message[:500] or type(error).__name__)

    def transaction(self) -> AbstractContextManager[object]:
        """Undoes this thread's writes if the block fails, where the engine can."""
        return nullcontext()

    def create_database(self, name: Name) -> None:
        self.run(exp.Create(kind="SCHEMA", this=sql.database(name.catalog, name.database), exists=True))

    def partitions(self, table: Table) -> dict[Key, Part] | None:
        """The table's own partitions with their times, without reading rows. None where the engine has none."""
        return None

    @abstractmethod
    def _execute(self, statement: str) -> list[Row]: ...

    @abstractmethod
    def databases(self, catalog: str) -> list[str]: ...

    @abstractmethod
    def tables(self, catalog: str, database: str) -> list[str]:
        """Views included."""

    @abstractmethod
    def describe(self, name: Name) -> Table: ...

    @abstractmethod
    def create_table(self, name: Name, columns: Sequence[Column], partitioned_by: Sequence[str]) -> Table: ...

    @abstractmethod
    def add_columns(self, table: Table, columns: Sequence[Column]) -> Table: ...

    @abstractmethod
    def replace(self, source: View, target: View, rows: Mapping[Key, int]) -> None:
        """Makes these partitions of the target hold the source's rows, of which each has the given number."""

    @abstractmethod
    def remove(self, target: View, keys: Sequence[Key]) -> None: ...

    @abstractmethod
    def comparable(self, value: Sql, type_name: str) -> Sql:
        """The value in a form that the engine groups and hashes without taking two values for one."""

    @abstractmethod
    def hash(self, value: Sql, salt: int | None = None) -> Sql: ...

    @abstractmethod
    def interrupt(self) -> None:
        """Cancels the statements under way."""

    @abstractmethod
    def close(self) -> None: ...
