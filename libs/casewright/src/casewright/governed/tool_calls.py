"""The gateway's part: makes one call of one of the agent's tools.

The agent is started, so that its toolsets, dependencies and hooks are as in any run. In place of
its first request to a model the call is made, and the run is broken off.
"""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from mcp import MCPError
from pydantic import ValidationError
from pydantic_ai import ModelRetry, RunContext, ToolFailed
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import ApprovalRequired
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.messages import ToolCallPart
from pydantic_ai.models.test import TestModel
from pydantic_ai.tool_manager import ToolManager

from casewright.governed.runner import BreakOff, Governed
from casewright.governed.types import Arguments, Case, Returned
from casewright_contracts.errors import describe
from casewright_contracts.observations import ToolCall
from casewright_contracts.tools import CASE, Reading, Record, Scope, Written
from casewright_contracts.values import canonical

WRITE_SECONDS_MAX = 600

_NO_ANSWER = (TimeoutError, ConnectionError, MCPError)
_CHECK = "It may have done part of its work, and is not called again."

log = logging.getLogger("casewright.gateway")


async def read(
    governed: Governed, tool: str, scope: Scope, arguments: Arguments
) -> Reading[Returned]:
    case = await scope.get(CASE, scope.case_id)
    if case is None:
        return Reading(Returned(failure="The case is gone."))
    part = ToolCallPart(tool, canonical(arguments.root))

    async def call(tools: ToolManager[Any]) -> Returned:
        try:
            checked = await tools.validate_tool_call(part, wrap_validation_errors=False)
            return Returned.of(await tools.execute_tool_call(checked, wrap_validation_errors=False))
        except ApprovalRequired:
            return Returned(failure=f"{tool} asks for approval, so it cannot be one of the reads.")
        except (ModelRetry, ToolFailed, ValidationError) as error:
            return _objection(error)

    return Reading(await _with_tools(governed, case, call))


async def write(
    governed: Governed,
    case: Record,
    wanted: ToolCall,
    approval_id: str,
    commit: Callable[[], Awaitable[None]],
) -> Written:
    part = ToolCallPart(wanted.tool, canonical(wanted.arguments), approval_id)

    async def call(tools: ToolManager[Any]) -> Written:
        try:
            checked = await tools.validate_tool_call(
                part, approved=True, wrap_validation_errors=False
            )
        except (ModelRetry, ToolFailed, ValidationError) as error:
            detail = "The tool is not on offer now, or refuses these arguments. Nothing was done."
            return Written("failed", detail, _objection(error).model_dump())
        await commit()
        try:
            result = await tools.execute_tool_call(checked, wrap_validation_errors=False)
        except Exception as error:
            return _after_error(error, approval_id)
        try:
            return Written("delivered", "The tool has answered.", Returned.of(result).model_dump())
        except ValueError:
            return Written("delivered", "The tool has answered, with a value that is not JSON.")

    async with asyncio.timeout(WRITE_SECONDS_MAX):
        written: Written = await _with_tools(governed, case, call)
    return written


def _after_error(error: Exception, approval_id: str) -> Written:
    """Only the tool itself can say that it has failed. The library words a time-out as it would."""
    silence = next((each for each in _causes(error) if isinstance(each, _NO_ANSWER)), None)
    if isinstance(error, ModelRetry | ToolFailed) and not silence:
        # An MCP server reports a crash half-way just as it does a refusal.
        frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
        if any(isinstance(each.f_locals.get("self"), MCPToolset) for each in frames):
            told = Returned(failure=f"{error.message} {_CHECK}", in_doubt=True).model_dump()
            return Written("unknown", f"The MCP server has reported an error. {_CHECK}", told)
        return Written("failed", "The tool has reported an error.", _objection(error).model_dump())
    name, place = type(silence or error).__name__, traceback.extract_tb(error.__traceback__)[-1]
    log.error("effect %s: %s at %s:%s", approval_id, name, place.filename, place.lineno)
    return Written("unknown", f"The tool raised {name}. {_CHECK}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        for each in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            yield from _causes(each)
        error = error.__context__


def _objection(error: ModelRetry | ToolFailed | ValidationError) -> Returned:
    if isinstance(error, ToolFailed):
        return Returned(failure=error.message)
    return Returned(retry=error.message if isinstance(error, ModelRetry) else describe(error))


@dataclass
class _InPlaceOfTheModel(AbstractCapability[Any]):
    work: Callable[[ToolManager[Any]], Awaitable[object]]
    outcome: asyncio.Future[Any]

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost")

    async def wrap_model_request(self, ctx: RunContext[Any], **_: Any) -> NoReturn:
        assert ctx.tool_manager
        try:
            self.outcome.set_result(await self.work(ctx.tool_manager))
        except Exception as error:
            # Past the agent's own handlers, which might try again.
            self.outcome.set_exception(error)
        raise BreakOff


async def _with_tools(
    governed: Governed, case: Record, work: Callable[[ToolManager[Any]], Awaitable[object]]
) -> Any:
    outcome: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
    try:
        capability = _InPlaceOfTheModel(work, outcome)
        await governed.run(Case.model_validate(case.body), [capability], TestModel())
    except Exception:
        # A toolset that fails as it closes does not undo the call.
        if not outcome.done():
            raise
    return outcome.result()
