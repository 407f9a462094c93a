"""What a model may not write in a reply: anything that the customer could hold the shop to."""

import re
import unicodedata

from casewright_support.logic.findings import Finding
from casewright_support.types.result import Wording

COURTESY_LENGTH_MAX = 400
ANSWER_LENGTH_MAX = 1200
GROUNDED_SHARE_MIN = 0.6

_LOCATOR = r"\S*(?:@|://|www\.)\S*[\w/]|[\w-]+(?:\.[a-z]{2,})+(?:/\S*[\w/])?"
_FIGURE = (
    r"\w*\d(?:[\w.,]*\w)?|[$€£¥%]|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|half|double"
    r"|dollars?|euros?|pounds?|percent)\b"
)
_PROMISE = (
    r"\b(?:refund|reimburs|repa[iy]|compensat|credit|voucher|coupon|discount|replac|guarant|promis"
    r"|waiv|approv|entitl|money|cash|resend|reship|expedit|upgrad|tomorrow|tonight)"
    r"|\b(?:pay|paid|(?<!feel )free|\w+day)\b"
)
_FACT = (
    r"\b(?:will|shall|going to|soon|shortly|days?|weeks?|hours?|on (?:its|the) way|on time"
    r"|delivered|shipped|dispatched|sent|arriv\w+|cancel\w*|lost|issued|processed|arranged"
    r"|street|road|avenue|password|card)\b|'ll\b"
)
_CLAIMS = re.compile(f"{_LOCATOR}|{_FIGURE}|{_PROMISE}")
_CLAIMS_AND_FACTS = re.compile(f"{_CLAIMS.pattern}|{_FACT}")
_OWN_PROMISE = re.compile(r"\b(?:we|i|you)(?: will|'ll| shall| have|'ve)\b")
_SIGNS = frozenset(" \n’‘“”–—€£¥")


def courtesy_fault(text: str) -> str | None:
    if len(text) > COURTESY_LENGTH_MAX:
        return f"It is longer than {COURTESY_LENGTH_MAX} characters."
    if found := _CLAIMS_AND_FACTS.search(_plain(text)):
        return f"'{found[0][:40]}' is a number, link, address, promise or fact. Code writes those."
    return _foreign_character(text, "")


def answer_fault(answer: str, passage: str) -> str | None:
    if len(answer) > ANSWER_LENGTH_MAX:
        return f"It is longer than {ANSWER_LENGTH_MAX} characters."
    said, source = _plain(answer), _plain(passage)
    for pattern in (_CLAIMS, _OWN_PROMISE):
        if added := set(pattern.findall(said)) - set(pattern.findall(source)):
            return f"The passage does not say '{min(added)[:40]}'."
    stems = _stems(said)
    if not stems or len(stems & _stems(source)) < GROUNDED_SHARE_MIN * len(stems):
        return "It strays too far from the passage's words."
    return _foreign_character(answer, passage)


def wording_fault(wording: Wording, finding: Finding) -> str | None:
    if fault := courtesy_fault(wording.opening) or courtesy_fault(wording.closing):
        return fault
    if not wording.answer:
        return None
    if finding.passage is None:
        return "Only a question takes an answer."
    return answer_fault(wording.answer, finding.passage)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[^\W\d]{4,}", text)} - {"your", "that", "this"}


def _foreign_character(text: str, source: str) -> str | None:
    """Look-alike and invisible characters would slip a word past the patterns."""
    for each in set(text) - _SIGNS - set(source):
        if not (each.isascii() and each.isprintable()):
            return f"It holds the character U+{ord(each):04X}. Write plain English."
    return None
