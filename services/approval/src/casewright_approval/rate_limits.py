"""Rate limits that are stored, so that they hold across replicas and restarts."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from casewright_contracts.values import sha256
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import HttpProblem

_TAKE = """
    INSERT INTO allowances AS old VALUES (:sha256, :amount, :until)
    ON CONFLICT (sha256) DO UPDATE SET
        used = CASE WHEN old.resets_at > :now THEN old.used ELSE 0 END + :amount,
        resets_at = CASE WHEN old.resets_at > :now THEN old.resets_at ELSE :until END
    WHERE old.resets_at <= :now OR old.used + :amount <= :most
    RETURNING used
"""
_RESETS = "SELECT resets_at FROM allowances WHERE sha256 = :sha256"
_GIVE_BACK = """
    UPDATE allowances SET used = greatest(used - :amount, 0) WHERE sha256 = :sha256 RETURNING 1
"""
_FORGET = """
    DELETE FROM allowances WHERE sha256 IN (
        SELECT sha256 FROM allowances WHERE resets_at < :now LIMIT 100 FOR UPDATE SKIP LOCKED
    ) RETURNING 1
"""


async def take_for_today(transaction: Transaction, whose: str, most: int, moment: datetime) -> bool:
    """One of `most` in a day (UTC), if one is left. It is taken only if the transaction commits."""
    until = moment.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
    key = sha256(whose)
    return bool(
        await transaction.rows(_TAKE, sha256=key, amount=1, most=most, now=moment, until=until)
    )


@dataclass(frozen=True)
class StoredRateLimit:
    name: str
    most: int
    period: timedelta
    refusal: str

    async def take(self, database: Database, whose: str, amount: int = 1) -> None:
        """Raises a 429 if so much is not left, and then takes nothing."""
        key, moment = self._key(whose), now()
        until = moment + self.period
        taken = amount <= self.most and await database.rows(
            _TAKE, sha256=key, amount=amount, most=self.most, now=moment, until=until
        )
        if not taken:
            resets = next((row[0] for row in await database.rows(_RESETS, sha256=key)), until)
            wait = max(1, math.ceil((resets - moment).total_seconds()))
            raise HttpProblem(429, "too_many_requests", self.refusal, {"Retry-After": str(wait)})
        if taken[0].used == amount:
            await database.rows(_FORGET, now=moment)

    async def give_back(self, database: Database, whose: str, amount: int = 1) -> None:
        await database.rows(_GIVE_BACK, sha256=self._key(whose), amount=amount)

    def _key(self, whose: str) -> str:
        return sha256(f"{self.name}\n{whose}")
