"""Erases what the gateway holds of a case, and retires the intents that have long ended."""

import json

from fastapi import APIRouter
from pydantic import BaseModel, Field

from casewright_contracts.mail import MailId
from casewright_contracts.tools import CASE, FILE
from casewright_contracts.values import Id, canonical
from casewright_gateway.documents.texts import TAKE_TURN
from casewright_gateway.effects.intents import REMOVED
from casewright_gateway.imports.change_log import CHANGES
from casewright_gateway.mail_in import rows as mail_rows
from casewright_gateway.records import memories, mentions
from casewright_gateway.records.locks import WriteLocks
from casewright_gateway.records.revisions import revise
from casewright_gateway.records.store import RecordStore
from casewright_gateway.storage.objects import Objects, discard
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.callers import Administrator
from casewright_runtime.http.problems import HttpProblem, not_found
from casewright_runtime.retention import Sweep, Swept

PAGE = 1000

_OF_CASE = "tenant_id = :tenant AND case_id = :case"
_ITS_RECORDS = "tenant_id = :tenant AND (case_id = :case OR (kind, id) = (:case_kind, :case))"

_INTENTS = """
    SELECT approval_id, run_id, action, outcome FROM intents
    WHERE tenant_id = :tenant AND strpos(action, :naming) > 0 ORDER BY approval_id FOR UPDATE
"""

# The row stays, with its outcome and its `once` key: a repeated command gets the same answer.
_SHRINK = """
    UPDATE intents SET detail = NULL, traceparent = NULL, case_id = NULL, message_id = NULL,
        output = NULL,
        action = :removed || encode(sha256(convert_to(action, 'UTF8')), 'hex')
    WHERE approval_id = ANY(:ids) AND outcome IS NOT NULL
        AND (finished_at < :before) IS NOT false AND NOT starts_with(action, :removed)
    RETURNING tenant_id
"""

_DROP_HISTORY = f"""
    DELETE FROM record_history WHERE tenant_id = :tenant AND (
        case_id = :case OR (kind, id) IN (SELECT kind, id FROM records WHERE {_ITS_RECORDS}))
    RETURNING 1
"""

# This takes the tables that cases were imported from too: they hold the case's row, and no record
# names them. An import sends again whatever is missing.
_DROP_FILES = """
    DELETE FROM files WHERE tenant_id = :tenant AND sha256 = ANY(ARRAY(
        SELECT sha256 FROM files WHERE tenant_id = :tenant
        EXCEPT SELECT right(id, 64) FROM records WHERE tenant_id = :tenant AND kind = :file_kind
        EXCEPT SELECT sha256 FROM mails WHERE tenant_id = :tenant))
    RETURNING sha256, object_key
"""

_MARK = """
    INSERT INTO erasures VALUES (:tenant, :case, :now)
    ON CONFLICT (tenant_id, case_id) DO UPDATE SET at = excluded.at
"""


class Erasure(BaseModel, extra="forbid"):
    case_id: Id


class ErasedRecords(BaseModel):
    records: int = Field(description="With their old versions.")
    files: int
    intents: int
    memories: int
    mails: int = Field(description="The case's, and those from its address that have no case.")
    address_also_in: list[str] = Field(
        description="Other cases and shared records that hold its e-mail address, and stay. "
        f"At most {mentions.NAMED_MAX}, each as its kind and id."
    )


def erasure_routes(writers: WriteLocks, objects: Objects) -> APIRouter:
    router = APIRouter(tags=["erasure"])

    @router.post("/v1/erasures/records")
    async def erase_records(caller: Administrator, erasure: Erasure) -> ErasedRecords:
        """Erase a case with its parts, files, memories and intents. Erase its runs first."""
        async with writers.changing(caller.tenant_id) as transaction:
            erased = await _erase(transaction, caller.tenant_id, erasure.case_id)
            if erased.records or erased.intents or erased.memories:
                what = caller.tenant_id, "erasure", erasure.case_id, caller.key_id
                counts = erased.model_dump(exclude={"address_also_in"})
                await CHANGES.append(transaction, *what, counts)
        # If this fails, the caller is told to repeat, and the sweep goes on trying.
        await objects.delete_discarded(caller.tenant_id)
        return erased

    @router.delete("/v1/mail/{mail_id}", status_code=204)
    async def erase_mail(caller: Administrator, mail_id: MailId) -> None:
        """Erase a mail that has no case. It is not taken again."""
        async with writers.changing(caller.tenant_id) as transaction:
            if (await mail_rows.get(transaction, caller.tenant_id, mail_id)).case_id:
                detail = "This mail is part of a case. Nothing was erased. Erase the case."
                raise HttpProblem(409, "mail_has_a_case", detail)
            await mail_rows.erase(transaction, caller.tenant_id, mail_id=mail_id)
            counts = {"mails": 1, "files": await _drop_unused_files(transaction, caller.tenant_id)}
            what = caller.tenant_id, "erasure", f"mail {mail_id}", caller.key_id
            await CHANGES.append(transaction, *what, counts)
        await objects.delete_discarded(caller.tenant_id)

    return router


