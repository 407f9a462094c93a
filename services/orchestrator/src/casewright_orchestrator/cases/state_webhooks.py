"""The state web hook posts a tenant's changes as `case.state_changed`, in order and one at a time.

It begins with the next change, and repeats each call until it is taken. Only that tenant's later
changes wait. It uses no proxy, and needs HTTPS and a public address, unless
`CASEWRIGHT_WEBHOOK_NETWORKS` allows the address.

It has a secret of its own. The tenant's secret can approve, so the orchestrator may not read it.
"""

import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from casewright_contracts.state_changes import StateChangedEvent, StateWebhook
from casewright_orchestrator.cases import state_changes
from casewright_runtime import clock, webhooks
from casewright_runtime.access import new_webhook_secret
from casewright_runtime.connections import Row
from casewright_runtime.database import Database, Transaction
from casewright_runtime.loops import TaskLoop

AT_ONCE = 20

_WAITING = "FROM state_changes WHERE tenant_id = hook.tenant_id AND number > hook.taken"

# Moving `due_at` ahead is the lease: other replicas pass the tenant over until this one is done
# or dead. `turn` keeps one that has outlived its lease, or the URL, from writing.
_LEASE = f"""
    UPDATE state_webhooks hook SET (turn, due_at) = (:turn, :until)
    WHERE due_at <= :now AND EXISTS (SELECT {_WAITING})
    RETURNING tenant_id, url, secret, taken, turn, failures, fault
"""
_OURS = "tenant_id = :tenant_id AND turn = :turn RETURNING 1"
_TAKEN = f"""
    UPDATE state_webhooks
    SET (taken, due_at, failures, fault, failing_since) = (:number, :until, 0, NULL, NULL)
    WHERE {_OURS}
"""
_FAILED = f"""
    UPDATE state_webhooks SET (due_at, failures, fault, failing_since) = (
        :due, failures + 1, :fault, coalesce(failing_since, :now))
    WHERE {_OURS}
"""
_RELEASE = f"UPDATE state_webhooks SET due_at = :now WHERE {_OURS}"

# A new URL takes over what the old one had not taken. A first one begins with the next change.
_SET = """
    INSERT INTO state_webhooks (tenant_id, url, due_at, secret, taken)
    SELECT CAST(:tenant_id AS text), CAST(:url AS text), CAST(:now AS timestamptz),
        coalesce(CAST(:secret AS text), CAST(:made AS text)), coalesce(max(number), 0)
    FROM state_changes WHERE tenant_id = :tenant_id
    ON CONFLICT (tenant_id) DO UPDATE
        SET (url, secret, due_at, turn, failures, fault, failing_since) = (
            :url, coalesce(:secret, state_webhooks.secret), :now, NULL, 0, NULL, NULL)
        WHERE state_webhooks.url <> :url OR state_webhooks.secret <> :secret
    RETURNING 1
"""
_REMOVE = "DELETE FROM state_webhooks WHERE tenant_id = :tenant_id RETURNING 1"
_SHOW = f"""
    SELECT url, secret, fault, failing_since, (SELECT count(*) {_WAITING}) AS waiting
    FROM state_webhooks hook WHERE tenant_id = :tenant_id
"""

log = logging.getLogger("casewright.orchestrator")


async def set_url(
    transaction: Transaction, tenant_id: str, url: str | None, secret: str | None
) -> bool:
    """Says whether that has changed anything."""
    named = {"tenant_id": tenant_id, "url": url, "now": clock.now()}
    named |= {"secret": secret, "made": new_webhook_secret()}
    return bool(await transaction.rows(_SET if url else _REMOVE, **named))


async def show(database: Database, tenant_id: str) -> StateWebhook:
    rows = await database.rows(_SHOW, tenant_id=tenant_id)
    return StateWebhook(**rows[0]._asdict()) if rows else StateWebhook(url=None)


class WebhookSender:
    """Each tenant has a task and a connection of its own, so a dead receiver holds up no other."""

    def __init__(self, database: Database, networks: Sequence[webhooks.Network]) -> None:
        self._database = database
        self._networks = networks
        self.tasks = TaskLoop("the state web hooks", self._start_due, interval_seconds=0.5)

    async def _start_due(self) -> None:
        now = clock.now()
        lease = {"turn": clock.new_id(), "now": now, "until": now + _lease()}
        for hook in await self._database.rows(_LEASE, **lease):
            self.tasks.start((hook.tenant_id, hook.turn), partial(self._post_waiting, hook))

    async def _post_waiting(self, hook: Row) -> None:
        rows, ours = self._database.rows, {"tenant_id": hook.tenant_id, "turn": hook.turn}
        taken, failures = hook.taken, hook.failures
        async with webhooks.receiver_at(hook.url, self._networks) as receiver:
            while changes := await state_changes.after(
                self._database, hook.tenant_id, taken, AT_ONCE
            ):
                for change in changes:
                    event = StateChangedEvent(timestamp=change.at, data=change)
                    if fault := await receiver.post([hook.secret], f"msg_{change.cursor}", event):
                        if not failures or fault != hook.fault:
                            log.warning("%s's state web hook fails: %s", hook.tenant_id, fault)
                        due = clock.now() + webhooks.back_off(failures + 1)
                        await rows(_FAILED, **ours, fault=fault, due=due, now=clock.now())
                        return
                    taken, failures = int(change.cursor), 0
                    if not await rows(_TAKEN, **ours, number=taken, until=clock.now() + _lease()):
                        return
        await rows(_RELEASE, **ours, now=clock.now())


def _lease() -> timedelta:
    return timedelta(seconds=webhooks.LEASE_SECONDS)
