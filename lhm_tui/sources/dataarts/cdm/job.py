"""A CDM job as a Data Integration job."""

from lhm_tui.convert import di
from lhm_tui.convert.converter import Unsupported
from lhm_tui.convert.task import Task
from lhm_tui.model import Node
from lhm_tui.sources.dataarts.cdm import files, stores, tables
from lhm_tui.sources.dataarts.cdm.side import Side
from lhm_tui.sources.dataarts.settings import Settings, written_settings
from lhm_tui.sources.dataarts.spelling import whole

# How each is read, and how it is written.
CONNECTORS = {
    "generic-jdbc": (tables.read_jdbc, tables.write_jdbc),
    **dict.fromkeys(("hive", "dli"), (tables.read_warehouse, tables.write_warehouse)),
    "hbase": (stores.read_hbase, stores.write_hbase),
    "elasticsearch": (stores.read_search, stores.write_search),
    "mongodb": (stores.mongodb, stores.mongodb),
    **dict.fromkeys(("kafka", "dms-kafka"), (stores.read_kafka, stores.write_kafka)),
    **dict.fromkeys(("obs", "hdfs", "ftp", "sftp"), (files.read_files, files.write_files)),
}
# How CDM spreads, groups and logs its work, and the details of a schedule that is off.
_DRIVER_DETAILS = (
    *("numLoaders", "submitToCluster", "groupName", "groupId", "disposableType", "writeToLink", "obsBucket"),
    *("dirtyDataDirectory", "maxErrorRecords", "byteRate", "cycleType", "cycle", "runAt", "startDate", "stopDate"),
    *("numSplits", "splitRetryTime", "channelCapacityMb", "concurrentSubJobs"),
)


def _error_limit(driver: Settings, shards: int) -> int:
    if not driver.flag("recordDirtyData"):
        return 0
    each = whole(driver.take("maxErrorRecords"), "maxErrorRecords") or 0
    message = f"it put up to {each} bad rows of each shard in OBS; DI allows {each * shards} in all, and only logs them"
    driver.task.report("approximated", message, "recordDirtyData")
    return each * shards


def cdm_job(task: Task) -> Node:
    if not task.code:
        # Reading has reported that the job is missing.
        return task.build("DI")
    job = written_settings(task.code)
    if job.get("type", "NORMAL_JOB") != "NORMAL_JOB":
        raise Unsupported(f"it is a {job['type']}, and only a job that copies one table or file set is converted")
    if task.source.datasource:
        message = (
            f"a DI node has no data source of its own, so {task.source.datasource.name} is not used; map its links"
        )
        task.report("setting-dropped", message, "datasource")
    source, target = Side(task, job["from"]), Side(task, job["to"])
    for side in (source, target):
        if side.connector not in CONNECTORS:
            raise Unsupported(f"CDM's {side.connector or 'unnamed'} connector is not converted")
    reader, writer = CONNECTORS[source.connector][0](source), CONNECTORS[target.connector][1](target)
    if writer.columns and not reader.columns and not reader.query:
        task.report("key-guessed", "it lists no source columns, so all are read, in the table's order", "columnList")
    source.report_rest()
    target.report_rest()

    driver = Settings(task, job.get("driver", {}))
    driver.lost("trans", "it transformed fields on the way")
    if driver.flag("isSchedulerJob"):
        task.report("cdm-own-schedule", f"the CDM job {job['name']} also runs on a schedule of its own", job["name"])
    if driver.flag("throttling"):
        task.report("setting-dropped", "it was throttled, in a unit that is not documented", "throttling")
    shards = whole(driver.take("numExtractors"), "numExtractors") or 1
    error_limit = _error_limit(driver, shards)
    driver.report_unread(_DRIVER_DETAILS)
    Settings(task, task.raw.get("settings", {})).report_unread(("clusterName", "jobName", "jobType"))
    return di.sync(task, reader, writer, shards, error_limit, database=target.database or source.database)
