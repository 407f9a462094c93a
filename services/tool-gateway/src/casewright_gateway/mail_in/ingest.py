"""The one way in for mail. Each is stored, matched and filed in one transaction, and once."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass

from casewright_contracts.mail import BY_MAIL, MailReason, NewMail, ReceivedMail, Urgency
from casewright_contracts.messages import LetterBounced
from casewright_contracts.tools import CASE, Tools
from casewright_gateway.case_files.file_access import CaseFolders
from casewright_gateway.documents.texts import Texts
from casewright_gateway.effects.mail.threads import SentLetter, Threads
from casewright_gateway.imports.samples import Samples
from casewright_gateway.mail_in import matching, rows
from casewright_gateway.mail_in.candidates import CandidateCase, CaseFinder, suggestions
from casewright_gateway.mail_in.case_mail import CaseMail
from casewright_gateway.mail_in.parsing import ParsedMail, open_mail
from casewright_gateway.records.files import FileStore, require_still_stored
from casewright_gateway.records.locks import WriteLocks
from casewright_runtime.database import Database, Transaction
from casewright_runtime.failures import Outage
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.logs import explain

URGENCY_SECONDS_MAX = 45

_HAS_PACK = """
    SELECT 1 FROM records WHERE tenant_id = :tenant AND pack = :pack AND sha256 IS NOT NULL LIMIT 1
"""
_HAS_OWN_CASE = f"""
    SELECT 1 FROM records
    WHERE tenant_id = :tenant AND kind = '{CASE}' AND (pack = :pack) = :of_it
        AND sha256 IS NOT NULL AND id <> ALL(:samples) LIMIT 1
"""
_FAILED = "The mail could not be filed. The gateway's log names the fault."

log = logging.getLogger("casewright.gateway")


@dataclass(frozen=True)
class MatchedMail:
    """A mail, and all that was looked up for it before the tenant's lock is taken."""

    opened: ParsedMail
    mail: ReceivedMail
    case: CandidateCase | None = None
    letter: SentLetter | None = None
    only_attaches: bool = False


