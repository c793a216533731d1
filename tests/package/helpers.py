import dataclasses
import shutil
import struct
import subprocess
import zipfile
import zlib
from pathlib import Path

import pytest

from lhm_tui.files.bundle import UTF8_NAMES, open_bundle
from lhm_tui.model import DataSource, Lazy, Rewrite, Trigger, finding
from lhm_tui.package import store
from tests.support import make_estate, make_node, make_workflow


def saved(estate, path):
    store.write_package(estate, path)
    return path


def opened(path):
    return store.open_package(open_bundle(path)).estate


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def codes(estate):
    return [each.code for holder in (estate, *estate.workflows.values()) for each in holder.findings]


def by_name(estate):
    return {each.name: each for each in estate.workflows.values()}


class _GbkName(zipfile.ZipInfo):
    def _encodeFilenameFlags(self):
        return self.filename.encode("gbk"), self.flag_bits & ~UTF8_NAMES


def _with_unicode_path(name):
    """WinRAR adds the name in UTF-8 as an extra field."""
    entry = _GbkName(name)
    field = struct.pack("<BL", 1, zlib.crc32(name.encode("gbk"))) + name.encode()
    entry.extra = struct.pack("<2H", 0x7075, len(field)) + field
    return entry


def rezip(files, path, style=""):
    """As Explorer on a Chinese Windows does it, or Finder, from the folder above."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in sorted(files.items(), reverse=bool(style)):
            if style == "macos":
                archive.writestr(f"__MACOSX/迁移/._{name}", b"\0\5")
            entry = {"windows": _GbkName, "winrar": _with_unicode_path, "macos": str}.get(style)
            archive.writestr(entry(f"迁移/{name}") if entry else name, data)
    return path


def two_workflows():
    nodes = [make_node("sales/orders", "load", params={"dt": "$bizdate"}), make_node("sales/orders", "sum", ["load"])]
    return make_estate(
        make_workflow("dim/customers", owner="010002"),
        make_workflow("sales/orders", nodes, after=["dim/customers"], params={"a": "1", "b": "2"}),
    )


def rich_workflow():
    path = "销售/日报"
    rewrite = Rewrite(name="dt", old="#{x}", new="$bizdate", rule="derived")
    node = make_node(
        path,
        "加载",
        params={"dt": "$bizdate"},
        outputs=("ws.out",),
        owner="ann",
        description="line\r\nline\x1b",
        datasource=DataSource(name="odps_first", type="odps"),
        resource_group="group",
        retries=0,
        retry_interval_ms=60000,
        timeout=5,
        priority=3,
        run_mode="Skip",
        trigger=Trigger(extra={"delaySeconds": 0}),
        extra={"custom": {"deep": [1.5, None, 2**63]}},
        raw={"kept": True},
        source_type="HiveSQL",
        rewrites=(rewrite,),
        database="ods",
        dialect="hive",
        reads=("ods.a",),
        writes=("dwd.b",),
    )
    inner = make_node(path, "inner", code="", parent=node.id, calls="77")
    plain = make_workflow(path, [node, inner], after=["other"], params={"x": "1"}, raw={"job": 1}, source_id="42")
    note = finding("code-missing", "empty", workflow=plain.id, node=inner.id, field="code")
    return dataclasses.replace(plain, original=Lazy(plain), findings=(note,), rewrites=(rewrite,), citable=False)


needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


def through_libreoffice(path, extension, scratch):
    """Opens the workbook and saves it again, in place of the original."""
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", extension, "--outdir", scratch / "converted", path]
    subprocess.run(command, check=True, capture_output=True)
    path.unlink()
    return Path(shutil.move(scratch / "converted" / f"{path.stem}.{extension}", path.parent))
