"""The table of mails. An erased mail keeps its id, so that it is never taken again."""

from collections.abc import Collection

from casewright_contracts.mail import MailState, ReceivedMail
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import not_found

_THIS = "tenant_id = :tenant AND mail_id = :id"
_ADD = """
    INSERT INTO mails (tenant_id, mail_id, received_at, state, sender, reply_to, message_id, sha256)
    VALUES (:tenant, :id, :at, '', :sender, :reply_to, :message_id, :sha256)
    ON CONFLICT DO NOTHING RETURNING 1
"""
_SAVE = f"UPDATE mails SET (state, case_id, body) = (:state, :case, :body) WHERE {_THIS}"
_ERASE = """
    UPDATE mails SET (state, case_id, sender, reply_to, message_id, sha256, body) =
        ('erased', NULL, NULL, NULL, NULL, NULL, NULL)
    WHERE tenant_id = :tenant AND body IS NOT NULL AND (mail_id = :id OR case_id = :case
        OR (case_id IS NULL AND (sender = ANY(:senders) OR reply_to = ANY(:senders))))
    RETURNING 1
"""
_LIST = """
    SELECT position, body FROM mails WHERE tenant_id = :tenant AND body IS NOT NULL {conditions}
    ORDER BY position DESC LIMIT :limit
"""
_CONDITIONS = {
    "state": "state = :state",
    "case_id": "case_id = :case_id",
    "sender": "(sender = :sender OR reply_to = :sender)",
    "before": "position < :before",
}

Source = Database | Transaction


async def is_known(source: Source, tenant_id: str, mail_id: str) -> bool:
    return bool(
        await source.rows(f"SELECT 1 FROM mails WHERE {_THIS}", tenant=tenant_id, id=mail_id)
    )


async def get(source: Source, tenant_id: str, mail_id: str) -> ReceivedMail:
    query = f"SELECT body FROM mails WHERE {_THIS} AND body IS NOT NULL"
    for row in await source.rows(query, tenant=tenant_id, id=mail_id):
        return ReceivedMail.model_validate_json(row.body)
    raise not_found("mail", mail_id)


async def newest_first(
    source: Source,
    tenant_id: str,
    limit: int,
    *,
    state: MailState | None = None,
    case_id: str | None = None,
    sender: str | None = None,
    before: int | None = None,
) -> dict[int, ReceivedMail]:
    """By their positions."""
    wanted = {"state": state, "case_id": case_id, "sender": sender, "before": before}
    given = {name: value for name, value in wanted.items() if value is not None}
    query = _LIST.format(conditions="".join(f" AND {_CONDITIONS[name]}" for name in given))
    rows = await source.rows(query, tenant=tenant_id, limit=limit, **given)
    return {row.position: ReceivedMail.model_validate_json(row.body) for row in rows}


async def count_waiting(database: Database, tenant_id: str | None) -> dict[str, int]:
    rows = await database.rows(
        "SELECT state, count(*) AS mails FROM mails WHERE state IN ('unmatched', 'open')"
        " AND tenant_id = coalesce(:tenant, tenant_id) GROUP BY state",
        tenant=tenant_id,
    )
    return {"unmatched": 0, "open": 0} | {row.state: row.mails for row in rows}


async def add(
    transaction: Transaction, tenant_id: str, mail: ReceivedMail, message_id: str | None
) -> bool:
    """Unless it is there already. `save` must follow."""
    rows = await transaction.rows(
        _ADD,
        tenant=tenant_id,
        id=mail.mail_id,
        at=mail.received_at,
        sender=mail.sender,
        reply_to=mail.reply_to,
        message_id=message_id,
        sha256=mail.sha256,
    )
    return bool(rows)


async def save(transaction: Transaction, tenant_id: str, mail: ReceivedMail) -> None:
    body = mail.model_dump_json(exclude_defaults=True)
    await transaction.execute(
        _SAVE, tenant=tenant_id, id=mail.mail_id, state=mail.state, case=mail.case_id, body=body
    )


async def erase(
    transaction: Transaction,
    tenant_id: str,
    *,
    mail_id: str | None = None,
    case_id: str | None = None,
    senders: Collection[str] = (),
) -> int:
    """Of `senders`, only the mail that has no case. The caller drops the files."""
    named = {"tenant": tenant_id, "id": mail_id, "case": case_id, "senders": list(senders)}
    return len(await transaction.rows(_ERASE, **named))
