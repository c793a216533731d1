"""A coordinator's schedule, controls and data events."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import lru_cache
from xml.etree.ElementTree import Element

from lhm_tui.model import Finding, Json, Trigger, finding
from lhm_tui.sources.oozie.clock import parse_date, schedule_from, schedule_zone
from lhm_tui.sources.oozie.library import DATASETS, Library, Place
from lhm_tui.sources.oozie.scope import Scope
from lhm_tui.sources.oozie.times import Clock, Event
from lhm_tui.timing.schedule import ScheduleError
from lhm_tui.timing.zones import zone, zone_name


@lru_cache(1024)
def _listed(holder: Element) -> tuple[dict[str, Element], list[Element], list[Element]]:
    """Its datasets by name, those whose name is an expression, and its includes. Many coordinators share one file."""
    named = {each.get("name", "").strip(): each for each in holder.iterfind("dataset")}
    return named, [each for name, each in named.items() if "${" in name], holder.findall("include")


def _datasets(library: Library, place: Place, scope: Scope) -> Mapping[str, Element]:
    """A dataset in the coordinator itself beats one of the same name that it includes."""
    found: list[dict[str, Element]] = []
    pending = [(each, place) for each in library.roots[place.file].iterfind("datasets")]
    seen = {place.file}
    for holder, origin in pending:
        named, computed, includes = _listed(holder)
        found += [named, {scope.text(each.get("name")): each for each in computed}]
        for include in includes:
            included = library.find(scope.text(include.text), origin, DATASETS)
            if included and included.file not in seen:
                seen.add(included.file)
                pending.append((library.roots[included.file], included))
    return ChainMap(*found)


def _event(element: Element, datasets: Mapping[str, Element], scope: Scope) -> Event:
    ends = [*element.iterfind("start-instance"), *element.iterfind("end-instance")]
    instances = tuple(scope.text(each.text) for each in ends or element.iterfind("instance"))
    name = scope.text(element.get("dataset"))
    event = Event(scope.text(element.get("name")), element.tag == "data-in", name, instances, len(ends) == 2)
    if (dataset := datasets.get(name)) is None:
        return event
    return event._replace(
        uri=scope.text(dataset.findtext("uri-template")),
        frequency=scope.text(dataset.get("frequency")),
        initial=scope.text(dataset.get("initial-instance")),
        timezone=scope.text(dataset.get("timezone", "UTC")),
        flag=scope.text(dataset.findtext("done-flag", "_SUCCESS")),
    )


def _trigger(frequency: str, start: str, end: str, timezone: str) -> tuple[Trigger, str]:
    """And what is wrong with it, if anything."""
    try:
        first = parse_date(start)
        in_zone = schedule_zone(frequency, timezone, str(first.tzinfo))
        # Oozie makes no run at the end itself.
        last = parse_date(end) - timedelta(seconds=1) if "${" not in end else None
        since, until = (f"{each.astimezone(zone(in_zone)):%Y-%m-%d %T}" if each else None for each in (first, last))
    except (ScheduleError, OverflowError) as error:
        return Trigger(cron=frequency, timezone="UTC"), str(error)
    return Trigger(cron=frequency, timezone=in_zone, start=since, end=until), ""


def _losses(root: Element, scope: Scope) -> Iterator[Finding]:
    execution = scope.text(root.findtext("controls/execution")) or "FIFO"
    if execution != "FIFO":
        message = f"the coordinator's execution order {execution} is lost: DataWorks runs every instance, oldest first"
        yield finding("setting-dropped", message, subject="execution")
    if "${" in (end := scope.text(root.get("end"))):
        yield finding("setting-dropped", f"the coordinator's end, {end}, has no value, so it never ends", subject="end")
    if root.find("input-logic") is not None:
        message = "its input-logic has no equivalent, so every input is waited for and none can stand in for another"
        yield finding("behaviour-lost", message, subject="input-logic")
    if root.find("action/info") is not None:
        yield finding("setting-dropped", "the coordinator's SLA and its alerts are not carried over", subject="sla")


def read_coordinator(library: Library, place: Place, scope: Scope) -> tuple[Trigger, Json, list[Finding]]:
    root = library.roots[place.file]
    coordinator: Json = {key: scope.text(root.get(key)) for key in ("name", "frequency", "start", "end", "timezone")}
    trigger, problem = _trigger(*(coordinator[key] for key in ("frequency", "start", "end", "timezone")))
    findings = list(_losses(root, scope))
    if problem:
        message = f"the coordinator {coordinator['name']} cannot be timed: {problem}"
        findings.append(finding("oozie-schedule-unknown", message, field="cron"))
    datasets = _datasets(library, place, scope)
    events = (*root.iterfind("input-events/data-in"), *root.iterfind("output-events/data-out"))
    coordinator["events"] = [_event(each, datasets, scope)._asdict() for each in events]
    coordinator |= {key: scope.text(root.findtext(f"controls/{key}")) for key in ("timeout", "concurrency")}
    return trigger, coordinator, findings


@lru_cache(4096)
def _clock(frequency: str, start: str, timezone: str) -> Clock:
    clock = Clock()
    try:
        clock = clock._replace(processing_zone=str(parse_date(start).tzinfo))
        clock = clock._replace(schedule=schedule_from(frequency, start, timezone))
        return clock._replace(timezone=zone_name(timezone))
    except ScheduleError, OverflowError:
        return clock


def clock_of(coordinator: Json | None) -> Clock:
    """With as much as is known: the rest has its own finding."""
    return _clock(coordinator["frequency"], coordinator["start"], coordinator["timezone"]) if coordinator else Clock()


def events_of(coordinator: Json | None) -> dict[str, Event]:
    listed = coordinator["events"] if coordinator else ()
    return {each["name"]: Event(**each | {"instances": tuple(each["instances"])}) for each in listed}
