"""DBOS: an async workflow, started directly, with no queue."""

import os
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from dbos import DBOS, SetWorkflowID

from benchmarks.versus.peers import steps

_plan = DBOS.step()(steps.plan)
_read = DBOS.step()(steps.read)


@DBOS.workflow()
async def _investigation(number: int, plan_seconds: float) -> object:
    rows: list[steps.Json] = []
    while "key" in (proposal := await _plan(number, rows, plan_seconds)):
        rows.append(await _read(proposal["key"]))
    return proposal["answer"]


async def _investigate(number: int, plan_seconds: float) -> object:
    with SetWorkflowID(uuid.uuid4().hex):
        return await _investigation(number, plan_seconds)


@asynccontextmanager
async def opened(url: str) -> AsyncIterator[Callable[[int, float], Awaitable[object]]]:
    DBOS(
        config={
            "name": "versus",
            "system_database_url": url,
            "executor_id": str(os.getpid()),
            # Its database calls run on these. More threads only contend for the interpreter.
            "max_executor_threads": 4,
            "enable_otlp": False,
            "log_level": "WARNING",
        }
    )
    DBOS.launch()
    try:
        yield _investigate
    finally:
        DBOS.destroy()
