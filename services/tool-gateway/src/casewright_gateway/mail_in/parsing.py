"""Takes a mail apart in a subprocess, so that no mail can hold up the gateway."""

import asyncio
from dataclasses import dataclass

import anyio
from anyio import to_process

from casewright_contracts.mail import MailFile, ReceivedMail
from casewright_contracts.values import clean_text, sha256
from casewright_intake.mail.contents import DAMAGED, Contents, read_contents, refusal_of
from casewright_intake.mail.envelopes import MailEnvelope, read_envelope
from casewright_runtime.clock import now

SECONDS_MAX = 45
SHOWN_LENGTH_MAX = 20_000

_NO_MAIL = "It has no sender, so it may be no mail at all."
_TOO_SLOW = "The mail takes too long to read. Open it in your mail program."


@dataclass(frozen=True)
class ParsedMail:
    envelope: MailEnvelope
    contents: Contents
    mail: ReceivedMail
    """As yet with no case."""


async def open_mail(content: bytes, name: str = "", problem: str | None = None) -> ParsedMail:
    """A mail may have 50 MiB, 1,000 parts, 50 nested parts and 500 attachments.

    It may take 45 s to read. One that is damaged or over a limit is listed with the reason, and
    holds up no other. Of a mail that is too large in a mailbox or the inbox folder, only the
    beginning is kept.
    """
    # With a `problem`, only the headers are read.
    envelope = await asyncio.to_thread(read_envelope, content)
    is_bounce = envelope.kind == "bounce"
    if not (envelope.sender or envelope.message_id or envelope.subject or is_bounce):
        problem = problem or _NO_MAIL
    problem = problem or await asyncio.to_thread(refusal_of, content)
    contents = Contents(problem=problem) if problem else await _contents(content, is_bounce)
    is_mere_report = is_bounce and not (contents.failure or contents.problem)
    whole, files = await asyncio.to_thread(_hashed, content, contents)
    mail = ReceivedMail(
        mail_id=envelope.mail_id,
        received_at=now(),
        kind="automatic_reply" if is_mere_report else envelope.kind,
        state="unmatched",
        sender=envelope.sender,
        sender_name=envelope.sender_name,
        reply_to=envelope.reply_to,
        failed_to=next(iter(contents.failure.recipients), None) if contents.failure else None,
        subject=envelope.subject or clean_text(name),
        words=_shortened(contents.words),
        quoted=_shortened(contents.quoted),
        files=files,
        problem=contents.problem,
        sha256=whole,
    )
    return ParsedMail(envelope, contents, mail)


async def _contents(content: bytes, is_bounce: bool) -> Contents:
    try:
        with anyio.fail_after(SECONDS_MAX):
            return await to_process.run_sync(read_contents, content, is_bounce, cancellable=True)
    except TimeoutError:
        return Contents(problem=_TOO_SLOW)
    except anyio.BrokenWorkerProcess:
        return Contents(problem=DAMAGED)


def _hashed(content: bytes, contents: Contents) -> tuple[str, tuple[MailFile, ...]]:
    return sha256(content), tuple(
        MailFile(name=f.name, sha256=sha256(f.content), size=len(f.content), logo=f.logo)
        for f in contents.files
    )


def _shortened(text: str) -> str:
    return text if len(text) <= SHOWN_LENGTH_MAX else f"{text[:SHOWN_LENGTH_MAX]}\n[…]"
