"""Routes for the people who handle runs: their queues, an overview, and what they can do."""

from datetime import timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, BeforeValidator, Field

from casewright_contracts.run_counts import Tally
from casewright_contracts.runs import EffectView, Run
from casewright_contracts.values import Id, clean
from casewright_orchestrator.core import events
from casewright_orchestrator.routes.runs import act
from casewright_orchestrator.runs.engine import Engine
from casewright_orchestrator.storage import queries
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Approver, Investigator, Reader
from casewright_runtime.http.pages import LIMIT_DEFAULT, Cursor, Limit, Page, page_of

Text = Annotated[str, BeforeValidator(clean)]


class Edit(BaseModel, extra="forbid"):
    approval_id: Id
    digest: str = Field(description="Of the action as the editor saw it.")
    subject: Text
    body: Text


class Settling(BaseModel, extra="forbid", str_strip_whitespace=True):
    note: Text = Field(min_length=1, max_length=2000, description="What was done about it.")


def routes(engine: Engine, database: Database) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["handling"])

    @router.post("/runs/{run_id}/edits")
    async def edit(run_id: Id, caller: Approver, edit: Edit) -> EffectView:
        """Replace a waiting mail's words. The answer is the new action, which waits in its place.

        422 `edit_refused` gives the gate's reason.
        """
        event = events.Edited(caller.key_id, **edit.model_dump())
        run = await act(engine, caller, run_id, event)
        return next(each for each in run.effects if each.replaces == edit.approval_id)

    @router.post("/runs/{run_id}/send")
    async def put_forward(run_id: Id, caller: Investigator) -> Run:
        """Put a finished draft forward for approval."""
        return await act(engine, caller, run_id, events.PutForward(caller.key_id))

    @router.post("/runs/{run_id}/settle")
    async def settle(run_id: Id, caller: Investigator, settling: Settling) -> Run:
        """Record how a person dealt with an escalated run or an unsent draft. Its status stays."""
        return await act(engine, caller, run_id, events.DealtWith(caller.key_id, settling.note))

    @router.get("/attention")
    async def attention(
        caller: Reader,
        kind: Literal["escalated", "unknown"] = "escalated",
        cursor: Cursor = None,
        limit: Limit = LIMIT_DEFAULT,
    ) -> Page[Run]:
        """The runs that need a person, newest first. An open item keeps its run here.

        `kind` is `escalated`, the default, or `unknown`.
        """
        wanted = queries.RunFilter(caller.tenant_id, before=cursor, attention=kind)
        return page_of(await queries.runs(database, wanted, limit + 1), limit, lambda r: r.run_id)

    @router.get("/tally")
    async def tally(caller: Reader, days: Annotated[int, Query(ge=1, le=366)] = 30) -> Tally:
        """Runs, their cost, decisions and statuses in the last `days` (30; at most 366)."""
        today = now().replace(hour=0, minute=0, second=0, microsecond=0)
        return await queries.tally(database, caller.tenant_id, today - timedelta(days=days - 1))

    return router
