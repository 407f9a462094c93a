"""Looks into one mailbox again and again, and notes how far it has come.

A mail is noted only after it has been taken, and taking it twice changes nothing. So a crash loses
none, and the lease only spares replicas from fetching the same.
"""

import asyncio
import logging
import time
from datetime import timedelta

from casewright_contracts.mail import MailboxState
from casewright_gateway.effects.mail.oauth import NoToken
from casewright_gateway.mail_in.imap import ImapAccount, ImapFolder, MailboxFault
from casewright_gateway.mail_in.ingest import MailIngest
from casewright_runtime.clock import now
from casewright_runtime.connections import Row
from casewright_runtime.database import Rows
from casewright_runtime.loops import Loop

BACKLOG = timedelta(days=7)
LOOKS_IN_A_LEASE = 2
LOOKS_LEFT_OUT_AFTER_A_FAULT = 3

_THIS = "tenant_id = :tenant AND name = :name"
_LEASE = """
    INSERT INTO mailboxes (tenant_id, name, due_at, since) VALUES (:tenant, :name, :until, :since)
    ON CONFLICT (tenant_id, name) DO UPDATE SET due_at = :until WHERE mailboxes.due_at <= :now
    RETURNING since, uid_validity, first_new_uid, last_uid
"""
_BEGIN = f"""
    UPDATE mailboxes SET (uid_validity, first_new_uid, last_uid, left_out) =
        (:validity, :first_new, 0, :left_out)
    WHERE {_THIS} RETURNING since, uid_validity, first_new_uid, last_uid
"""
_TAKEN = f"""
    UPDATE mailboxes SET last_uid = greatest(last_uid, :uid), due_at = :until, checked_at = :now,
        fault = NULL
    WHERE {_THIS} AND uid_validity = :validity RETURNING 1
"""
_LOOKED = f"""
    UPDATE mailboxes SET due_at = :now, fault = :fault,
        checked_at = CASE WHEN CAST(:fault AS text) IS NULL THEN :now ELSE checked_at END
    WHERE {_THIS} RETURNING 1
"""

log = logging.getLogger("casewright.gateway")


class Watcher:
    """The first time, only mail that is unread or less than a week old is taken from a mailbox.

    The console's Mail page counts the rest. To have an older mail taken, move it out of the folder
    and back in. A mailbox that is down or refuses the login shows on that page, in `doctor` and as
    an alert. Its mail is taken once it answers.
    """

    def __init__(self, account: ImapAccount, room: MailIngest, seconds: float) -> None:
        self.account = account
        self._room = room
        self._seconds = seconds
        self._folder: ImapFolder | None = None
        self._fault: str | None = None
        self._rests_until = 0.0

    async def run(self) -> None:
        try:
            await Loop(f"the mailbox of {self.account.tenant_id}", self._look, self._seconds).run()
        finally:
            self._hang_up()

    async def state(self) -> MailboxState:
        query = f"SELECT name, checked_at, fault, left_out FROM mailboxes WHERE {_THIS}"
        for row in await self._rows(query):
            return MailboxState(**row._asdict())
        return MailboxState(name=self.account.name, checked_at=None, fault=None, left_out=0)

    async def _look(self) -> bool:
        if time.monotonic() < self._rests_until:
            return False
        since = (now() - BACKLOG).date()
        for reached in await self._rows(_LEASE, **self._lease(), since=since):
            fault = await self._fault_in_taking(reached)
            if fault:
                self._rests_until = time.monotonic() + LOOKS_LEFT_OUT_AFTER_A_FAULT * self._seconds
                if fault != self._fault:
                    log.warning("the mailbox of %s: %s", self.account.tenant_id, fault)
            self._fault = fault
            await self._rows(_LOOKED, now=now(), fault=fault)
        return False

    async def _fault_in_taking(self, reached: Row) -> str | None:
        was_connected = self._folder is not None
        try:
            await require_tenant(self._room, self.account.tenant_id)
            self._folder = self._folder or await connect(self.account)
            await self._take_new(self._folder, reached)
        except MailboxFault as fault:
            self._hang_up()
            # Servers end connections as they please, so only a new one that fails is a fault.
            return None if was_connected else str(fault)
        return None

    async def _take_new(self, folder: ImapFolder, reached: Row) -> None:
        validity = await asyncio.to_thread(folder.look)
        begins = validity != reached.uid_validity
        uids = await asyncio.to_thread(folder.uids_after, 0 if begins else reached.last_uid)
        first_new = max(uids, default=0) + 1 if begins else reached.first_new_uid
        wanted = uids
        if uids and uids[0] < first_new:
            recent = set(await asyncio.to_thread(folder.unread_or_since, reached.since))
            wanted = [uid for uid in uids if uid >= first_new or uid in recent]
        if begins:
            left_out = len(uids) - len(wanted)
            await self._rows(_BEGIN, validity=validity, first_new=first_new, left_out=left_out)
        account = self.account
        for uid in wanted:
            if mail := await asyncio.to_thread(folder.fetch, uid):
                await self._room.take(
                    account.tenant_id, mail.content, shared=account.shared, problem=mail.problem
                )
            await self._rows(_TAKEN, **self._lease(), uid=uid, validity=validity)
        if uids[-1:] != wanted[-1:]:
            await self._rows(_TAKEN, **self._lease(), uid=uids[-1], validity=validity)

    def _lease(self) -> dict[str, object]:
        moment = now()
        return {
            "now": moment,
            "until": moment + timedelta(seconds=LOOKS_IN_A_LEASE * self._seconds),
        }

    async def _rows(self, sql: str, **more: object) -> Rows:
        this = {"tenant": self.account.tenant_id, "name": self.account.name}
        return await self._room.database.rows(sql, **this, **more)

    def _hang_up(self) -> None:
        if self._folder:
            self._folder.close()
        self._folder = None


async def connect(account: ImapAccount) -> ImapFolder:
    try:
        token = await account.tokens.get() if account.tokens else None
        return await asyncio.to_thread(ImapFolder, account, token)
    except NoToken as refusal:
        raise MailboxFault(str(refusal)) from None
    except MailboxFault:
        if account.tokens:
            account.tokens.forget()
        raise


async def require_tenant(room: MailIngest, tenant_id: str) -> None:
    """Mail that is filed where nobody can sign in is as good as lost."""
    query = "SELECT 1 FROM access.api_keys WHERE tenant_id = :tenant LIMIT 1"
    if not await room.database.rows(query, tenant=tenant_id):
        raise MailboxFault(
            f"There is no tenant {tenant_id}, so no mail is taken. Name yours in "
            "CASEWRIGHT_MAIL_TENANT, or in the file of mailboxes."
        )
