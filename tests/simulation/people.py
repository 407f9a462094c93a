"""Those who ask, review, cancel, change records and overstep, all at awkward moments."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from casewright_approval.approvals import queries
from casewright_approval.approvals.lifecycle import ReviewerDecision
from casewright_approval.rules import rule_store
from casewright_approval.rules.model import Rule, Rules
from casewright_contracts import topics
from casewright_contracts.approvals import ApprovalItem, Outcome
from casewright_contracts.contract import Mode
from casewright_contracts.effects import Action, SealedAction
from casewright_contracts.messages import ExecuteEffect
from casewright_contracts.runs import InvestigationRequest
from casewright_contracts.tools import CASE, NewRecord
from casewright_contracts.values import Json
from casewright_gateway.records.locks import WriteLocks
from casewright_gateway.records.revisions import record_entry, revise
from casewright_gateway.records.store import RecordStore
from casewright_orchestrator.core import events
from casewright_orchestrator.core.turn import NotNow
from casewright_orchestrator.runs.engine import Submission
from casewright_runtime import clock, wire
from casewright_runtime.bus import Packet
from casewright_runtime.http.problems import HttpProblem
from tests.simulation import pack
from tests.simulation.cluster import Cluster
from tests.simulation.invariants import APART, APPROVED, TENANTS, Consent, InvariantChecker, subject
from tests.simulation.services import APPROVAL_SECONDS, Approval, Gateway, Orchestrator
from tests.simulation.virtual_time import Stage

PARCEL = "P-1"
"""Both tenants have a case with this id."""

_MODES: dict[Mode, int] = {"workflow": 7, "agent": 2, "team": 1}
_STRICT = Rules(
    never_the_requester=False,
    rules=(Rule(name="two for money", types=("refund",), approvers=2, expire_after="60s"),),
)


class People:
    def __init__(self, stage: Stage, cluster: Cluster, checker: InvariantChecker) -> None:
        self._stage, self._dice = stage, stage.dice
        self._cluster = cluster
        self._checker = checker
        self._refunds = self._dice.random() < 0.5
        self._strict = self._dice.choice((*TENANTS, None, None))
        self._requests: list[InvestigationRequest] = []
        self._asked: list[Json] = []
        checker.listeners.append(self._heard)

    def begin(self) -> None:
        call, dice = self._cluster.call, self._dice
        for tenant in TENANTS:
            call(0, Gateway, "imports", partial(self._write, tenant, (PARCEL, pack.TARIFF)))
        if self._strict:
            call(0, Approval, "sets rules", partial(self._set_rules, self._strict))
        for number, tenant in dice.sample([(n, each) for n in (1, 2) for each in TENANTS], 2):
            request = InvestigationRequest(
                request_id=f"r{number}",
                tenant_id=tenant,
                case_id=PARCEL,
                mode=dice.choices(list(_MODES), list(_MODES.values()))[0],
                notification_action="send_after_approval",
            )
            self._requests.append(request)
            self._checker.requests.add((tenant, request.request_id))
            for _ in range(1 + self._stage.happens("request repeated", 0.15)):
                call(0.1 + self._a_while(), Orchestrator, "is asked", partial(self._ask, request))

    def come_back(self) -> None:
        """After a restore, they ask again, and review what waits again."""
        for request in self._requests:
            self._cluster.call(
                self._a_while(), Orchestrator, "is asked", partial(self._ask, request)
            )
        for asked in self._asked:
            self._review(asked)

    def _review(self, asked: Json) -> None:
        dice = self._dice
        for reviewer in dice.sample(("ann", "bob", "cy"), dice.choice((0, 1, 1, 1, 2, 2, 3))):
            near_the_end = dice.choice((60, APPROVAL_SECONDS)) + dice.uniform(-1, 1)
            seconds = near_the_end if dice.random() < 0.15 else 0.1 + self._a_while()
            self._cluster.call(seconds, Approval, "shows", partial(self._look, asked, reviewer, 2))

    def _a_while(self) -> float:
        return self._dice.uniform(0, self._dice.choice((0.05, 0.3, 0.3, 3, 20)))

    def _heard(self, message: Json) -> None:
        """People act on what has just been sent, so that they race with it."""
        kind, tenant, dice = message.get("type"), message["tenant_id"], self._dice
        call = self._cluster.call
        risky = kind in ("request_approval", "approval_decided", "execute_effect")
        if kind and dice.random() < (0.4 if kind == "frozen" else 0.04 if risky else 0.005):
            changed = [dice.choice((PARCEL, pack.TARIFF))]
            call(self._a_while(), Gateway, "changes", partial(self._write, tenant, changed))
        cancels = 0.15 if kind == "effect_delayed" else 0.03 if risky else 0.004
        if kind and "run_id" in message and dice.random() < cancels:
            call(self._a_while(), Orchestrator, "cancels", partial(self._cancel, message))
        if kind == "request_approval":
            self._asked.append(message)
            self._review(message)
        if kind in ("request_approval", "execute_effect") and dice.random() < 0.03:
            call(dice.uniform(0, 0.02), Orchestrator, "forges", partial(self._forge, message))
        for effect in message.get("effects", ()):
            if effect["status"] == "unknown" and dice.random() < 0.3:
                settle = partial(self._settle, message, effect["approval_id"])
                call(self._a_while(), Orchestrator, "settles", settle)

    async def _write(self, tenant: str, record_ids: Sequence[str], gateway: Gateway) -> None:
        entries, stamps = {}, self._checker.beliefs.stamps
        for each in record_ids:
            version = int(stamps.get((tenant, each), "0").rpartition("/")[2]) + 1
            stamps[tenant, each] = f"{tenant}/{each}/{version}"
            body = {"stamp": stamps[tenant, each], "refund": self._refunds}
            record = NewRecord(kind=CASE if each == PARCEL else pack.TARIFF, id=each, body=body)
            entries[record.kind, each] = record_entry(record, pack.NAME)
            if version > 1:
                self._stage.count(f"{record.kind} changed")
        async with WriteLocks(gateway.steady).changing(tenant) as transaction:
            store = RecordStore(transaction, tenant)
            await store.write(revise(await store.load(*entries), entries), clock.now())
        if transaction.outgoing:
            self._stage.boundary("after commit, before publish")

    async def _set_rules(self, tenant: str, approval: Approval) -> None:
        async with approval.steady.transaction() as transaction:
            await rule_store.add(transaction, tenant, _STRICT, "admin", clock.now())

    async def _ask(self, request: InvestigationRequest, replica: Orchestrator) -> None:
        accepted = False
        try:
            if self._dice.random() < 0.5:
                packet = Packet(topics.REQUESTS, None, request.model_dump_json().encode())
                accepted = self._cluster.network.publish(packet)
            else:
                accepted = bool(await replica.engine.submit([Submission(request, "desk", None)]))
        finally:
            if not accepted:
                self._cluster.call(1, Orchestrator, "is asked", partial(self._ask, request))

    async def _look(self, asked: Json, reviewer: str, tries: int, approval: Approval) -> None:
        call = self._cluster.call
        try:
            item = await queries.one(approval.database, asked["tenant_id"], asked["approval_id"])
        except HttpProblem:
            if tries:
                call(10, Approval, "shows", partial(self._look, asked, reviewer, tries - 1))
            return
        needed = 2 if (item.tenant_id, item.action["type"]) == (self._strict, "refund") else 1
        self._checker.consents.setdefault(_subject(item), Consent(needed))
        # Whatever its status: the page may have been open for long.
        if item.action["type"] == "apology" and self._dice.random() < 0.1:
            call(self._a_while(), Orchestrator, "edits", partial(self._edit, item, reviewer))
        else:
            call(self._a_while(), Approval, "takes a vote", partial(self._vote, item, reviewer))

    async def _vote(self, item: ApprovalItem, reviewer: str, approval: Approval) -> None:
        stage, key = self._stage, item.approval_id
        outcome: Outcome = "rejected" if self._dice.random() < 0.12 else "approved"
        tenant = self._own_or_other(item.tenant_id)
        digest = "0" * 64 if stage.happens("vote on other bytes", 0.03) else item.digest
        sound = (tenant, digest) == (item.tenant_id, item.digest)
        consents = sound and outcome == "approved" and clock.now() < item.expires_at
        try:
            verdict = ReviewerDecision(outcome, digest, reviewer, None, "key")
            after = await approval.decisions.record(tenant, key, verdict)
        except HttpProblem as problem:
            stage.count(f"vote refused: {problem.code}")
            return
        except asyncio.CancelledError:
            pass  # The service has died, and the vote may or may not stand.
        else:
            stage.require(tenant == item.tenant_id, APART, f"{tenant} voted on {key}")
            stage.require(digest == item.digest, APPROVED, f"a vote on other bytes took {key}")
            stage.count(f"vote leaves it {after.status}")
            if outcome == "rejected":
                self._checker.called_off[key] = "rejected"
        if consents:
            self._checker.consents[_subject(item)].approvers.add(reviewer)

    async def _edit(self, item: ApprovalItem, reviewer: str, replica: Orchestrator) -> None:
        title, body = item.action["arguments"]["subject"], f"{reviewer} is sorry."
        edit = events.Edited(reviewer, item.approval_id, item.digest, title, body)
        try:
            await replica.engine.act(item.tenant_id, item.run_id, edit)
        except NotNow:
            self._stage.count("edit refused")
        else:
            self._stage.count("edit made")
            self._checker.called_off[item.approval_id] = "edited"

    async def _cancel(self, about: Json, replica: Orchestrator) -> None:
        run_id, tenant = about["run_id"], self._own_or_other(about["tenant_id"])
        try:
            found = await replica.engine.act(tenant, run_id, events.Cancelled("desk"))
        except NotNow as refusal:
            self._stage.count(f"cancel refused: {refusal.code}")
            found = None
        if found:
            self._stage.require(tenant == about["tenant_id"], APART, f"{tenant} ended {run_id}")
            self._checker.beliefs.cancelled.add(run_id)
            if about["type"] == "effect_delayed":
                self._stage.count("cancel while an effect waits")

    async def _settle(self, run: Json, key: str, replica: Orchestrator) -> None:
        """From the target's log, which is final only when no gateway is still sending."""
        if any(gateway.is_sending for gateway in self._cluster.all(Gateway)):
            return
        came = key in self._checker.received
        event = events.Settled("desk", "delivered" if came else "failed", key)
        with suppress(NotNow):
            await replica.engine.act(run["tenant_id"], run["run_id"], event)
            self._stage.count("unknown effect settled")

    async def _forge(self, seen: Json, replica: Orchestrator) -> None:
        """A faulty orchestrator has the topic's key, and at most the proof of other bytes."""
        command = ExecuteEffect(
            **{name: seen[name] for name in ("tenant_id", "run_id", "approval_id")},
            action=SealedAction(text=seen["action"]["text"].replace('"low"', '"medium"', 1)),
            proof=seen.get("proof", "k:none"),
        )
        if command.action.text != seen["action"]["text"]:
            packet = wire.pack(command, None)
            self._checker.forgeries.add(packet.value)
            await replica.runtime.post.try_send([packet])

    def _own_or_other(self, tenant: str) -> str:
        if self._stage.happens("another tenant tries", 0.04):
            return next(each for each in TENANTS if each != tenant)
        return tenant


def _subject(item: ApprovalItem) -> tuple[str, str]:
    return subject(item.approval_id, Action.model_validate(item.action))
