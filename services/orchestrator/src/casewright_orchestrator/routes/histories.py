"""The route that a replay reads from."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import AwareDatetime

from casewright_contracts.values import Id
from casewright_orchestrator.replay import histories
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Reader
from casewright_runtime.http.pages import Cursor, Page, page_of
from casewright_runtime.signing import KeyRing

Ids = Annotated[list[Id] | None, Query(max_length=500)]


def routes(database: Database, key: KeyRing) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["audit"])

    @router.get("/audit/histories")
    async def list_histories(
        caller: Reader,
        run_id: Ids = None,
        case_id: Ids = None,
        since: AwareDatetime | None = None,
        cursor: Cursor = None,
    ) -> Page[histories.History]:
        """Runs with their whole, verified ledgers, oldest first. Trials need `run_id`."""
        wanted = histories.RunSelection(caller.tenant_id, run_id, case_id, since)
        found = await histories.page(database, key, wanted, cursor, histories.PAGE + 1)
        return page_of(found, histories.PAGE, lambda history: history.run_id)

    return router
