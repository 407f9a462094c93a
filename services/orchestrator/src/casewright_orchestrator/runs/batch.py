"""The work of one transaction: decide in memory, then write state, ledger and outbox together."""

from dataclasses import replace

from casewright_contracts import topics
from casewright_contracts.effects import FollowingEffect
from casewright_contracts.events import ResultEvent
from casewright_contracts.messages import Message, PlanForgotten, PlanProposed, RequestPlan
from casewright_contracts.redaction import without_restricted
from casewright_contracts.runs import InvestigationRequest, Status
from casewright_orchestrator.cases.updates import CaseUpdates
from casewright_orchestrator.core import next_effects
from casewright_orchestrator.core.decide import decide
from casewright_orchestrator.core.events import Event
from casewright_orchestrator.core.state import Phase, RunState
from casewright_orchestrator.core.turn import World
from casewright_orchestrator.rollouts.monitor import RolloutMonitor
from casewright_orchestrator.storage import store
from casewright_orchestrator.storage.ledger import ChainLink
from casewright_orchestrator.storage.plan_deltas import SentPlanRequest, shortened
from casewright_orchestrator.storage.store import StoredRun
from casewright_orchestrator.telemetry.spans import Spans
from casewright_runtime.bus import Packet
from casewright_runtime.clock import new_id
from casewright_runtime.database import Transaction
from casewright_runtime.signing import KeyRing
from casewright_runtime.tracing import Tracer
from casewright_runtime.wire import pack


class Batch:
    def __init__(
        self,
        transaction: Transaction,
        world: World,
        cases: CaseUpdates,
        tracer: Tracer,
        ledger_key: KeyRing,
    ) -> None:
        self.transaction = transaction
        self.world = world
        self.cases = cases
        self.rollouts = RolloutMonitor(transaction, world)
        self.spans = Spans(tracer, world.now)
        self._key = ledger_key
        self._changed: dict[str, StoredRun] = {}
        self._links: list[ChainLink] = []
        self._packets: list[tuple[str, Packet]] = []
        self.saved: list[StoredRun] = []
        self.at_rest: list[RunState] = []
        """The runs that have stopped or begun to wait."""
        self.following: list[tuple[RunState, InvestigationRequest, FollowingEffect]] = []
        """The runs to start before the commit, each after the run that has led to it."""
        self.may_admit = False

    def apply(self, run: StoredRun, event: Event) -> None:
        before, world = run.state, self.world
        if others := self.cases.runs_beside(before):
            world = replace(world, runs_of_case=others)
        decision = decide(before, event, world)
        if decision.ignored:
            return
        after = decision.run
        if run.asked and isinstance(event, PlanProposed | PlanForgotten):
            kept_as = event.kept_as if isinstance(event, PlanProposed) else None
            run.asked.is_kept = kept_as == run.asked.message_id
        packets = [self._pack(run, after, message) for message in decision.messages]
        run.state = after
        self.spans.decided(before, decision, run.chain.length)
        self.keep(run)
        if after.ending.cancelled_by and not before.ending.cancelled_by:
            # The gateway reads this before each point of no return.
            self.transaction.defer("INSERT INTO cancellations VALUES (:id)", id=after.run_id)
        self.cases.decided(before, after)
        self.rollouts.decided(before, after)
        if before.effects:
            self.following += [(after, *each) for each in next_effects.due(before, after)]
        self._links += [run.chain.append(entry, world.now, self._key) for entry in decision.entries]
        self._packets += [(after.run_id, packet) for packet in packets]
        if after.status is not Status.RUNNING and _outcome(after) != _outcome(before):
            self.announce(after)
        self.may_admit |= before.phase is Phase.WORKING and after.phase is not Phase.WORKING

    def keep(self, run: StoredRun) -> None:
        self._changed[run.state.run_id] = run

    def announce(self, run: RunState) -> None:
        event = ResultEvent(
            id=f"{run.run_id}.{run.revision}",
            source="/casewright/orchestrator",
            time=run.updated_at,
            subject=run.request.case_id,
            traceparent=run.origin.traceparent,
            data=without_restricted(run.view()),
        )
        packet = Packet(topics.RESULTS, run.run_id.encode(), event.model_dump_json().encode())
        if not run.request.trial:
            self._packets.append((run.run_id, packet))
        self.at_rest.append(run)

    async def insert(self, runs: list[StoredRun]) -> set[str]:
        """Store new runs, and forget all about those whose request already has one."""
        inserted = await store.insert(self.transaction, runs, self._key)
        repeats = {run.state.run_id for run in runs} - inserted
        for run in runs:
            del self._changed[run.state.run_id]
            if run.state.run_id in repeats:
                self.cases.forget(run.state)
                self.spans.forget(run.state)
            else:
                self.saved.append(run)
        self._links = [link for link in self._links if link.run_id not in repeats]
        self._packets = [each for each in self._packets if each[0] not in repeats]
        self.at_rest = [run for run in self.at_rest if run.run_id not in repeats]
        return inserted

    async def save(self) -> None:
        store.update_later(self.transaction, self._changed.values(), self._key, self.world.now)
        self.saved += self._changed.values()
        self.may_admit |= any(run.state.phase is Phase.QUEUED for run in self.saved)
        store.append_later(self.transaction, self._links)
        await self.cases.save()
        await self.rollouts.save()
        await self.spans.read_events(self.transaction)
        for _, packet in self._packets:
            self.transaction.publish(packet)

    def _pack(self, run: StoredRun, after: RunState, message: Message) -> Packet:
        traceparent = self.spans.parent_of(message, after)
        if not isinstance(message, RequestPlan):
            return pack(message, traceparent)
        last, run.asked = run.asked, SentPlanRequest(new_id(), message)
        packet = pack(shortened(message, last), traceparent, run.asked.message_id)
        pool = self.world.pools.get(message.seat.name) if message.seat else None
        return replace(packet, topic=topics.of_pool(pool)) if pool else packet


def _outcome(run: RunState) -> object:
    return run.status, run.stop_reason, [(e.approval_id, e.status) for e in run.effects]
