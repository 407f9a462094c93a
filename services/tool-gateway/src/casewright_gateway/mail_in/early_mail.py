"""Matches a waiting mail again once a case has its sender's address: it may have come too early."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from casewright_contracts.mail import BY_MAIL
from casewright_gateway.mail_in import rows
from casewright_gateway.mail_in.ingest import MailIngest, MatchedMail
from casewright_gateway.mail_in.parsing import open_mail
from casewright_runtime.database import Transaction
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.loops import Loop

_MARK = """
    UPDATE mails SET match_again = true
    WHERE tenant_id = :tenant AND sender = ANY(:senders) AND state = 'unmatched'
"""
# Unmarked first, so that a mail which cannot be matched holds up no other. It waits for a person.
_TAKE = """
    UPDATE mails SET match_again = false WHERE (tenant_id, mail_id) = (
        SELECT tenant_id, mail_id FROM mails WHERE match_again ORDER BY position LIMIT 1
        FOR UPDATE SKIP LOCKED)
    RETURNING tenant_id, mail_id
"""


async def mark(transaction: Transaction, tenant_id: str, addresses: Collection[str]) -> None:
    senders = [each.strip().lower() for each in addresses]
    await transaction.execute(_MARK, tenant=tenant_id, senders=senders)


class EarlyMail:
    """An unmatched mail is matched again when a case of its sender is imported or changed.

    Until then, the pages of the sender's cases and letters point to it.
    """

    def __init__(self, room: MailIngest) -> None:
        self._room = room
        self.loop = Loop("matching mail again", self._match_next, interval_seconds=2)

    async def _match_next(self) -> bool:
        for row in await self._room.database.rows(_TAKE):
            with suppress(HttpProblem):  # It has been erased meanwhile, or its case has.
                await self._match(row.tenant_id, row.mail_id)
            return True
        return False

    async def _match(self, tenant_id: str, mail_id: str) -> None:
        room = self._room
        before = await rows.get(room.database, tenant_id, mail_id)
        if before.state != "unmatched" or before.problem:
            return
        opened = await open_mail(await room.files.get(tenant_id, before.sha256))
        opened = replace(opened, mail=opened.mail.but(received_at=before.received_at))
        placed = await room.place(tenant_id, opened, *await room.thread_of(tenant_id, opened))
        if placed.mail.found_by == "new_case":
            placed = MatchedMail(opened, before)
        await room.store_files(tenant_id, placed)
        async with room.writers.changing(tenant_id) as transaction:
            if await rows.get(transaction, tenant_id, mail_id) != before:
                return
            mail = await room.file(transaction, tenant_id, placed, BY_MAIL)
        await room.have_read(tenant_id, mail)
