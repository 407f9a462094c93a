"""Spans by OpenTelemetry's GenAI conventions, and metrics, for model calls."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from prometheus_client import Counter, Gauge

from casewright_contracts.models import ModelAnswer, Spent
from casewright_contracts.observations import Fault
from casewright_contracts.values import Json, clean_text
from casewright_runtime.service import Runtime
from casewright_runtime.tracing import Span
from casewright_worker.models.catalog import Catalog
from casewright_worker.models.failures import CallFailure
from casewright_worker.models.questions import Question
from casewright_worker.models.replies import ModelReply

TRACED_TEXT_MAX = 100_000


class Telemetry:
    def __init__(self, runtime: Runtime, catalog: Catalog, *, with_prompts: bool) -> None:
        self._tracer = runtime.tracer
        self._catalog = catalog
        self._with_prompts = with_prompts

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            full_name = f"casewright_model_{name}"
            return Counter(full_name, meaning, ["model", *labels], registry=runtime.metrics)

        self._calls = counter(
            "calls", "Requests sent to models. A model that no setting names is `other`.", "outcome"
        )
        self._tokens = counter("tokens", "Tokens, reported or estimated.", "direction")
        self._cost = counter("cost_usd", "Dollars charged to runs.")
        self._under_way = Gauge(
            "casewright_model_calls_under_way", "Calls not yet ended.", registry=runtime.metrics
        )
        left_alone = Gauge(
            "casewright_model_breaker_open",
            "1 while a model is left alone because it keeps failing.",
            ["model"],
            registry=runtime.metrics,
        )
        for name in catalog.in_settings:
            left_alone.labels(name).set_function(partial(catalog.is_left_alone, name))

    @contextmanager
    def chat(self, model: str, question: Question, agent: str, parent: str) -> Iterator[Span]:
        """`chat MODEL` is one call of a model. These attributes describe the request:

        - `gen_ai.operation.name`, `gen_ai.provider.name` and `gen_ai.agent.name`.
        - `gen_ai.request.model` and `gen_ai.request.max_tokens`.
        - `gen_ai.system_instructions` and `gen_ai.input.messages`, which hold case contents, only
          with `CASEWRIGHT_TRACE_PROMPTS`.
        """
        provider, _, name = model.partition(":")
        with self._tracer.span(f"chat {name}", parent) as span, self._under_way.track_inprogress():
            span.annotate(
                {
                    "gen_ai.operation.name": "chat",
                    "gen_ai.provider.name": provider,
                    "gen_ai.request.model": name,
                    "gen_ai.request.max_tokens": question.output_tokens,
                    "gen_ai.agent.name": agent,
                }
            )
            if self._with_prompts:
                asked = [{"role": "user", "parts": [_text(question.content)]}]
                span.annotate(
                    {
                        "gen_ai.system_instructions": json.dumps([_text(question.instructions)]),
                        "gen_ai.input.messages": json.dumps(asked),
                    }
                )
            yield span

    def record(
        self,
        span: Span,
        question: Question,
        outcome: ModelReply | CallFailure,
        said: ModelAnswer | Fault,
        spent: Spent,
    ) -> None:
        """These attributes describe the call's outcome:

        - `gen_ai.response.model` and `gen_ai.response.finish_reasons`, or else `error.type`.
        - `gen_ai.usage.input_tokens` and `gen_ai.usage.output_tokens`.
        - `casewright.cost_usd`, and `casewright.estimated` if the provider did not report the
          usage.
        - `casewright.functions`, which the reply calls, and `casewright.flaw` if it cannot be used.
        - `gen_ai.output.messages`, only with `CASEWRIGHT_TRACE_PROMPTS`.
        """
        self._count(said, spent)
        span.annotate(
            {
                "gen_ai.usage.input_tokens": spent.input_tokens,
                "gen_ai.usage.output_tokens": spent.output_tokens,
                "casewright.cost_usd": float(spent.cost_usd),
                "casewright.estimated": spent.estimated,
            }
        )
        if isinstance(said, Fault):
            span.fail(said.code)
        else:
            # A name that the model has made up may quote the case.
            offered = {function.name for function in question.functions}
            called = [call.tool if call.tool in offered else "unknown" for call in said.calls]
            span.annotate({"casewright.functions": called, "casewright.flaw": said.flaw})
        if isinstance(outcome, ModelReply):
            self._annotate_reply(span, outcome, said)

    def _annotate_reply(self, span: Span, reply: ModelReply, said: ModelAnswer | Fault) -> None:
        reason = reply.finish_reason or "unknown"
        span.annotate(
            {
                "gen_ai.response.model": reply.model and clean_text(reply.model[:200]),
                "gen_ai.response.finish_reasons": [reason],
            }
        )
        if self._with_prompts:
            parts = [_text(reply.text)] if reply.text else []
            for call in said.calls if isinstance(said, ModelAnswer) else ():
                parts.append({"type": "tool_call", "name": call.tool, "arguments": call.arguments})
            message = {"role": "assistant", "parts": parts, "finish_reason": reason}
            span.annotate({"gen_ai.output.messages": json.dumps([message])})

    def _count(self, said: ModelAnswer | Fault, spent: Spent) -> None:
        # Requests name models freely, and each label is kept for good.
        model = spent.model if spent.model in self._catalog.in_settings else "other"
        outcome = said.code if isinstance(said, Fault) else "flawed" if said.flaw else "answered"
        self._calls.labels(model, outcome).inc(spent.calls)
        self._tokens.labels(model, "input").inc(spent.input_tokens)
        self._tokens.labels(model, "output").inc(spent.output_tokens)
        self._cost.labels(model).inc(float(spent.cost_usd))


def _text(content: str) -> Json:
    return {"type": "text", "content": content[:TRACED_TEXT_MAX]}
