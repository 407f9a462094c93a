"""Reads a request from the public topic: plain JSON, or a CloudEvent in either Kafka mode."""

from base64 import b64decode
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from casewright_contracts.errors import describe
from casewright_contracts.runs import InvestigationRequest
from casewright_contracts.values import clean_text
from casewright_orchestrator.runs.engine import Submission
from casewright_runtime.bus import Packet
from casewright_runtime.failures import Unhandleable
from casewright_runtime.wire import Received

REQUEST_BYTES_MAX = 64 * 1024


def decode(packet: Packet) -> Received[Submission]:
    """A request is plain JSON, or the `data` of a structured or binary CloudEvent.

    It may have 64 KiB, and be compressed by gzip, snappy, lz4 or zstd. Its `request_id` and
    `case_id` may have 200 characters each, and its `tenant_id` 64. A `traceparent` header is
    continued. A `trial` is refused, and unknown fields are ignored.
    """
    if len(packet.value) > REQUEST_BYTES_MAX:
        reason = (
            f"A request may have up to {REQUEST_BYTES_MAX} bytes; this has {len(packet.value)}."
        )
        raise Unhandleable("request_too_large", reason)
    if any(clean_text(name) != name for name in packet.headers):
        raise Unhandleable("invalid_header", "The name of a header is not text in UTF-8.")
    body = _json_object(packet.value)
    header = packet.headers.get("traceparent") or packet.headers.get("ce_traceparent") or b""
    traceparent = header.decode(errors="replace")
    if "specversion" in body and "request_id" not in body:
        traceparent = traceparent or str(body.get("traceparent"))
        body = _data_of(body)
    try:
        request = InvestigationRequest.model_validate(body)
    except ValidationError as error:
        raise Unhandleable("invalid_request", describe(error)) from None
    if request.trial:
        reason = "A trial publishes no result. Ask for it over HTTP, or leave `trial` out."
        raise Unhandleable("invalid_request", reason)
    return Received(request.request_id, traceparent, Submission(request, "kafka", traceparent))


def _data_of(event: dict[str, Any]) -> dict[str, Any]:
    data = event.get("data")
    if isinstance(data, dict):
        return data
    if isinstance(data, str):
        return _json_object(data.encode())
    try:
        return _json_object(b64decode(event["data_base64"]))
    except (KeyError, TypeError, ValueError):
        reason = "The CloudEvent has no `data` that holds a request."
        raise Unhandleable("invalid_request", reason) from None


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        value = from_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise Unhandleable("invalid_json", f"The message is not JSON in UTF-8: {error}.") from None
    if not isinstance(value, dict):
        reason = "A request is a JSON object with request_id, tenant_id and case_id."
        raise Unhandleable("invalid_request", reason)
    return value
