"""Brings events to runs: requests, other services' messages, timers, admission and people."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Any

from prometheus_client import Counter

from casewright_contracts.effects import FollowingEffect
from casewright_contracts.mail import BY_MAIL
from casewright_contracts.messages import (
    CaseChanged,
    CaseMailed,
    CaseMessage,
    CaseStored,
    MailChanged,
    PlanAnswer,
    PlanForgotten,
    PlanProposed,
    RecordsChanged,
    StepMessage,
    ToolObserved,
)
from casewright_contracts.observations import Fault
from casewright_contracts.own_actions import AskedAction
from casewright_contracts.proposals import Conclude, Write
from casewright_contracts.rules import Rules
from casewright_contracts.runs import Draft, InvestigationRequest, Status
from casewright_orchestrator.cases import rechecks
from casewright_orchestrator.cases.case_rows import CaseKey
from casewright_orchestrator.cases.updates import CaseUpdates, key_of
from casewright_orchestrator.core import events
from casewright_orchestrator.core.decide import new_run
from casewright_orchestrator.core.reminders import FollowUpStart, WentStale
from casewright_orchestrator.core.state import Phase, RunState
from casewright_orchestrator.core.turn import World
from casewright_orchestrator.rollouts import rollout_store
from casewright_orchestrator.runs import admission, cache, carried_cases
from casewright_orchestrator.runs.batch import Batch
from casewright_orchestrator.runs.waiters import Waiters
from casewright_orchestrator.settings import Settings
from casewright_orchestrator.storage import store
from casewright_orchestrator.storage.ledger import Chain
from casewright_runtime import upload_links
from casewright_runtime.bus import BATCH_MAX
from casewright_runtime.clock import new_id, now
from casewright_runtime.database import Outdated, Rows
from casewright_runtime.failures import Unhandleable
from casewright_runtime.logs import explain
from casewright_runtime.loops import Loop
from casewright_runtime.roles import Role
from casewright_runtime.service import StatefulRuntime
from casewright_runtime.wire import Received

HOLD = timedelta(minutes=1)
FEW = 8
"""Up to this many runs, round trips and the planning of statements are most of a batch's cost."""

_ANY_DUE = "SELECT 1 FROM runs WHERE wake_at <= :now ORDER BY wake_at LIMIT 1"

log = logging.getLogger("casewright.orchestrator")


@dataclass(frozen=True)
class Submission:
    request: InvestigationRequest
    by: str
    traceparent: str | None
    roles: Collection[str] = (Role.READ, Role.INVESTIGATE)
    automatic: FollowUpStart | None = None
    letter: Draft | None = None
    action: AskedAction | None = None
    follows: FollowingEffect | None = None
    case_refusal: Fault | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.request.tenant_id, self.request.request_id


class RequestReused(Unhandleable):
    def __init__(self) -> None:
        super().__init__(
            "request_id_reused",
            "This request id (over HTTP, the Idempotency-Key) was used before for another "
            "request. No run was started. Use a new one.",
        )


