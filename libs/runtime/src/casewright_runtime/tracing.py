"""Spans whose parent is always named by a `traceparent`.

Work is done in batches and crosses outboxes, so there is no ambient "current span" to inherit.
Attributes hold ids, names and counts, never case contents.
"""

import re
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, Self

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

from casewright_runtime.settings import ServiceSettings

_TRACEPARENT = re.compile(r"00-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-[0-9a-f]{2}")
_SAMPLED = TraceFlags(TraceFlags.SAMPLED)
_UNSET = Status(StatusCode.UNSET)

Attribute = str | int | bool | None


def trace_id(traceparent: str) -> str:
    return traceparent[3:35]


class Span:
    """It ends with its `with` block. Without `send` it only passes the trace's id along."""

    def __init__(
        self,
        name: str,
        parent: str | None,
        traceparent: str,
        send: Callable[["Span"], None] | None,
        start: datetime | None = None,
    ) -> None:
        self.traceparent = traceparent
        self._name = name
        self._parent = parent
        self._send = send
        self._start = _nanoseconds(start) if start else time.time_ns()
        self._attributes: dict[str, Any] = {}
        self._events: list[Event] = []
        self._status = _UNSET

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._send:
            if kind and issubclass(kind, Exception):
                self.fail(kind.__name__)
            self._send(self)

    def set(self, **attributes: Attribute) -> None:
        """Attributes are named `casewright.NAME`."""
        if self._send:
            self._attributes |= _ours(attributes)

    def annotate(self, attributes: Mapping[str, Attribute | float | Sequence[str]]) -> None:
        """For attributes whose names a convention gives, such as `gen_ai.request.model`."""
        if self._send:
            for name, value in attributes.items():
                if value is not None:
                    self._attributes[name] = tuple(value) if isinstance(value, list) else value

    def event(self, name: str, at: datetime, /, **attributes: Attribute) -> None:
        self._events.append(Event(name, _ours(attributes), _nanoseconds(at)))

    def fail(self, code: str) -> None:
        self._attributes["error.type"] = code
        self._status = Status(StatusCode.ERROR, code)

    def ended(self, resource: Resource) -> ReadableSpan:
        """The SDK's own spans cost several times as much, and cannot be given an id."""
        return ReadableSpan(
            self._name,
            _context(self.traceparent),
            _context(self._parent) if self._parent else None,
            resource,
            self._attributes,
            self._events,
            status=self._status,
            start_time=self._start,
            end_time=max(self._start, time.time_ns()),
        )


class Tracer:
    """Each run is one trace, whose root is the span `investigate`. These spans are also in it:

    - `plan MODE` is one plan. In a mode with models it is `invoke_agent AGENT`.
    - `execute_tool TOOL` is one read.
    - `approval.request`, `approval.announce` (one for each attempt), `approval.decide` and
      `approval.withdraw` follow an approval, however long it takes. They name no reviewer or
      reason.
    - `effect TYPE` is one attempt to carry out an effect.
    """

    def __init__(self, service: str, exporter: SpanExporter | None = None) -> None:
        self.exports = exporter is not None
        self._resource = Resource({"service.name": service})
        self._processor = exporter and BatchSpanProcessor(
            exporter, max_queue_size=16_384, schedule_delay_millis=1000, max_export_batch_size=2048
        )

    def span(self, name: str, parent: str | None, /, **attributes: Attribute) -> Span:
        """A parent that is missing or malformed starts a new trace."""
        parent = parent if parent and _TRACEPARENT.fullmatch(parent) else None
        if parent and not self.exports:
            return Span(name, parent, parent, None)
        trace = trace_id(parent) if parent else secrets.token_hex(16)
        own = f"00-{trace}-{secrets.token_hex(8)}-01"
        span = Span(name, parent, own, self._send if self.exports else None)
        span.set(**attributes)
        return span

    def span_since(self, start: datetime, name: str, parent: str, own: str) -> Span:
        """One that others have been naming as their parent, by the traceparent `own`."""
        return Span(name, parent, own, self._send if self.exports else None, start)

    def close(self) -> None:
        if self._processor:
            self._processor.shutdown()  # type: ignore[no-untyped-call]

    def _send(self, span: Span) -> None:
        assert self._processor
        self._processor.on_end(span.ended(self._resource))


def _ours(attributes: Mapping[str, Attribute]) -> dict[str, Any]:
    return {f"casewright.{name}": value for name, value in attributes.items() if value is not None}


def _context(traceparent: str) -> SpanContext:
    return SpanContext(int(traceparent[3:35], 16), int(traceparent[36:52], 16), False, _SAMPLED)


def _nanoseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1e9)


def exporter_for(settings: ServiceSettings) -> SpanExporter | None:
    if settings.otlp_url:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        return OTLPSpanExporter(settings.otlp_url, timeout=2)
    if settings.zipkin_url:
        from opentelemetry.exporter.zipkin.json import ZipkinExporter

        return ZipkinExporter(endpoint=settings.zipkin_url, timeout=2, max_tag_value_length=256)
    return None
