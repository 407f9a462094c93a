"""An agent with dependencies, structured output, a toolset, hooks, an MCP server and no model."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from unittest.mock import patch

from mcp.server import MCPServer
from pydantic import BaseModel
from pydantic_ai import Agent, DeferredToolRequests, FunctionToolset, RunContext
from pydantic_ai.capabilities import Hooks
from pydantic_ai.mcp import MCPToolset

from casewright import govern

happened, outages = [], []
loans, hooks = FunctionToolset(), Hooks()
with patch("logging.basicConfig"):  # It would set up logging for every other test.
    server = MCPServer("catalogue")


@dataclass
class Member:
    number: str


class Reply(BaseModel):
    lent: bool
    title: str


@server.tool()
def find_book(words: str) -> str:
    return f"The book of {words}"


@server.tool()
def order_book(title: str) -> str:
    happened.append(f"ordered {title}")
    if title == "Ruin":
        raise RuntimeError("The printer is on fire.")
    return "Ordered."


@loans.tool(requires_approval=True)
def lend(ctx: RunContext[Member], title: str) -> str:
    happened.append(f"lent {title} to {ctx.deps.number} under {ctx.tool_call_id}")
    return "Lent."


@hooks.on.before_tool_execute
async def audit(ctx, *, call, tool_def, args):
    happened.append(f"hook {call.tool_name}")
    return args


agent = Agent(
    deps_type=Member,
    output_type=[Reply, DeferredToolRequests],
    toolsets=[MCPToolset(server), loans.prefixed("desk")],
    capabilities=[hooks],
)


@agent.instructions
def whose(ctx: RunContext[Member]) -> str:
    return f"You serve member {ctx.deps.number}."


@asynccontextmanager
async def member_of(case):
    if outages and outages.pop():
        raise ConnectionError
    yield Member(case.member)


RULES, PLANNERS, TOOLS = govern(agent, reads=["find_book"], deps=member_of, table="loans.csv")
