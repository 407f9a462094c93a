"""What one batch learns about rollouts. A rollback commits with the step that causes it."""

from collections import defaultdict
from dataclasses import dataclass, field

from casewright_contracts.rollouts import Rollout
from casewright_contracts.standing_approvals import Fingerprint
from casewright_orchestrator.core import rollout_policy
from casewright_orchestrator.core.state import Phase, RunState
from casewright_orchestrator.core.turn import World
from casewright_orchestrator.rollouts import evidence, facts, rollout_store
from casewright_orchestrator.rollouts.evidence import Fact
from casewright_runtime.database import Transaction
from casewright_runtime.failures import Outage

_PAIR = """
    INSERT INTO rollout_pairs (run_id, epoch, tenant_id, rollout, case_id, at, candidate_is_live)
    VALUES (:run_id, :epoch, :tenant_id, :rollout, :case_id, :at, :candidate_is_live)
    ON CONFLICT DO NOTHING
"""
_SAMPLE = """
    INSERT INTO rollout_samples (approval_id, run_id, tenant_id, rollout, case_id, at)
    VALUES (:approval_id, :run_id, :tenant_id, :rollout, :case_id, :at)
"""


@dataclass
class _News:
    facts: list[Fact] = field(default_factory=list)
    samples: list[dict[str, object]] = field(default_factory=list)
    fingerprint: Fingerprint | None = None
    commanded: bool = False


class RolloutMonitor:
    def __init__(self, transaction: Transaction, world: World) -> None:
        self._transaction = transaction
        self._world = world
        self._news: dict[tuple[str, str, str], _News] = defaultdict(_News)
        self._pairs: list[dict[str, object]] = []
        self.may_compare = False

    def decided(self, before: RunState, after: RunState) -> None:
        rollouts = self._world.rollouts.get(after.request.tenant_id)
        if not rollouts or after.unplanned:
            return
        trial, own = after.request.trial, rollout_policy.rollout_of(after, self._world)
        if own and rollout_policy.speaks_for(after, own):
            self._note_fingerprint(own, before, after)
            if not trial:
                self._note_facts(own, before, after)
        if trial:
            self.may_compare |= trial.kind == "shadow" and after.phase is Phase.STOPPED
        elif facts.is_done(after) and not facts.is_done(before):
            for rollout in rollouts:
                self._pair(rollout, after)

    def hear(self, tenant_id: str, rollout: Rollout, found: list[Fact]) -> None:
        self._of(tenant_id, rollout).facts += found

    async def save(self) -> None:
        if not (self._pairs or self._news):
            return
        transaction, checked = self._transaction, []
        await transaction.execute_many(_PAIR, self._pairs)
        for (tenant_id, name, epoch), news in sorted(self._news.items()):
            if not (news.commanded or news.fingerprint or any(f.bad for f in news.facts)):
                await evidence.add(transaction, news.facts)
                continue
            kept = await rollout_store.find(transaction, tenant_id, name)
            if kept and kept.rollout.epoch == epoch:
                await evidence.add(transaction, news.facts)
                await transaction.execute_many(_SAMPLE, news.samples)
                checked.append((kept, news))
            elif news.commanded:
                # So that no standing approval is commanded once a demotion has committed.
                raise Outage("a rollout has changed its stage meanwhile")
        for kept, news in checked:
            if news.fingerprint:
                await kept.take_fingerprint(news.fingerprint)
            await kept.roll_back_if_breached()

    def _of(self, tenant_id: str, rollout: Rollout) -> _News:
        return self._news[tenant_id, rollout.name, rollout.epoch]

    def _note_fingerprint(self, rollout: Rollout, before: RunState, after: RunState) -> None:
        if (
            after.opening.staged
            and after.opening.staged.fingerprints
            and after.opening.staged != before.opening.staged
        ):
            latest = after.opening.staged.fingerprints[-1]
            if latest and latest != rollout.fingerprint:
                self._of(after.request.tenant_id, rollout).fingerprint = latest

    def _note_facts(self, rollout: Rollout, before: RunState, after: RunState) -> None:
        request, known = after.request, facts.faults_of(before)
        for measure, bad in facts.faults_of(after).items():
            if known.get(measure) != bad:
                fact = Fact(after.run_id, rollout.epoch, measure, request.case_id, bad)
                self.hear(request.tenant_id, rollout, [fact])
        earlier = {effect.approval_id for effect in before.effects if effect.standing}
        for effect in after.effects:
            if rollout.standing and effect.standing and effect.approval_id not in earlier:
                news = self._of(request.tenant_id, rollout)
                news.commanded = True
                if facts.is_drawn(effect.approval_id, rollout.standing.sample):
                    news.samples.append(self._ids(rollout, after, approval_id=effect.approval_id))

    def _pair(self, rollout: Rollout, live: RunState) -> None:
        """In shadow the candidate follows the incumbent's live runs. Later it is the reverse."""
        if rollout.pack != live.pack or rollout.incumbent is None or live.request.contract:
            return
        candidate_is_live = live.mode == rollout.planner
        if candidate_is_live:
            wanted = rollout_policy.speaks_for(live, rollout)
        else:
            shadowed = rollout.stage == "shadow" and live.mode == rollout.incumbent
            wanted = shadowed and facts.has_answered(live)
        if wanted:
            self.may_compare = True
            self._pairs.append(
                self._ids(rollout, live, epoch=rollout.epoch, candidate_is_live=candidate_is_live)
            )

    def _ids(self, rollout: Rollout, run: RunState, **more: object) -> dict[str, object]:
        return {
            "run_id": run.run_id,
            "tenant_id": run.request.tenant_id,
            "case_id": run.request.case_id,
            "rollout": rollout.name,
            "at": self._world.now,
            **more,
        }
