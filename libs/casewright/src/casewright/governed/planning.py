"""The worker replays the agent over what its run has observed, up to the first new call.

No tool is called there: the worker connects to MCP servers only to list their tools, and hooks
around a tool run with it in the gateway. If a worker dies during a model call, the call is made
again after `model_seconds`, and both are charged.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

from pydantic_ai import DeferredToolRequests, DeferredToolResults, RunContext, ToolFailed
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import AgentRunError, UserError
from pydantic_ai.messages import ModelMessage, ModelMessagesTypeAdapter, ModelResponse, ToolCallPart
from pydantic_ai.models import CompletedStreamedResponse, Model, ModelRequestParameters
from pydantic_ai.models.test import TestModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json

from casewright.governed import prompts, results, startup_checks
from casewright.governed.runner import BreakOff, Governed
from casewright.governed.types import Case, Returned
from casewright_contracts.messages import RequestPlan
from casewright_contracts.models import ASK_MODEL, AgentPrompt, Conversation, ModelAnswer
from casewright_contracts.observations import Observation, ToolCall
from casewright_contracts.observed import NotAsked, Observed
from casewright_contracts.proposals import Conclude, Escalate, Proposal, Read, Write
from casewright_contracts.values import clean

BY = "agent"
_NO_ANSWER = "The call was carried out. Its answer was not kept."


async def plan(governed: Governed, request: RequestPlan) -> Proposal:
    replay = _Replay(governed, request)
    case = replay.observed.case(Case)
    try:
        output = await governed.run(
            case, [_Tools(replay), _Models(replay)], replay.stand_in, request.contract.instructions
        )
    except (AgentRunError, UserError) as error:
        # Any other error may pass, as an MCP server's outage does, so the plan is tried again.
        return Escalate(by=BY, reason=f"The agent failed: {error.message}")
    if isinstance(replay.wanted, AgentPrompt):
        raise NotAsked(replay.wanted)
    if replay.wanted:
        return replay.wanted
    answer = results.answer(output, replay.observed, governed.reads)
    return Conclude(by=BY, result=answer.model_dump(mode="json"))


class _Replay:
    def __init__(self, governed: Governed, request: RequestPlan) -> None:
        self.observed = Observed(request.observations)
        self.wanted: Proposal | AgentPrompt | None = None
        self._governed = governed
        self._tokens_max = request.contract.budgets.context_tokens
        self._seen = {(each.call.slot, each.call.tool): each for each in self.observed.all}
        self._answers = [e.output for e in self.observed.all if e.call.tool == ASK_MODEL]
        self._asked = 0
        self._slots: dict[str, str] = {}
        agent = governed.agent
        brings_model = isinstance(agent.model, Model) or agent.root_capability.get_model()
        self.stand_in = None if brings_model else TestModel()
        """For a model that the agent only names, or leaves to the worker. It is never asked."""

    def want(self, wanted: Proposal | AgentPrompt) -> NoReturn:
        self.wanted = self.wanted or wanted
        raise BreakOff

    def give_up(self, reason: str) -> NoReturn:
        self.want(Escalate(by=BY, reason=reason))

    def respond(
        self,
        model: Model,
        messages: list[ModelMessage],
        settings: ModelSettings | None,
        parameters: ModelRequestParameters,
    ) -> ModelResponse:
        for tool in filter(startup_checks.acts_at_the_provider, parameters.native_tools):
            self.give_up(f"The provider would run the tool '{tool.kind}', which is not governed.")
        self._asked += 1
        if self._asked > len(self._answers):
            models = prompts.models_of(
                self._governed.agent.model if model is self.stand_in else model
            )
            conversation = Conversation(list(messages), settings, parameters, models)
            prompt = prompts.in_words(f"request {self._asked}", conversation)
            if len(prompt.instructions + prompt.content) > 4 * self._tokens_max:
                self.give_up("The conversation has outgrown the contract's `context_tokens`.")
            self.want(prompt)
        answer = ModelAnswer.model_validate(self._answers[self._asked - 1])
        if answer.response is None:
            self.give_up(f"The model's reply is of no use. {answer.flaw}")
        (response,) = ModelMessagesTypeAdapter.validate_json(to_json([answer.response]))
        assert isinstance(response, ModelResponse)
        return replace(response, parts=[self._placed(*each) for each in enumerate(response.parts)])

    def _placed(self, index: int, part: Any) -> Any:
        """A call is known by its place. Some servers give every call the same id."""
        if isinstance(part, ToolCallPart):
            while not part.tool_call_id or part.tool_call_id in self._slots:
                part = replace(part, tool_call_id=f"call_{self._asked}_{index}_{part.tool_call_id}")
            self._slots[part.tool_call_id] = f"{self._asked}.{index}"
        return part

    def _call_of(self, part: ToolCallPart) -> ToolCall:
        slot = self._slots.setdefault(part.tool_call_id, f"{self._asked}.+{len(self._slots)}")
        return ToolCall(tool=part.tool_name, arguments=clean(part.args_as_dict()), slot=slot)

    def outcome_of(self, part: ToolCallPart) -> Observation | None:
        return self._seen.get((self._call_of(part).slot, part.tool_name))

    def call(self, part: ToolCallPart, tool: ToolDefinition, *, needs_approval: bool) -> object:
        if seen := self.outcome_of(part):
            if seen.error:
                raise ToolFailed(seen.error.message)
            return Returned.model_validate(seen.output).restored() if seen.output else _NO_ANSWER
        if self._asked < len(self._answers):
            # The agent's own checks stopped it at the time, and the model has gone on since.
            raise ToolFailed("This call was not made.")
        call = self._call_of(part)
        if call.tool in self._governed.reads and not needs_approval:
            self.want(Read(by=BY, calls=(call,)))
        # The reviewer approves the defaults too, so a later change of them alters nothing.
        known = tool.parameters_json_schema.get("properties", {}).items()
        defaults = {
            name: of["default"]
            for name, of in known
            if isinstance(of, dict) and of.get("default") is not None
        }
        whole = call.model_copy(update={"arguments": clean(defaults) | call.arguments})
        return self.want(Write(by=BY, call=whole))


@dataclass
class _Tools(AbstractCapability[Any]):
    """Outermost, so that the agent's own hooks around a tool run with it, once, in the gateway."""

    replay: _Replay

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost")

    async def wrap_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, args: Any, handler: Any, **_: Any
    ) -> Any:
        # A check such as "not refunded yet" would fail now for the very reason that it was made.
        return call.args_as_dict() if self.replay.outcome_of(call) else await handler(args)

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, **_: Any
    ) -> Any:
        return self.replay.call(call, tool_def, needs_approval=ctx.tool_call_approved)


