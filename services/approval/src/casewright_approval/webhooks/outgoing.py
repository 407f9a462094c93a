"""Posts `approval.requested`, and later `approval.escalated`, until each is taken."""

import logging
from datetime import timedelta
from functools import partial

from casewright_approval.approvals import queries
from casewright_contracts.approvals import ApprovalEvent, ApprovalItem
from casewright_runtime import clock, webhooks
from casewright_runtime.connections import Row
from casewright_runtime.loops import TaskLoop
from casewright_runtime.service import StatefulRuntime

IN_FLIGHT_MAX = 16

# Moving `announce_at` ahead is the lease: other replicas pass the row over, and it falls due again
# if this one dies. The statement commits by itself, so no lock is held during the call, in which
# the receiver may well decide.
_LEASE = """
    WITH due AS MATERIALIZED (
        SELECT approval_id FROM approvals
        WHERE status = 'pending' AND announce_at <= :now AND expires_at > :now
        ORDER BY announce_at LIMIT :limit FOR UPDATE SKIP LOCKED)
    UPDATE approvals SET announce_at = :until, announce_attempts = announce_attempts + 1
    WHERE approval_id = ANY(ARRAY(SELECT approval_id FROM due))
    RETURNING approval_id, announce_attempts AS attempt, traceparent, announced
"""

_TAKEN = """
    UPDATE approvals SET
        announced = :type,
        announce_at = CASE WHEN CAST(:type AS text) = 'approval.requested' THEN escalates_at END
    WHERE approval_id = :approval_id RETURNING 1
"""

# A replica that outlived its lease must not undo what a later attempt has done.
_RETRY = """
    UPDATE approvals SET announce_at = :due
    WHERE approval_id = :approval_id AND announce_attempts = :attempt AND announce_at IS NOT NULL
    RETURNING 1
"""

log = logging.getLogger("casewright.approval")


class WebhookSender:
    """The approval web hook posts `approval.requested`, and perhaps later `approval.escalated`.

    Its `data` is the whole approval, signed with the secret of the tenant in `data.tenant_id`. It
    begins with all approvals that are pending, and repeats a call while its approval is pending.
    Each replica makes up to 16 calls at once, in no order. The receiver may decide before it
    answers.
    """

    def __init__(self, runtime: StatefulRuntime, url: str) -> None:
        self._runtime = runtime
        self._url = url
        self._tasks = TaskLoop("the announcer", self._start_due, interval_seconds=1)
        self._last_fault: str | None = None
        self.wake = self._tasks.wake

    async def run(self) -> None:
        async with webhooks.receiver_at(self._url) as self._receiver:
            await self._tasks.run()

    async def _start_due(self) -> None:
        room = IN_FLIGHT_MAX - len(self._tasks.running)
        database, now = self._runtime.database, clock.now()
        until = now + timedelta(seconds=webhooks.LEASE_SECONDS)
        rows = await database.rows(_LEASE, now=now, until=until, limit=room) if room else []
        leases = {row.approval_id: row for row in rows}
        for item in await queries.by_ids(database, list(leases), now) if leases else []:
            if item.status == "pending":
                lease = leases[item.approval_id]
                key = item.approval_id, lease.attempt
                self._tasks.start(key, partial(self._attempt, item, lease))

    async def _attempt(self, item: ApprovalItem, lease: Row) -> None:
        webhook_id, event = _news(item, lease.announced)
        secrets = await self._runtime.access.webhook_secrets(item.tenant_id)
        with self._runtime.tracer.span(
            "approval.announce",
            lease.traceparent,
            run_id=item.run_id,
            approval_id=item.approval_id,
            attempt=lease.attempt,
        ) as span:
            fault = await self._receiver.post(secrets, webhook_id, event, span.traceparent)
            if fault:
                span.fail(fault)
        if fault and fault != self._last_fault:
            log.warning("the approval web hook was not taken, and will be sent again: %s", fault)
        self._last_fault = fault
        await self._runtime.database.rows(
            _RETRY if fault else _TAKEN,
            approval_id=item.approval_id,
            attempt=lease.attempt,
            type=event.type,
            due=clock.now() + webhooks.back_off(lease.attempt),
        )


def _news(item: ApprovalItem, announced: str | None) -> tuple[str, ApprovalEvent]:
    """With its `webhook-id`. An escalation is told only after the request has been taken."""
    if announced and item.escalated and item.escalates_at:
        event = ApprovalEvent(type="approval.escalated", timestamp=item.escalates_at, data=item)
        return f"msg_{item.approval_id}_escalated", event
    return f"msg_{item.approval_id}", ApprovalEvent(timestamp=item.requested_at, data=item)
