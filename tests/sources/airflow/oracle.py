"""Run by Airflow's Python: when it would start each run of the `dates` DAGs, and the commands that it would render."""

import copy
import json
import sys
import uuid
from types import SimpleNamespace

import airflow
from airflow import settings
from airflow.models import DagBag, DagModel, DagRun, TaskInstance
from airflow.serialization import serialized_objects
from airflow.utils import db
from sqlalchemy import text

MAJOR = int(airflow.__version__.split(".")[0])
SerializedDAG = getattr(serialized_objects, "DagSerialization", None) or serialized_objects.SerializedDAG


def runs(dag):
    if MAJOR == 1:
        for start in dag.get_run_dates(dag.start_date, dag.end_date):
            yield SimpleNamespace(logical_date=start, run_after=dag.following_schedule(start))
        return
    from airflow.timetables.base import TimeRestriction

    # The scheduler works from the serialized DAG, and in later versions only that one's timetable can tell the runs.
    timetable = SerializedDAG.from_dict(SerializedDAG.to_dict(dag)).timetable
    limits, interval = TimeRestriction(dag.start_date, dag.end_date, True), None
    while True:
        info = timetable.next_dagrun_info(last_automated_data_interval=interval, restriction=limits)
        if not info:
            return
        interval = info.data_interval
        yield info


def context(task, info):
    if MAJOR == 1:
        return TaskInstance(task, info.logical_date).get_template_context()
    if MAJOR == 2:
        instance = TaskInstance(task, run_id="scheduled")
        instance.dag_run = DagRun(
            task.dag_id, "scheduled", execution_date=info.logical_date, data_interval=info.data_interval
        )
        return instance.get_template_context(session=settings.Session())
    from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

    start, end = info.data_interval
    run = SimpleNamespace(logical_date=info.logical_date, data_interval_start=start, data_interval_end=end)
    vars(run).update(conf=None, run_id="scheduled", consumed_asset_events=[], partition_key=None, partition_date=None)
    given = SimpleNamespace(dag_run=run, task_reschedule_count=0, upstream_map_indexes=None)
    names = {"dag_id": task.dag_id, "task_id": task.task_id, "run_id": "scheduled"}
    instance = RuntimeTaskInstance.model_construct(id=uuid.uuid4(), task=task, try_number=1, **names)
    instance._ti_context_from_server = given
    return instance.get_template_context()


def rendered(task, info):
    task = copy.copy(task)
    task.render_template_fields(context(task, info))
    return task.bash_command


def pause(name):
    """In a new SQLite database, which the export script then asks."""
    db.initdb()
    session = settings.Session()
    session.execute(text("PRAGMA foreign_keys = OFF"))
    session.merge(DagModel(dag_id=name, is_paused=True, **({"bundle_name": "dags"} if MAJOR > 2 else {})))
    session.commit()


def main(folder, output):
    sys.path.append(folder)
    dags = DagBag(folder).dags
    pause("branching")
    result = {"major": MAJOR, "serialized": [SerializedDAG.to_dict(dag) for dag in dags.values()], "dags": {}}
    for name, dag in dags.items():
        if name.startswith("dates_"):
            every = list(runs(dag))
            tried = every[:: len(every) // 8 + 1]
            result["dags"][name] = {
                "runs": [info.run_after.isoformat() for info in every],
                "commands": {
                    info.run_after.isoformat(): {task.task_id: rendered(task, info) for task in dag.tasks}
                    for info in tried
                },
            }
    with open(output, "w") as file:
        json.dump(result, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
