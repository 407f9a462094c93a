"""What a model may not write around a reply's facts: anything that could bind the shop.

No list of words catches every promise, so a person reads whatever a model has worded.
"""

import re
import unicodedata

from casewright_support.types.result import Wording

COURTESY_LENGTH_MAX = 400

_LOCATOR = r"\S*(?:@|://|www\.)\S*[\w/]|[\w-]+(?:\.[a-z]{2,})+(?:/\S*[\w/])?"
_FIGURE = (
    r"\w*\d(?:[\w.,]*\w)?|[$€£¥%]|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|half|double"
    r"|dollars?|euros?|pounds?|percent)\b"
)
_PROMISE = (
    r"\b(?:refund|reimburs|repa[iy]|compensat|credit|voucher|coupon|discount|replac|guarant|promis"
    r"|waiv|approv|entitl|money|cash|resend|reship|expedit|upgrad|tomorrow|tonight|complimentary"
    r"|charg|cost|expense|gift|goodwill|offer|return|exchang|warrant|eligib|treat)"
    r"|\b(?:pay|paid|(?<!feel )free|\w+day|next \w+|on (?:us|the house)|keep (?:it|the))\b"
)
_FACT = (
    r"\b(?:will|shall|going to|soon|shortly|days?|weeks?|hours?|on (?:its|the) way|on time"
    r"|delivered|shipped|dispatched|sent|arriv\w+|cancel\w*|lost|issued|processed|arranged"
    r"|street|road|avenue|password|card)\b|'ll\b"
)
_CLAIMS = re.compile(f"{_LOCATOR}|{_FIGURE}|{_PROMISE}|{_FACT}")
_GOOD_WISH = re.compile(
    r"\b(?:nice|good|great|lovely|wonderful|pleasant|(?:rest of|enjoy) (?:your|the)) (?:day|week)\b"
)
_SIGNS = frozenset(" \n’‘“”–—")


def wording_fault(wording: Wording) -> str | None:
    return _fault(wording.opening) or _fault(wording.closing)


def _fault(text: str) -> str | None:
    if len(text) > COURTESY_LENGTH_MAX:
        return f"It is longer than {COURTESY_LENGTH_MAX} characters."
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    if found := _CLAIMS.search(_GOOD_WISH.sub("", plain)):
        return f"'{found[0][:40]}' is a number, link, address, promise or fact. Code writes those."
    # Look-alike and invisible characters would slip a word past the patterns.
    for each in sorted(set(text) - _SIGNS):
        if not (each.isascii() and each.isprintable()):
            return f"It holds the character U+{ord(each):04X}. Write plain English."
    return None
