"""Routes that show runs and their ledgers, and let a person step in."""

import asyncio
import json
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel, Field

from casewright_contracts.contract_changes import BudgetChanges
from casewright_contracts.effects import UNDER_WAY
from casewright_contracts.runs import Run, Status
from casewright_contracts.values import Id, Json
from casewright_orchestrator.core import events
from casewright_orchestrator.core.edits import EditRefused
from casewright_orchestrator.core.turn import NotNow
from casewright_orchestrator.runs.engine import Engine
from casewright_orchestrator.storage import queries
from casewright_runtime.access import Caller, Role
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage
from casewright_runtime.http.callers import Investigator, Reader, require
from casewright_runtime.http.pages import LIMIT_DEFAULT, Cursor, Limit, Page, page_of
from casewright_runtime.http.problems import HttpProblem, not_found
from casewright_runtime.signing import KeyRing

CANCEL_WAIT_SECONDS = 10


class LedgerEntry(BaseModel):
    seq: int
    at: datetime
    kind: str
    payload: Json | None
    digest: str = Field(description="Of the salted payload.")
    hash: str = Field(description="Keyed, over this entry and the hash before it.")


class Resumption(BaseModel, extra="forbid"):
    budgets: BudgetChanges | None = Field(
        default=None, description="New totals. Needs the role `admin`."
    )
    outcome: Literal["delivered", "failed"] | None = Field(
        default=None, description="Settles an `unknown` effect."
    )
    approval_id: Id | None = Field(default=None, description="Which one, if there are several.")


async def act(engine: Engine, caller: Caller, run_id: str, event: events.PersonsRequest) -> Run:
    try:
        run = await engine.act(caller.tenant_id, run_id, event)
    except NotNow as refusal:
        status = 422 if isinstance(refusal, EditRefused) else 409
        raise HttpProblem(status, refusal.code, f"{refusal} Nothing was changed.") from None
    if run is None:
        raise not_found("run", run_id)
    return run.view()


def _awaits_gateway(run: Run) -> bool:
    return any(each.status == "approved" and each.detail != UNDER_WAY for each in run.effects)


def routes(engine: Engine, database: Database, ledger_key: KeyRing) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["runs"])

    @router.get("/runs")
    async def list_runs(
        caller: Reader,
        case_id: Id | None = None,
        status: Annotated[list[Status] | None, Query()] = None,
        run_id: Annotated[list[Id] | None, Query(max_length=500)] = None,
        trial: Literal["evaluation", "shadow"] | None = None,
        cursor: Cursor = None,
        limit: Limit = LIMIT_DEFAULT,
    ) -> Page[Run]:
        """The tenant's runs, newest first.

        `status` and `run_id` may be repeated. Trials need `trial` or `run_id`.
        """
        wanted = queries.RunFilter(caller.tenant_id, run_id, case_id, status, cursor, trial=trial)
        return page_of(await queries.runs(database, wanted, limit + 1), limit, lambda r: r.run_id)

    @router.get("/runs/{run_id}")
    async def get_run(run_id: Id, caller: Reader) -> Run:
        """One run, with its result and its effects."""
        run = await queries.run(database, caller.tenant_id, run_id)
        if run is None:
            raise not_found("run", run_id)
        return run

    @router.get("/runs/{run_id}/ledger")
    async def get_ledger(
        run_id: Id,
        caller: Reader,
        cursor: Annotated[int, Query(ge=0, lt=2**31)] = 0,
        limit: Limit = LIMIT_DEFAULT,
    ) -> Page[LedgerEntry]:
        """What happened in the run, oldest first."""
        await get_run(run_id, caller)
        entries = [
            LedgerEntry(
                seq=link.seq,
                at=link.at,
                kind=link.kind,
                payload=json.loads(link.payload or "null"),
                digest=link.digest,
                hash=link.hash,
            )
            for link in await queries.links(database, run_id, cursor, limit + 1)
        ]
        return page_of(entries, limit, lambda entry: str(entry.seq))

    @router.post(
        "/runs/{run_id}/cancel",
        responses={202: {"model": Run, "description": "The gateway has yet to confirm it."}},
    )
    async def cancel(run_id: Id, caller: Investigator, response: Response) -> Run:
        """Cancel a run, and stop every effect that has not passed its point of no return.

        409 if all have passed it. 202 if the gateway has not confirmed the stop within 10 s.
        """
        run = await act(engine, caller, run_id, events.Cancelled(caller.key_id))
        with suppress(TimeoutError, Outage):
            async with asyncio.timeout(CANCEL_WAIT_SECONDS):
                while _awaits_gateway(run):
                    await asyncio.sleep(0.05)
                    run = await get_run(run_id, caller)
        if _awaits_gateway(run):
            response.status_code = 202
        elif run.status is not Status.CANCELLED:
            detail = "An approved effect was already on its way. Nothing further is sent."
            raise HttpProblem(409, "effect_commanded", detail)
        return run

    @router.post("/runs/{run_id}/resume")
    async def resume(
        run_id: Id, caller: Investigator, how: Annotated[Resumption | None, Body()] = None
    ) -> Run:
        """Go on after a retryable error, a lifted stop or a spent budget.

        `budgets` sets new totals, and also needs `admin`. `outcome` settles an `unknown` effect
        as `delivered` or `failed`.
        """
        how = how or Resumption()
        if how.outcome:
            return await act(
                engine, caller, run_id, events.Settled(caller.key_id, how.outcome, how.approval_id)
            )
        budgets = how.budgets.model_dump(exclude_none=True) if how.budgets else {}
        if budgets:
            require(caller, Role.ADMIN)
        return await act(engine, caller, run_id, events.Resumed(caller.key_id, budgets))

    @router.get("/audit/ledgers")
    async def verify_ledgers(
        caller: Reader, cursor: Cursor = None, limit: Limit = LIMIT_DEFAULT
    ) -> Page[queries.LedgerVerdict]:
        """Check the hash chain of each of the tenant's runs. `fault` names what is broken."""
        verdicts = await queries.verify_ledgers(
            database, ledger_key, caller.tenant_id, cursor, limit + 1
        )
        return page_of(verdicts, limit, lambda verdict: verdict.run_id)

    return router
