"""Whether a form was filled in: the values on it, against the places left for them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from casewright_claims.recognition.lines import Line

_MONTH = (
    r"(?:jan|feb|fev|m[aä]r|a[pv]r|ma[yi]|mei|ju[nli]|aug|ao[uû]|sep|o[ck]t|nov|d[eé][cz])"
    r"[a-zéû]{0,6}\.?"
)
_DATE = re.compile(
    rf"""(?<!\d)(?:
      (?:19|20)\d\d\ ?[-/.年]\ ?\d\d?\ ?[-/.月]\ ?\d\d?
    | \d\d?\ ?[-/.]\ ?\d\d?\ ?[-/.]\ ?(?:19|20)\d\d
    | \d\d?[-/.]\d\d?[-/.]\d\d(?![\d.-])
    | [0-3]\d\ [01]\d\ (?:19|20)\d\d
    | \d\d?月\d\d?日
    | \d\d?(?:st|nd|rd|th)?[-. /]{{0,2}}(?:of\ )?{_MONTH}
      (?:[-,/ ]{{0,3}}(?:[a-z]{{3,4}}\ ?)?\d\d|\b)
    )|{_MONTH}\ ?\d\d?(?:st|nd|rd|th)?(?:,\ ?|\ )(?:19|20)\d\d""",
    re.VERBOSE,
)
_CURRENCY = r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|cny|rmb|chf|inr|aud|cad|rs)\.?)"
AMOUNT = re.compile(
    rf"""{_CURRENCY}\ {{0,3}}[1-9]
    | (?<![\d.,/-])[1-9][\d,.']{{0,12}}(?:
        [.,]\d\d(?![\d/%-]|\.\d)
      | \ ?(?:[€元]|usd|eur|gbp|cny|rmb|dollars|pounds|yuan) )
    | (?:total|amount|cost|price|due|sum|合计|总计|金额|费用?)
      [a-z ]{{0,16}}:?\ {{0,3}}[1-9][\d,]{{2}}""",
    re.VERBOSE,
)
_MEASURE = re.compile(r"\d ?(?:m?g/d?l|mmol|meq|u/l|mmhg|bpm)")
GAP = re.compile(
    r"""_[_ /]{2,} | \.[. ]{4,} | -{4,}
    | \[[^\[\]\d]{0,50}\] | <[^<>\d@]{2,40}> | \{[^{}]{2,40}\} | 【[^【】\d]{0,20}】
    | \b(?:dd|mm|yyyy)[-/. ]{1,3}(?:dd|mm)[-/. ]{1,3}(?:yy|yyyy|dd)\b | \bx{3,}\b
    | \b(?:on|at|by|of)\ {1,9}[.,](?!\d)
    | 年\ {0,9}月\ {0,9}日 | click\ (?:or\ tap\ )?(?:here\ )?to\ enter[a-z ]{0,20}""",
    re.VERBOSE,
)
HINT = re.compile(r"\([^()]{0,80}\)|[☐□] ?\w{0,20}|\byes ?/? ?no\b|^ ?(?:enter|insert|your) .*")
VALUE = re.compile(r"[1-9]|[^\W\d_]{2}")
_DIGIT = re.compile(r"[1-9]")
_NUMBER = re.compile(r"^\S{0,12}\d{4}")
_COLON = re.compile("[:：]")
_SENTENCE_WORDS = 6
_LARGE_FORM_LINES = 25

State = Literal["filled", "blank", "unsure", "bare"]


@dataclass
class Filling:
    """Counts of lines, by what they hold."""

    lines: int = 0
    dates: int = 0
    amounts: int = 0
    given: int = 0
    told: int = 0
    gaps: int = 0
    labels: int = 0

    @property
    def _answers(self) -> int:
        return self.given + self.told

    def state(self, fields_filled: int = 0, fields_empty: int = 0) -> State:
        """`bare` is a text with neither values nor places for them."""
        facts = self.dates + self.amounts
        gaps = max(self.gaps, 0 if fields_filled else fields_empty)
        if fields_filled >= 3 and (facts or fields_filled > fields_empty):
            return "filled"
        if facts >= 2:
            # A large form is printed with a date or a sum of its own.
            few = gaps > self.given if self.given < 4 else facts < 4 and gaps > 4 * self.given
            return "unsure" if few else "filled"
        if gaps >= 2 and gaps >= self._answers:
            return "blank" if not facts or gaps > self.given else "unsure"
        if (
            self.lines >= _LARGE_FORM_LINES
            and self.labels >= 10
            and self._answers * 4 < self.labels
        ):
            return "unsure" if facts else "blank"
        if self.given and self._answers >= (2 if facts or self.told else 3):
            return "unsure" if gaps >= 2 and not facts and not self.told else "filled"
        if facts and self.labels < 3:
            return "filled"
        return "blank" if not facts and self.labels + gaps >= 3 else "bare"


def filling_of(lines: Sequence[Line]) -> Filling:
    filling = Filling(lines=len(lines))
    texts = [unicodedata.normalize("NFKC", line.text).lower() for line in lines]
    for index, (line, text) in enumerate(zip(lines, texts, strict=True)):
        small_print = line.has("small_print") and len(line.words) > 2 * _SENTENCE_WORDS
        counts = bool(_DIGIT.search(text)) and not line.has("printed")
        date = counts and bool(_DATE.search(text))
        amount = counts and not small_print and bool(AMOUNT.search(text))
        filling.dates += date
        filling.amounts += amount
        filling.told += _tells(line, text)
        answered = _is_answered(line, text, lines[index + 1 : index + 2])
        valued = not small_print and (_has_value(text) or (counts and _MEASURE.search(text)))
        if date or amount or answered or valued:
            filling.given += 1
        elif not line.has("optional"):
            filling.gaps += _gaps(text)
            filling.labels += line.has("labels") and len(line.words) <= 12
    return filling


def _has_value(text: str) -> bool:
    """Whether something stands after a label's colon, other than a rule or the next label."""
    _, *rest = GAP.sub("\0", text).split(":")
    for place, after in enumerate(rest, 1):
        value = HINT.sub("", after)
        if value.lstrip(" $€£¥").startswith("\0"):
            # Typed onto the rule, a value has more of the rule after it and then ends the line.
            pieces = value.split("\0")
            if len(pieces) == 3 and _DIGIT.search(pieces[1]):
                return True
        elif (VALUE if place == len(rest) else _DIGIT).search(value.partition("\0")[0]):
            return True
    return False


def _tells(line: Line, text: str) -> bool:
    """Whether it is a sentence of the document's own story, and not of the printed form."""
    return (
        len(line.words) >= _SENTENCE_WORDS
        and text.endswith((".", "。"))
        and not line.has("small_print")
        and any(tag.role == "mark" for tag in line.tags)
        and not GAP.search(text)
    )


def _is_answered(label: Line, text: str, following: Sequence[Line]) -> bool:
    """Whether it is a label with its value on the next line."""
    colon = text.endswith(":")
    if not following or not (colon or label.has("labels")) or GAP.search(text):
        return False
    value = HINT.sub("", following[0].text.lower())
    if following[0].has("labels") or following[0].has("printed") or GAP.search(value):
        return False
    return not _COLON.search(value) and bool((VALUE if colon else _NUMBER).search(value))


def _gaps(text: str) -> int:
    text = HINT.sub("", text)
    if not VALUE.search(text):
        return 0
    return max(len(GAP.findall(text)), text.count(":"))