class Engine:
    def __init__(
        self, runtime: StatefulRuntime, settings: Settings, packs: Mapping[str, Rules[Any]]
    ) -> None:
        self._database = runtime.database
        self._tracer = runtime.tracer
        self._settings = settings
        self._packs = packs
        self._rested = Counter(
            "casewright_run_results",
            "Times that a run has stopped or begun to wait.",
            ["status"],
            registry=runtime.metrics,
        )
        url, key = settings.url_for_readers, settings.key_approvals
        self._link = partial(upload_links.link_for, approval_url=url, key=key) if url else None
        self._recent = cache.RunCache()
        self._controls: rollout_store.ControlsInForce | None = None
        self.waiters = Waiters()
        self.wake_shadowing: Callable[[], None] = lambda: None
        self.admission = Loop("admission", self._admit, interval_seconds=2)
        self.rechecking = Loop("rechecking cases", self._recheck, interval_seconds=2)
        self.timers = Loop("the timers", self._fire_timers, interval_seconds=0.5)

    async def submit(self, submissions: Sequence[Submission]) -> list[RunState]:
        """The run of each request: a new one, or the one that it had already."""
        async with self.batch(by_key=len(submissions) <= FEW) as batch:
            runs, _ = await self.start(batch, submissions)
        return runs

    async def handle(self, received: Sequence[Received[Any]]) -> None:
        """Take a batch from the bus."""
        if len(received) <= FEW and all(_settles_itself(each.message) for each in received):
            with suppress(Outdated):
                if await self._step_from_memory([each.message for each in received]):
                    return
        submissions = [each.message for each in received if isinstance(each.message, Submission)]
        stored = [_submission_of(e) for e in received if isinstance(e.message, CaseStored)]
        internal = [e for e in received if not isinstance(e.message, Submission | CaseStored)]
        by_key = all(isinstance(each.message, StepMessage | Submission) for each in received)
        async with self.batch(by_key=by_key and len(received) <= FEW) as batch:
            if submissions := [*stored, *await _with_cases_sent_ahead(batch, submissions)]:
                # Whoever asks again may have missed the answer.
                for run in (await self.start(batch, submissions))[1]:
                    if run.status is not Status.RUNNING:
                        batch.announce(run)
            counted = [each for each in internal if not _settles_itself(each.message)]
            new = {each.id for each in await batch.transaction.unseen(counted)}
            once = {e.id: e for e in internal if e.id in new or _settles_itself(e.message)}
            messages = [each.message for each in once.values()]
            if mailed := [_first_look(m) for m in messages if isinstance(m, CaseMailed)]:
                await self.start(batch, mailed)
            await self._deliver(batch, [(m, await _cases_concerned(batch, m)) for m in messages])

    async def act(self, tenant_id: str, run_id: str, event: events.Event) -> RunState | None:
        """Apply a person's request. None if the tenant has no such run."""
        async with self.batch() as batch:
            run = (await self._recent.load(batch.transaction, [run_id], whole=True)).get(run_id)
            if run is None or run.state.request.tenant_id != tenant_id:
                return None
            if isinstance(event, events.PutForward | events.Edited):
                await batch.cases.take_turns([key_of(run.state)])
            batch.apply(run, event)
        return run.state

    @asynccontextmanager
    async def batch(
        self, *, by_key: bool = False, assumed: rollout_store.ControlsInForce | None = None
    ) -> AsyncIterator[Batch]:
        async with self._database.transaction(by_key=by_key) as transaction:
            # Read or checked in every batch, so that a revocation holds from the next action on.
            controls = self._controls = assumed or await rollout_store.controls(transaction)
            settings = self._settings
            world = World(
                now(),
                self._packs,
                settings.approval_seconds,
                controls.revocations,
                settings.agent_pools,
                self._link,
                rollouts=controls.rollouts,
            )
            cases = CaseUpdates(transaction, world.now, settings.quiet, self._packs)
            batch = Batch(transaction, world, cases, self._tracer, settings.key_ledger)
            yield batch
            if batch.following:
                await self.start(batch, [_after(*each) for each in batch.following])
            await batch.save()
        self._recent.keep(batch.saved)
        batch.spans.committed()
        if batch.may_admit:
            self.admission.wake()
        if batch.rollouts.may_compare:
            self.wake_shadowing()
        for run in batch.at_rest:
            self.waiters.wake(run.run_id)
            self._rested.labels(run.status.value).inc()

    async def start(
        self, batch: Batch, submissions: Sequence[Submission]
    ) -> tuple[list[RunState], list[RunState]]:
        """Returns the run of each submission, and those among them that were there before."""
        first = {each.key: each for each in reversed(submissions)}
        earlier = await store.by_request(batch.transaction, first)
        runs = {_key(run): run for run in earlier}
        new = [
            self._new_run(batch, each) for key, each in reversed(first.items()) if key not in runs
        ]
        await self._admit_at_once(batch, new)
        inserted = await batch.insert(new) if new else set()
        runs |= {_key(run.state): run.state for run in new if run.state.run_id in inserted}
        # Another replica was quicker with these.
        raced = await store.by_request(batch.transaction, first.keys() - runs.keys())
        runs |= {_key(run): run for run in raced}
        if not all(_is_of(runs[each.key], each) for each in submissions):
            raise RequestReused
        return [runs[each.key] for each in submissions], earlier

    def _new_run(self, batch: Batch, submission: Submission) -> store.StoredRun:
        run_id, request = f"run_{new_id()}", submission.request
        with self._tracer.span("investigate", submission.traceparent, run_id=run_id) as root:
            root.set(tenant_id=request.tenant_id, mode=request.mode)
            state = new_run(
                run_id, request, submission.by, root.traceparent, batch.world.now, submission.roles
            )
            if start := submission.automatic:
                state.origin.automatic, state.origin.reminder = start.occasion, start.reminder
                state.origin.unanswered = start.unanswered
            state.origin.letter, state.origin.case_refusal = (
                submission.letter,
                submission.case_refusal,
            )
            state.origin.action, state.origin.follows = submission.action, submission.follows
            run = store.StoredRun(state, Chain(run_id))
            batch.apply(run, events.Requested())
        return run

    async def _admit_at_once(self, batch: Batch, new: Sequence[store.StoredRun]) -> None:
        """Where there is room, a run is stored at work, with the call that opens its case."""
        queued = [run for run in new if run.state.phase is Phase.QUEUED]
        for lane in sorted({run.state.lane for run in queued}):
            runs, places = [r for r in queued if r.state.lane == lane], self._settings.runs_at_once
            if await admission.has_room(batch.transaction, lane, places, len(runs)):
                for run in runs:
                    batch.apply(run, events.Admitted())

    async def _step_from_memory(self, answers: Sequence[StepMessage]) -> bool:
        """Most such batches read nothing, and take one round trip. False if a run is not here."""
        controls = self._controls
        if controls is None or (runs := self._recent.waiting_for(answers)) is None:
            return False
        async with self.batch(by_key=True, assumed=controls) as batch:
            cache.assume(batch.transaction, list(runs.values()), controls)
            await _apply_all(batch, [(runs[answer.run_id], answer) for answer in answers])
        return True

    async def _recheck(self) -> bool:
        if not await self._database.rows(rechecks.ANY_LEFT):
            return False
        async with self.batch() as batch:
            await self._deliver(batch, rest := await rechecks.take_rest(batch.transaction))
        return bool(rest)

    async def _deliver(
        self, batch: Batch, addressed: Sequence[tuple[Any, Sequence[CaseKey] | None]]
    ) -> None:
        """Each message is for the live runs of some cases or, with None, for the run it names."""
        changed = {key for _, keys in addressed for key in keys or ()}
        for message, keys in addressed:
            for key in keys or ():
                if isinstance(message, RecordsChanged) and message.by_case != key[1]:
                    batch.cases.tell(key, WentStale(message.fingerprints))
                elif isinstance(message, CaseChanged):
                    batch.cases.tell(key, message)
        runs_of_case = defaultdict(list)
        for row in await store.live_runs_of(batch.transaction, changed):
            runs_of_case[row.tenant_id, row.case_id].append(row.run_id)
        deliveries = [
            (run_id, m)
            for m, keys in addressed
            for run_id in (
                [m.run_id] if keys is None else [r for k in keys for r in runs_of_case[k]]
            )
        ]
        if not deliveries:
            return
        ids = list({run_id for run_id, _ in deliveries})
        runs = await self._recent.load(batch.transaction, ids)
        if unknown := sorted(set(ids) - runs.keys()):
            raise Unhandleable("unknown_run", f"There is no run {unknown[0]}.")
        await _apply_all(batch, [(runs[run_id], message) for run_id, message in deliveries])

    async def _admit(self) -> bool:
        lanes = await admission.lanes_with_a_queue(self._database)
        more = [await self._admit_to(lane) for lane in lanes]
        return any(more)

    async def _admit_to(self, lane: str) -> bool:
        async with self.batch() as batch:
            rows = await admission.lock_next(batch.transaction, lane, self._settings.runs_at_once)
            await self._apply_to_each(batch, rows, events.Admitted())
        return len(rows) == BATCH_MAX

    async def _fire_timers(self) -> bool:
        if not await self._database.rows(_ANY_DUE, now=now()):
            return False
        async with self.batch() as batch:
            rows = await batch.transaction.rows(
                store.LOCK_DUE, now=batch.world.now, limit=BATCH_MAX
            )
            await self._apply_to_each(batch, rows, events.TimerFired())
        return len(rows) == BATCH_MAX

    async def _apply_to_each(self, batch: Batch, rows: Rows, event: events.Event) -> None:
        """There is no message to park here, so a run that fails is held, and the rest go on."""
        known = self._recent.among(rows)
        others = [row for row in rows if row.run_id not in known]
        observations = await store.observations_of(batch.transaction, others)
        for row in rows:
            try:
                run = known.get(row.run_id) or store.restore(row, observations[row.run_id])
                batch.apply(run, event)
                batch.keep(run)  # Also if the event was ignored: that ends a hold.
            except Exception as error:
                log.error("run %s is held for a minute: %s", row.run_id, explain(error))
                await store.hold(batch.transaction, row.run_id, batch.world.now + HOLD)


