"""From an open package to a submit, for both front ends."""

import difflib
import itertools
import os
import re
import shlex
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from lhm_tui.dataworks.board import Row
from lhm_tui.dataworks.checks import CODES, UPSTREAM_MISSING
from lhm_tui.dataworks.planner import Request
from lhm_tui.errors import InputError, RefusedError
from lhm_tui.model import Estate, Severity, Stage, SubmitResult
from lhm_tui.model.kinds import KINDS
from lhm_tui.package import store
from lhm_tui.review import presence
from lhm_tui.review.session import Review
from lhm_tui.text import count, some

WRITER_PLUGIN = "dw-newide-writer"
_ABSENT_UPSTREAM = {"dangling-link", "outside-upstream", "upstream-removed"}
_SETTLED_BY_THE_TARGET = (*_ABSENT_UPSTREAM, "stranded")
"""Findings about an upstream that is not in the batch. The plan looks for it in the workspace, and holds if need be."""


def is_for_the_vendor(review: Review) -> bool:
    return any(not (each.understood or each.excluded) for each in review.workflows.values())


def _free_name(folder: Path, stem: str) -> Path:
    names = (folder / (f"{stem}_{number}.zip" if number > 1 else f"{stem}.zip") for number in itertools.count(1))
    return next(each for each in names if not each.exists())


def output_beside(package: Path) -> Path:
    """A free name for the WriterOutput, in the vendor's stage folder where there is one."""
    package = package.absolute()
    stem = re.sub(r"_?(Reader|Converter|Writer)Output(_\d+)?$", "", package.stem)
    stage_folder = package.parent.parent / "4_WriterOutput"
    folder = stage_folder if stage_folder.is_dir() else package.parent
    return _free_name(folder, f"{stem}_WriterOutput".lstrip("_"))


def hand_over(review: Review, config: Path | None, out: Path | None, *, edited: bool = False) -> str:
    """Saves the package as a zip unless it already is one as it stands, and says how the vendor's tool submits it."""
    package = review.path.absolute()
    if edited or not package.is_file():
        package = _free_name(package.parent, f"{package.stem}_reviewed")
        review.save(package)
    files = {"-c": config or Path("conf/writer.json"), "-f": package, "-o": out or output_beside(review.path)}
    flags = [word for flag, path in files.items() for word in (flag, str(path.absolute()))]
    unknown = sum(not (each.understood or each.excluded) for each in review.workflows.values())
    return (
        f"The nodes of {count(unknown, 'workflow')} are not fully understood, so nothing was sent. "
        + ("If it is a ReaderOutput, the vendor's `convert` comes first. " if review.live.needs_conversion else "")
        + "Submit the saved package with the vendor's tool, whose config must have no comments:\n"
        + shlex.join(["sh", "./bin/run.sh", "write", *flags, "-t", WRITER_PLUGIN])
    )


def accepted_codes(review: Review, typed: Iterable[str]) -> list[str]:
    codes = [code.strip().lower() for each in typed for code in each.split(",")]
    known = {"all", *CODES, *KINDS, *(found.code for each in review.workflows.values() for found in each.findings)}
    for code in set(codes) - known:
        close = difflib.get_close_matches(code, known, 1)
        raise InputError(f"--accept: there is no code {code}" + (f"; did you mean {close[0]}?" if close else ""))
    return codes


def _package_errors(review: Review, accept: Collection[str]) -> list[str]:
    """They hold no workflow, and yet may mean that a job is missing from the migration."""
    messages: dict[str, list[str]] = {}
    for each in () if "all" in accept else review.findings.open():
        if each.severity is Severity.ERROR and not each.workflow and each.code not in accept:
            messages.setdefault(each.code, []).append(each.message)
    return [f"The package has the open error {code}: {some(said, 3)}" for code, said in messages.items()]


def package_key(review: Review) -> str:
    """What a run knows its package by. Waves and later exports of one estate all have the same name."""
    return os.fsencode(review.path.resolve()).decode(errors="replace")


def request_for(
    review: Review,
    only: Collection[str] | None = None,
    accept: Collection[str] = (),
    *,
    refresh: bool = True,
    write: bool = True,
    deploy: bool = False,
) -> Request:
    if review.live.needs_conversion and review.is_vendors:
        raise RefusedError(f"{review.path} is the vendor's ReaderOutput. Convert it first, with their `run.sh convert`")
    if review.live.needs_conversion:
        converted = review.path.with_name(f"{review.path.stem.removesuffix('_ReaderOutput')}_ConverterOutput.zip")
        command = shlex.join(["lhm", "convert", "-f", str(review.path), "-o", str(converted)])
        raise RefusedError(f"{review.path} is still in its source's form. Convert it first: {command}")
    codes = {*accept, *([UPSTREAM_MISSING] if _ABSENT_UPSTREAM.intersection(accept) else [])}
    held = review.holds((*codes, *_SETTLED_BY_THE_TARGET))
    errors = _package_errors(review, codes)
    return Request(
        package=package_key(review),
        held=held,
        only=only,
        accept=codes,
        refresh=refresh,
        write=write,
        deploy=deploy,
        errors=errors,
    )


def refuse_unwritable(out: Path) -> None:
    """Better found before a long submit than after it."""
    presence.refuse_if_edited(out)
    folder = next(each for each in out.absolute().parents if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{out}: cannot be written, so nothing was sent")


def save_package(package: store.Package | None, estate: Estate, out: Path) -> None:
    if package:
        package.save(estate, out)
    else:
        store.write_package(estate, out)


def write_output(package: store.Package | None, estate: Estate, out: Path, rows: Iterable[Row]) -> str:
    results = {
        row.workflow: SubmitResult(
            status=row.status.value, remote_id=row.remote_id, error=row.detail, request_id=row.request_id
        )
        for row in rows
    }
    save_package(package, replace(estate, stage=Stage.WRITTEN, results=results), out)
    return str(out.absolute())
