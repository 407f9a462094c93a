"""What a person does with mail: reads it, files it with a case, or has dealt with it."""

from dataclasses import dataclass

from casewright_contracts.mail import MailDone, MailFile, MailFiling, ReceivedMail
from casewright_contracts.tools import Filing
from casewright_contracts.values import clean_text
from casewright_gateway.mail_in import rows
from casewright_gateway.mail_in.candidates import suggestions
from casewright_gateway.mail_in.case_mail import CaseMail
from casewright_gateway.mail_in.ingest import MailIngest, MatchedMail
from casewright_gateway.mail_in.parsing import open_mail
from casewright_intake.mail.contents import TOO_LARGE
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.database import Transaction
from casewright_runtime.http.downloads import safe_name
from casewright_runtime.http.problems import HttpProblem, not_found


@dataclass(frozen=True)
class MailActions:
    room: MailIngest
    caller: Caller

    async def get(self, mail_id: str) -> ReceivedMail:
        return await self.shown(await self._stored(mail_id))

    async def shown(self, mail: ReceivedMail) -> ReceivedMail:
        """With suggestions, and without what the caller is not cleared for."""
        tenant_id, room = self.caller.tenant_id, self.room
        if mail.case_id is None and mail.state == "unmatched":
            ids = [f"<{mail.approval_id}@>"] if mail.approval_id else []
            letter = await room.threads.letter(tenant_id, ids)
            thread = letter.case_id if letter else None
            address = mail.failed_to or mail.sender
            cases = await room.directory.around(tenant_id, mail, address, thread)
            mail = mail.but(suggestions=suggestions(mail, cases.values(), address, thread))
        if self.caller.clearance is None:
            return mail
        filings = await self._filings(mail)
        said, names = f"{mail.subject}\n{mail.words}\n{mail.quoted}", [f.name for f in mail.files]
        needed = {label for each in filings for label in each.restricted_words(said, names)}
        if lacking := tuple(sorted(needed - self.caller.clearance)):
            hidden = {"subject": "", "words": "", "quoted": "", "files": (), "note": None}
            return mail.but(**hidden, urgency=None, withheld=lacking, may_download=False)
        # What is attached may tell anything. With a case, its files are opened there.
        unread = {label for each in filings for label in each.until_read}
        is_plain = not (mail.files or mail.problem or mail.kind == "bounce")
        return mail.but(may_download=is_plain or self.caller.may_see(unread))

    async def download(self, mail_id: str) -> tuple[str, bytes]:
        """A name for the file, and its content."""
        mail = await self.get(mail_id)
        if not mail.may_download:
            raise _not_cleared()
        return _file_name(mail), await self.room.files.get(self.caller.tenant_id, mail.sha256)

    async def file(self, mail_id: str, where: MailFiling) -> ReceivedMail:
        """One that has a case already is moved, with the files that it has brought."""
        before, tenant_id, room = await self._stored(mail_id), self.caller.tenant_id, self.room
        if before.case_id and (
            before.case_id == where.case_id or (before.found_by == "new_case" and where.new_case)
        ):
            return await self.shown(before)
        placed = await self._placed(before, where)
        await room.store_files(tenant_id, placed)
        async with room.writers.changing(tenant_id) as transaction:
            await self._require_unchanged(transaction, before)
            mail = await room.file(transaction, tenant_id, placed, self.caller.key_id)
            if before.case_id:
                former = CaseMail(
                    transaction, tenant_id, before.case_id, self.caller.key_id, room.packs
                )
                await former.take_files_back(before)
                if before.reason:
                    await former.tell_what_waits()
        await room.have_read(tenant_id, mail)
        return await self.shown(mail)

    async def done(self, mail_id: str, said: MailDone) -> ReceivedMail:
        before, tenant_id = await self._stored(mail_id), self.caller.tenant_id
        shown = await self.shown(before)
        if shown.withheld:
            raise _not_cleared()
        if before.state not in ("unmatched", "open"):
            return shown
        if said.as_file and not before.case_id:
            raise HttpProblem(409, "mail_has_no_case", "File the mail with a case first.")
        mail = before.but(
            state="filed" if before.case_id else "set_aside",
            handled_by=self.caller.key_id,
            handled_at=now(),
            note=clean_text(said.note) or None,
        )
        whole = (await self._as_file(mail),) if said.as_file else ()
        async with self.room.writers.changing(tenant_id) as transaction:
            await self._require_unchanged(transaction, before)
            await rows.save(transaction, tenant_id, mail)
            if mail.case_id:
                its_mail = CaseMail(
                    transaction, tenant_id, mail.case_id, self.caller.key_id, self.room.packs
                )
                if whole:
                    mail = mail.but(files=(*mail.files, *await its_mail.add_files(whole)))
                    await rows.save(transaction, tenant_id, mail)
                await its_mail.tell_what_waits()
        await self.room.have_read(tenant_id, mail)
        return await self.shown(mail)

    async def _placed(self, before: ReceivedMail, where: MailFiling) -> MatchedMail:
        tenant_id, room = self.caller.tenant_id, self.room
        content = await room.files.get(tenant_id, before.sha256)
        is_cut = before.problem == TOO_LARGE
        opened = await open_mail(content, before.subject, TOO_LARGE if is_cut else None)
        kept = {"mail_id": before.mail_id, "received_at": before.received_at}
        mail = opened.mail.but(**kept, handled_by=self.caller.key_id, handled_at=now())
        if where.case_id:
            if (case := await room.directory.get(tenant_id, where.case_id)) is None:
                raise not_found("case", where.case_id)
            _, letter = await room.thread_of(tenant_id, opened)
            letter = letter if letter and letter.case_id == case.case_id else None
            about = {"case_id": case.case_id, "approval_id": letter and letter.approval_id}
            mail = mail.but(**about, found_by="person")
            return await room.with_case(tenant_id, opened, mail, case, letter)
        if (pack := await room.pack_for_new_cases(tenant_id)) is None:
            detail = "This tenant has no desk that makes cases of mail. Name a case."
            raise HttpProblem(422, "not_offered_by_pack", detail)
        return room.as_new_case(opened, mail, pack)

    async def _as_file(self, mail: ReceivedMail) -> MailFile:
        sizes = await self.room.files.sizes(self.caller.tenant_id, [mail.sha256])
        return MailFile(name=_file_name(mail), sha256=mail.sha256, size=sizes.get(mail.sha256, 0))

    async def _stored(self, mail_id: str) -> ReceivedMail:
        return await rows.get(self.room.database, self.caller.tenant_id, mail_id)

    async def _require_unchanged(self, transaction: Transaction, before: ReceivedMail) -> None:
        if await rows.get(transaction, self.caller.tenant_id, before.mail_id) != before:
            detail = "Someone has just dealt with this mail. Nothing was stored. Look at it again."
            raise HttpProblem(409, "mail_changed", detail)

    async def _filings(self, mail: ReceivedMail) -> list[Filing]:
        """Of its case's pack. With no case, it may be for any of the tenant's."""
        tenant_id, room = self.caller.tenant_id, self.room
        case = await room.directory.get(tenant_id, mail.case_id) if mail.case_id else None
        return [
            tools.filing
            for pack, tools in room.packs.items()
            if tools.filing
            and (case.pack == pack if case else await room.has_desk(tenant_id, pack))
        ]


def _file_name(mail: ReceivedMail) -> str:
    """What has no sender was dropped into the inbox folder, and has its name as its subject."""
    return f"mail-{mail.mail_id[:8]}.eml" if mail.sender else safe_name(mail.subject or "mail.eml")


def _not_cleared() -> HttpProblem:
    detail = "This mail may hold restricted matter. Ask someone who has the clearance."
    return HttpProblem(403, "clearance_required", detail)
