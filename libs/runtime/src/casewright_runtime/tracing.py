"""Spans whose parent is always named by a `traceparent`.

Work is done in batches and crosses outboxes, so there is no ambient "current span" to inherit.
Attributes hold ids, names and counts, never case contents.
"""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from casewright_runtime.settings import ServiceSettings

_TRACEPARENT = re.compile(r"00-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-[0-9a-f]{2}")

Attribute = str | int | bool | None


def trace_id(traceparent: str) -> str:
    return traceparent[3:35]


@dataclass(frozen=True)
class Span:
    traceparent: str
    _span: trace.Span = trace.INVALID_SPAN

    def set(self, **attributes: Attribute) -> None:
        """Attributes are named `casewright.NAME`."""
        if self._span.is_recording():
            self._span.set_attributes(
                {f"casewright.{k}": v for k, v in attributes.items() if v is not None}
            )

    def annotate(self, attributes: Mapping[str, Attribute | float | Sequence[str]]) -> None:
        """For attributes whose names a convention gives, such as `gen_ai.request.model`."""
        if self._span.is_recording():
            self._span.set_attributes({k: v for k, v in attributes.items() if v is not None})

    def fail(self, code: str) -> None:
        self._span.set_attribute("error.type", code)
        self._span.set_status(trace.StatusCode.ERROR, code)


_CHOSEN_ID: ContextVar[int | None] = ContextVar("span_id", default=None)


class _Ids(RandomIdGenerator):
    """The SDK has no other way to give a span an id that was known beforehand."""

    def generate_span_id(self) -> int:
        return _CHOSEN_ID.get() or super().generate_span_id()


class Tracer:
    """One service's spans. With no exporter it only passes the trace's id along."""

    def __init__(self, service: str, exporter: SpanExporter | None = None) -> None:
        self._provider = TracerProvider(
            resource=Resource({"service.name": service}),
            sampler=ALWAYS_ON,
            shutdown_on_exit=False,
            id_generator=_Ids(),
        )
        self.exports = exporter is not None
        self._tracer = self._provider.get_tracer("casewright") if exporter else None
        if exporter:
            self._provider.add_span_processor(
                BatchSpanProcessor(exporter, max_queue_size=16_384, schedule_delay_millis=500)
            )

    def span(
        self, name: str, parent: str | None, /, **attributes: Attribute
    ) -> AbstractContextManager[Span]:
        """A parent that is missing or malformed starts a new trace."""
        ids = _TRACEPARENT.fullmatch(parent or "")
        if self._tracer is None:
            own = ids[0] if ids else f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-01"
            return nullcontext(Span(own))
        return self._recorded(self._tracer.start_span(name, context=_context(ids)), attributes)

    @contextmanager
    def _recorded(self, started: trace.Span, attributes: Mapping[str, Attribute]) -> Iterator[Span]:
        context = started.get_span_context()
        span = Span(f"00-{context.trace_id:032x}-{context.span_id:016x}-01", started)
        span.set(**attributes)
        try:
            yield span
        except Exception as error:
            span.fail(type(error).__name__)
            raise
        finally:
            started.end()

    @contextmanager
    def span_since(self, start: datetime, name: str, parent: str, own: str) -> Iterator[Span]:
        """End a span that others have been naming as their parent, by the traceparent `own`."""
        if self._tracer is None:
            yield Span(own)
            return
        context, chosen = _context(_TRACEPARENT.fullmatch(parent)), int(own.split("-")[2], 16)
        token = _CHOSEN_ID.set(chosen)
        started = self._tracer.start_span(name, context, start_time=int(start.timestamp() * 1e9))
        _CHOSEN_ID.reset(token)
        try:
            yield Span(own, started)
        finally:
            started.end()

    def close(self) -> None:
        self._provider.shutdown()


def _context(ids: re.Match[str] | None) -> Context:
    if ids is None:
        return Context()
    parent = trace.SpanContext(int(ids[1], 16), int(ids[2], 16), is_remote=True)
    return trace.set_span_in_context(trace.NonRecordingSpan(parent), Context())


def exporter_for(settings: ServiceSettings) -> SpanExporter | None:
    if settings.otlp_url:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        return OTLPSpanExporter(settings.otlp_url, timeout=2)
    if settings.zipkin_url:
        from opentelemetry.exporter.zipkin.json import ZipkinExporter

        return ZipkinExporter(endpoint=settings.zipkin_url, timeout=2, max_tag_value_length=256)
    return None
