"""Workflows and their nodes, in DataWorks' vocabulary and units.

`None` means that the input did not say, so a round trip invents no value. `extra` holds, in Spec's own shape, every
key that has no attribute here. Before conversion, `type`, `cron`, code and parameter values are in the source's
notation, and `raw` holds whatever else its converter needs.
"""

from enum import StrEnum

from lhm_tui.model.base import Json, Lazy, record
from lhm_tui.model.finding import Finding

NO_CODE: Lazy[str] = Lazy("")


class DependencyType(StrEnum):
    NORMAL = "Normal"
    PREVIOUS_SELF = "CrossCycleDependsOnSelf"
    PREVIOUS_CHILDREN = "CrossCycleDependsOnChildren"
    PREVIOUS_OTHER = "CrossCycleDependsOnOtherNode"


@record
class Dependency:
    output: str = ""
    """The id of a node or workflow, or a named output. Empty for the two types that need no target."""
    type: str = DependencyType.NORMAL.value
    label: str = ""
    """The target's name (Spec's `refTableName`), which is all that can be shown when the target is absent."""
    extra: Json | None = None

    @property
    def names_target(self) -> bool:
        return bool(self.output) and self.type in (DependencyType.NORMAL, DependencyType.PREVIOUS_OTHER)


@record
class Parameter:
    name: str
    value: str = ""
    type: str = "System"
    extra: Json | None = None


@record
class Rewrite:
    """What conversion made of one parameter, or of one expression that stood in code."""

    name: str
    old: str
    """In the source's notation."""
    new: str
    """In DataWorks' notation, before any split at spaces."""
    rule: str
    """`param.map`, `param.value.map`, `derived`, `unchanged` or `untranslated`."""


@record
class Trigger:
    type: str = "Scheduler"
    """`Scheduler`, `Manual`, `None` (runs only when called), `Streaming` or `Custom`."""
    cron: str | None = None
    timezone: str | None = None
    start: str | None = None
    """`yyyy-MM-dd HH:mm:ss` in `timezone`, as is `end`."""
    end: str | None = None
    extra: Json | None = None


@record
class DataSource:
    name: str
    type: str = ""


@record
class Node:
    id: str
    """Unique in the package. A converted node keeps the id of its source node."""
    name: str
    type: str
    parent: str = ""
    """The id of the loop node whose body holds this one."""
    script: Lazy[str] = NO_CODE
    parameters: tuple[Parameter, ...] = ()
    depends: tuple[Dependency, ...] = ()
    outputs: tuple[str, ...] = ()
    """Named outputs. The id is always an output too."""
    calls: str = ""
    """The id of the workflow that this node runs as a sub-workflow."""
    owner: str = ""
    description: str = ""
    datasource: DataSource | None = None
    resource_group: str = ""
    retries: int | None = None
    retry_interval_ms: int | None = None
    rerun_mode: str | None = None
    timeout: int | None = None
    timeout_unit: str | None = None
    """`SECONDS`, `MINUTES` or `HOURS`."""
    priority: int | None = None
    run_mode: str | None = None
    """Spec's `recurrence`: `Normal`, `Skip` (a dry run) or `Pause`."""
    instance_mode: str | None = None
    trigger: Trigger | None = None
    extra: Json | None = None

    raw: Json | None = None
    source_type: str = ""
    rewrites: tuple[Rewrite, ...] = ()
    database: str = ""
    """The database in which the code's unqualified table names resolved at the source."""
    dialect: str = ""
    """The SQL dialect that the code was written in (`hive`, `spark`, `postgres`, ...), if it is SQL."""
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    """Tables, as `db.table` in lower case, like `reads`."""

    @property
    def code(self) -> str:
        return self.script.get()


@record
class Workflow:
    id: str
    name: str
    folder: str = ""
    """With no slash at either end."""
    kind: str = "CycleWorkflow"
    nodes: tuple[Node, ...] = ()
    """Loop bodies included: see `Node.parent`."""
    parameters: tuple[Parameter, ...] = ()
    depends: tuple[Dependency, ...] = ()
    outputs: tuple[str, ...] = ()
    owner: str = ""
    description: str = ""
    trigger: Trigger | None = None
    instance_mode: str | None = None
    """`T+1` or `Immediately`."""
    citable: bool | None = None
    """Whether a SUB_PROCESS node may call it."""
    extra: Json | None = None

    raw: Json | None = None
    source_id: str = ""
    original: Lazy[Workflow] | None = None
    """After conversion, this workflow as it was read."""
    rewrites: tuple[Rewrite, ...] = ()
    findings: tuple[Finding, ...] = ()
    """What reading and conversion found. Checks add to these, and are not stored here."""
    excluded: bool = False
    understood: bool = True
    """False for a vendor's workflow whose nodes we could read only in part."""

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}" if self.folder else self.name

    @property
    def cron(self) -> str:
        return (self.trigger and self.trigger.cron) or ""

    @property
    def top_nodes(self) -> list[Node]:
        return [node for node in self.nodes if not node.parent]

    def node(self, node_id: str) -> Node | None:
        return next((node for node in self.nodes if node.id == node_id), None)
