"""Tells from a library's exception what has happened to a call."""

import logging
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import httpx2
from pydantic_ai import exceptions as raised

from casewright_contracts.values import clean_text
from casewright_runtime.logs import explain
from casewright_worker.models import failures
from casewright_worker.models.failures import CallFailure
from casewright_worker.models.replies import ModelReply
from casewright_worker.models.sdk.http import SecondRequest, TooLarge

RETRY_AFTER_SECONDS_MAX = 86_400
REASON_LENGTH_MAX = 300
QUOTE_LENGTH_MIN = 12

# As Ollama, vLLM and llama.cpp word it, and the like.
_NO_TOOLS = re.compile(
    r"not support (tool|function)|--enable-auto-tool-choice|--tool-call-parser|requires --jinja"
    r"|(tools?|tool[ _](choice|calls?|calling|use)|function calling)\W{1,3}((is|are) )?"
    r"(not supported|unsupported)|unsupported param\w*\W+tool",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter|content_policy|content filtering|invalid_prompt")

_REASON_KEYS = ("error", "Error", "message", "Message", "detail")

_BY_TYPE: tuple[tuple[type[Exception], CallFailure], ...] = (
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


def outcome_of(
    error: Exception, *, sent: bool, lessons: Collection[str], private: Sequence[str]
) -> ModelReply | CallFailure:
    """No part of the `private` texts is kept in the provider's reason."""

    def because_of(*kinds: type[Exception]) -> bool:
        return any(isinstance(cause, kinds) for cause in _causes(error))

    if not sent:
        log.error("a request could not be built: %s", explain(error))
        return failures.UNSENDABLE
    if because_of(TooLarge):
        return ModelReply(too_large=True)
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
        failure = _lesson(error, lessons) or _refusal(error)
        # The answer to a bad key repeats some of it.
        said = "" if failure is failures.AUTHENTICATION else _reason(error.body, private)
        return replace(failure, retry_after_seconds=_retry_after(error), reason=said)
    if isinstance(error, raised.ModelConnectionError):
        return failures.UNREACHABLE if error.phase in ("pool", "connect") else failures.DISCONNECTED
    if isinstance(error, raised.ModelAPIError) and (typed := _by_type(error)):
        return replace(typed, retry_after_seconds=_retry_after(error))
    log.warning("a reply could not be read: %s", explain(error))
    return failures.GARBLED


def _lesson(error: raised.ModelHTTPError, lessons: Collection[str]) -> CallFailure | None:
    status, body = error.status_code, str(error.body)[:2000]
    shown = {
        failures.TOOLS_UNSUPPORTED: status in (400, 422, 500, 501) and _NO_TOOLS.search(body),
        failures.MAX_TOKENS_UNSUPPORTED: status in (400, 422) and "max_completion_tokens" in body,
        failures.RESPONSES_UNSUPPORTED: status in (404, 405, 501),
    }
    return next((each for each, so in shown.items() if so and each.code in lessons), None)


def _by_type(error: Exception) -> CallFailure | None:
    return next((failure for kind, failure in _BY_TYPE if isinstance(error, kind)), None)


def _refusal(error: raised.ModelHTTPError) -> CallFailure:
    if typed := _by_type(error):
        return typed
    if error.status_code >= 500:
        return failures.SERVER_ERROR
    if _FILTERED.search(str(error.body)[:2000]):
        return failures.REFUSED
    return _BY_STATUS.get(error.status_code, failures.REJECTED)


def _reason(body: object, private: Sequence[str]) -> str:
    while isinstance(body, dict):
        body = next((body[key] for key in _REASON_KEYS if key in body), "")
    text = " ".join(clean_text(str(body or ""))[:REASON_LENGTH_MAX].split())
    quoted = {
        start + offset
        for start in range(len(text) - QUOTE_LENGTH_MIN + 1)
        if any(text[start : start + QUOTE_LENGTH_MIN] in each for each in private)
        for offset in range(QUOTE_LENGTH_MIN)
    }
    return re.sub("\0+", "…", "".join("\0" if at in quoted else c for at, c in enumerate(text)))


def _retry_after(error: raised.ModelAPIError) -> float | None:
    seconds = error.retry_after
    if seconds is None or not math.isfinite(seconds):
        return None
    return min(max(seconds, 0), RETRY_AFTER_SECONDS_MAX)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
