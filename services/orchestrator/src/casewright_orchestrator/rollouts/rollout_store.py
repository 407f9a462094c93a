"""Keeps the rollouts. Every change of one is made under its lock, and is audited."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import get_args

from casewright_contracts.revocations import Revocation
from casewright_contracts.rollouts import (
    DecisionRecord,
    Gates,
    GateStatus,
    Measure,
    Rollout,
    RolloutView,
    Stage,
    StageChange,
)
from casewright_contracts.standing_approvals import Fingerprint
from casewright_orchestrator.rollouts import evidence, gates
from casewright_runtime.changes import ChangeLog
from casewright_runtime.clock import new_id, now
from casewright_runtime.database import Transaction

ITSELF = "casewright"
"""Who has made a change that no person asked for."""

_CHANGES = ChangeLog("orchestrator")

# One query, so that a batch pays nothing for rollouts where there are none.
CONTROLS = """
    SELECT kind, name, tenant_id FROM revocations
    UNION ALL SELECT 'rollout', state, tenant_id FROM rollouts
    ORDER BY 1, 2, 3
"""

_THIS = "tenant_id = :tenant AND name = :name"
_FIND = f"SELECT state, gates FROM rollouts WHERE {_THIS}"
_RECORD = f"SELECT record FROM rollout_records WHERE {_THIS}"
_SAVE = f"UPDATE rollouts SET state = :state, gates = :gates WHERE {_THIS}"
_HISTORY = f"""
    SELECT at, detail FROM changes WHERE {_THIS} AND kind = 'rollout' ORDER BY seq DESC LIMIT 20
"""


@dataclass(frozen=True)
class ControlsInForce:
    revocations: list[Revocation]
    rollouts: dict[str, list[Rollout]]
    """By tenant."""
    lines: list[str]
    """The rows that they were read from."""


async def controls(transaction: Transaction) -> ControlsInForce:
    rows, revocations, rollouts = await transaction.rows(CONTROLS), [], defaultdict(list)
    for kind, name, tenant_id in rows:
        if kind == "rollout":
            rollouts[tenant_id].append(_parsed(name))
        else:
            revocations.append(Revocation(kind=kind, name=name, tenant_id=tenant_id or None))
    return ControlsInForce(revocations, dict(rollouts), [" ".join(row) for row in rows])


@lru_cache(maxsize=4096)
def _parsed(state: str) -> Rollout:
    return Rollout.model_validate_json(state)


async def record_of(transaction: Transaction, tenant_id: str, name: str) -> DecisionRecord | None:
    rows = await transaction.rows(_RECORD, tenant=tenant_id, name=name)
    return DecisionRecord.model_validate_json(rows[0].record) if rows else None


async def audit(
    transaction: Transaction, tenant_id: str, kind: str, name: str, key_id: str, **detail: object
) -> None:
    """The `orchestrator` log records rollouts' stages, gates and standing approvals.

    It also records sampled reviews and decision records, each with its named person. For an
    automatic rollback, `by` is `casewright`. It is sealed with `CASEWRIGHT_KEY_LEDGER`.
    """
    await _CHANGES.append(transaction, tenant_id, kind, name, key_id, detail)


@dataclass
class StoredRollout:
    """One rollout, within a transaction."""

    transaction: Transaction
    tenant_id: str
    rollout: Rollout
    gates: Gates

    async def promotion(self) -> list[GateStatus]:
        counts = await evidence.counts(self.transaction, self.rollout)
        readings = gates.promotion(self.rollout, self.gates, counts)
        record = await record_of(self.transaction, self.tenant_id, self.rollout.name)
        if readings and record and record.vetoes:
            detail = f"The decision record of {record.by} holds: {', '.join(record.vetoes)}."
            readings.append(GateStatus(gate="veto", met=False, detail=detail))
        return readings

    async def rollback(self) -> list[GateStatus]:
        transaction, rollout, size = self.transaction, self.rollout, self.gates.rollback.window
        recent = await evidence.recent(transaction, rollout, get_args(Measure), size)
        waiting = await evidence.reviews_waiting(transaction, self.tenant_id, rollout)
        return gates.rollback(rollout, self.gates, recent, waiting)

    async def roll_back_if_breached(self) -> None:
        if breach := gates.unmet(await self.rollback()):
            await self.move(gates.stage_before(self.rollout.stage))
            await self.audit("rolled_back", ITSELF, ITSELF, breach)

    async def take_fingerprint(self, new: Fingerprint) -> None:
        old = self.rollout.fingerprint
        if old == new:
            return
        self.rollout = self.rollout.model_copy(update={"fingerprint": new})
        if old is None:
            await self.save()
            return
        reason = "The prompt has changed."
        if old.models != new.models:
            before, after = (", ".join(each.models) or "none" for each in (old, new))
            reason = f"The model has changed from {before} to {after}."
        await self.move(gates.stage_before(self.rollout.stage))
        await self.audit("planner_changed", ITSELF, ITSELF, reason)

    async def move(self, stage: Stage, **more: object) -> None:
        """The evidence so far counts no more, and a standing approval ends."""
        await evidence.forget_epoch(self.transaction, self.rollout.epoch)
        changes = {"stage": stage, "since": now(), "epoch": new_id(), "standing": None}
        self.rollout = self.rollout.model_copy(update=changes | more)
        await self.save()

    async def save(self) -> None:
        await self.transaction.execute(
            _SAVE,
            tenant=self.tenant_id,
            name=self.rollout.name,
            state=self.rollout.model_dump_json(),
            gates=self.gates.model_dump_json(),
        )

    async def audit(
        self, action: str, person: str, key_id: str, reason: str | None = None, **more: object
    ) -> None:
        told = {"action": action, "stage": self.rollout.stage, "by": person, "reason": reason}
        detail = {**told, "rollout": self.rollout, **more}
        await audit(
            self.transaction, self.tenant_id, "rollout", self.rollout.name, key_id, **detail
        )

    async def view(self) -> RolloutView:
        transaction, tenant_id, rollout = self.transaction, self.tenant_id, self.rollout
        history = await transaction.rows(_HISTORY, tenant=tenant_id, name=rollout.name)
        return RolloutView(
            **dict(rollout),
            gates=self.gates,
            record=await record_of(transaction, tenant_id, rollout.name),
            next_stage=gates.stage_after(rollout.stage),
            promotion=tuple(await self.promotion()),
            rollback=tuple(await self.rollback()),
            disagreements=tuple(await evidence.disagreements(transaction, tenant_id, rollout)),
            samples=tuple(await evidence.samples(transaction, tenant_id, rollout)),
            history=tuple(StageChange(at=row.at, **json.loads(row.detail)) for row in history),
        )


async def find(
    transaction: Transaction, tenant_id: str, name: str, *, lock: bool = True
) -> StoredRollout | None:
    """Lock it after runs and cases, and before the log of changes."""
    sql = f"{_FIND} FOR UPDATE" if lock else _FIND
    for row in await transaction.rows(sql, tenant=tenant_id, name=name):
        limits = Gates.model_validate_json(row.gates)
        return StoredRollout(transaction, tenant_id, _parsed(row.state), limits)
    return None
