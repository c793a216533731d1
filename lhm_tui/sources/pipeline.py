"""Reading any source, and converting what was read."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from lhm_tui.errors import InputError
from lhm_tui.files.bundle import Bundle, open_bundle
from lhm_tui.model import (
    DATAWORKS,
    Estate,
    Progress,
    Stage,
    Trigger,
    Workflow,
    finding,
    no_progress,
    stable_id,
)
from lhm_tui.sources import all_sources, engine_of_plugin, node_rules
from lhm_tui.text import some
lazy from lhm_tui.convert.conversion import Conversion
lazy from lhm_tui.convert.rules import Rules
lazy from lhm_tui.convert.sql.hook import annotate
lazy from lhm_tui.convert.workflow import convert_workflow
lazy from lhm_tui.files.config import read_config
lazy from lhm_tui.package.store import is_package
lazy from lhm_tui.sources.instances import unfold
lazy from lhm_tui.timing.zones import ScheduleError

_VENDOR_COMMAND = "sh ./bin/run.sh convert -c CONF -f IN -o OUT -t dataartsstudio-dw-converter"


def _why_unrecognised(bundle: Bundle) -> str:
    if not bundle.names:
        return "it holds no files"
    if inner := bundle.ending(".zip", ".tar", ".tar.gz", ".tgz", ".rar", ".7z"):
        return f"unpack {some(inner)} first"
    for name in bundle.ending(".json")[:20]:
        bundle.json(name)
    expected = "".join(f"\n  {source.title}: {source.looks_like}" for source in all_sources().values())
    return f"nothing in it ({some(sorted(bundle.names))}) is an export that lhm knows. Expected one of:{expected}"


def detect_engine(bundle: Bundle) -> str:
    found = [engine for engine, source in all_sources().items() if source.reader.recognises(bundle)]
    if not found:
        raise InputError(f"{bundle.path}: {_why_unrecognised(bundle)}")
    if len(found) > 1:
        titles = " and ".join(all_sources()[engine].title for engine in found)
        raise InputError(f"{bundle.path}: holds files of {titles}; choose with -t {' or -t '.join(found)}")
    return found[0]


def _read_live(engine: str | None, config: Path | None, progress: Progress) -> Estate:
    if config is None:
        raise InputError("give an export with -f, or a server's config with -c")
    document = read_config(config)
    for key, source in all_sources().items():
        read_live = getattr(source.reader, "read_live", None)
        if read_live and (key == engine if engine else source.reader.recognises_config(document)):  # type: ignore[attr-defined]
            estate: Estate = read_live(document, str(config), progress)
            return estate
    raise InputError(f"{config}: names no server that lhm can read from; give an export with -f")


def read_source(
    path: Path | None, plugin: str | None = None, config: Path | None = None, progress: Progress = no_progress
) -> Estate:
    engine = engine_of_plugin(plugin, "reader") if plugin else None
    if path is None:
        return _read_live(engine, config, progress)
    bundle = open_bundle(path)
    if is_package(bundle):
        raise InputError(f"{path}: this is a migration package, so it has been read already; open or convert it")
    estate = all_sources()[engine or detect_engine(bundle)].read(bundle, progress)
    if estate.engine != DATAWORKS:
        return estate
    # Spec is never converted, so this is its one chance.
    return _with_tables(estate, _counted(estate.workflows.values(), "Reading SQL", progress))


def _counted(workflows: Collection[Workflow], step: str, progress: Progress) -> Iterator[Workflow]:
    for done, workflow in enumerate(workflows, 1):
        yield workflow
        progress(step, done, len(workflows))


def _with_tables(estate: Estate, workflows: Iterable[Workflow]) -> Estate:
    return replace(estate, workflows={each.id: each for each in annotate(workflows)})


def is_ours(estate: Estate) -> bool:
    """Whether it holds all that a converter needs. A vendor's ReaderOutput keeps that under keys we do not know."""
    return estate.engine in all_sources()


def conversion_of(estate: Estate, rules: Rules) -> Conversion:
    if not is_ours(estate):
        raise InputError(
            f"{estate.name}: lhm cannot convert this package, which the vendor's tool or a missing plugin read. "
            f"Read the original export with `lhm read`, or run the vendor's converter:\n  {_VENDOR_COMMAND}"
        )
    return Conversion(estate, all_sources()[estate.engine].converter, rules, node_rules())


def unfolded(estate: Estate) -> Estate:
    if estate.stage is not Stage.READ or not is_ours(estate):
        return estate
    converter = all_sources()[estate.engine].converter
    return converter.unfold(estate, converter) if converter.unfold else unfold(estate)


def convert_all(conversion: Conversion, progress: Progress = no_progress) -> Iterator[Workflow]:
    for workflow in _counted(conversion.workflows.values(), "Converting", progress):
        yield convert_workflow(conversion, workflow)


def convert_estate(estate: Estate, rules: Rules, progress: Progress = no_progress, plugin: str | None = None) -> Estate:
    if estate.stage is not Stage.READ:
        raise InputError(f"{estate.name}: already {estate.stage}; convert its ReaderOutput, or edit its rules in lhm")
    estate = unfolded(estate)
    conversion = conversion_of(estate, rules)
    if plugin and engine_of_plugin(plugin, "converter") != estate.engine:
        raise InputError(f"{estate.name} was read from {all_sources()[estate.engine].title}, which {plugin} is not for")
    ignored = (finding("rule-ignored", f'"{key}" is not a key that lhm knows', subject=key) for key in rules.ignored)
    return replace(
        _with_tables(estate, convert_all(conversion, progress)),
        stage=Stage.CONVERTED,
        rules=rules.document,
        findings=(*estate.findings, *ignored),
        checked={},
    )


def reconvert(estate: Estate, rules: Rules, ids: Iterable[str]) -> dict[str, Workflow]:
    """Afresh from the originals, so without the edits made since, except for the blacklist."""
    conversion = conversion_of(estate, rules)
    fresh = [
        replace(convert_workflow(conversion, conversion.workflows[each]), excluded=estate.workflows[each].excluded)
        for each in ids
    ]
    return _with_tables(estate, fresh).workflows


def source_cron_problem(engine: str, text: str) -> str | None:
    if engine not in all_sources():
        return None
    workflow = Workflow(id=stable_id(text), name="", trigger=Trigger(cron=text, start="2000-01-01 00:00:00"))
    try:
        schedule = all_sources()[engine].converter.schedule_of(workflow, Rules.from_document({}))
    except ScheduleError as error:
        return str(error)
    return None if schedule else f"not a schedule of {all_sources()[engine].title}"


def source_next_runs(
    engine: str, source_workflow: Workflow, after: datetime, count: int, rules: Rules | None = None
) -> list[datetime]:
    source, trigger = all_sources().get(engine), source_workflow.trigger or Trigger()
    try:
        schedule = source and source.converter.schedule_of(source_workflow, rules or Rules.from_document({}))
    except ScheduleError:
        return []
    return schedule.next_runs(after, count, trigger.start, trigger.end) if schedule else []
