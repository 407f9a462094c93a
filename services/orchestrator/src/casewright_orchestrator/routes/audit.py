"""Routes for checkpoints, the verdict on the revocations, and the erasure of a case's runs."""

from datetime import datetime, timedelta

from fastapi import APIRouter
from pydantic import BaseModel, Field

from casewright_contracts.values import Id
from casewright_orchestrator.admin import checkpoints, controls
from casewright_orchestrator.admin.erasure import ErasedRuns, RunEraser
from casewright_orchestrator.core.turn import NotNow
from casewright_orchestrator.storage.queries import LedgerVerdict
from casewright_runtime.bus import Bus
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Administrator, Reader
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.signing import KeyRing


class Erasure(BaseModel, extra="forbid"):
    case_id: Id


class Broken(BaseModel):
    broken: list[LedgerVerdict]


class KafkaCopy(BaseModel):
    topic: str
    until: datetime | None = Field(description="At the latest. Null if Kafka names no limit.")
    usually_until: datetime | None = Field(description="If the services keep running.")


class Copies(BaseModel):
    kafka: list[KafkaCopy] = Field(description="Empty on a stack that has no Kafka.")


def routes(database: Database, bus: Bus, remover: RunEraser, key: KeyRing) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["audit"])

    @router.post("/audit/checkpoints")
    async def make_checkpoint(
        caller: Reader, wanted: checkpoints.CheckpointRequest
    ) -> checkpoints.SignedPage:
        """One signed page of where the tenant's ledgers end. Stores nothing."""
        return await checkpoints.page(database, key, caller.tenant_id, wanted)

    @router.post("/audit/checkpoints/verdict")
    async def verify_checkpoint(caller: Reader, page: checkpoints.SignedPage) -> Broken:
        """The runs of that page which were deleted or rolled back since."""
        try:
            return Broken(broken=await checkpoints.check(database, key, caller.tenant_id, page))
        except checkpoints.UnverifiablePage as why:
            raise HttpProblem(409, "bad_checkpoint", str(why)) from None

    @router.get("/audit/controls")
    async def verify_controls(caller: Reader) -> LedgerVerdict:
        """Check the chain of revocations, and that what is in force is what it says."""
        # All tenants share this chain, so its length is not one tenant's to know.
        return (await controls.verify(database, key)).model_copy(update={"entries": 0})

    @router.post("/erasures/runs")
    async def erase_runs(caller: Administrator, erasure: Erasure) -> ErasedRuns:
        """Cancel and erase a case's runs. 409 while an effect is under way or unknown."""
        try:
            return await remover.erase(caller.tenant_id, erasure.case_id, caller.key_id)
        except NotNow as refusal:
            raise HttpProblem(409, refusal.code, f"{refusal} No run was erased.") from None

    @router.get("/erasures/copies")
    async def copies(caller: Administrator) -> Copies:
        """Until when Kafka can hold what was written before now, by the broker's own settings."""

        def after(span: timedelta | None) -> datetime | None:
            return None if span is None else now() + span

        return Copies(
            kafka=[
                KafkaCopy(topic=it.topic, until=after(it.at_most), usually_until=after(it.usually))
                for it in await bus.kept()
            ]
        )

    return router
