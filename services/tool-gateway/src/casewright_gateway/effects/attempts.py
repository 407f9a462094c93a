"""One attempt at an effect, from its lease to its recorded result."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from casewright_contracts.effects import Action, SealedAction
from casewright_gateway.effects import intents
from casewright_gateway.effects.evidence import STALE, recheck
from casewright_gateway.effects.intents import Intent
from casewright_gateway.effects.targets import Finished, Later, Target
from casewright_runtime.clock import now
from casewright_runtime.failures import Outage
from casewright_runtime.logs import explain
from casewright_runtime.loops import BackOff
from casewright_runtime.service import StatefulRuntime

RETRY_SECONDS_MAX = 300
IMPORT_WAIT_SECONDS_MAX = 10

_CONFIRMED = Finished("delivered", "An interrupted attempt turned out to have been delivered.")
_UNKNOWN = Finished(
    "unknown",
    "The gateway was interrupted while it was sending, and the receiver cannot be asked what "
    "arrived. It is not sent again. Look for it in the receiver's log.",
)
_NO_TARGET = Finished("failed", "The gateway has no target for this channel. Nothing was done.")
_BROKEN = Finished("failed", "The gateway failed before it did anything. Its log names the fault.")

log = logging.getLogger("casewright.gateway")


@dataclass(frozen=True)
class Timing:
    lease_seconds: float
    retry_first_seconds: float
    retry_for_seconds: float

    def lease_end(self) -> datetime:
        return now() + timedelta(seconds=self.lease_seconds)

    def next_attempt(self, intent: Intent) -> datetime:
        seconds = self.retry_first_seconds * 2 ** min(intent.attempt - 1, 20)
        return now() + timedelta(seconds=min(seconds, RETRY_SECONDS_MAX))

    def is_spent(self, intent: Intent) -> bool:
        return (now() - intent.created_at).total_seconds() >= self.retry_for_seconds


class _Halt(Exception):
    """The attempt may not pass its point of no return."""

    def __init__(self, result: Finished | Later) -> None:
        super().__init__(result.detail)
        self.result = result


class Attempts:
    """`targets` gives each channel's. The first is used; the rest may be asked about the past."""

    def __init__(
        self, runtime: StatefulRuntime, targets: Mapping[str, Sequence[Target]], timing: Timing
    ) -> None:
        self._database = runtime.database
        self._tracer = runtime.tracer
        self._targets = targets
        self._timing = timing

    async def make(self, intent: Intent) -> None:
        action = SealedAction(text=intent.action).open()
        with self._tracer.span(
            f"effect {action.type}",
            intent.traceparent,
            run_id=intent.run_id,
            approval_id=intent.approval_id,
            channel=action.channel,
            attempt=intent.attempt,
        ) as span:
            earlier = await self._recall(intent, action, intent.committed_to)
            result: Finished | Later = earlier or await self._deliver(intent, action)
            if isinstance(result, Later) and self._timing.is_spent(intent):
                detail = f"{result.detail} The gateway gave up after {intent.attempt} attempts."
                result = Finished("failed", detail)
            outcome = result.outcome if isinstance(result, Finished) else "retry"
            span.set(outcome=outcome)
            if outcome != "delivered":
                span.fail(outcome)
                log.warning("effect %s: %s: %s", intent.approval_id, outcome, result.detail)
            await self._record(intent, result, span.traceparent)

    async def _recall(self, intent: Intent, action: Action, name: str | None) -> Finished | None:
        """What came of a point of no return at the target `name`. None if certainly nothing."""
        if name is None:
            return None
        target = next((t for t in self._targets.get(action.channel, ()) if t.name == name), None)
        answer = await target.recall(intent.approval_id) if target else "cannot_say"
        return {"happened": _CONFIRMED, "did_not_happen": None, "cannot_say": _UNKNOWN}[answer]

    async def _deliver(self, intent: Intent, action: Action) -> Finished | Later:
        if not self._targets.get(action.channel):
            return _NO_TARGET
        target = self._targets[action.channel][0]
        committed_to = None

        async def commit() -> None:
            nonlocal committed_to
            await self._pass_point_of_no_return(intent, action, target)
            committed_to = target.name

        try:
            return await target.deliver(intent.approval_id, action, commit)
        except _Halt as halt:
            return halt.result
        except Exception as error:
            log.error("effect %s broke: %s", intent.approval_id, explain(error))
            return await self._recall(intent, action, committed_to) or _BROKEN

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
            if freshness == "stale":
                raise _Halt(STALE)
            if not await intents.commit(transaction, intent, target.name, self._timing.lease_end()):
                raise _Halt(Later("Another attempt has taken over."))
        return True

    async def _record(self, intent: Intent, result: Finished | Later, traceparent: str) -> None:
        """Outlasts an outage: only this process knows the result, and lost it may be `unknown`."""
        back_off = BackOff("recording an effect")
        while True:
            try:
                if isinstance(result, Finished):
                    return await intents.finish(self._database, intent, result, traceparent, now())
                until = self._timing.next_attempt(intent)
                return await intents.put_off(self._database, intent, result.detail, until)
            except Outage as outage:
                await back_off.after(outage)
