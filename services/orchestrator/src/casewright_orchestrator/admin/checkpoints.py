"""Signed pages that say where each ledger ended, and the check of today's ledgers against one."""

import json
from datetime import datetime

from pydantic import BaseModel, Field

from casewright_contracts.values import Frozen, Id
from casewright_orchestrator.admin import controls
from casewright_orchestrator.storage.queries import LedgerVerdict
from casewright_runtime.clock import now
from casewright_runtime.connections import Row
from casewright_runtime.database import Database
from casewright_runtime.signing import KeyRing

PAGE = 2000

_ENDS = """
    SELECT run_id, ledger_length, ledger_head FROM runs WHERE run_id > :after {}
    ORDER BY run_id LIMIT :limit
"""

_TODAY = """
    SELECT mark.run_id, (SELECT tenant_id FROM runs WHERE run_id = mark.run_id) AS tenant_id,
        (SELECT hash FROM ledger WHERE run_id = mark.run_id AND seq = mark.length) AS hash,
        first.seq, first.kind, CASE first.kind WHEN 'retired' THEN first.payload END AS payload
    FROM unnest(CAST(:ids AS text[]), CAST(:lengths AS integer[])) AS mark (run_id, length)
    LEFT JOIN LATERAL (
        SELECT * FROM ledger WHERE run_id = mark.run_id ORDER BY seq LIMIT 1) first ON true
"""


class LogEnd(Frozen):
    log: Id
    tenant_id: Id
    entries: int = Field(ge=0, lt=2**31)
    head: str = Field(pattern=r"^[0-9a-f]{0,64}$")


class CheckpointRequest(BaseModel, extra="forbid"):
    checkpoint_id: Id = Field(description="The same for all pages of a checkpoint.")
    after: Id | None = Field(default=None, description="The `next` of the page before.")
    logs: list[LogEnd] = Field(default=[], description="The change logs' ends, to sign with it.")


class CheckpointPage(Frozen):
    checkpoint_id: str
    after: str | None
    next: str | None
    tenant_id: str | None
    at: datetime
    logs: list[LogEnd]
    ledgers: list[tuple[str, int, str]]
    """Each one's run, length and head."""


class SignedPage(Frozen):
    marks: str = Field(description="JSON, kept as the text that is signed.")
    signature: str


class UnverifiablePage(Exception):
    """The page cannot be checked here. Says why."""


async def page(
    database: Database, key: KeyRing, tenant_id: str | None, wanted: CheckpointRequest
) -> SignedPage:
    sql = _ENDS.format("AND tenant_id = :tenant" if tenant_id else "")
    rows = list(await database.rows(sql, tenant=tenant_id, after=wanted.after or "", limit=PAGE))
    more = rows[-1].run_id if len(rows) == PAGE else None
    # The chain of revocations is shared by all tenants, so only a checkpoint of all has it.
    if wanted.after is None and tenant_id is None:
        rows += await database.rows("SELECT name, length, head FROM chains WHERE length > 0")
    ledgers = [(row[0], row[1], row[2]) for row in rows]
    marks = CheckpointPage(
        **dict(wanted), next=more, tenant_id=tenant_id, at=now(), ledgers=ledgers
    )
    text = marks.model_dump_json()
    return SignedPage(marks=text, signature=key.sign(_subject(text)))


async def check(
    database: Database, key: KeyRing, tenant_id: str | None, signed: SignedPage
) -> list[LedgerVerdict]:
    """A checkpoint finds a run that was deleted, or put back whole to an earlier state.

    It does so even if the run has grown since. Of a retired run, it can tell only that the run had
    got at least as far. Only a checkpoint of a whole home covers the `controls` log, which all
    tenants share.
    """
    if not key.verifies(_subject(signed.marks), signed.signature):
        raise UnverifiablePage(
            "The checkpoint was changed, or its ledger key is not configured here."
        )
    marks = CheckpointPage.model_validate_json(signed.marks)
    if tenant_id not in (None, marks.tenant_id):
        raise UnverifiablePage("The checkpoint is not this tenant's. Check it as it was made.")
    rows = await database.rows(
        _TODAY, ids=[m[0] for m in marks.ledgers], lengths=[m[1] for m in marks.ledgers]
    )
    today = {row.run_id: row for row in rows}
    return [
        LedgerVerdict(run_id=run_id, entries=length, fault=fault)
        for run_id, length, head in marks.ledgers
        if (fault := _fault(today[run_id], marks.tenant_id, length, head))
    ]


def _fault(row: Row, tenant_id: str | None, length: int, head: str) -> str | None:
    there = row.tenant_id is not None and tenant_id in (None, row.tenant_id)
    if not there and row.run_id != controls.LEDGER:
        return "the run was deleted since the checkpoint"
    if row.hash == head:
        return None
    if row.kind == "retired" and (
        row.seq > length + 1 or (row.seq == length + 1 and json.dumps(head) in (row.payload or ""))
    ):
        return None
    return f"it was rolled back since the checkpoint, which saw {length} entries"


def _subject(text: str) -> bytes:
    return b"checkpoint|" + text.encode(errors="replace")
