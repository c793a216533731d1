"""What a refused call means, and whether to try it again."""

import re
import time
from email.utils import parsedate_to_datetime
from enum import Enum, auto

import httpx
import orjson

from lhm_tui.dataworks.credentials import Credentials
from lhm_tui.errors import InputError, LhmError
from lhm_tui.files.markup import parse_xml
from lhm_tui.model import Json


class HaltError(LhmError):
    """No further call can succeed, so the run stops. The message says what to do."""


class Cause(Enum):
    REFUSED = auto()
    THROTTLED = auto()
    MAYBE_THROTTLED = auto()
    UNSENT = auto()
    UNCERTAIN = auto()
    """The server may have acted on it."""


class CallError(LhmError):
    def __init__(self, message: str, cause: Cause = Cause.REFUSED, request_id: str = "", code: str = "") -> None:
        super().__init__(message)
        self.cause, self.request_id, self.code = cause, request_id, code

    @property
    def is_forbidden(self) -> bool:
        return self.code.startswith("Forbidden")

    @property
    def with_advice(self) -> str:
        needs = "AliyunDataWorksFullAccess, the workspace's administrator role, and to be allowed from this address"
        return f"{self}. The key needs {needs}" if self.is_forbidden else str(self)


_MAYBE_THROTTLED = {"Throttling.Api", "Throttling.Resource", "9990040001", "9990040003"}
_DAILY = re.compile(r"daily|per day|today|monthly|每日|每天|当日|今日|日调用|本月", re.IGNORECASE)
_QUOTA_ADVICE = (
    "The daily allowance of calls is used up. Run the same command tomorrow: it carries on from here. "
    "Basic Edition allows 100 calls a day, which --budget keeps to"
)
_KEY = "Check the access key, which came from {origin}"
_ADVICE = {
    "InvalidAccessKeyId": _KEY,
    "SignatureDoesNotMatch": "Check the access key's secret, which came from {origin}",
    "IncompleteSignature": _KEY,
    "InvalidSecurityToken": "Renew the STS token in {origin}, then run the same command",
    "InvalidTimeStamp": "This machine's clock{skew} must be within 15 minutes of the server's. Set it, then run again",
    "Invalid.Tenant.ProjectNotExists": "Check project_id, and that the endpoint is in the workspace's region",
    "Invalid.Tenant.UserNotInProject": "Add the key's user to the workspace as an administrator",
}


def parse_reply(response: httpx.Response) -> Json | None:
    """Errors may come as XML, and with lower-camel keys."""
    try:
        if response.content.lstrip().startswith(b"<"):
            root = parse_xml(response.content, "reply")
            return {each.tag: each.text or "" for each in root} if root.tag == "Error" else None
        body = orjson.loads(response.content)
    except orjson.JSONDecodeError, InputError:
        return None
    return {key[:1].upper() + key[1:]: value for key, value in body.items()} if isinstance(body, dict) else None


def is_failure(response: httpx.Response, body: Json | None) -> bool:
    if not response.is_success or body is None or str(body.get("Success")).lower() == "false":
        return True
    has_result = body.keys() - {"Code", "Message", "RequestId", "HttpStatusCode"}
    return bool(body.get("Code")) and not has_result


def retry_after(response: httpx.Response) -> float:
    milliseconds = response.headers.get("x-acs-retry-after", "")
    return int(milliseconds) / 1000 if milliseconds.isdecimal() else 0


def _skew(response: httpx.Response) -> str:
    try:
        ahead = time.time() - parsedate_to_datetime(response.headers.get("date", "")).timestamp()
    except ValueError:
        return ""
    return f", now {abs(ahead) / 60:.0f} minutes {'ahead' if ahead > 0 else 'behind'}," if abs(ahead) > 60 else ""


def failure(action: str, response: httpx.Response, body: Json | None, credentials: Credentials) -> LhmError:
    code, message, request_id = (str((body or {}).get(key) or "") for key in ("Code", "Message", "RequestId"))
    said = ": ".join(filter(None, (code, message))) or f"HTTP {response.status_code} with no readable reply"
    text = f"{action}: {credentials.scrub(said)[:600].rstrip('.')}"
    throttled = (
        response.status_code == 429 or retry_after(response) or "Throttling" in said or code.startswith("9990020002")
    )
    if "Throttling.Api.Risk" in said or (throttled and _DAILY.search(message)) or retry_after(response) > 900:
        return HaltError(f"{text}. {_QUOTA_ADVICE}")
    if advice := next((advice for start, advice in _ADVICE.items() if code.startswith(start)), None):
        return HaltError(f"{text}. {advice.format(origin=credentials.origin, skew=_skew(response))}")
    if code in _MAYBE_THROTTLED:
        cause = Cause.MAYBE_THROTTLED
    elif throttled:
        cause = Cause.THROTTLED
    elif code == "SignatureNonceUsed" or response.status_code in (408, 500) or response.status_code > 501:
        # A nonce is seen twice when something on the way repeats the request, so the first copy may have counted.
        cause = Cause.UNCERTAIN
    else:
        cause = Cause.UNCERTAIN if response.is_success and body is None else Cause.REFUSED
    return CallError(text, cause, credentials.scrub(request_id), code)
