"""Finding what may be an order's id in a text, however it is typed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from casewright_support.tools.order_ids import ANY, NUMBER_LENGTH_MIN, Shape, id_key, number_key

PIECES_MAX = 6
CONTEXT_LENGTH = 40

# Chinese and Japanese put no space around an id.
_PIECE = re.compile(r"[^\W_\u3000-\ud7ff]+")
_JOINT = re.compile(r"\s?[-‐‑‒–—−_/#.:]{0,2}\s?")
_GLUED_CUE = re.compile(r"\b(order|no|nr)(?=\d{3})", re.I)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CURRENCY = r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|cad|aud|chf|jpy|sek|nok|dkk|inr|kr)\b)"
_UNIT = r"%|(?:dollars?|euros?|pounds?|bucks)\b"
_NO_ID = re.compile(
    "|".join(
        (
            r"(?<![\w.+-])[\w.+-]+@[\w.-]+",
            rf"{_CURRENCY} ?\d[\d.,]*",
            rf"\b\d+(?:[.,]\d+){{0,4}} ?(?:{_CURRENCY}(?! ?\d)|{_UNIT})",
            r"\b\d+(?:[.,]\d{3}){0,4}[.,]\d{2}\b",
            r"(?<!\w-)\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:19|20)?\d\d)\b(?!-\d)",
            rf"\b{_MONTH}(?: \d\d?(?:st|nd|rd|th)?,?)? (?:19|20)\d\d\b",
            r"\+\d[\d ().-]{6,}\d|\(\d{2,5}\) ?\d[\d -]{3,}\d",
        )
    ),
    re.I,
)
_FILLER = (
    r"(?:\W{1,3}(?:number|num|no|nr|id|ref|reference|code|is|was|me|us|on|at|in|with))*\W{0,4}$"
)
_CUE = re.compile(
    r"(?:\b(?:order|purchase|bestellung|commande|pedido|ordine)"
    r"(?:\W{1,3}(?:number|num|no|nr|id|ref|reference|status|is|was))*\W{0,4}|#\s?)$",
    re.I,
)
_OTHER_CUE = re.compile(
    r"\b(?:invoice|receipt|ticket|case|error|http|zip|postcode|postal|box|suite|apt|flat"
    r"|unit|phone|tel|telephone|mobile|cell|call|reach|text|fax|ext|card|ending|account|customer"
    r"|member|sku|item|model|serial|version|build|promo|coupon|voucher|pin|paid|charged"
    rf"|cost|costs|spent|total|worth|amount){_FILLER}",
    re.I,
)
_PART_BEFORE = re.compile(r"(?:\w[-/]|\d[ .,:]|, [A-Z]{2} )$")
_PART_AFTER = re.compile(
    r"[-/.,:]\d| \d{3}\b| (?:days?|weeks?|hours?|minutes?|times|items?|units?|pieces?|points|miles"
    r"|km|kg|ml|mm|cm)\b| (?:[a-z]+ ){1,2}(?:street|st|road|rd|avenue|ave|lane|drive|blvd)\b",
    re.I,
)


@dataclass(frozen=True)
class Mention:
    keys: tuple[str, ...]
    """To look up in turn."""
    plain: bool
    """It is an order's id even if the shop has no such order."""
    likely: bool = True
    """If not, it may be a coincidence: as a mere number, it counts only if it is the sender's."""


def find_mentions(text: str, shapes: Sequence[Shape]) -> list[Mention]:
    """In an order's id, letter case, spaces, `#` and dashes do not matter: `ns 40417`, `#40417`.

    The bare number will do. An unknown id of the shop's form, or one after "order", counts as
    named. Amounts, dates, phone numbers, street addresses, and numbers after words such as
    "invoice" or "error" are not ids.
    """
    text = _NO_ID.sub(" ; ", _GLUED_CUE.sub(r"\1 ", unicodedata.normalize("NFKC", text)))
    pieces = list(_PIECE.finditer(text))
    found: dict[Mention, None] = {}
    taken = 0
    for index, piece in enumerate(pieces):
        if piece.start() < taken:
            continue
        for end in reversed(list(_ends(text, pieces[index : index + PIECES_MAX]))):
            if mention := _mention(text, piece.start(), end, shapes):
                found[mention], taken = None, end
                break
    return list(found)


def _ends(text: str, pieces: Sequence[re.Match[str]]) -> Iterator[int]:
    """Where an id that starts with the first of these pieces may end."""
    end = pieces[0].start()
    for piece in pieces:
        if not _JOINT.fullmatch(text, end, piece.start()):
            return
        end = piece.end()
        yield end


def _mention(text: str, start: int, end: int, shapes: Sequence[Shape]) -> Mention | None:
    typed = text[start:end]
    if not any(map(str.isdigit, typed)) and not typed.isupper():
        return None
    key = id_key(typed)
    before, after = text[max(0, start - CONTEXT_LENGTH) : start], text[end : end + CONTEXT_LENGTH]
    fitting = [shape for shape in shapes if shape.fits(key)]
    if key.isdigit():
        return _number(typed, before, after, shapes, whole=bool(fitting))

    cued, spaced = _is_cued(before), len(typed.split()) > 1
    if any(ANY not in shape.pattern for shape in fitting):
        # In "a 1000 times", a word and a number only happen to meet.
        is_prose = spaced and not cued and (typed[1] == " " or _PART_AFTER.match(after))
        return None if is_prose and typed.islower() else Mention((key,), plain=True)
    has_digit = any(map(str.isdigit, key))
    if any(not shape.pattern.startswith(ANY) for shape in fitting) and has_digit:
        return Mention((key,), plain=cued or not spaced, likely=cued or not spaced)
    if fitting and (not spaced or all(any(map(str.isdigit, each)) for each in typed.split())):
        return Mention((key,), plain=cued and has_digit, likely=cued and has_digit)
    is_near = any(shape.nearly_fits(key) for shape in shapes) and len(typed.split()) <= 2
    is_other_id = cued and not spaced and sum(map(str.isdigit, key)) >= 4 and not key[0].isdigit()
    return Mention((key,), plain=True) if is_near or is_other_id else None


def _number(
    typed: str, before: str, after: str, shapes: Sequence[Shape], whole: bool
) -> Mention | None:
    digits, cued = id_key(typed), _is_cued(before)
    if len(digits) < NUMBER_LENGTH_MIN or _OTHER_CUE.search(before) or _PART_AFTER.match(after):
        return None
    usual = whole or any(len(digits) in shape.number_lengths for shape in shapes)
    if not usual and not (cued and typed.isdigit() and len(digits) > NUMBER_LENGTH_MIN):
        return None
    if not cued and _PART_BEFORE.search(before):
        return None
    is_common = len(digits) == NUMBER_LENGTH_MIN or re.fullmatch(r"(19|20)\d\d", digits)
    is_odd = not whole and not typed.isdigit()
    likely = cued or not (is_common or is_odd)
    return Mention((digits, number_key(digits)), plain=cued, likely=likely)


def _is_cued(before: str) -> bool:
    return bool(_CUE.search(before)) and not _OTHER_CUE.search(before)
