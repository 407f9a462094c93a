"""Cuts a ticket into clauses, and finds the small words that the classifier weighs too little.

They only ever keep a ticket from being settled.
"""

import re

from casewright_intake.search.passages import sentences_of

_JOINT = re.compile(
    r"(?i);|,? (?:but|however|(?:and )?also|plus|though),? |, (?:and|so) | - |, (?=it )"
    r"| and (?=(?:please|could|can|take|remove|unsubscribe|delete|close|change|update|send) )"
)
_IF = r"\b(?:if(?! (?:possible|you (?:can|could|would|please)))|unless|otherwise|or else)\b"
_HEDGE = re.compile(
    rf"(?i){_IF}[^.!?]{{0,200}}\bcancel|\bcancel[^.!?]{{0,200}}{_IF}"
    r"|(?:\bnot|n['’]t|\bdont) (?:want to |wish to )?cancel"
)
_OWN_ORDER = re.compile(
    r"(?i)\d{3}|\b(?:i|im|we|me|us|my|mine|our|it|still|yet|nothing|late|eta|status|update|tracking"
    r"|order\w*|parcel|package|deliver\w*|ship\w*|dispatch\w*|arriv\w*|receiv\w*)\b"
)
_MISSES = re.compile(
    r"(?i)\?|n['’]?t\b|\b(?:wh\w+|how|no\w*|never|neither|still|yet|since|ago|late|delay\w*|\w*due"
    r"|wait\w*|track\w*|status|update|news|eta|lost|missing|stuck|chas\w+|check|expect\w*|should"
    r"|supposed|need|want|would|can|could|please|pls)\b"
)
_SENT_BACK = re.compile(
    r"(?i)\b(?:replacement|exchange|(?:i|we) returned|(?:sent|posted|mailed) (?:\w+ ){1,3}back"
    r"|you (?:have )?(?:received|got) my (?!order|payment|money|e?-?mail|message))"
)
_ID = re.compile(r"(?i)(?:\bno\. ?)?(?<![\w#/-])[\w#/-]*\d{4}[\w/-]*")


def clauses(text: str) -> list[str]:
    paragraphs = (" ".join(each.split()) for each in re.split(r"\n\s*\n", text))
    sentences = (sentence for each in paragraphs for sentence in sentences_of(each))
    parts = (part for each in sentences for part in _JOINT.split(each))
    return [part for part in dict.fromkeys(parts) if any(map(str.isalpha, part))]


def with_plain_ids(text: str) -> str:
    """How an id is spelt says nothing of the matter."""
    return _ID.sub("48213", text)


def hedges(text: str) -> bool:
    """It speaks of cancelling under a condition, or of not cancelling."""
    return bool(_HEDGE.search(text))


def may_wait(text: str) -> bool:
    """One who waits speaks of an order of their own, and asks after it or misses it."""
    return bool(_OWN_ORDER.search(text) and _MISSES.search(text) and not _SENT_BACK.search(text))
