"""Tells from a library's exception what has happened to a call."""

import logging
import math
import re
from collections.abc import Iterator
from dataclasses import replace

import httpx2
from pydantic_ai import exceptions as raised

from casewright_runtime.logs import explain
from casewright_worker.models import failures
from casewright_worker.models.failures import Failure
from casewright_worker.models.replies import Reply
from casewright_worker.models.sdk.http import SecondRequest, TooLarge

RETRY_AFTER_SECONDS_MAX = 86_400

# As Ollama, vLLM and llama.cpp word it, and the like.
_NO_TOOLS = re.compile(
    r"not support (tool|function)|--enable-auto-tool-choice|--tool-call-parser|requires --jinja"
    r"|(tools?|tool[ _](choice|calls?|calling|use)|function calling)\W{1,3}((is|are) )?"
    r"(not supported|unsupported)|unsupported param\w*\W+tool",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter|content_policy|content filtering|invalid_prompt")

_BY_TYPE: tuple[tuple[type[Exception], Failure], ...] = (
    (raised.ModelQuotaExceededError, failures.QUOTA),
    (raised.ModelRateLimitError, failures.RATE_LIMITED),
    (raised.ModelContextWindowExceededError, failures.CONTEXT_WINDOW),
    (raised.ModelAuthenticationError, failures.AUTHENTICATION),
    (raised.ModelNotFoundError, failures.UNKNOWN_MODEL),
)
_BY_STATUS = {
    401: failures.AUTHENTICATION,
    402: failures.QUOTA,
    403: failures.AUTHENTICATION,
    404: failures.UNKNOWN_MODEL,
    408: failures.SERVER_ERROR,
    413: failures.CONTEXT_WINDOW,
    429: failures.RATE_LIMITED,
}

log = logging.getLogger("casewright.worker")


def outcome_of(error: Exception, *, sent: bool, could_be_json: bool) -> Reply | Failure:
    def because_of(*kinds: type[Exception]) -> bool:
        return any(isinstance(cause, kinds) for cause in _causes(error))

    if not sent:
        log.error("a request could not be built: %s", explain(error))
        return failures.UNSENDABLE
    if because_of(TooLarge):
        return Reply(too_large=True)
    if because_of(SecondRequest):
        return failures.REJECTED
    if because_of(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
        return failures.UNREACHABLE
    if because_of(httpx2.LocalProtocolError):
        # The only header that settings can spoil is the key.
        return replace(failures.AUTHENTICATION, sent=False)
    if because_of(httpx2.TransportError):
        return failures.DISCONNECTED
    if isinstance(error, raised.ModelHTTPError):
        return replace(_refusal(error, could_be_json), retry_after_seconds=_retry_after(error))
    return failures.GARBLED


def _refusal(error: raised.ModelHTTPError, could_be_json: bool) -> Failure:
    status, body = error.status_code, str(error.body)[:2000]
    if could_be_json and status in (400, 422, 500, 501) and _NO_TOOLS.search(body):
        return failures.TOOLS_UNSUPPORTED
    for kind, failure in _BY_TYPE:
        if isinstance(error, kind):
            return failure
    if status >= 500:
        return failures.SERVER_ERROR
    if _FILTERED.search(body):
        return failures.REFUSED
    return _BY_STATUS.get(status, failures.REJECTED)


def _retry_after(error: raised.ModelHTTPError) -> float | None:
    seconds = error.retry_after
    if seconds is None or not math.isfinite(seconds):
        return None
    return min(max(seconds, 0), RETRY_AFTER_SECONDS_MAX)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
