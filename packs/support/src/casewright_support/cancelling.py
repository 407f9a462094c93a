"""Whether a ticket plainly asks to cancel its order. A threat or a question about it does not."""

import re

from casewright_support.ticket import Ticket

_REQUEST = re.compile(
    r"(?:^|[,:;-] |\b(?:please|pls|kindly|just|(?:can|could|would|will) you"
    r"|(?:want|like|need|wish|have|decided)(?: you)? to),? )cancel"
    r"(?: (?:it|this|that)(?: for me| please| now)*\s*(?:[,.!?]|$)"
    r"| (?:(?:my|our|the|this|that) )?(?:\w+ )?(?:order|purchase)\b"
    r"| #?(?:[a-z]{1,5}[ #-]{0,3})?\d{3}"
    r"|(?: please)?[.!?]*$)"
    r"|\b(?:want|like|need) (?:it|(?:my|the|this) order|order)(?: \S*\d\S*)?(?: to be)? cancell?ed"
)
_HEDGE = re.compile(
    r"\b(?:if|unless|otherwise|or|might|may|maybe|whether|how|why|never|before|do i|should i)\b"
)
_RETRACTION = re.compile(r"(?:\bnot|n't|\bdont|\bno need|\bno longer)(?: \w+){0,3} cancel")


def asks_to_cancel(ticket: Ticket) -> bool:
    text = (ticket.body or ticket.subject).casefold().replace("’", "'")
    if ticket.characters_cut or "cancel" not in text:
        return False
    paragraphs = [" ".join(each.split()) for each in re.split(r"\n\s*\n", text)]
    sentences = [each for part in paragraphs for each in re.split(r"(?<=[.!?]) ", part)]
    if any(map(_RETRACTION.search, sentences)):
        return False
    return any(_REQUEST.search(each) and not _HEDGE.search(each) for each in sentences)
