"""Makes the one call that a grant allows, and accounts for it."""

import asyncio
import logging
from dataclasses import replace
from decimal import Decimal

from casewright_contracts.messages import RequestPlan
from casewright_contracts.models import RATE_LIMITED, Grant, ModelAnswer, Spent
from casewright_contracts.observations import Fault
from casewright_runtime.clock import now
from casewright_worker.models import failures
from casewright_worker.models.failures import CallFailure
from casewright_worker.models.model import Exchange, Model
from casewright_worker.models.questions import Question, most_tokens
from casewright_worker.models.replies import ModelReply, answer_from
from casewright_worker.models.telemetry import Telemetry

REPORT_SECONDS = 1.0
"""A call ends this long before `not_after`, so that its answer arrives while the step is open."""

FAIR_SECONDS = 5.0
"""A time-out sooner than this says more about one run's contract than about the model."""

WAITING_SHARE = 1 / 4
"""Of a call's time, for the provider's limit. After that the orchestrator does the waiting."""

WINDOWS = (2048, 4096, 8192, 16_384, 32_768)
WINDOW_SLACK = 8

CALL_SECONDS_MIN = 0.1
STOP_SECONDS = 2.0

log = logging.getLogger("casewright.worker")


class ModelCaller:
    """Before a call, its greatest cost is reserved: a high estimate of the prompt, plus the longest
    reply. The call is one HTTP request with no retry or redirect, and ends within the contract's
    `model_seconds`.

    What was spent then replaces the reservation, even if it is more. A reply without credible usage
    is charged its reservation, and marked `estimated`. If the worker dies, the reservation stands.
    """

    def __init__(self, telemetry: Telemetry) -> None:
        self._telemetry = telemetry
        self._deadlines: set[asyncio.Timeout] = set()
        self._stopping = False

    def stop(self) -> None:
        """Begin no more calls, and end those under way soon. They still report their cost."""
        self._stopping = True
        soon = asyncio.get_running_loop().time() + STOP_SECONDS
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(min(soon, deadline.when() or soon))

    async def call(
        self, model: Model, question: Question, request: RequestPlan, grant: Grant, parent: str
    ) -> tuple[ModelAnswer | Fault, Spent]:
        began = now()
        has_room = await model.pace.room(
            (request.not_after - now()).total_seconds() * WAITING_SHARE
        )
        waited = {"waited_seconds": round(max(0, (now() - began).total_seconds()), 1)}
        if not has_room:
            held = replace(failures.RATE_LIMITED, retry_after_seconds=model.pace.pause_left)
            return held.fault(model.name), Spent(model=model.name, calls=0).model_copy(
                update=waited
            )
        with self._telemetry.chat(model.name, question, request.agent, parent) as span:
            with model.pace.calling():
                outcome = await self._exchange(model, question, request)
            spent = _spent(model, question, grant, outcome)
            _learn(model, outcome)
            said = _said(model, question, request, outcome)
            self._telemetry.record(span, question, outcome, said, spent)
        if isinstance(said, Fault):
            words = outcome.words(model.name) if isinstance(outcome, CallFailure) else said.message
            log.warning("%s failed in run %s: %s", model.name, request.run_id, words)
            if said.code == RATE_LIMITED:
                spent = spent.model_copy(update={"calls": 0})
        return said, spent.model_copy(update=waited)

    async def _exchange(
        self, model: Model, question: Question, request: RequestPlan
    ) -> ModelReply | CallFailure:
        left = (request.not_after - now()).total_seconds()
        seconds = left - min(REPORT_SECONDS, left / 4)
        if self._stopping:
            return replace(failures.STOPPING, sent=False)
        if seconds < CALL_SECONDS_MIN:
            return failures.TOO_LATE
        exchange, deadline = Exchange(), asyncio.timeout(seconds)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                return await model.send(question, exchange)
        except TimeoutError:
            timeout = replace(failures.TIMEOUT, of_service=seconds >= FAIR_SECONDS)
            failure = failures.STOPPING if self._stopping else timeout
            return replace(failure, sent=exchange.requests > 0)
        finally:
            self._deadlines.discard(deadline)


def _spent(
    model: Model, question: Question, grant: Grant, outcome: ModelReply | CallFailure
) -> Spent:
    """A call that was sent is charged its reservation after `timeout`, `invalid_response`,
    `worker_stopped` or a broken connection. A refusal or a cut prompt is charged its usage. Other
    failures cost nothing."""
    if isinstance(outcome, CallFailure):
        unknown = outcome.sent and outcome.may_be_billed
        cost = grant.cost_usd if unknown else Decimal(0)
        return Spent(model=model.name, calls=int(outcome.sent), cost_usd=cost, estimated=unknown)
    tokens = outcome.tokens
    return Spent(
        model=model.name,
        calls=1,
        cost_usd=model.price(tokens) if tokens else grant.cost_usd,
        input_tokens=tokens.input if tokens else question.input_tokens,
        output_tokens=tokens.output if tokens else _output_estimate(outcome, question),
        estimated=tokens is None,
    )


def _output_estimate(reply: ModelReply, question: Question) -> int:
    if reply.too_large:
        return question.output_tokens
    return min(question.output_tokens, most_tokens(f"{reply.text}{reply.calls}"))


def _learn(model: Model, outcome: ModelReply | CallFailure) -> None:
    """`connection`, `server_error`, `invalid_response` and a `timeout` of 5 s or more count toward
    the circuit breaker. By default, it leaves a model alone for 30 s after five failures in a
    row."""
    if isinstance(outcome, ModelReply):
        model.breaker.succeeded()
        model.pace.answered()
    elif outcome.of_service:
        model.breaker.failed()
    elif outcome.sent and not outcome.may_be_billed:
        # The server has refused this request, so it is up.
        model.breaker.succeeded()
        model.lacks |= failures.LESSONS & {outcome.code}
        if outcome.code == RATE_LIMITED:
            model.pace.refused(outcome.retry_after_seconds)


def _said(
    model: Model, question: Question, request: RequestPlan, outcome: ModelReply | CallFailure
) -> ModelAnswer | Fault:
    if isinstance(outcome, ModelReply):
        if outcome.finish_reason == "content_filter":
            return failures.REFUSED.fault(model.name)
        if model.may_cut_prompts and _was_cut(question, outcome):
            return failures.PROMPT_CUT.fault(model.name)
        return answer_from(model.name, outcome, question)
    if outcome.code == RATE_LIMITED:
        outcome = replace(outcome, retryable=not model.pace.is_hopeless)
    elif (outcome.retry_after_seconds or 0) > request.contract.budgets.wall_clock_seconds / 2:
        # Waiting that long would leave the fallback no time.
        outcome = replace(outcome, retryable=False)
    return outcome.fault(model.name)


def _was_cut(question: Question, reply: ModelReply) -> bool:
    """Ollama cuts a prompt to its context window without saying so. If a server of your own reports
    a full window of 2,048 to 32,768 tokens (a power of two) for a longer prompt, the reply is
    discarded as `context_window`. A cut to any other size goes unnoticed."""
    read = reply.tokens.input if reply.tokens else 0
    is_full = any(abs(read - window) <= WINDOW_SLACK for window in WINDOWS)
    return is_full and read < question.fewest_input_tokens
