"""Whether a ticket plainly asks to cancel its order. Whatever is less than plain is a person's."""

import re

from casewright_support.types.ticket import Ticket

_ASKING = (
    r"(?:^|[,:;-] |\b(?:please|pls|kindly|just|(?:can|could|would|will) you"
    r"|(?:want|like|need|wish|have|decided)(?: you)? to),? )"
)
_ORDER = r"(?:(?:my|our|the|this|that) )?(?:(?:whole|entire|current|latest) )?(?:order|purchase)"
_ID = r"(?:(?:no\.?|number) )?(?P<id>#?(?:[a-z]{1,5} )?[\w#/-]*\d[\w/-]*)"
# Words that go on to say which order ("from February", "I placed elsewhere") may mean another.
_END = r"(?: (?:for me|please|now|today|asap|immediately))*(?: ?[,;.!?]|$| (?:as|because|and|-) )"
_REQUESTS = (
    re.compile(rf"{_ASKING}cancel(?: (?:it|this|that|{_ORDER}))?(?: {_ID})?{_END}"),
    re.compile(rf"\b(?:want|like|need) (?:it|{_ORDER})(?: {_ID})?(?: to be)? cancell?ed{_END}"),
)
_HEDGE = re.compile(
    r"\b(?:if|unless|otherwise|or|might|may|maybe|whether|how|why|never|before|do i|should i)\b"
)
# Anywhere in the ticket, these take the request back, or bring a second order into it.
_SECOND_THOUGHTS = re.compile(
    r"(?:\bnot|n't|\bdont|\bno need|\bno longer)(?: \w+){0,3} cancel"
    r"|\b(?:keep|leave (?:it|that)|never ?mind|actually,? no|on second thoughts?"
    r"|ignore (?:that|this)|scratch that|forget (?:it|that)|other|the one|not this)\b"
)
_HINTS = re.compile(
    r"cancel|call (?:it |this |\w+ order )?off|(?:no longer|don't|do not) (?:want|need)"
)


def asks_to_cancel(ticket: Ticket, order_id: str) -> bool:
    text = _words(ticket)
    if ticket.characters_cut or "cancel" not in text or _SECOND_THOUGHTS.search(text):
        return False
    paragraphs = [" ".join(each.split()) for each in re.split(r"\n\s*\n", text)]
    sentences = [each for part in paragraphs for each in re.split(r"(?<=[.!?])(?<!no\.) ", part)]
    return any(
        (request := pattern.search(sentence)) and _may_mean(request["id"], order_id)
        for sentence in sentences
        if not _HEDGE.search(sentence)
        for pattern in _REQUESTS
    )


def speaks_of_cancelling(ticket: Ticket) -> bool:
    return bool(_HINTS.search(f"{ticket.subject.casefold()} {_words(ticket)}"))


def _words(ticket: Ticket) -> str:
    return (ticket.body or ticket.subject).casefold().replace("’", "'")


def _may_mean(typed: str | None, order_id: str) -> bool:
    """No id, or one that is at least three characters of this order's."""
    if typed is None:
        return True
    typed, whole = (re.sub(r"[\W_]", "", each.casefold()) for each in (typed, order_id))
    return typed == whole or (len(typed) >= 3 and typed in whole)
