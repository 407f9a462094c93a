"""LangGraph with checkpoints in PostgreSQL, each written before the next step begins."""

import operator
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Annotated, TypedDict

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import END, START, StateGraph
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

from benchmarks.versus.peers import steps

# A saver makes one query at a time, so each connection gets a saver of its own.
CONNECTIONS = 8


class State(TypedDict, total=False):
    number: int
    plan_seconds: float
    proposal: steps.Json
    rows: Annotated[list[steps.Json], operator.add]


async def plan(state: State) -> State:
    return {"proposal": await steps.plan(state["number"], state["rows"], state["plan_seconds"])}


async def read(state: State) -> State:
    return {"rows": [await steps.read(state["proposal"]["key"])]}


async def _after_plan(state: State) -> str:
    return "read" if "key" in state["proposal"] else END


@asynccontextmanager
async def opened(url: str) -> AsyncIterator[Callable[[int, float], Awaitable[object]]]:
    graph = StateGraph(State).add_node(plan).add_node(read)
    graph.add_edge(START, "plan").add_edge("read", "plan")
    graph.add_conditional_edges("plan", _after_plan, ["read", END])
    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    async with AsyncConnectionPool(url, min_size=CONNECTIONS, kwargs=options, open=False) as pool:
        await AsyncPostgresSaver(pool).setup()
        copies = [graph.compile(AsyncPostgresSaver(pool)) for _ in range(CONNECTIONS)]

        async def investigate(number: int, plan_seconds: float) -> object:
            state = await copies[number % CONNECTIONS].ainvoke(
                {"number": number, "plan_seconds": plan_seconds},
                {"configurable": {"thread_id": uuid.uuid4().hex}},
                durability="sync",
            )
            return state["proposal"]["answer"]

        yield investigate
