"""What the services share of retention: its route, its job, and its entries in the change log."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from fastapi import APIRouter
from pydantic import BaseModel, Field

from casewright_contracts.values import Id
from casewright_runtime.changes import ChangeLog
from casewright_runtime.clock import now
from casewright_runtime.database import Transaction
from casewright_runtime.http.callers import Administrator
from casewright_runtime.loops import Loop
from casewright_runtime.service import Job
from casewright_runtime.settings import RETENTION_DAYS_MAX

EVERY_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Sweep:
    """One page of the work, for one tenant or for all."""

    tenant_id: str | None
    before: datetime
    by: str
    after: str = ""

    async def record(
        self, transaction: Transaction, log: ChangeLog, what: str, tenants: Iterable[str]
    ) -> None:
        """`tenants` has the tenant of each thing that was retired."""
        for tenant_id, count in sorted(Counter(tenants).items()):
            detail = {"retired": count, "before": self.before}
            await log.append(transaction, tenant_id, "retention", what, self.by, detail)


class Swept(BaseModel):
    retired: int
    next: str | None = Field(description="Pass it as `cursor` to go on. Null at the end.")


class Retirement(BaseModel, extra="forbid"):
    days: int = Field(ge=0, le=RETENTION_DAYS_MAX, description="What ended since then stays.")
    cursor: Id | None = None


Retire = Callable[[Sweep], Awaitable[Swept]]


def retention_routes(what: str, retire: Retire) -> APIRouter:
    router = APIRouter(tags=["retention"])

    @router.post(f"/v1/retention/{what}")
    async def retire_some(caller: Administrator, asked: Retirement) -> Swept:
        """Shrink what ended more than `days` ago to tombstones, a page at a time."""
        before = now() - timedelta(days=asked.days)
        return await retire(Sweep(caller.tenant_id, before, caller.key_id, asked.cursor or ""))

    return router


def retention_jobs(days: int | None, retire: Retire) -> list[Job]:
    """With `CASEWRIGHT_RETENTION_DAYS`, each service cleans up at its start and every six hours."""
    if days is None:
        return []

    async def sweep_all() -> bool:
        sweep = Sweep(None, now() - timedelta(days=days), "CASEWRIGHT_RETENTION_DAYS")
        while after := (await retire(sweep)).next:
            sweep = replace(sweep, after=after)
        return False

    return [Loop("retention", sweep_all, EVERY_SECONDS).run]
