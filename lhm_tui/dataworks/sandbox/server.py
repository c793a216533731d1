"""The sandbox's HTTP server, on loopback only."""

import sys
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import TracebackType
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlsplit

import orjson

from lhm_tui.dataworks.client import SANDBOX_HEADER
from lhm_tui.dataworks.sandbox.actions import Actions, Arguments
from lhm_tui.dataworks.sandbox.behaviour import PROJECT_ID, PROJECT_NAME, RESOURCE_GROUP, ApiError, Behaviour, Fault
from lhm_tui.dataworks.sandbox.gate import Gate
from lhm_tui.dataworks.sandbox.store import Store
from lhm_tui.dataworks.target import SANDBOX_KEY_ID
from lhm_tui.errors import LhmError
from lhm_tui.files import limits
from lhm_tui.files.output import write_file
from lhm_tui.model import Json

_LONGEST_SILENCE = 120


class Call(NamedTuple):
    at: float
    action: str


class _Handler(BaseHTTPRequestHandler):
    server: Sandbox
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = _LONGEST_SILENCE

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing is logged: a URL may name an operator's workflows."""

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(time.time() + self.server.behaviour.clock_offset)

    def _answer(self, body: bytes) -> tuple[Json, Fault | None]:
        sandbox, headers = self.server, {name.lower(): value for name, value in self.headers.items()}
        query = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
        action, now = headers.get("x-acs-action", ""), time.monotonic()
        with sandbox.lock:
            sandbox.calls.append(Call(now, action))
            sandbox.gate.authenticate(self.command, query, headers, body)
            fault = sandbox.gate.admit(now)
            has_effect = fault is not Fault.TIMEOUT and (fault is not Fault.ERROR or sandbox.gate.random.random() < 0.5)
            form = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
            reply = sandbox.actions.answer(action, Arguments(query | form)) if has_effect else {}
        if fault is Fault.ERROR:
            raise ApiError(500, "InternalError.System", "An internal error occurred.")
        return reply, fault

    def do_POST(self) -> None:
        length = self.headers.get("content-length", "0")
        if not length.isdecimal() or int(length) > limits.MAX_FILE_BYTES:
            self.send_error(413)
            return
        body, behaviour = self.rfile.read(int(length)), self.server.behaviour
        time.sleep(behaviour.latency / 2)
        status, retry_after, fault = 200, 0, None
        try:
            reply, fault = self._answer(body)
        except ApiError as error:
            status, retry_after, reply = error.status, error.retry_after_ms, {"Code": error.code, "Message": str(error)}
        if fault:
            self.close_connection = True
            if fault is Fault.TIMEOUT:
                self.rfile.read(1)  # Returns when the caller gives up.
            return
        time.sleep(behaviour.latency / 2)
        data = orjson.dumps({"RequestId": str(uuid.uuid4()).upper()} | reply)
        self.send_response(status)
        self.send_header("content-type", "application/json;charset=utf-8")
        self.send_header("content-length", str(len(data)))
        self.send_header(SANDBOX_HEADER, "strict" if behaviour.strict else "open")
        if retry_after:
            self.send_header("x-acs-retry-after", str(retry_after))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST


class Sandbox(ThreadingHTTPServer):
    """Serves from a thread for the length of a `with` block. `behaviour` may be changed meanwhile."""

    request_queue_size = 128

    def __init__(self, folder: Path, behaviour: Behaviour | None = None, port: int = 0) -> None:
        self.folder, self.behaviour = folder, behaviour or Behaviour()
        self.lock = threading.Lock()
        self.calls: list[Call] = []
        self.store = Store(folder / "workflows", self.behaviour)
        self.gate, self.actions = Gate(self.behaviour), Actions(self.store, self.behaviour)
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise LhmError(f"port {port} cannot be used ({error.strerror}); choose another with --port") from error

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def write_config(self, conf: Json | None = None) -> Path:
        """A writer config that leads here, with `conf` added to its settings."""
        key = {"ak": SANDBOX_KEY_ID, "sk": self.behaviour.secret}
        properties = {"endpoint": self.url, "project_id": PROJECT_ID, "project_name": PROJECT_NAME} | key
        settings = {"resource.group.identifier": RESOURCE_GROUP, "qps.limit": self.behaviour.qps or 20}
        config = {
            "schedule_datasource": {"name": "sandbox", "type": "DataWorks", "properties": properties},
            "conf": settings | {"ledger.name": self.folder.name} | (conf or {}),
        }
        write_file(self.folder / "writer.json", orjson.dumps(config, option=orjson.OPT_INDENT_2))
        return self.folder / "writer.json"

    def service_actions(self) -> None:
        with self.lock, suppress(LhmError):
            self.actions.finish_due_jobs()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):
            super().handle_error(request, client_address)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, _: type[BaseException] | None, __: BaseException | None, ___: TracebackType | None) -> None:
        self.shutdown()
        self.server_close()
