"""Starts the agent on a case, and breaks its run off. The worker and the gateway both do that."""

import inspect
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic_ai import Agent, UsageLimits
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import Model

from casewright.governed.types import Case


class BreakOff(BaseException):
    """Ends a run early. It is no `Exception`, so that the agent's own handlers let it pass."""


@dataclass(frozen=True)
class Governed:
    agent: Agent[Any, Any]
    reads: frozenset[str]
    deps: object

    async def run(
        self,
        case: Case,
        capabilities: Sequence[AbstractCapability[Any]],
        model: Model | None,
        instructions: str = "",
    ) -> Any:
        """The agent's output, or None if a capability has broken the run off."""
        output = None
        try:
            async with AsyncExitStack() as stack:
                deps = await self._deps_for(case, stack)
                with self.agent.parallel_tool_call_execution_mode("sequential"):
                    result = await self.agent.run(
                        case.prompt,
                        model=model,
                        deps=deps,
                        instructions=instructions or None,
                        capabilities=capabilities,
                        # The run's contract has the limits, and a person can raise those.
                        usage_limits=UsageLimits(request_limit=None),
                        infer_name=False,
                    )
                output = result.output
        except* BreakOff:
            pass
        return output

    async def _deps_for(self, case: Case, stack: AsyncExitStack) -> Any:
        if not (inspect.isroutine(self.deps) or isinstance(self.deps, partial)):
            return self.deps
        made = self.deps(case)
        if isinstance(made, AbstractAsyncContextManager):
            return await stack.enter_async_context(made)
        return await made if inspect.isawaitable(made) else made
