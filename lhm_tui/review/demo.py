"""The demo: the bundled export, put through the real reader and converter."""

import shutil
from pathlib import Path

from lhm_tui import __version__
from lhm_tui.files.output import write_file
from lhm_tui.files.state import state_folder
from lhm_tui.review import presence
from lhm_tui.review.journal import Journal
from lhm_tui.sources.dataarts.demo import demo_paths
lazy from lhm_tui.convert.rules import Rules
lazy from lhm_tui.review import stages


def prepare_demo(*, reset: bool = False) -> tuple[Path, Path]:
    """Its ConverterOutput, and a copy of its converter config that the operator may change."""
    folder = state_folder("demo", __version__)
    package, config = folder / "demo_ConverterOutput.zip", folder / "demo.json"
    if reset or not package.exists():
        presence.refuse_if_edited(package)
        export, bundled_config = demo_paths()
        shutil.rmtree(folder)
        Journal(package).clear()
        write_file(config, bundled_config.read_bytes())
        stages.convert(stages.read(export, None, None), Rules.load(config).document).save(package)
    return package, config