async def _apply_all(batch: Batch, deliveries: Sequence[tuple[store.StoredRun, Any]]) -> None:
    await batch.cases.take_turns({key_of(r.state) for r, m in deliveries if _may_act(r.state, m)})
    for run, message in deliveries:
        before = run.state
        batch.apply(run, message)
        if run.state is not before and _overtaken_in_its_case(before, message):
            batch.cases.tell(key_of(before), WentStale())


async def _with_cases_sent_ahead(batch: Batch, asked: Sequence[Submission]) -> list[Submission]:
    """Those that can be started now, or were before. The others come back as `CaseStored`."""
    carrying = {each.key for each in asked if each.request.case}
    earlier = await store.by_request(batch.transaction, carrying) if carrying else []
    with_a_run, ready = {_key(run) for run in earlier}, []
    for each in asked:
        request = each.request
        # One that asks to `send` is refused, and must change nothing.
        if request.case is None or each.key in with_a_run or request.notification_action == "send":
            ready.append(replace(each, request=request.without_fields()) if request.case else each)
        elif not await carried_cases.send_once(batch.transaction, request, each.traceparent):
            raise RequestReused
    return ready


def _submission_of(answer: Received[CaseStored]) -> Submission:
    request, refusal = answer.message.request, answer.message.refusal
    return Submission(request, "kafka", answer.traceparent, case_refusal=refusal)


