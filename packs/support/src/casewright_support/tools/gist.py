"""The words of a ticket that say what it is about."""

import re

from casewright_support.types.ticket import Ticket

TELLING_WORDS_MIN = 6

_REPLY_MARKS = re.compile(r"^(?:\s*(?:re|fwd?|aw|wg)\s*:|\s*\[[^\]]*\])+", re.I)
_GREETING = re.compile(
    r"^(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b(?: [\w.]+){0,3}[,!.:]?[ \t]*\n"
    r"|^(?:hi|hello|hey)(?: there| team)?[,!.]\s*",
    re.I,
)
_GENERIC = re.compile(
    r"a|an|the|my|your|our|i|me|you|to|for|from|with|about|of|on|and|no|some|have|need|needed|can"
    r"|help|please|pls|questions?|query|[ei]nquiry|request|support|assistance|issues?|problems?"
    r"|hi|hello|hey|there|urgent|asap|important|quick|general|info|information|follow|following|up"
    r"|contact|form|us|new|message|customer|service|ticket|subject|untitled|none|thanks|thank|web"
    r"|website|submission|advice|again|update|attention|team|just|wondering|something|anyone"
)


def gists(ticket: Ticket) -> list[str]:
    """A subject helps with a short or unclear body, unless it is generic, like "Help please"."""
    # The caller tries these texts in turn.
    body = _GREETING.sub("", ticket.body).strip()
    subject = _REPLY_MARKS.sub("", ticket.subject).strip()
    if all(map(_GENERIC.fullmatch, re.findall(r"[^\W\d_]+", subject.casefold()))):
        subject = ""
    both = f"{subject}\n{body}".strip()
    texts = [body, both] if len(body.split()) >= TELLING_WORDS_MIN else [both, body]
    return [text for text in dict.fromkeys(texts) if any(map(str.isalpha, text))]
