"""DataWorks Spec as a source."""

SUFFIXES = (".json", ".yaml", ".yml")
