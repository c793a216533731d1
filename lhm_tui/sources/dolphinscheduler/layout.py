"""An exported workflow in one shape. Each attribute lists where the versions keep it, newest first."""

from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from lhm_tui.errors import InputError, LimitError
from lhm_tui.files.documents import parse_json
from lhm_tui.model import Json

DEFINITION_KEYS = ("workflowDefinition", "processDefinition", "processDefinitionJson")
"""An export's entry has one of these."""


def unpacked(value: Any) -> Any:
    """DolphinScheduler keeps JSON inside strings, in places that differ by version and by call."""
    try:
        return parse_json(value, "JSON in a string") if isinstance(value, str) else value
    except LimitError:
        raise
    except InputError as error:
        # Pydantic then adds where the string stands.
        raise ValueError(error) from error


def at(*places: str, **options: Any) -> Any:
    return Field(validation_alias=AliasChoices(*(AliasPath(*place.split(".")) for place in places)), **options)


type Packed[T] = Annotated[T, BeforeValidator(unpacked)]
Keyword = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True)]


class Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A field that was never filled is absent, null or empty, depending on the version."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None and value != ""}


class Property(Part):
    name: str = at("prop", default="")
    value: str | bool = ""
    type: str = "VARCHAR"
    direct: str = "IN"

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else str(self.value).lower()


class Task(Part):
    key: str = at("code", "name")
    """What edges and branches call it."""
    code: str = at("code", "id", "name")
    """What `skipTaskCodes` calls it."""
    name: str
    type: Keyword = at("taskType", "type")
    params: Packed[Json] = at("taskParams", "params", default_factory=dict)
    description: str = at("description", "desc", default="")
    flag: Keyword = at("flag", "runFlag", default="YES")
    retries: int = at("failRetryTimes", "maxRetryTimes", default=0)
    retry_minutes: int = at("failRetryInterval", "retryInterval", default=1)
    has_timeout: str | bool | None = at("timeoutFlag", "timeout.enable", default=None)
    timeout_strategy: str | None = at("timeoutNotifyStrategy", "timeout.strategy", default=None)
    timeout_minutes: int | str | Json | None = at("timeout.interval", "timeout", default=None)
    delay_minutes: int = at("delayTime", default=0)
    priority: str = at("taskPriority", "taskInstancePriority", default="MEDIUM")
    worker_group: str = at("workerGroup", default="default")
    environment: int = at("environmentCode", default=-1)
    task_group: int = at("taskGroupId", default=0)
    cached: str = at("isCache", default="NO")
    execution: str = at("taskExecuteType", default="BATCH")
    owner: str = at("userName", default="")
    # 1.3 keeps these three on the task. Later, edges are relations, and the others are in `params`.
    after: Packed[list[str]] = at("preTasks", default_factory=list)
    dependence: Packed[Json | None] = None
    condition_result: Packed[Json | None] = at("conditionResult", default=None)


class Relation(Part):
    before: str = at("preTaskCode", default="0")
    after: str = at("postTaskCode")


class Schedule(Part):
    cron: str = at("crontab", "scheduleCrontab")
    start: str | None = at("startTime", "scheduleStartTime", default=None)
    end: str | None = at("endTime", "scheduleEndTime", default=None)
    timezone: str | None = at("timezoneId", default=None)
    on_failure: str = at("failureStrategy", "scheduleFailureStrategy", default="CONTINUE")
    alerts: str = at("warningType", "scheduleWarningType", default="NONE")
    state: str = at("releaseState", "scheduleReleaseState", default="")


def _header(key: str, *older: str, **options: Any) -> Any:
    return at(f"workflowDefinition.{key}", f"processDefinition.{key}", *older, **options)


class Definition(Part):
    name: str = _header("name", "processDefinitionName")
    code: str | None = _header("code", default=None)
    """Absent in 1.3, where only some exports have a `number`."""
    number: str | None = at("processDefinitionId", default=None)
    revision: int | None = _header("version", default=None)
    project_name: str | None = _header("projectName", "projectName", default=None)
    project_code: str | None = _header("projectCode", default=None)
    description: str | None = _header("description", "processDefinitionDescription", default=None)
    owner: str | None = _header("userName", "userName", default=None)
    state: str | None = _header("releaseState", "releaseState", default=None)
    execution: str | None = _header("executionType", default=None)
    timeout_minutes: int | None = _header("timeout", "processDefinitionJson.timeout", default=None)
    parameters: Annotated[list[Property], BeforeValidator(lambda value: unpacked(value or "[]") or [])] = _header(
        "globalParams",
        "workflowDefinition.globalParamList",
        "processDefinition.globalParamList",
        "processDefinitionJson.globalParams",
        default_factory=list,
    )
    tasks: list[Task] = at("taskDefinitionList", "processDefinitionJson.tasks")
    relations: list[Relation] = at("workflowTaskRelationList", "processTaskRelationList", default_factory=list)
    schedule: Schedule | None = None
    other_crons: list[str] = at("otherCrons", default_factory=list)
    """1.3 allows several schedules, which only a server tells."""
    knows_schedule_state: bool = at("scheduleStateKnown", default=False)
    name_since_3_3: str | None = at("workflowDefinition.name", default=None)

    @model_validator(mode="before")
    @classmethod
    def _nest_1_3(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "processDefinitionJson" not in given:
            return given
        # The plain `releaseState` is the workflow's.
        schedule = given | {"releaseState": None} if given.get("scheduleCrontab") else given.get("schedule")
        return given | {"processDefinitionJson": unpacked(given["processDefinitionJson"]), "schedule": schedule}

    @property
    def generation(self) -> float:
        """1, 2, 3 or 3.3, told from the fields, since `package_info.json` holds whatever its user typed."""
        return 3.3 if self.name_since_3_3 else 1 if self.code is None else 2 if self.execution is None else 3
