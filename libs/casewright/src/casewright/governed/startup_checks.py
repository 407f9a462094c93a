"""Finds at start, by name, what of an agent would get round the gate or the budget."""

import inspect
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from typing import Any

from pydantic_ai import Agent, NativeOutput, PromptedOutput, TextOutput, Tool, ToolOutput
from pydantic_ai import capabilities as known
from pydantic_ai.agent import AbstractAgent
from pydantic_ai.durable_exec import BaseDurabilityCapability
from pydantic_ai.toolsets import (
    AbstractToolset,
    CombinedToolset,
    DeferredLoadingToolset,
    ExternalToolset,
    FunctionToolset,
    PrefixedToolset,
    RenamedToolset,
    WrapperToolset,
)

from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import OPEN_CASE

_CALLS_A_MODEL = "calls a model by itself, which would not be counted. Remove it"
_LOADS_LATER = "is loaded on demand, and the gateway would not find it. Drop `defer_loading`"
_CAPABILITIES: dict[type, str] = {
    known.BatchModelRequests: _CALLS_A_MODEL,
    known.NativeCompaction: _CALLS_A_MODEL,
    known.FileUnderstanding: _CALLS_A_MODEL,
    known.ImageGeneration: _CALLS_A_MODEL,
    known.XSearch: _CALLS_A_MODEL,
    known.ModelFallback: "would never see a model fail. Give the agent a `FallbackModel`",
    BaseDurabilityCapability: "replays runs, as casewright does. Remove it",
}

Named = dict[str, Tool[Any] | None]
"""Tools by name. The empty name stands for those that only a run can list, as an MCP server's."""


class Ungovernable(ValueError):
    """The message names each part of the agent that cannot be governed, and what to do.

    These are refused:

    - Tools that the provider runs, and an `ExternalToolset`. They would not pass the gate.
    - An output function. It would run with no approval.
    - Batching, native compaction, image generation, and a tool or history processor that runs
      another agent. Their model calls would not be counted. Such an agent is found only if the
      function itself names it.
    - `defer_loading`, `ModelFallback` and durable execution. They cannot work with the replay.
    - A name in `reads` that is no tool or that requires approval, and a `deps_type` with no `deps`.
    """


def check(agent: Agent[Any, Any], reads: Collection[str], deps: object) -> None:
    if not isinstance(agent, Agent):
        raise Ungovernable(f"govern() takes a pydantic_ai.Agent, not {type(agent).__name__}.")
    if isinstance(reads, str):
        raise Ungovernable(f"`reads` is a list of names. Write reads=[{reads!r}].")
    faults = [
        *_in_capabilities(agent),
        *(fault for toolset in agent.toolsets for fault in _in_toolset(toolset)),
        *_in_tools(tools_of(agent), reads),
        *_in_output(agent.output_type),
    ]
    needed = agent.deps_type
    if deps is None and inspect.isclass(needed) and needed not in (object, type(None), Any):
        faults.append(f"It needs dependencies of the type {needed.__name__}. Give `deps`")
    if faults:
        listed = "".join(f"\n- {fault}." for fault in dict.fromkeys(faults))
        raise Ungovernable(f"This agent cannot be governed:{listed}")


def acts_at_the_provider(native_tool: object) -> bool:
    """Every agent has the tool search, which only finds tools."""
    return getattr(native_tool, "kind", None) != "tool_search"


def tools_of(agent: Agent[Any, Any]) -> Named:
    return _named(CombinedToolset(agent.toolsets))


def _named(toolset: AbstractToolset[Any]) -> Named:
    match toolset:
        case FunctionToolset():
            return dict(toolset.tools)
        case CombinedToolset():
            return {name: tool for each in toolset.toolsets for name, tool in _named(each).items()}
        case PrefixedToolset():
            return {n and f"{toolset.prefix}_{n}": t for n, t in _named(toolset.wrapped).items()}
        case RenamedToolset():
            new = {old: name for name, old in toolset.name_map.items()}
            return {new.get(name, name): tool for name, tool in _named(toolset.wrapped).items()}
        case WrapperToolset():
            return _named(toolset.wrapped)
    return {"": None}


def _in_capabilities(agent: Agent[Any, Any]) -> Iterator[str]:
    found: list[Any] = []
    agent.root_capability.apply(found.append)
    for capability in found:
        name = f"The capability {type(capability).__name__}"
        for kind, why in _CAPABILITIES.items():
            if isinstance(capability, kind):
                yield f"{name} {why}"
        if capability.defer_loading:
            yield f"{name} {_LOADS_LATER}"
        if any(map(_uses_an_agent, vars(capability).values())):
            yield f"{name} {_CALLS_A_MODEL}"
        for tool in filter(acts_at_the_provider, capability.get_native_tools()):
            what = f"{type(tool).__name__} ({tool.kind})" if hasattr(tool, "kind") else "a tool"
            yield f"{name} has the provider run {what}, past the gate. Use a tool of your own"


def _in_toolset(toolset: AbstractToolset[Any]) -> Iterator[str]:
    if isinstance(toolset, ExternalToolset):
        names = ", ".join(tool.name for tool in toolset.tool_defs)
        yield f"The ExternalToolset ({names}) runs outside the gateway. Make its tools functions"
    if isinstance(toolset, DeferredLoadingToolset):
        yield f"The toolset {toolset.label} {_LOADS_LATER}"
    if isinstance(toolset, WrapperToolset):
        yield from _in_toolset(toolset.wrapped)
    for each in toolset.toolsets if isinstance(toolset, CombinedToolset) else ():
        yield from _in_toolset(each)


def _in_tools(tools: Named, reads: Collection[str]) -> Iterator[str]:
    for name in reads:
        if not name or (name not in tools and "" not in tools):
            meant = get_close_matches(name, tools, n=1)
            hint = f"Did you mean '{meant[0]}'? " if meant else ""
            yield f"`reads` names '{name}', which is no tool. {hint}It has: {', '.join(tools)}"
    for name in {*tools, *reads} & {OPEN_CASE, ASK_MODEL}:
        yield f"The tool '{name}' has a name that casewright uses. Rename it"
    for name, tool in tools.items():
        if tool and tool.defer_loading:
            yield f"The tool '{name}' {_LOADS_LATER}"
        if tool and tool.requires_approval and name in reads:
            yield f"The tool '{name}' requires approval. Take it out of `reads`"
        if tool and _uses_an_agent(tool.function):
            yield f"The tool '{name}' runs another agent, whose calls would not be governed"


def _in_output(spec: object) -> Iterator[str]:
    match spec:
        case list() | tuple():
            for each in spec:
                yield from _in_output(each)
        case ToolOutput():
            yield from _in_output(spec.output)
        case NativeOutput() | PromptedOutput():
            yield from _in_output(spec.outputs)
        case TextOutput():
            yield from _in_output(spec.output_function)
        case _ if inspect.isroutine(spec) or isinstance(spec, partial):
            name = getattr(spec, "__name__", "partial")
            yield f"The output function '{name}' would run with no approval. Make it a tool"


def _uses_an_agent(function: object) -> bool:
    """As far as its own code shows: it names an agent, and runs something."""
    if not inspect.isfunction(function) or {"run", "run_sync", "run_stream", "iter"}.isdisjoint(
        function.__code__.co_names
    ):
        return False
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # Not bound yet.
            named.append(cell.cell_contents)
    return any(isinstance(each, AbstractAgent) or each is Agent for each in named)
