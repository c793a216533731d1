"""The user's own sandbox: one to a folder, run in the foreground or started on demand."""

import shutil
import time
from collections.abc import Callable, Sized
from contextlib import closing
from pathlib import Path

from lhm_tui.dataworks.database import Database
from lhm_tui.dataworks.sandbox.behaviour import PROJECT_ID, Behaviour
from lhm_tui.dataworks.target import SANDBOX_LEDGER, Target, load_target
from lhm_tui.files.detached import Detached
from lhm_tui.files.locks import holding, is_locked
from lhm_tui.files.state import state_folder
lazy from lhm_tui.dataworks.sandbox.server import Sandbox

_IDLE_SECONDS = 60


def sandbox_ledger() -> Target:
    """Enough of the user's sandbox to follow its ledger, whether or not it is running, and on whatever port."""
    return Target(url="http://127.0.0.1", project_id=PROJECT_ID, ledger_name=SANDBOX_LEDGER)


def serve(
    folder: Path | None,
    behaviour: Behaviour,
    port: int,
    on_ready: Callable[[str, Path], None],
    *,
    reset: bool = False,
    idle_exit: float | None = None,
) -> None:
    """Until interrupted, or until there has been no call and no submit for `idle_exit` seconds."""
    folder = (folder or state_folder(SANDBOX_LEDGER)).absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    refusal = f"a sandbox is already running on {folder}; {folder / 'writer.json'} leads to it"
    with holding(folder / "lock", 0.5, refusal):
        if reset:
            shutil.rmtree(folder / "workflows", ignore_errors=True)
        with Sandbox(folder, behaviour, port) as sandbox:
            config = sandbox.write_config()
            on_ready(sandbox.url, config)
            _wait_while_wanted(config, sandbox.calls, idle_exit)


def _wait_while_wanted(config: Path, calls: Sized, idle_exit: float | None) -> None:
    with closing(Database(load_target(config))) as database:
        active, seen = time.time(), 0
        while config.exists() and not (idle_exit and time.time() - max(active, config.stat().st_mtime) > idle_exit):
            time.sleep(0.25)
            if len(calls) != seen or (idle_exit and database.is_locked()):
                active, seen = time.time(), len(calls)


def ensure_sandbox() -> Target:
    """Starts it unless it runs. It ends by itself soon after its last submit, and keeps its workflows."""
    folder = state_folder(SANDBOX_LEDGER)
    config = folder / "writer.json"
    if not is_locked(folder / "lock", 0.05):
        config.unlink(missing_ok=True)
        arguments = ["lhm_tui", "sandbox", "--port", "0", "--idle-exit", str(_IDLE_SECONDS)]
        Detached(arguments, folder / "log").wait_until(config.exists)
    target = load_target(config)
    config.touch()
    return target
