"""One attempt at an effect, from its lease to its recorded result."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from casewright_contracts.effects import HTTP, Action, SealedAction
from casewright_gateway.effects import holds, intents, once, restore_gap
from casewright_gateway.effects.evidence import STALE, recheck
from casewright_gateway.effects.intents import Intent
from casewright_gateway.effects.targets import Channel, Finished, Later, Target, Unsure
from casewright_runtime.clock import now
from casewright_runtime.failures import Outage
from casewright_runtime.logs import explain
from casewright_runtime.loops import BackOff
from casewright_runtime.service import StatefulRuntime

RETRY_SECONDS_MAX = 300
IMPORT_WAIT_SECONDS_MAX = 10
SETUP_WAIT_MAX = timedelta(days=7)
"""Outlasts a daily limit and a long weekend. An older letter needs a person's second look."""

_CONFIRMED = Finished("delivered", "An interrupted attempt turned out to have been delivered.")
_EARLIER_SILENCE = "An earlier attempt was interrupted, or had no clear answer."
_LOOK_FOR_IT = "It is not sent again. Look for it in the receiver's log."
_BROKEN = Finished("failed", "The gateway failed before it did anything. Its log names the fault.")
_MAY_YET_ARRIVE = f"{_EARLIER_SILENCE} It may yet arrive. {_LOOK_FOR_IT}"
_OVERTAKEN: dict[Finished | Later, Finished] = {
    STALE: Finished("unknown", f"The records have changed. {_MAY_YET_ARRIVE}"),
    holds.CANCELLED: Finished("unknown", f"The run was cancelled. {_MAY_YET_ARRIVE}"),
}

_Result = Finished | Later | Unsure

log = logging.getLogger("casewright.gateway")


@dataclass(frozen=True)
class Timing:
    lease_seconds: float
    retry_first_seconds: float
    retry_for_seconds: float

    def lease_end(self) -> datetime:
        return now() + timedelta(seconds=self.lease_seconds)

    def next_attempt(self, intent: Intent, why: Later | Unsure) -> datetime:
        if why in holds.RESULTS.values():
            return now()
        seconds = self.retry_first_seconds * 2 ** min(intent.attempt - 1, 20)
        return now() + timedelta(seconds=min(seconds, RETRY_SECONDS_MAX))

    def is_spent(self, intent: Intent, why: Later | Unsure) -> bool:
        if isinstance(why, Later) and why.waits_for:
            return why.waits_for == "setup" and now() - intent.created_at >= SETUP_WAIT_MAX
        return (now() - intent.retry_from).total_seconds() >= self.retry_for_seconds


class _Halt(Exception):
    """The attempt may not pass its point of no return."""

    def __init__(self, result: Finished | Later) -> None:
        super().__init__(result.detail)
        self.result = result


