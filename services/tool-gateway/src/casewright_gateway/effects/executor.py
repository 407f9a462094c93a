"""Leases the intents that are due, and keeps some attempts going for each tenant and type."""

import asyncio
import logging
from contextlib import suppress

from casewright_gateway.effects import intents
from casewright_gateway.effects.attempts import Attempts, Timing
from casewright_gateway.effects.intents import Intent
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.logs import explain
from casewright_runtime.loops import Loop

DRAIN_SECONDS_MAX = 8

log = logging.getLogger("casewright.gateway")


class Executor:
    """Each gateway has a separate queue for every tenant and type of effect.

    It sends up to `CASEWRIGHT_EFFECTS_AT_ONCE` from each at a time, so a system that hangs does not
    hold up the others.
    """

    def __init__(
        self, database: Database, attempts: Attempts, timing: Timing, at_once: int
    ) -> None:
        self._database = database
        self._attempts = attempts
        self._timing = timing
        self._at_once = at_once
        self._in_flight: dict[Intent, asyncio.Task[None]] = {}
        self._has_started = False
        self._draining = False
        self._claiming = asyncio.Lock()
        poll_seconds = min(1, timing.lease_seconds / 4, timing.retry_first_seconds)
        self._claims = Loop("the executor", self._claim, poll_seconds)
        self._renewals = Loop("renewing leases", self._renew, timing.lease_seconds / 4)

    def wake(self) -> None:
        self._claims.wake()

    async def run(self) -> None:
        try:
            await asyncio.gather(self._claims.run(), self._renewals.run())
        finally:
            cut_off = [task for task in self._in_flight.values() if task.cancel()]
            await asyncio.gather(*cut_off, return_exceptions=True)

    async def drain(self) -> None:
        """Start nothing more, and wait for what is under way: cut off, it could end `unknown`."""
        self._draining = True
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS_MAX), self._claiming:
                if self._in_flight:
                    await asyncio.wait(self._in_flight.values())

    async def _claim(self) -> bool:
        async with self._claiming:
            if not self._has_started:
                # Settings are mended by a restart, so what waited for that need wait no longer.
                await intents.retry_setup_faults(self._database, now())
                self._has_started = True
            if not self._draining:
                until = self._timing.lease_end()
                for intent in await intents.claim(
                    self._database, self._at_once, self._in_flight, now(), until
                ):
                    self._in_flight[intent] = asyncio.create_task(self._attempt(intent))
        return False

    async def _attempt(self, intent: Intent) -> None:
        try:
            await self._attempts.make(intent)
        except Exception as error:
            log.error(
                "effect %s waits for its lease to end: %s", intent.approval_id, explain(error)
            )
        finally:
            del self._in_flight[intent]
            self.wake()

    async def _renew(self) -> bool:
        if self._in_flight:
            await intents.renew(self._database, self._in_flight, self._timing.lease_end())
        return False
