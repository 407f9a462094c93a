"""A mail taken apart: the sender's own words, its attachments, and what a bounce reports."""

import re
from dataclasses import dataclass

from flufl.bounce import all_failures

from casewright_contracts.values import clean_text
from casewright_intake.documents import limits, mail
from casewright_intake.documents.collector import Attachment, PageCollector, Unreadable
from casewright_intake.limits import MIB
from casewright_intake.mail.replies import split_reply

MAIL_BYTES_MAX = 50 * MIB
PARTS_MAX = 1000
NESTED_PARTS_MAX = 50
TEXT_LENGTH_MAX = 200_000

TOO_LARGE = f"The mail is larger than {MAIL_BYTES_MAX // MIB} MiB. Open it in your mail program."
DAMAGED = "The mail is damaged. Open it in your mail program, or ask for it again."

_PART = re.compile(rb"\n--[^\r\n]{1,200}\r?\n(?:[\w-]{1,50}:|\r?\n)")
_NESTED_PART = re.compile(rb"\ncontent-type:\s{0,20}(?:multipart|message)/", re.IGNORECASE)
_QUOTED_ID = re.compile(rb"message-id:\s{0,20}(<[!-;=?-~]{1,250}>)", re.IGNORECASE)
_STATUS = re.compile(rb"\b5\.\d{1,3}\.\d{1,3}\b(?!\.\d)")
_HARMLESS_ACTION = re.compile(rb"\naction: *(?:delayed|delivered|relayed|expanded)", re.IGNORECASE)
_QUOTATION = re.compile(r"<blockquote|divRplyFwdMsg|gmail_quote|border-top:\s?solid", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    logo: bool = False


@dataclass(frozen=True)
class BounceReport:
    """Of a mail that has come back."""

    message_ids: tuple[str, ...]
    recipients: tuple[str, ...]
    status: str | None


@dataclass(frozen=True)
class Contents:
    text: str = ""
    words: str = ""
    """The sender's own, with the signature."""
    quoted: str = ""
    files: tuple[File, ...] = ()
    problem: str | None = None
    failure: BounceReport | None = None


def refusal_of(content: bytes) -> str | None:
    """Quick. A parser's time grows with the parts, and with how deep they lie."""
    if len(content) > MAIL_BYTES_MAX:
        return TOO_LARGE
    if len(_PART.findall(content)) > PARTS_MAX:
        return f"The mail has more than {PARTS_MAX:,} parts. Ask for the documents alone."
    if len(_NESTED_PART.findall(content)) > NESTED_PARTS_MAX:
        return f"The mail nests more than {NESTED_PARTS_MAX} parts. Ask for the documents alone."
    return None


def read_contents(content: bytes, is_bounce: bool) -> Contents:
    """Never raises, but nothing here limits its time: call it in a subprocess."""
    try:
        return _contents(content, is_bounce)
    except Unreadable as error:
        return Contents(problem=str(error))
    except Exception:  # Parsers raise anything at all on damaged input.
        return Contents(problem=DAMAGED)


def _contents(content: bytes, is_bounce: bool) -> Contents:
    reading = PageCollector()
    reading.begin("message", "")
    attachments = mail.read(content, reading)
    whole = mail.read_message(content)[1]
    text = clean_text(whole[:TEXT_LENGTH_MAX])
    words, signature, quoted = split_reply(text)
    problem = reading.parts[0].problem
    if len(whole) > TEXT_LENGTH_MAX and not quoted and not attachments:
        problem = problem or "The mail's text is too long to show. Download it."
    if len(attachments) > limits.ATTACHMENTS_MAX:
        raise Unreadable(f"The mail has more than {limits.ATTACHMENTS_MAX} attachments.")
    quotation = _QUOTATION.search(whole)
    own_markup = whole[: quotation.start()] if quotation else whole
    shows_none = bool(quotation) and "<img" not in own_markup.lower() and "cid:" in whole
    return Contents(
        text=text,
        words=f"{words}\n\n{signature}".strip(),
        quoted=quoted,
        files=() if is_bounce else tuple(_file(each, shows_none) for each in attachments),
        problem=None if is_bounce else problem,
        failure=_failure(content) if is_bounce else None,
    )


def _file(attachment: Attachment, pictures_are_quoted: bool) -> File:
    content = attachment.load()
    logo = attachment.inline and _is_logo(content, pictures_are_quoted)
    return File(PageCollector.part_name(attachment.name), content, logo)


def _is_logo(content: bytes, quoted: bool) -> bool:
    """A small or quoted picture is taken for a logo. It is listed, but not added to the case.

    If it is the document after all, add the whole mail to the case's files when you deal with it.
    """
    from casewright_intake.documents.images import is_icon, is_logo_sized, open_image

    try:
        image = open_image(content)
    except Exception:  # It is no picture, or one that the reader will report.
        return False
    # A quoted picture is a letter's own logo, unless it is as large as a page.
    return is_icon(image) or is_logo_sized(image) or (quoted and min(image.size) < 700)


def _failure(content: bytes) -> BounceReport | None:
    """None for a report of a delay or of a delivery."""
    delayed, failed = all_failures(mail.parsed(content))
    if not failed and (delayed or _HARMLESS_ACTION.search(content)):
        return None
    status = _STATUS.search(content)
    return BounceReport(
        message_ids=tuple(dict.fromkeys(e.decode() for e in _QUOTED_ID.findall(content)[:20])),
        recipients=tuple(sorted(clean_text(e.decode(errors="replace")).lower() for e in failed)),
        status=status[0].decode() if status else None,
    )
