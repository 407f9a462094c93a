"""Whether a form was filled in: the values on it, against the places left for them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from casewright_claims.recognition.lexicon import Tag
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
_AMOUNT = re.compile(
    rf"""{_CURRENCY}\ {{0,3}}[1-9]
    | (?<![\d.,/-])[1-9][\d,.']{{0,12}}(?:
        [.,]\d\d(?![\d/%-]|\.\d)
      | \ ?(?:[€元]|usd|eur|gbp|cny|rmb|dollars|pounds|yuan) )
    | (?:total|amount|cost|price|due|sum|合计|总计|金额|费用?)
      [a-z ]{{0,16}}:?\ {{0,3}}[1-9][\d,]{{2}}""",
    re.VERBOSE,
)
_GAP = re.compile(
    r"""_[_ /]{2,} | \.[. ]{4,} | -{4,}
    | \[[^\[\]\d]{0,50}\] | <[^<>\d@]{2,40}> | \{[^{}]{2,40}\} | 【[^【】\d]{0,20}】
    | \b(?:dd|mm|yyyy)[-/. ]{1,3}(?:dd|mm)[-/. ]{1,3}(?:yy|yyyy|dd)\b | \bx{3,}\b
    | 年\ {0,9}月\ {0,9}日 | click\ (?:or\ tap\ )?(?:here\ )?to\ enter[a-z ]{0,20}""",
    re.VERBOSE,
)
_HINT = re.compile(r"\([^()]{0,80}\)|[☐□] ?\w{0,20}|\byes ?/? ?no\b|^ ?(?:enter|insert|your) .*")
_VALUE = re.compile(r"[1-9]|[^\W\d_]{2}")
_DIGIT = re.compile(r"[1-9]")
_ACCOUNT = Tag("mark", "LOSS_STATEMENT", "account")
_EVENT = Tag("mark", "LOSS_STATEMENT", "event")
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

    def state(self, fields_filled: int = 0, fields_empty: int = 0) -> State:
        """`bare` is a text with neither values nor places for them."""
        facts = self.dates + self.amounts
        gaps = max(self.gaps, 0 if fields_filled else fields_empty)
        if fields_filled >= 3 and (facts or fields_filled > fields_empty):
            return "filled"
        if facts >= 2:
            return "unsure" if gaps > self.given and self.given < 4 else "filled"
        if gaps >= 2 and gaps >= self.given + self.told:
            return "blank" if not facts or gaps > self.given else "unsure"
        if self.lines >= _LARGE_FORM_LINES and self.labels >= 10 and self.given * 5 < self.labels:
            return "unsure" if facts else "blank"
        if self.given + self.told >= (2 if facts else 3):
            return "unsure" if gaps >= 2 and not facts and not self.told else "filled"
        if facts and self.labels < 3:
            return "filled"
        return "blank" if not facts and self.labels + gaps >= 3 else "bare"


def filling_of(lines: Sequence[Line]) -> Filling:
    filling = Filling(lines=len(lines))
    texts = [unicodedata.normalize("NFKC", line.text).lower() for line in lines]
    for index, (line, text) in enumerate(zip(lines, texts, strict=True)):
        counts = bool(_DIGIT.search(text)) and not line.has("printed")
        date, amount = counts and bool(_DATE.search(text)), counts and bool(_AMOUNT.search(text))
        filling.dates += date
        filling.amounts += amount
        filling.told += _ACCOUNT in line.tags and _EVENT in line.tags and not _GAP.search(text)
        answered = text.endswith(":") and _is_answer(lines[index + 1 : index + 2])
        if date or amount or answered or _has_value(text):
            filling.given += 1
        elif not line.has("optional"):
            filling.gaps += _gaps(text)
            filling.labels += line.has("labels") and len(line.words) <= 12
    return filling


def _has_value(text: str) -> bool:
    """Whether something stands after a label's colon, other than a rule or the next label."""
    _, *rest = _GAP.sub("\0", text).split(":")
    for place, after in enumerate(rest, 1):
        value = _HINT.sub("", after)
        if value.lstrip(" $€£¥").startswith("\0"):
            # Typed onto the rule, a value has more of the rule after it and then ends the line.
            pieces = value.split("\0")
            if len(pieces) == 3 and _DIGIT.search(pieces[1]):
                return True
        elif (_VALUE if place == len(rest) else _DIGIT).search(value.partition("\0")[0]):
            return True
    return False


def _is_answer(following: Sequence[Line]) -> bool:
    return any(
        ":" not in line.text
        and "：" not in line.text
        and not line.has("labels")
        and not _GAP.search(line.text.lower())
        and _VALUE.search(_HINT.sub("", line.text.lower()))
        for line in following
    )


def _gaps(text: str) -> int:
    text = _HINT.sub("", text)
    if not _VALUE.search(text):
        return 0
    return max(len(_GAP.findall(text)), text.count(":"))
