"""Routes that start a planner's rollout, move it between stages, and review its samples."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from fastapi import APIRouter

from casewright_contracts.contract import Mode
from casewright_contracts.rollouts import (
    STAGES,
    DecisionRecord,
    PackChoice,
    PackChoices,
    Rollout,
    RolloutView,
    RolloutViews,
)
from casewright_contracts.rules import Rules
from casewright_contracts.standing_approvals import STANDING, StandingApproval
from casewright_contracts.values import Id
from casewright_orchestrator.rollouts import evidence, gates, rollout_store
from casewright_orchestrator.rollouts.rollout_store import StoredRollout
from casewright_orchestrator.routes.rollout_bodies import (
    Demotion,
    Ended,
    NewGates,
    NewRollout,
    Promotion,
    Review,
    Signed,
)
from casewright_runtime.access import Caller
from casewright_runtime.clock import new_id, now
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Administrator, Approver, Reader
from casewright_runtime.http.problems import HttpProblem

_NAMES = "SELECT name FROM rollouts WHERE tenant_id = :tenant ORDER BY name"
_START = """
    INSERT INTO rollouts VALUES (:tenant, :name, :state, :gates) ON CONFLICT DO NOTHING RETURNING 1
"""
_END = "DELETE FROM rollouts WHERE tenant_id = :tenant AND name = :name"
_SET_RECORD = """
    INSERT INTO rollout_records VALUES (:tenant, :name, :record)
    ON CONFLICT (tenant_id, name) DO UPDATE SET record = excluded.record
"""
_SAMPLE = """
    SELECT run_id, case_id, verdict FROM rollout_samples
    WHERE approval_id = :id AND tenant_id = :tenant AND rollout = :name
"""
_REVIEWED = "UPDATE rollout_samples SET verdict = :verdict WHERE approval_id = :id"

Packs = Mapping[str, Rules[Any]]


def routes(database: Database, packs: Packs) -> APIRouter:
    router = APIRouter(prefix="/v1/rollouts", tags=["rollouts"])

    @router.get("")
    async def list_rollouts(caller: Reader) -> RolloutViews:
        """The tenant's rollouts, with their gates, disagreements and samples."""
        tenant = caller.tenant_id
        async with database.transaction() as transaction:
            names = await transaction.rows(_NAMES, tenant=tenant)
            found = [
                await rollout_store.find(transaction, tenant, name, lock=False) for (name,) in names
            ]
            return RolloutViews(items=tuple([await kept.view() for kept in found if kept]))

    @router.get("/{pack}/{planner}")
    async def get_rollout(pack: Id, planner: Mode, caller: Reader) -> RolloutView:
        """One planner's rollout, with its gates, disagreements and samples."""
        async with _opened(database, caller, pack, planner, lock=False) as kept:
            return await kept.view()

    @router.post("/{pack}/{planner}/start")
    async def start_rollout(
        pack: Id, planner: Mode, caller: Administrator, new: NewRollout
    ) -> RolloutView:
        """Begin a rollout in shadow. A planner that is its own incumbent starts as supervised."""
        name, alone = _name_of(packs, pack, planner), new.incumbent == planner
        _name_of(packs, pack, new.incumbent)
        rollout = Rollout(
            pack=pack,
            planner=planner,
            model=new.model,
            incumbent=None if alone else new.incumbent,
            stage="supervised" if alone else "shadow",
            since=now(),
            epoch=new_id(),
        )
        stored = {"state": rollout.model_dump_json(), "gates": new.gates.model_dump_json()}
        async with database.transaction() as transaction:
            if not await transaction.rows(_START, tenant=caller.tenant_id, name=name, **stored):
                detail = f"{name} has a rollout already. Change its gates, or end it first."
                raise HttpProblem(409, "rollout_exists", detail)
            kept = StoredRollout(transaction, caller.tenant_id, rollout, new.gates)
            await kept.audit("started", new.by, caller.key_id, new.reason, gates=new.gates)
            return await kept.view()

    @router.put("/{pack}/{planner}/gates")
    async def set_gates(
        pack: Id, planner: Mode, caller: Administrator, new: NewGates
    ) -> RolloutView:
        """Replace the gates. They apply at once, to the evidence so far."""
        async with _opened(database, caller, pack, planner) as kept:
            kept.gates = new.gates
            await kept.save()
            await kept.audit("gates_set", new.by, caller.key_id, new.reason, gates=new.gates)
            await kept.roll_back_if_breached()
            return await kept.view()

    @router.post("/{pack}/{planner}/promote")
    async def promote(
        pack: Id, planner: Mode, caller: Administrator, asked: Promotion
    ) -> RolloutView:
        """Go up one stage. 409 `gates_not_met` says which gate is short, and by how much."""
        async with _opened(database, caller, pack, planner) as kept:
            name, stage = _name_of(packs, pack, planner), kept.rollout.stage
            standing = _standing(asked, name, packs[pack])
            if asked.to != gates.stage_after(stage):
                detail = f"{name} is at {stage}, and goes up one stage at a time."
                raise HttpProblem(409, "not_the_next_stage", detail)
            readings = await kept.promotion()
            if short := gates.unmet(readings):
                vetoed = any(each.gate == "veto" for each in readings)
                detail = f"{name} stays at {stage}. {short}"
                raise HttpProblem(409, "vetoed" if vetoed else "gates_not_met", detail)
            await kept.move(asked.to, standing=standing)
            await kept.audit("promoted", asked.by, caller.key_id, asked.reason, gates=readings)
            return await kept.view()

    @router.post("/{pack}/{planner}/demote")
    async def demote(
        pack: Id, planner: Mode, caller: Administrator, asked: Demotion
    ) -> RolloutView:
        """Go down to any lower stage."""
        async with _opened(database, caller, pack, planner) as kept:
            if STAGES.index(asked.to) >= STAGES.index(kept.rollout.stage):
                detail = f"{kept.rollout.name} is at {kept.rollout.stage}. Name a lower stage."
                raise HttpProblem(409, "not_a_lower_stage", detail)
            await kept.move(asked.to)
            await kept.audit("demoted", asked.by, caller.key_id, asked.reason)
            return await kept.view()

    @router.post("/{pack}/{planner}/end")
    async def end_rollout(pack: Id, planner: Mode, caller: Administrator, asked: Signed) -> Ended:
        """From now on a person approves each of the planner's actions, as before its rollout."""
        async with _opened(database, caller, pack, planner) as kept:
            await kept.transaction.execute(_END, tenant=caller.tenant_id, name=kept.rollout.name)
            await evidence.forget_epoch(kept.transaction, kept.rollout.epoch)
            await kept.audit("ended", asked.by, caller.key_id, asked.reason, stage=None)
            return Ended(ended=kept.rollout)

    @router.post("/{pack}/{planner}/reviews")
    async def review(pack: Id, planner: Mode, caller: Approver, asked: Review) -> RolloutView:
        """Say whether a sampled action was right."""
        async with _opened(database, caller, pack, planner) as kept:
            await _review(kept, asked, caller)
            return await kept.view()

    @router.put("/{pack}/{planner}/record")
    async def set_record(
        pack: Id, planner: Mode, caller: Administrator, record: DecisionRecord
    ) -> DecisionRecord:
        """Store a decision record, even before the rollout. A veto in it blocks promotion."""
        tenant, name = caller.tenant_id, _name_of(packs, pack, planner)
        async with database.transaction() as transaction:
            await rollout_store.find(transaction, tenant, name)  # Waits for a promotion under way.
            text = record.model_dump_json()
            await transaction.execute(_SET_RECORD, tenant=tenant, name=name, record=text)
            await rollout_store.audit(
                transaction, tenant, "decision_record", name, caller.key_id, **dict(record)
            )
        return record

    return router