@dataclass(frozen=True)
class MailIngest:
    """However a mail arrives, and however often, it is taken once.

    Two mails are the same if their `Message-ID`, `From`, `Date`, `Subject` and body are.

    `CASEWRIGHT_IMAP_URL` and the inbox folder belong to `CASEWRIGHT_MAIL_TENANT`. Another tenant
    gets a mail from them only if it answers that tenant's letter, or names its case and comes from
    that case's address.
    """

    database: Database
    files: FileStore
    texts: Texts
    writers: WriteLocks
    case_folders: CaseFolders
    samples: Samples
    packs: Mapping[str, Tools]

    @property
    def threads(self) -> Threads:
        return Threads(self.database)

    @property
    def directory(self) -> CaseFinder:
        return CaseFinder(self.database, self.packs)

    async def take(
        self,
        tenant_id: str,
        content: bytes,
        *,
        shared: bool = False,
        name: str = "",
        problem: str | None = None,
    ) -> str:
        """Gives the mail's id. From a `shared` source, it may go to another tenant.

        Raises only what a later try may not meet.
        """
        opened = await open_mail(content, name, problem)
        try:
            await self._take(tenant_id, content, opened, shared)
        except (Outage, HttpProblem):
            raise
        except Exception as error:
            if problem == _FAILED:
                raise
            log.error("the mail %s could not be filed: %s", opened.mail.mail_id, explain(error))
            await self.take(tenant_id, content, shared=shared, name=name, problem=_FAILED)
        return opened.mail.mail_id

    async def _take(self, tenant_id: str, content: bytes, opened: ParsedMail, shared: bool) -> None:
        mail, letter = await self.thread_of(None if shared else tenant_id, opened)
        # It stays where it went the first time, though another tenant may have its case by now.
        if shared and not await rows.is_known(self.database, tenant_id, mail.mail_id):
            tenant_id = letter.tenant_id if letter else await self._tenant_of(tenant_id, opened)
        if await rows.is_known(self.database, tenant_id, mail.mail_id):
            return
        placed = MatchedMail(opened, mail.but(reason="mail_unreadable"))
        if mail.problem != _FAILED:
            placed = await self.place(tenant_id, opened, mail, letter)
        await self.files.put(tenant_id, mail.sha256, content)
        await self.store_files(tenant_id, placed)
        async with self.writers.changing(tenant_id) as transaction:
            await require_still_stored(transaction, tenant_id, [mail.sha256])
            if not await rows.add(transaction, tenant_id, mail, opened.envelope.message_id):
                return
            mail = await self.file(transaction, tenant_id, placed, BY_MAIL)
        await self.have_read(tenant_id, mail)

    async def _tenant_of(self, usual: str, opened: ParsedMail) -> str:
        """Another tenant gets a mail only if it is as sure to be theirs as an answer is."""
        mail, sure = opened.mail, []
        for tenant_id in await self.directory.other_tenants_of(mail.sender, usual):
            cases = await self.directory.around(tenant_id, mail, mail.sender, None)
            if matching.place(mail, cases, None, forged=opened.envelope.forged).case_id:
                sure.append(tenant_id)
        if len(sure) != 1:
            return usual
        own = await self.directory.around(usual, mail, mail.sender, None)
        return usual if any(case.email == mail.sender for case in own.values()) else sure[0]

    async def thread_of(
        self, tenant_id: str | None, opened: ParsedMail
    ) -> tuple[ReceivedMail, SentLetter | None]:
        envelope, failure, mail = opened.envelope, opened.contents.failure, opened.mail
        own_id = [envelope.message_id] if envelope.message_id else []
        # Some servers give a bounce the id of the mail that has failed.
        if not failure and (letter := await self.threads.letter(tenant_id, own_id)):
            return mail.but(kind="own", files=(), approval_id=letter.approval_id), letter
        ids = [*failure.message_ids, *envelope.answers] if failure else envelope.answers
        letter = await self.threads.letter(tenant_id, ids)
        return mail.but(approval_id=letter and letter.approval_id), letter

    async def place(
        self, tenant_id: str, opened: ParsedMail, mail: ReceivedMail, letter: SentLetter | None
    ) -> MatchedMail:
        envelope = opened.envelope
        thread = (
            letter.case_id
            if letter
            else await self.threads.case_of_earlier_mail(
                tenant_id, mail.sender, () if envelope.forged else envelope.answers
            )
        )
        cases = await self.directory.around(tenant_id, mail, mail.sender, thread)
        mail = matching.place(mail, cases, thread, forged=envelope.forged)
        if mail.case_id:
            return await self.with_case(tenant_id, opened, mail, cases[mail.case_id], letter)
        pack = await self.pack_for_new_cases(tenant_id)
        alike = suggestions(mail, cases.values(), mail.sender, thread)
        if pack and any(cases[each.case_id].pack != pack for each in alike):
            pack = None
        reason = await self._against_a_new_case(tenant_id, mail) if pack else _of_its_kind(mail)
        if pack and not reason:
            return self.as_new_case(opened, mail, pack)
        quiet = mail.kind in ("own", "automatic_reply") and all(file.logo for file in mail.files)
        if quiet and not mail.problem:
            return MatchedMail(opened, mail.but(state="set_aside", reason=None))
        return MatchedMail(opened, mail.but(reason=reason or mail.reason))

    async def _against_a_new_case(self, tenant_id: str, mail: ReceivedMail) -> MailReason | None:
        """At a support desk, a mail with no case becomes a ticket, unless it could start a loop.

        Automatic replies and bounces never do. Mail from a list, a program or a `no-reply` address
        waits for a person, unless it is a contact form's. So does a mail whose answer would go to
        an address that has had five tickets answered within the hour. casewright's own letters
        carry `Auto-Submitted: auto-generated`.

        A new ticket's id begins with `M-`, and no import removes it.
        """
        reason = _of_its_kind(mail)
        if reason and not (reason == "sent_by_a_machine" and mail.reply_to):
            return reason
        if mail.reason in ("sender_not_verified", "several_cases") or not mail.sender:
            return mail.reason
        address = mail.reply_to or mail.sender
        return "possible_loop" if await self.threads.may_be_a_loop(tenant_id, address) else None

    async def has_desk(self, tenant_id: str, pack: str) -> bool:
        return bool(await self.database.rows(_HAS_PACK, tenant=tenant_id, pack=pack))

    async def pack_for_new_cases(self, tenant_id: str) -> str | None:
        """A desk of mere samples gets no real mail while the tenant has another of its own."""
        for pack in (name for name, tools in self.packs.items() if tools.case_from_mail):
            if await self.has_desk(tenant_id, pack):
                samples = (await self.samples.find(tenant_id)).case_ids
                named = {"tenant": tenant_id, "pack": pack, "samples": list(samples)}
                if await self.database.rows(
                    _HAS_OWN_CASE, **named, of_it=True
                ) or not await self.database.rows(_HAS_OWN_CASE, **named, of_it=False):
                    return pack
        return None

    def as_new_case(self, opened: ParsedMail, mail: ReceivedMail, pack: str) -> MatchedMail:
        case_id = f"M-{mail.mail_id[:12].upper()}"
        case = CandidateCase(case_id, pack, None, mail.sender, closed=False)
        return MatchedMail(
            opened, mail.but(case_id=case_id, found_by="new_case", reason=None), case
        )

    async def with_case(
        self,
        tenant_id: str,
        opened: ParsedMail,
        mail: ReceivedMail,
        case: CandidateCase,
        letter: SentLetter | None,
    ) -> MatchedMail:
        """Files speak for themselves only where the pack reads them."""
        tools = self.packs.get(case.pack)
        mail = mail.but(urgency=await _urgency_of(mail, tools))
        if not (mail.files and tools and tools.filing):
            return MatchedMail(opened, mail, case, letter)
        async with self.case_folders.case_folder(tenant_id, case.case_id) as case_folder:
            names = [each.name for each in await case_folder.types() if each.own]
        thread = await self.threads.texts(tenant_id, case.case_id) if letter else []
        only_attaches = await asyncio.to_thread(
            matching.only_attaches, mail, case, names, letter, thread
        )
        return MatchedMail(opened, mail, case, letter, only_attaches)

    async def store_files(self, tenant_id: str, placed: MatchedMail) -> None:
        for file, held in zip(placed.mail.files, placed.opened.contents.files, strict=False):
            if placed.case and not file.logo:
                await self.files.put(tenant_id, file.sha256, held.content)

    async def file(
        self, transaction: Transaction, tenant_id: str, placed: MatchedMail, by: str
    ) -> ReceivedMail:
        mail, case, opened = placed.mail, placed.case, placed.opened
        if case is None:
            await rows.save(transaction, tenant_id, mail)
            return mail
        its_mail = CaseMail(transaction, tenant_id, case.case_id, by, self.packs)
        make_case = self.packs[case.pack].case_from_mail if mail.found_by == "new_case" else None
        if make_case:
            said = {
                "subject": mail.subject,
                "text": opened.contents.text,
                "reply_to": mail.reply_to,
            }
            new = NewMail(**said, sender=mail.sender or "", received_at=mail.received_at)
            await its_mail.open_case(case.pack, make_case(case.case_id, new), mail.mail_id)
        mail = mail.but(files=await its_mail.add_files(mail.files))
        reason = matching.need_of_a_person(
            mail, case, forged=opened.envelope.forged, only_attaches=placed.only_attaches
        )
        mail = mail.but(state="open" if reason else "filed", reason=reason)
        await rows.save(transaction, tenant_id, mail)
        if reason:
            await its_mail.tell_what_waits(anew=True)
        if mail.kind == "bounce" and placed.letter:
            transaction.send(_bounce_of(placed.letter, opened), None)
        return mail

    async def have_read(self, tenant_id: str, mail: ReceivedMail) -> None:
        """Only a head start: opening a case queues whatever a crash here leaves out."""
        added = [(mail.case_id, f.sha256) for f in mail.files if f.added and mail.case_id]
        await self.texts.want(tenant_id, added)


async def _urgency_of(mail: ReceivedMail, tools: Tools | None) -> Urgency | None:
    """A pack's fault costs only the urgency: the mail still waits for a person."""
    if not (tools and tools.mail_urgency) or mail.kind in ("own", "bounce"):
        return None
    try:
        async with asyncio.timeout(URGENCY_SECONDS_MAX):
            urgency = await asyncio.to_thread(tools.mail_urgency, mail)
        return None if urgency is None else Urgency.model_validate(urgency)
    except Exception as error:
        log.error("the mail %s could not be read for urgency: %s", mail.mail_id, explain(error))
        return None


def _of_its_kind(mail: ReceivedMail) -> MailReason | None:
    if mail.problem:
        return "mail_unreadable"
    if mail.kind == "bounce":
        return "mail_came_back"
    return None if mail.kind == "written" else "sent_by_a_machine"


def _bounce_of(letter: SentLetter, opened: ParsedMail) -> LetterBounced:
    status = opened.contents.failure and opened.contents.failure.status
    code = f" ({status})" if status else ""
    return LetterBounced(
        tenant_id=letter.tenant_id,
        run_id=letter.run_id,
        approval_id=letter.approval_id,
        detail=f"The letter came back undelivered{code}. Check the address.",
    )