class Attempts:
    def __init__(
        self, runtime: StatefulRuntime, channels: Mapping[str, Channel], timing: Timing
    ) -> None:
        self._database = runtime.database
        self._tracer = runtime.tracer
        self._channels = channels
        self._timing = timing

    async def make(self, intent: Intent) -> None:
        action = SealedAction(text=intent.action).open()
        channel = self._channels.get(action.channel)
        targets = channel(action) if channel else ()
        with self._tracer.span(
            f"effect {action.type}",
            intent.traceparent,
            run_id=intent.run_id,
            approval_id=intent.approval_id,
            channel=action.channel,
            attempt=intent.attempt,
        ) as span:
            # A request that went unanswered may land late, so every later attempt asks first.
            in_doubt_at = intent.committed_to
            result: _Result | None = None
            if intent.hold == "sent":
                result = restore_gap.REPORTED
            elif in_doubt_at in restore_gap.DOUBTS:
                first = targets[0] if targets else None
                result = await restore_gap.recall(intent.approval_id, in_doubt_at, first)
            elif in_doubt_at:
                asked = next((each for each in targets if each.name == in_doubt_at), None)
                result = await _recall(intent, asked, _EARLIER_SILENCE)
            if result is None and intent.hold:
                result = _halted(intent, holds.RESULTS[intent.hold])
            if result is None and targets:
                result = await self._deliver(intent, action, targets[0])
                if isinstance(result, Unsure) and not result.was_turned_away:
                    in_doubt_at = targets[0].name
            result = self._unless_spent(intent, result or _no_target(action))
            outcome = result.outcome if isinstance(result, Finished) else "retry"
            span.set(outcome=outcome)
            if outcome != "delivered":
                span.fail(outcome)
                log.warning("effect %s: %s: %s", intent.approval_id, outcome, result.detail)
            await self._record(intent, action, result, in_doubt_at, span.traceparent)

    def _unless_spent(self, intent: Intent, result: _Result) -> _Result:
        if isinstance(result, Finished) or not self._timing.is_spent(intent, result):
            return result
        detail = f"{result.detail} The gateway gave up after {intent.attempt} attempts."
        is_over = result.is_over if isinstance(result, Unsure) else not _may_yet_land(intent)
        if is_over:
            return Finished("failed", detail)
        return Finished("unknown", f"{detail} {_LOOK_FOR_IT}")

    async def _deliver(self, intent: Intent, action: Action, target: Target) -> _Result:
        """A result keeps `is_over` and `was_turned_away` only if the target has since denied it."""
        committed = False

        async def commit() -> None:
            nonlocal committed
            await self._pass_point_of_no_return(intent, action, target)
            committed = True

        try:
            result = await target.deliver(intent.approval_id, action, commit)
        except _Halt as halt:
            return _halted(intent, halt.result)
        except Exception as error:
            log.error("effect %s broke: %s", intent.approval_id, explain(error))
            if not committed:
                return _BROKEN
            result = Unsure("The gateway failed while it was sending. Its log names the fault.")
        if isinstance(result, Unsure):
            if result.if_first and not intent.committed_to:
                return result.if_first
            return await _recall(intent, target, result.detail) or result
        if intent.committed_to and isinstance(result, Finished) and result.outcome == "failed":
            # The repeat may have been refused because the earlier request has landed meanwhile.
            return await _recall(intent, target, result.detail) or result
        return result

    async def _pass_point_of_no_return(
        self, intent: Intent, action: Action, target: Target
    ) -> None:
        give_up_at = now() + timedelta(seconds=IMPORT_WAIT_SECONDS_MAX)
        try:
            while not await self._try_to_commit(intent, action, target):
                if now() > give_up_at:
                    raise _Halt(Later("An import was changing the records."))
                await asyncio.sleep(0.1)
        except Outage:
            # The commit may have gone through unheard. Putting the intent off takes it back.
            raise _Halt(Later("The gateway's database was unavailable.")) from None

    async def _try_to_commit(self, intent: Intent, action: Action, target: Target) -> bool:
        async with self._database.transaction() as transaction:
            (freshness,) = await recheck(transaction, [action])
            if freshness == "being_changed":
                return False
            if freshness == "stale" or await once.overtaken(transaction, intent.run_id, action):
                raise _Halt(STALE)
            if hold := await intents.hold_on(transaction, intent):
                raise _Halt(holds.RESULTS[hold])
            if not await intents.commit(transaction, intent, target.name, self._timing.lease_end()):
                raise _Halt(Later("Another attempt has taken over."))
            if refusal := await once.take(transaction, intent.approval_id, action):
                raise _Halt(refusal)
        return True

    async def _record(
        self,
        intent: Intent,
        action: Action,
        result: _Result,
        in_doubt_at: str | None,
        traceparent: str,
    ) -> None:
        """Outlasts an outage: only this process knows the result, and lost it may be `unknown`."""
        back_off = BackOff("recording an effect")
        while True:
            try:
                if isinstance(result, Finished):
                    return await intents.finish(
                        self._database, intent, action, result, traceparent, now()
                    )
                until = self._timing.next_attempt(intent, result)
                return await intents.put_off(
                    self._database, intent, result, until, in_doubt_at, traceparent
                )
            except Outage as outage:
                await back_off.after(outage)


def _may_yet_land(intent: Intent) -> bool:
    """A target's denial holds only for now: an earlier attempt may be frozen, or on its way.

    To call such an effect stale or failed would free its `once` key for a second one.
    """
    return intent.committed_to not in (None, *restore_gap.DOUBTS)


def _halted(intent: Intent, result: Finished | Later) -> Finished | Later:
    return _OVERTAKEN.get(result, result) if _may_yet_land(intent) else result


async def _recall(intent: Intent, target: Target | None, cause: str) -> Finished | Unsure | None:
    """What came of a point of no return at the target. None if it says that nothing did."""
    match await target.recall(intent.approval_id) if target else "cannot_say":
        case "happened":
            return _CONFIRMED
        case "did_not_happen":
            return None
        case "ask_later":
            return Unsure(f"{cause} Asking the receiver for the outcome failed.")
    detail = f"{cause} The receiver cannot be asked what arrived. {_LOOK_FOR_IT}"
    return Finished("unknown", detail)


def _no_target(action: Action) -> Finished:
    if action.channel != HTTP:
        return Finished("failed", "The gateway has no target for this channel. Nothing was done.")
    return Finished(
        "failed",
        f"No system is declared for '{action.type}', so nothing was done. In the file that the "
        f"gateway's CASEWRIGHT_TOOLS_FILE names, give `effects.{action.type}` a `url`, and list "
        f"'{action.tenant_id}' in its `tenants`.",
    )