def choice_routes(packs: Packs) -> APIRouter:
    router = APIRouter(prefix="/v1/rollouts", tags=["rollouts"])

    @router.get("/packs")
    async def list_choices(caller: Reader) -> PackChoices:
        """The planners that can have a rollout, by pack."""
        choices = (
            PackChoice(
                pack=name,
                planners=tuple(rules.contracts),
                routine_effects=tuple(sorted(rules.routine_effects)),
            )
            for name, rules in sorted(packs.items())
        )
        return PackChoices(items=tuple(choices))

    return router


def _name_of(packs: Packs, pack: str, planner: str) -> str:
    if pack not in packs:
        detail = f"No such pack is installed. There are: {', '.join(sorted(packs))}."
        raise HttpProblem(404, "pack_not_found", detail)
    if planner not in (modes := packs[pack].contracts):
        detail = f"The {pack} pack has no mode '{planner}'. Use one of: {', '.join(modes)}."
        raise HttpProblem(422, "mode_not_available", detail)
    return f"{pack}/{planner}"


@asynccontextmanager
async def _opened(
    database: Database, caller: Caller, pack: str, planner: str, *, lock: bool = True
) -> AsyncIterator[StoredRollout]:
    async with database.transaction() as transaction:
        kept = await rollout_store.find(
            transaction, caller.tenant_id, f"{pack}/{planner}", lock=lock
        )
        if kept is None:
            detail = "This planner has no rollout. `casewright rollout start` begins one."
            raise HttpProblem(404, "rollout_not_found", detail)
        yield kept


def _standing(asked: Promotion, name: str, rules: Rules[Any]) -> StandingApproval | None:
    if (asked.to == "narrow_autonomous") != (asked.standing is not None):
        detail = (
            "The stage narrow_autonomous, and no other, needs a standing approval: "
            "its action types (--allow) and its daily cap (--daily-cap)."
        )
        raise HttpProblem(422, "standing_approval_needed", detail)
    if asked.standing is None:
        return None
    if refused := sorted(set(asked.standing.types) - rules.routine_effects):
        detail = (
            f"A standing approval can never cover '{refused[0]}'. "
            f"This pack's routine mails are: {', '.join(sorted(rules.routine_effects)) or 'none'}."
        )
        raise HttpProblem(422, "not_routine", detail)
    return StandingApproval(
        id=f"{STANDING}{new_id()}", scope=name, granted_by=asked.by, **dict(asked.standing)
    )


async def _review(kept: StoredRollout, asked: Review, caller: Caller) -> None:
    transaction, rollout, approval_id = kept.transaction, kept.rollout, asked.approval_id
    found = await transaction.rows(
        _SAMPLE, id=approval_id, tenant=kept.tenant_id, name=rollout.name
    )
    if not found:
        detail = "This approval was not drawn for review. `rollout show` lists those that wait."
        raise HttpProblem(404, "sample_not_found", detail)
    (sample,) = found
    if sample.verdict == asked.verdict:
        return
    if sample.verdict:
        raise HttpProblem(409, "already_reviewed", f"Its review has {sample.verdict} already.")
    await transaction.execute(_REVIEWED, id=approval_id, verdict=asked.verdict)
    failed = asked.verdict == "failed"
    fact = evidence.Fact(sample.run_id, rollout.epoch, "failed_reviews", sample.case_id, failed)
    await evidence.add(transaction, [fact])
    await rollout_store.audit(
        transaction, kept.tenant_id, "sampled_review", rollout.name, caller.key_id, **dict(asked)
    )
    await kept.roll_back_if_breached()