async def _cases_concerned(batch: Batch, message: object) -> list[CaseKey] | None:
    if isinstance(message, RecordsChanged):
        batch.cases.note_listed(message)
        return await rechecks.concerned_by(batch.transaction, message)
    if isinstance(message, MailChanged):
        batch.cases.note_mail(message)
    if isinstance(message, MailChanged | CaseMailed):
        return []
    return [(message.tenant_id, message.case_id)] if isinstance(message, CaseMessage) else None


def _first_look(mailed: CaseMailed) -> Submission:
    request = InvestigationRequest(
        request_id=f"mail-{mailed.mail_id}",
        tenant_id=mailed.tenant_id,
        case_id=mailed.case_id,
        notification_action="send_after_approval",
    )
    return Submission(request, BY_MAIL, None)


def _after(run: RunState, request: InvestigationRequest, follows: FollowingEffect) -> Submission:
    """Still the same requester, who thus cannot approve what follows from a request."""
    by = run.ending.put_forward_by or run.origin.requested_by
    return Submission(request, by, None, run.origin.roles, follows=follows)


def _overtaken_in_its_case(run: RunState, message: object) -> bool:
    """A case's own effect has it checked again only if that withdraws what a planner wanted."""
    is_own = isinstance(message, RecordsChanged) and message.by_case == run.request.case_id
    return is_own and not run.unplanned


def _settles_itself(message: object) -> bool:
    """A repeat of this meets its settled step, so it needs no inbox. A charge would count twice."""
    return isinstance(message, ToolObserved | PlanForgotten) or (
        isinstance(message, PlanAnswer) and message.spent is None
    )


def _may_act(run: RunState, message: object) -> bool:
    if run.unplanned:
        return isinstance(message, ToolObserved)
    acts = isinstance(message, PlanProposed) and isinstance(message.proposal, Conclude | Write)
    return acts and run.request.notification_action == "send_after_approval"


def _key(run: RunState) -> tuple[str, str]:
    return run.request.tenant_id, run.request.request_id


def _is_of(run: RunState, submission: Submission) -> bool:
    same = (run.origin.letter, run.origin.action) == (submission.letter, submission.action)
    return run.request == submission.request and (same or bool(run.removed))
