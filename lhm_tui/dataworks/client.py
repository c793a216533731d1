"""Signed calls, within the rate limit and the budget, with retries where they are safe."""

import asyncio
import random
import ssl
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import urlencode

import httpx

from lhm_tui.dataworks import failures
from lhm_tui.dataworks.credentials import find_credentials
from lhm_tui.dataworks.failures import CallError, Cause, HaltError
from lhm_tui.dataworks.limiter import Limiter
from lhm_tui.dataworks.signing import canonical_query, signed_headers
from lhm_tui.dataworks.target import Target
from lhm_tui.errors import InputError
from lhm_tui.model import Json

SANDBOX_HEADER = "x-lhm-sandbox"
Fields = Mapping[str, str]
_ATTEMPTS = {Cause.REFUSED: 1, Cause.THROTTLED: 14, Cause.MAYBE_THROTTLED: 5, Cause.UNSENT: 5, Cause.UNCERTAIN: 6}


def _is_certificate_error(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _connect(target: Target) -> httpx.AsyncClient:
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
    timeout = httpx.Timeout(target.timeout, connect=min(target.timeout, 10))
    try:
        # With a transport of its own, a call that is meant for this machine is never handed to a proxy.
        direct = httpx.AsyncHTTPTransport(limits=limits) if target.is_loopback else None
        return httpx.AsyncClient(timeout=timeout, limits=limits, transport=direct)
    except ImportError, ValueError, httpx.InvalidURL:
        raise InputError("the proxy in HTTPS_PROXY or ALL_PROXY cannot be used; it must be an HTTP proxy") from None


class Client:
    def __init__(self, target: Target, stamp: Path) -> None:
        self.target = target
        self.limiter = Limiter(target.qps, stamp)
        self.calls = 0
        self.halted: HaltError | None = None
        self.sandbox_mode = ""
        """`open` or `strict` once our own sandbox has answered."""
        self._credentials = find_credentials(target.credentials)
        self._http = _connect(target)

    async def close(self) -> None:
        await self._http.aclose()

    def scrub(self, text: object) -> str:
        return self._credentials.scrub(str(text))

    def halt(self, message: str) -> HaltError:
        self.halted = self.halted or HaltError(message)
        return self.halted

    async def call(
        self,
        action: str,
        query: Fields | None = None,
        form: Fields | None = None,
        *,
        repeatable: bool = True,
        before_send: Callable[[], None] | None = None,
    ) -> Json:
        """A POST if there is a `form`, even an empty one. What is not `repeatable` is never sent twice on a doubt."""
        tries: Counter[Cause] = Counter()
        while True:
            try:
                return await self._once(action, query or {}, form, before_send)
            except HaltError as error:
                raise self.halt(str(error)) from None
            except CallError as error:
                tries[error.cause] += 1
                if error.cause is Cause.UNCERTAIN and not repeatable:
                    raise
                if tries[error.cause] >= _ATTEMPTS[error.cause]:
                    raise self._given_up(error) from None
                pause = min(self.target.timeout / 100 * 2 ** (tries[error.cause] - 1), self.target.timeout / 3)
            await asyncio.sleep(pause * random.uniform(0.75, 1.25))

    def _given_up(self, error: CallError) -> Exception:
        if error.cause is Cause.UNSENT:
            hint = "Is `lhm sandbox` running?" if self.target.is_sandbox else "Check the endpoint and the network"
            return self.halt(f"{error}. {hint}")
        if error.cause is Cause.THROTTLED or error.code.startswith("Throttling"):
            return self.halt(f"{error}. Waiting did not help: the allowance of calls may be used up. Run again later")
        return error

    def _check_allowed(self) -> None:
        if self.halted:
            raise self.halted
        if self.target.budget is not None and self.calls >= self.target.budget:
            raise HaltError(f"The budget of {self.target.budget} calls is spent. The same command carries on from here")

    async def _once(
        self, action: str, query: Fields, form: Fields | None, before_send: Callable[[], None] | None
    ) -> Json:
        method, body = "GET" if form is None else "POST", urlencode(form or {}).encode()
        url = f"{self.target.url}/?{canonical_query(query)}".removesuffix("?")
        self._check_allowed()
        try:
            async with self.limiter.slot(action):
                self._check_allowed()
                if before_send:
                    before_send()
                self.calls += 1
                headers = signed_headers(self._credentials, self.target.host, action, method, query, body)
                response = await self._http.request(method, url, content=body or None, headers=headers)
        except httpx.RequestError as error:
            reason = self.scrub(error) or type(error).__name__
            if _is_certificate_error(error):
                advice = "Check the endpoint; SSL_CERT_FILE names a company's own authority"
                raise HaltError(f"{self.target.host}: its certificate is not trusted ({reason}). {advice}") from None
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
                raise CallError(f"{self.target.host} cannot be reached ({reason})", Cause.UNSENT) from None
            raise CallError(f"{action}: no reply ({reason})", Cause.UNCERTAIN) from None
        self.sandbox_mode = response.headers.get(SANDBOX_HEADER, "") if self.target.is_loopback else ""
        reply = failures.parse_reply(response)
        if reply is not None and not failures.is_failure(response, reply):
            self.limiter.accepted()
            return reply
        refusal = failures.failure(action, response, reply, self._credentials)
        if isinstance(refusal, CallError) and refusal.cause in (Cause.THROTTLED, Cause.MAYBE_THROTTLED):
            self.limiter.throttled(failures.retry_after(response))
        raise refusal
