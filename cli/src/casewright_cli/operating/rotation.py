"""The three steps of a rotation. Each is safe to repeat, and refuses to come too early."""

import re
import secrets
from base64 import b64encode
from collections.abc import Mapping
from enum import StrEnum
from typing import TYPE_CHECKING

from casewright_cli.failure import BadUsage
from casewright_runtime.clock import now

if TYPE_CHECKING:
    from casewright_runtime.database import Database

_PROOFS = """
    SELECT count(*) FROM orchestrator.runs
    WHERE phase IN ('acting', 'paused') AND state LIKE ANY(:patterns)
"""
_LINKS = """
    SELECT count(*) FROM approval.approvals
    WHERE status IN ('pending', 'approved') AND upload_until > :now AND action LIKE ANY(:patterns)
"""
_SEALS = """
    SELECT count(*) FROM (
        SELECT seal FROM approval.change_seals UNION ALL SELECT seal FROM gateway.change_seals
    ) seals WHERE seal LIKE ANY(:patterns)
"""
_TENANT = """
    SELECT webhook_secret, next_webhook_secret, old_webhook_secret FROM access.tenants
    WHERE tenant_id = :tenant FOR UPDATE
"""
_SET_SECRETS = """
    UPDATE access.tenants
    SET webhook_secret = :first, next_webhook_secret = :next, old_webhook_secret = :old
    WHERE tenant_id = :tenant
"""


class RotationStep(StrEnum):
    add = "add"
    promote = "promote"
    retire = "retire"


def stepped(name: str, ring: str, step: RotationStep) -> str:
    """A new key's id counts up, which tells a key that waits from one that has been replaced."""
    entries = [entry.strip() for entry in ring.split(",")]
    newest = max(entries, key=_generation)
    waiting = newest != entries[0]
    if step is RotationStep.add and not waiting:
        key_id = f"r{_generation(newest) + 1}-{secrets.token_hex(2)}"
        entries.insert(1, f"{key_id}:{secrets.token_hex(32)}")
    elif step is RotationStep.promote:
        if len(entries) == 1:
            raise BadUsage(f"{name} has no new key. Run `keys rotate add` first.")
        entries.sort(key=lambda entry: entry != newest)
    elif step is RotationStep.retire:
        if waiting:
            raise BadUsage(f"The old key of {name} still signs. Run `keys rotate promote` first.")
        del entries[1:]
    return ",".join(entries)


def ids(ring: str) -> list[str]:
    return [entry.strip().partition(":")[0] for entry in ring.split(",")]


def _generation(entry: str) -> int:
    found = re.match(r"r(\d+)-", entry)
    return int(found[1]) if found else 0


async def still_needing(database: "Database", name: str, old: list[str]) -> str | None:
    """What the database holds that only these keys can verify."""
    if name == "proof":
        ((count,),) = await database.rows(_PROOFS, patterns=[f'%"proof":"{k}:%' for k in old])
        if count:
            return f"{count} open runs have an effect that was approved under it"
        ((count,),) = await database.rows(_SEALS, patterns=[f"{k}:%" for k in old])
        return "a log of changes is sealed with it until the services next start" if count else None
    if name == "approvals":
        patterns = [f"%/upload/run%.{k}.%" for k in old]
        ((count,),) = await database.rows(_LINKS, patterns=patterns, now=now())
        return f"{count} letters have an upload link that it signed" if count else None
    return None


async def record_step(database: "Database", step: RotationStep, rings: Mapping[str, str]) -> None:
    """By the keys' ids, in the log that belongs to no one tenant."""
    from casewright_runtime.access import note

    async with database.transaction() as transaction:
        for name, ring in rings.items():
            await note(transaction, "", "signing_key_rotated", name, step=step, ids=ids(ring))


async def step_webhook_secret(database: "Database", tenant: str, step: RotationStep) -> str:
    """Returns the newest secret."""
    from casewright_runtime.access import note

    async with database.transaction() as transaction:
        if not (rows := await transaction.rows(_TENANT, tenant=tenant)):
            raise BadUsage(f"There is no tenant {tenant}. `casewright keys list` shows all.")
        first, waiting, old = rows[0]
        if step is RotationStep.add:
            if old:
                raise BadUsage("The last rotation has not ended. Run its `retire` step first.")
            waiting = waiting or f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
        elif step is RotationStep.promote:
            if not (waiting or old):
                raise BadUsage("There is no new secret. Run the `add` step first.")
            if waiting:
                first, waiting, old = waiting, None, first
        elif waiting:
            raise BadUsage("The new secret is not promoted. Run the `promote` step first.")
        else:
            old = None
        await transaction.execute(_SET_SECRETS, first=first, next=waiting, old=old, tenant=tenant)
        if (first, waiting, old) != tuple(rows[0]):
            await note(transaction, tenant, "webhook_secret_rotated", tenant, step=step)
    return str(waiting or first)
