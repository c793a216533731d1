"""An app whose actions read as straight-line code, and whose keys arrive where they were meant to.

A slow link delivers keys in bursts. Textual would hand the `x` of `/x` to the list, because the filter box has not got
the focus yet, and exclude a workflow. So each key waits here until all that the last one set off has come to rest.
"""

import asyncio
import functools
import threading
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Concatenate, cast

from rich.text import Text
from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.message_pump import MessagePump

from lhm_tui.errors import LhmError
from lhm_tui.model import Progress
from lhm_tui.tui.dialogs.base import Dialog
from lhm_tui.tui.spans import PLAIN
lazy from lhm_tui.tui.dialogs.show import Tell

_PROGRESS_SECONDS = 0.25
_QUIT_KEYS = ("ctrl+c", "ctrl+q")


def flow[Owner: DOMNode, **Arguments](
    action: Callable[Concatenate[Owner, Arguments], Awaitable[None]],
) -> Callable[Concatenate[Owner, Arguments], None]:
    """Makes an action that may await `app.dialog` and `app.work`. An LhmError from it is shown in a dialog."""

    @functools.wraps(action)
    def start(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        cast(FlowApp, owner.app).start(lambda: action(owner, *args, **kwargs))

    return start


async def _drained(pump: MessagePump) -> None:
    reached = asyncio.Event()
    if pump.call_later(reached.set):
        # A widget that is being removed never gets to it.
        with suppress(TimeoutError):
            async with asyncio.timeout(0.5):
                await reached.wait()


class FlowApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self._typed: asyncio.Queue[events.Key | events.Paste] = asyncio.Queue()
        self._active_flows = 0
        self._flows_at_rest = asyncio.Event()
        self._flows_at_rest.set()
        self._background = asyncio.Lock()

    def say(self, message: str, style: str = PLAIN) -> None:
        """Shows one line until the next key."""
        raise NotImplementedError

    def on_mount(self) -> None:
        self.run_worker(self._deliver_keys(), "keys")

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif (
            isinstance(event, events.Key)
            and event.key in _QUIT_KEYS
            and (self._active_flows or self._background.locked())
        ):
            self.exit()
        else:
            self._typed.put_nowait(event)

    async def _deliver_keys(self) -> None:
        while True:
            event = await self._typed.get()
            if self._active_flows:
                await self._at_rest()
            if not self._background.locked():
                self.say("")
            await super().on_event(event)
            await self._at_rest()
            self._typed.task_done()

    async def _at_rest(self) -> None:
        while True:
            await self._flows_at_rest.wait()
            before = (self.screen, self.focused)
            for pump in (self.focused or self.screen).ancestors_with_self:
                await _drained(pump)
            if before == (self.screen, self.focused) and not self._active_flows:
                return

    async def painted(self) -> None:
        """Returns once the screen is up to date. A thread that started sooner would compete with the drawing."""
        done = asyncio.Event()
        self.call_after_refresh(done.set)
        await done.wait()

    async def settled(self) -> None:
        """Returns once every key so far has had its effect, background work included."""
        await self._typed.join()
        await self._at_rest()
        while self._background.locked():
            async with self._background:
                pass
            await self._at_rest()

    def _count_flow(self, step: int) -> None:
        self._active_flows += step
        self._flows_at_rest.clear() if self._active_flows else self._flows_at_rest.set()

    def start(self, begin: Callable[[], Awaitable[None]]) -> None:
        """Runs a flow, once any background work is over."""

        async def run() -> None:
            try:
                async with self._background:
                    pass
                await begin()
            except (LhmError, OSError) as error:
                await self.tell("Not done", str(error))
            finally:
                self._count_flow(-1)

        self._count_flow(+1)
        self.run_worker(run(), "flow")

    async def tell(self, title: str, message: str) -> None:
        await self.dialog(Tell(title, message))

    async def dialog[T](self, dialog: Dialog[T]) -> T | None:
        """Only within a flow."""
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

        def answered(result: T | None) -> None:
            self._count_flow(+1)
            answer.set_result(result)

        dialog.answered = answered
        await self.push_screen(dialog)
        self._count_flow(-1)
        return await answer

    async def work[T](self, label: str, job: Callable[[Progress], T], *, in_background: bool = False) -> T:
        """Runs a job in a thread, with its progress in the status line. Only within a flow.

        Keys wait for it. In the background they go on, except those that start another flow, so nothing is edited
        under it.
        """
        if not in_background:
            return await self._in_thread(label, job)
        async with self._background:
            self._count_flow(-1)
            try:
                return await self._in_thread(label, job)
            finally:
                self._count_flow(+1)

    async def _in_thread[T](self, label: str, job: Callable[[Progress], T]) -> T:
        loop = asyncio.get_running_loop()
        result: asyncio.Future[T] = loop.create_future()
        status = [f"{label}..."]

        def progress(step: str, done: int, total: int) -> None:
            status[0] = f"{step}: {done:,} of {total:,}"

        def run() -> None:
            try:
                finish = functools.partial(result.set_result, job(progress))
            except Exception as error:
                finish = functools.partial(result.set_exception, error)
            with suppress(RuntimeError):  # The app has quit meanwhile.
                loop.call_soon_threadsafe(finish)

        # A daemon, so that quitting never waits for it. Whatever it writes appears whole or not at all.
        threading.Thread(target=run, daemon=True).start()
        while not (await asyncio.wait([result], timeout=_PROGRESS_SECONDS))[0]:
            self.say(status[0])
        self.say("")
        return result.result()

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables, which may hold keys."""
        self._return_code = 1
        self._exception = self._exception or error
        self._exception_event.set()
        report = "".join(traceback.format_exception(getattr(error, "error", error)))
        self.panic(Text(f"{report}\nlhm has crashed. Your edits are safe: open the same package to get them back."))
