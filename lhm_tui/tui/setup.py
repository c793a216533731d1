"""What the UI was started with."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

lazy from lhm_tui.files.config import read_config


@dataclass
class Setup:
    package: Path | None = None
    converter: Path | None = None
    writer: Path | None = None
    scenario: Path | None = None
    """A table migration's."""
    table_map: Path | None = None
    read_only: bool = False
    is_demo: bool = False

    def add_configs(self, paths: Iterable[Path]) -> None:
        """Each is told by what it holds."""
        for path in paths:
            if path.suffix.lower() in (".csv", ".xlsx", ".xls"):
                self.table_map = path
                continue
            document = read_config(path)
            datasource = document.get("schedule_datasource")
            if "engine" in document or "databases" in document:
                self.scenario = path
            elif isinstance(datasource, dict) and "properties" in datasource and "self" not in document:
                self.writer = path
            else:
                self.converter = path