@dataclass
class _Models(AbstractCapability[Any]):
    """Innermost, so that it meets whichever model the agent's own hooks have chosen."""

    replay: _Replay

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    def get_wrapper_model(self, model: Model) -> Model:
        return _Recorded(model, self.replay)

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults:
        """A call that asks for approval goes on to `_Tools`, which puts it to a person."""
        for call in requests.calls:
            self.replay.give_up(f"The tool '{call.tool_name}' runs outside, so it is not governed.")
        return requests.build_results(approve_all=True)


class _Recorded(WrapperModel):
    def __init__(self, wrapped: Model, replay: _Replay) -> None:
        super().__init__(wrapped)
        self._replay = replay

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        return None

    def prepare_messages(self, messages: list[ModelMessage], *_: Any, **__: Any) -> Any:
        """Left to the model that the worker chooses."""
        return messages

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        return self._replay.respond(
            self.wrapped, messages, model_settings, model_request_parameters
        )

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncIterator[CompletedStreamedResponse]:
        response = await self.request(messages, model_settings, model_request_parameters)
        yield CompletedStreamedResponse(
            response, model_request_parameters=model_request_parameters, replay_events=True
        )

    async def compact_messages(self, *_: Any, **__: Any) -> NoReturn:
        self._replay.give_up("Compacting the history is a model call that is not governed.")