async def _erase(transaction: Transaction, tenant_id: str, case_id: str) -> ErasedRecords:
    """The gateway removes the case and its parts, with all old versions and look-up keys.

    It also removes its corrections, memories and mail; unmatched mail from its address, unless
    another case has that too; files and texts that no other case has or had, also in a bucket; and
    what its effects said.

    It deletes its copies of the tables that the tenant's cases were imported from, as they hold the
    case's row. The next import uploads them again, and one that is running may have to be repeated.
    """
    case = {"tenant": tenant_id, "case": case_id, "case_kind": CASE}
    named = await transaction.rows(f"SELECT kind, id FROM records WHERE {_ITS_RECORDS}", **case)
    waiting = await transaction.rows(
        f"DELETE FROM carried_cases WHERE {_OF_CASE} RETURNING 1", **case
    )
    if not (named or waiting):
        raise not_found("case", case_id)
    intents = await _erase_intents(transaction, tenant_id, case_id)

    addresses = await mentions.addresses_of(transaction, tenant_id, case_id)
    store = RecordStore(transaction, tenant_id)
    stored = await store.load(*((row.kind, row.id) for row in named))
    existing = [address for address, entry in stored.items() if entry.exists]
    await store.write(revise(stored, {}, existing), now())
    versions = await transaction.rows(_DROP_HISTORY, **case)
    # The case's own row stays, empty, so that its version never goes back.
    await transaction.execute(f"DELETE FROM records WHERE {_OF_CASE}", **case)
    shared = await mentions.drop_old_versions(transaction, tenant_id, addresses)

    holders = await mentions.holders(transaction, tenant_id, addresses)
    # A mail with no case may be about another case of the same person.
    is_last = not any(each.startswith(f"{CASE} ") for each in holders)
    senders = [each.strip('"') for each in addresses] if is_last else []
    mails = await mail_rows.erase(transaction, tenant_id, case_id=case_id, senders=senders)

    files = await _drop_unused_files(transaction, tenant_id)
    await transaction.execute(f"DELETE FROM unread WHERE {_OF_CASE}", **case)

    await transaction.execute(memories.HOLD_ALONE)
    await transaction.execute(_MARK, **case, now=now())
    kept = await transaction.rows(f"DELETE FROM memories WHERE {_OF_CASE} RETURNING 1", **case)
    return ErasedRecords(
        records=len(versions) + shared + len(waiting),
        files=files,
        intents=intents,
        memories=len(kept),
        mails=mails,
        address_also_in=holders,
    )


async def _drop_unused_files(transaction: Transaction, tenant_id: str) -> int:
    await transaction.execute(TAKE_TURN, tenant=tenant_id)
    dropped = await transaction.rows(_DROP_FILES, tenant=tenant_id, file_kind=FILE)
    await discard(transaction, tenant_id, [row.object_key for row in dropped if row.object_key])
    for table in ("texts", "unread"):
        await transaction.execute(
            f"DELETE FROM {table} WHERE tenant_id = :tenant AND sha256 = ANY(:hashes)",
            tenant=tenant_id,
            hashes=[row.sha256 for row in dropped],
        )
    return len(dropped)


async def _erase_intents(transaction: Transaction, tenant_id: str, case_id: str) -> int:
    naming = canonical({"case_id": case_id})[1:-1]
    rows = await transaction.rows(_INTENTS, tenant=tenant_id, naming=naming)
    rows = [row for row in rows if json.loads(row.action)["case_id"] == case_id]
    if busy := next((row.approval_id for row in rows if row.outcome is None), None):
        detail = (
            f"The effect of {busy} is under way. No record was erased. Erase once it has ended."
        )
        raise HttpProblem(409, "effect_under_way", detail)
    ids = [row.approval_id for row in rows]
    await transaction.execute(_SHRINK, ids=ids, removed=REMOVED, before=None)
    # An answer's detail may quote the receiver. A run that lacks the answer asks again.
    keys = [row.run_id.encode() for row in rows]
    await transaction.execute("DELETE FROM outbox WHERE key = ANY(:keys)", keys=keys)
    return len(rows)


async def retire(database: Database, sweep: Sweep) -> Swept:
    """The gateway's record of an effect (its intent) keeps its outcome, digest and `once` key.

    So the same command gets the same answer, and another effect with that key fails.
    """
    async with database.transaction() as transaction:
        page = await transaction.rows(
            "SELECT approval_id FROM intents WHERE approval_id > :after"
            " AND tenant_id = coalesce(:tenant, tenant_id) ORDER BY approval_id LIMIT :limit",
            tenant=sweep.tenant_id,
            after=sweep.after,
            limit=PAGE,
        )
        ids = [row.approval_id for row in page]
        rows = await transaction.rows(_SHRINK, ids=ids, removed=REMOVED, before=sweep.before)
        await sweep.record(transaction, CHANGES, "intents", (row.tenant_id for row in rows))
    return Swept(retired=len(rows), next=ids[-1] if len(ids) == PAGE else None)
