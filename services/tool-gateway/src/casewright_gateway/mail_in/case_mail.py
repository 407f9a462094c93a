"""Writes a mail into its case: its files, and the hold on letters while it waits for a person."""

from collections.abc import Mapping
from dataclasses import dataclass

from casewright_contracts.mail import MAIL_HOLD, MailFile, ReceivedMail
from casewright_contracts.messages import CaseMailed, MailChanged, WaitingMail
from casewright_contracts.tools import CASE, FILE, CaseFile, NewRecord, Tools, email_key
from casewright_contracts.values import Json
from casewright_gateway.case_files.cases import add_files
from casewright_gateway.case_files.history import disown
from casewright_gateway.mail_in import rows
from casewright_gateway.records.revisions import Revision, file_id, record_entry, removal, revise
from casewright_gateway.records.store import RecordStore
from casewright_runtime.clock import now
from casewright_runtime.database import Transaction
from casewright_runtime.http.problems import HttpProblem

LISTED_MAX = 100


@dataclass(frozen=True)
class CaseMail:
    """Under the tenant's lock."""

    transaction: Transaction
    tenant_id: str
    case_id: str
    by: str
    packs: Mapping[str, Tools]

    @property
    def _store(self) -> RecordStore:
        return RecordStore(self.transaction, self.tenant_id, self.by)

    async def open_case(self, pack: str, body: Json, mail_id: str) -> None:
        stored = await self._store.load((CASE, self.case_id))
        if any(each.exists for each in stored.values()):
            detail = f"The case '{self.case_id}' was made of this mail already. File it there."
            raise HttpProblem(409, "case_exists", detail)
        address = self.packs[pack].headline(body).email
        keys = (email_key(address),) if address else ()
        entry = record_entry(NewRecord(kind=CASE, id=self.case_id, body=body, keys=keys), pack)
        await self._store.write(
            revise(stored, {entry.address: entry._replace(uploaded=True)}), now()
        )
        mailed = CaseMailed(tenant_id=self.tenant_id, case_id=self.case_id, mail_id=mail_id)
        self.transaction.send(mailed, None)

    async def add_files(self, files: tuple[MailFile, ...]) -> tuple[MailFile, ...]:
        wanted = [CaseFile(name=f.name, sha256=f.sha256, size=f.size) for f in files if not f.logo]
        _, added = await add_files(self.transaction, self.tenant_id, self.case_id, wanted, self.by)
        return tuple(f.model_copy(update={"added": f.sha256 in added}) for f in files)

    async def take_files_back(self, mail: ReceivedMail) -> None:
        """Those that only this mail has brought."""
        its_mail = await rows.newest_first(
            self.transaction, self.tenant_id, LISTED_MAX, case_id=self.case_id
        )
        others = {f.sha256 for m in its_mail.values() if m.mail_id != mail.mail_id for f in m.files}
        hashes = {file.sha256 for file in mail.files if file.added} - others
        addresses = [(FILE, file_id(self.case_id, each)) for each in hashes]
        stored = await self._store.load((CASE, self.case_id), *addresses)
        there = [each for each in addresses if each in stored and stored[each].exists]
        await self._store.write(revise(stored, {}, there), now())
        moved = {file for file in mail.files if (FILE, file_id(self.case_id, file.sha256)) in there}
        for file in moved:
            await disown(self.transaction, self.tenant_id, self.case_id, file.sha256, file.size)

    async def _is_overtaken(self, pack: str) -> bool:
        """A ticket's run reads only its first message, which a later one may have taken back."""
        if not (pack in self.packs and self.packs[pack].case_from_mail):
            return False
        its_mail = await rows.newest_first(
            self.transaction, self.tenant_id, LISTED_MAX, case_id=self.case_id
        )
        return any(each.reason for each in its_mail.values())

    async def tell_what_waits(self, *, anew: bool = False) -> None:
        """While a mail waits for a person, no letter or reminder is submitted automatically.

        The case's waiting letters are withdrawn. A handler's own replies and actions, and the
        confirmations that follow them, are not held back. Once the mail is dealt with, the wait for
        the next reminder starts again.
        """
        # A mail that waits `anew` raises the case's version, which withdraws its waiting letters.
        # The end of a hold does not, or the answer that a handler has just written would go too.
        found = await rows.newest_first(
            self.transaction, self.tenant_id, LISTED_MAX, state="open", case_id=self.case_id
        )
        stored = await self._store.load((CASE, self.case_id), (MAIL_HOLD, self.case_id))
        case, hold = stored.get((CASE, self.case_id)), stored.get((MAIL_HOLD, self.case_id))
        if case and case.exists and (found or await self._is_overtaken(case.pack)):
            record = NewRecord(kind=MAIL_HOLD, id=self.case_id, body={}, case_id=self.case_id)
            entry = record_entry(record, case.pack)._replace(uploaded=True)
            revisions = revise(stored, {entry.address: entry})
            if anew and not revisions:
                revisions = [Revision(case, case._replace(version=case.version + 1))]
            await self._store.write(revisions, now())
        elif hold and hold.exists:
            await self._store.write([Revision(hold, removal(hold))], now())
        waiting = tuple(
            WaitingMail(
                mail_id=mail.mail_id,
                reason=mail.reason or "",
                since=mail.received_at,
                urgency=mail.urgency,
            )
            for mail in reversed(found.values())
        )
        # The database's clock, as those of two replicas may differ.
        ((at,),) = await self.transaction.rows("SELECT clock_timestamp()")
        ids = {"tenant_id": self.tenant_id, "case_id": self.case_id}
        self.transaction.send(MailChanged(**ids, waiting=waiting, at=at), None)
