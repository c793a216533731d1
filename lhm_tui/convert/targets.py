"""What DataWorks offers to convert into: node types by compute engine, and data source types."""

import unicodedata
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from lhm_tui.model.node_types import node_type


class Engine(NamedTuple):
    hive: str
    spark_sql: str
    presto: str
    impala: str
    spark: str
    map_reduce: str
    shell: str


MAXCOMPUTE = Engine("ODPS_SQL", "ODPS_SQL", "ODPS_SQL", "ODPS_SQL", "ODPS_SPARK", "ODPS_MR", "DIDE_SHELL")
ENGINES = {
    "MAXCOMPUTE": MAXCOMPUTE,
    "ODPS": MAXCOMPUTE,
    "EMR": Engine("EMR_HIVE", "EMR_SPARK_SQL", "EMR_PRESTO", "EMR_IMPALA", "EMR_SPARK", "EMR_MR", "EMR_SHELL"),
    "CDH": Engine("CDH_HIVE", "CDH_SPARK_SQL", "CDH_PRESTO", "CDH_IMPALA", "CDH_SPARK", "CDH_MR", "DIDE_SHELL"),
}

# By the source's database type: the field of `Engine` that runs its SQL, or else a node type of its own.
LAKE_SQL = {"HIVE": "hive", "SPARK": "spark_sql", "KYUUBI": "spark_sql", "DLI": "spark_sql", "DLC": "spark_sql"}
LAKE_SQL |= {"PRESTO": "presto", "TRINO": "presto", "IMPALA": "impala"}
DATABASE_SQL = {
    "ODPS": "ODPS_SQL",
    "HOLOGRES": "HOLOGRES_SQL",
    "CLICKHOUSE": "CLICK_SQL",
    **{name: name for name in ("MYSQL", "POSTGRESQL", "ORACLE", "SQLSERVER", "DB2", "DORIS", "STARROCKS")},
    **{name: name for name in ("MARIADB", "REDSHIFT", "SAPHANA", "VERTICA", "OCEANBASE")},
}
_SOURCE_SPELLINGS = {
    "MAXCOMPUTE": "ODPS",
    "HOLO": "HOLOGRES",
    "POSTGRES": "POSTGRESQL",
    "DWS": "POSTGRESQL",
    "RDS": "MYSQL",
    "MSSQL": "SQLSERVER",
    "HANA": "SAPHANA",
    "OBS": "OSS",
}
_OTHER_SOURCES = ("HIVE", "HBASE", "KAFKA", "MONGODB", "ELASTICSEARCH", "OSS", "HDFS", "FTP", "SFTP", "DRDS")
_USUAL_TARGETS = {"HIVE": "ODPS", "SPARK": "ODPS", "DLI": "ODPS", "DWS": "HOLOGRES"}
# The vendor's own template names a type that its list lacks.
_TYPE_SPELLINGS = {"EMR_SQL": "EMR_HIVE", "CDH_SQL": "CDH_HIVE"}


@cache
def source_type(spelling: str) -> str:
    """A data source type as the vendor's config spells it."""
    name = "".join(unicodedata.normalize("NFKC", spelling).upper().split())
    return _SOURCE_SPELLINGS.get(name, name)


@cache
def meant_source_type(name: str) -> str | None:
    """The type that this one is a slip for. Any other that is not listed may be one that DataWorks has."""
    known = (*DATABASE_SQL, *_SOURCE_SPELLINGS, *_OTHER_SOURCES)
    close = get_close_matches(name, known, 1, 0.8) or [each for each in known if sorted(each) == sorted(name)]
    return source_type(close[0]) if close and name not in known else None


def usual_target(link_type: str) -> str:
    """The type of data source that most migrations move such a connection to."""
    return _USUAL_TARGETS.get(link_type.upper()) or source_type(link_type)


@cache
def command_of(spelling: str) -> str:
    """What `Node.type` holds for a node type's name, or a ValueError."""
    name = spelling.strip().upper()
    if found := node_type(_TYPE_SPELLINGS.get(name, name)):
        return found.command
    raise ValueError(f"{spelling} is not a DataWorks node type")


def extension_of(command: str) -> str:
    found = node_type(command)
    return found.extension if found else ""


@cache
def type_key(spelling: str) -> str:
    """Source types are compared without case, spaces or underscores."""
    return spelling.lower().replace(" ", "").replace("_", "")
