"""Posts `approval.requested`, and later `approval.escalated`, until each is taken."""

import asyncio
import logging
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from standardwebhooks.webhooks import Webhook

from casewright_approval import items
from casewright_approval.items import ApprovalItem
from casewright_contracts.values import Frozen
from casewright_runtime import clock
from casewright_runtime.logs import explain
from casewright_runtime.loops import Loop
from casewright_runtime.service import StatefulRuntime

if TYPE_CHECKING:
    import httpx2

IN_FLIGHT_MAX = 16
CALL_SECONDS_MAX = 10
LEASE_SECONDS = CALL_SECONDS_MAX + 5
BACK_OFF_SECONDS_MAX = 60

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


class Announcement(Frozen):
    type: Literal["approval.requested", "approval.escalated"] = "approval.requested"
    timestamp: datetime
    data: ApprovalItem

    @classmethod
    def of(cls, item: ApprovalItem, announced: str | None) -> "Announcement":
        """An escalation is told only after the request has been taken."""
        if announced and item.escalated and item.escalates_at:
            return cls(type="approval.escalated", timestamp=item.escalates_at, data=item)
        return cls(timestamp=item.requested_at, data=item)

    @property
    def webhook_id(self) -> str:
        suffix = "_escalated" if self.type == "approval.escalated" else ""
        return f"msg_{self.data.approval_id}{suffix}"


def back_off(attempt: int) -> timedelta:
    return timedelta(seconds=min(BACK_OFF_SECONDS_MAX, 2 ** (attempt - 1)))


class Announcer:
    def __init__(self, runtime: StatefulRuntime, url: str) -> None:
        self._runtime = runtime
        self._url = url
        self._loop = Loop("the announcer", self._start_due, interval_seconds=1)
        self._in_flight: set[asyncio.Task[None]] = set()
        self._last_fault: str | None = None

    def wake(self) -> None:
        self._loop.wake()

    async def run(self) -> None:
        async with self._client:
            try:
                await self._loop.run()
            finally:
                for task in self._in_flight:
                    task.cancel()
                await asyncio.gather(*self._in_flight, return_exceptions=True)

    @cached_property
    def _client(self) -> "httpx2.AsyncClient":
        # A start with no web hook need not pay for the import.
        import httpx2

        # A redirect could carry a case's contents to a host that nobody chose.
        return httpx2.AsyncClient(timeout=None, follow_redirects=False)

    async def _start_due(self) -> bool:
        """Each call is a task of its own, so that a slow one holds up no other."""
        room = IN_FLIGHT_MAX - len(self._in_flight)
        database, now = self._runtime.database, clock.now()
        until = now + timedelta(seconds=LEASE_SECONDS)
        rows = await database.rows(_LEASE, now=now, until=until, limit=room) if room else []
        leases = {row.approval_id: row for row in rows}
        for item in await items.by_ids(database, list(leases), now) if leases else []:
            if item.status == "pending":
                lease = leases[item.approval_id]
                news = Announcement.of(item, lease.announced)
                task = asyncio.create_task(self._attempt(news, lease.attempt, lease.traceparent))
                self._in_flight.add(task)
                task.add_done_callback(self._finished)
        return False

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._in_flight.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._report(explain(error))
        self.wake()

    async def _attempt(self, news: Announcement, attempt: int, traceparent: str) -> None:
        item = news.data
        with self._runtime.tracer.span(
            "approval.announce",
            traceparent,
            run_id=item.run_id,
            approval_id=item.approval_id,
            attempt=attempt,
        ) as span:
            if fault := await self._post(news, span.traceparent):
                span.fail(fault)
        self._report(fault)
        await self._runtime.database.rows(
            _RETRY if fault else _TAKEN,
            approval_id=item.approval_id,
            attempt=attempt,
            type=news.type,
            due=clock.now() + back_off(attempt),
        )

    async def _post(self, news: Announcement, traceparent: str) -> str | None:
        """Says why it was not taken, in words that hold neither the URL nor the answer's body."""
        secrets = await self._runtime.access.webhook_secrets(news.data.tenant_id)
        if not secrets:
            return "the tenant has no secret yet: run `casewright keys create` for it"
        body = news.model_dump_json()
        headers = _signed(secrets, news.webhook_id, body) | {"traceparent": traceparent}
        try:
            # Streamed, so that the answer's body, of whatever size, is never read.
            async with (
                asyncio.timeout(CALL_SECONDS_MAX),
                self._client.stream("POST", self._url, content=body, headers=headers) as answer,
            ):
                return None if answer.is_success else f"HTTP {answer.status_code}"
        except Exception as error:
            return type(error).__name__

    def _report(self, fault: str | None) -> None:
        if fault and fault != self._last_fault:
            log.warning("the approval web hook was not taken, and will be sent again: %s", fault)
        self._last_fault = fault


def _signed(secrets: list[str], webhook_id: str, body: str) -> dict[str, str]:
    """Signed anew for each attempt: receivers refuse a signature older than five minutes."""
    now = clock.now()
    return {
        "content-type": "application/json",
        "webhook-id": webhook_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(s).sign(webhook_id, now, body) for s in secrets),
    }
