"""Routes for an examiner of one run's ledger."""

from typing import Annotated

from fastapi import APIRouter, Query

from casewright_contracts.proofs import ExactEntry
from casewright_contracts.values import Id
from casewright_orchestrator.storage import queries
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Reader
from casewright_runtime.http.pages import LIMIT_DEFAULT, Limit, Page, page_of
from casewright_runtime.http.problems import not_found
from casewright_runtime.signing import KeyRing


def routes(database: Database, ledger_key: KeyRing) -> APIRouter:
    router = APIRouter(prefix="/v1/runs/{run_id}/ledger", tags=["runs"])

    @router.get("/exact")
    async def get_exact_ledger(
        run_id: Id,
        caller: Reader,
        cursor: Annotated[int, Query(ge=0, lt=2**31)] = 0,
        limit: Limit = LIMIT_DEFAULT,
    ) -> Page[ExactEntry]:
        """The ledger with its salts and exact payloads, so that each digest can be checked."""
        if await queries.tenant_of(database, run_id) != caller.tenant_id:
            raise not_found("run", run_id)
        entries = [
            ExactEntry(
                **{name: getattr(link, name) for name in ExactEntry.model_fields.keys() - {"salt"}},
                salt=link.salt.hex() if link.salt else None,
            )
            for link in await queries.links(database, run_id, cursor, limit + 1)
        ]
        return page_of(entries, limit, lambda entry: str(entry.seq))

    @router.get("/verdict")
    async def verify_ledger(run_id: Id, caller: Reader) -> queries.LedgerVerdict:
        """Check this run's hash chain. `fault` names what is broken."""
        found = await queries.verify_ledgers(
            database, ledger_key, caller.tenant_id, None, 1, only=run_id
        )
        if not found:
            raise not_found("run", run_id)
        return found[0]

    return router
