"""Whether a form was filled in: the values on it, against the places left for them."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from casewright_contracts.documents import Page
from casewright_documents.catalog import KnownType, Value, wording
from casewright_documents.phrases import Phrases, fold

Filling = Literal["filled", "blank", "unsure"]

# These only see that a date or a sum is there. `fields` reads its value, and is stricter.
_YEAR = r"(?:19|20)\d\d"
_MONTH = (
    r"(?:jan|ene|f[eé][bv]|m[aä]r|a[pbv]r|ma[yi]|ju[nli]|aug|ago|ao[uû]|sep|o[ck]t|nov|d[eéi][cz])"
)
_DATE = re.compile(
    rf"""{_YEAR}\ ?[-/.年]\ ?\d\d?\ ?[-/.月]\ ?\d
    | (?<!\d)\d\d?\ ?[-/.]\ ?\d\d?\ ?[-/.]\ ?\d\d | [0-3]\d\ [01]\d\ {_YEAR} | \d月\d\d?日
    | \d(?:st|nd|rd|th|er)?[-. /]{{0,2}}(?:of\ |de\ )?{_MONTH}
    | {_MONTH}[a-zéû]{{0,7}}[-. ]{{0,2}}(?:\d\d?(?:st|nd|rd|th)?\b|{_YEAR})""",
    re.VERBOSE,
)
_AMOUNT = re.compile(
    r"""(?:[$€£¥₹]|\b(?:usd|eur|gbp|cny|rmb|chf|inr|aud|cad|rs|rm)\.?)\ {0,3}[1-9]
    | (?<![\d.,/-])[1-9][\d,.']{0,12}(?:[.,]\d\d(?![\d/%-]|\.\d) | \ ?(?:[€元]|usd|eur|gbp|dollars))
    | (?:total|amount|cost|price|due|sum|pay|合计|总计|金额)[a-z ]{0,16}:?\ {0,3}[1-9][\d,]{2}""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[1-9]\d{5}|\d{3}-\d\d-\d{4}|\d\d \d\d \d\d")
_GAP = re.compile(
    r"""_[_ /]{2,} | \.[. ]{4,} | …{2,}
    | \[[^\[\]\d]{3,50}\] | <[^<>\d@]{2,40}> | \{[^{}]{2,40}\} | 【[^【】\d]{0,20}】
    | \b(?:dd|mm|yyyy|tt|jj)[-/. ]{1,3}(?:dd|mm)[-/. ]{1,3}(?:yy|yyyy|dd|jjjj|aaaa)\b
    | 年\ {0,9}月\ {0,9}日 | click\ (?:or\ tap\ )?(?:here\ )?to\ enter[a-z ]{0,20}""",
    re.VERBOSE,
)
_RATE = re.compile(r"(?<![\d.,])[$€£¥]?\d[\d.,]{0,12} ?/ ?(?:h|hr|hour|std)\b")
_HINT = re.compile(r"\([^()]{0,80}\)|[*#|]")
_WRITTEN = re.compile(r"[1-9]|[^\W\d_]{2}")
_SENTENCE = re.compile(r"\w{3}[.。]$")
_RULE = "\0"
_ENTERED_SUM = re.compile(r"\x00[\w \x00]{0,12} [1-9]\d{0,2}(?:,\d{3})+(?:\.\d{0,2})?$")
_STORY_WORDS = 12
_PRINTED_SUMS_MAX = 3


def filling(pages: Sequence[Page], known: KnownType | None, *, has_people: bool) -> Filling:
    """`known` is None for a desk's own type, which needs only some value."""
    lines = [_plain(line) for page in pages for line in page.text.splitlines()]
    lines = [_RATE.sub("", line) for line in lines]
    lines = [line for line in lines if not wording()["printed"].search(fold(line)) or "  " in line]
    values = _values(lines, has_people)
    gaps = sum(map(_gaps, lines, [*lines[1:], ""]))
    typed = sum(page.fields_filled for page in pages)
    if not typed:
        gaps += sum(page.fields_empty for page in pages)
    given = max(typed, sum(map(_has_value, lines)))

    needs = known.needs if known and known.needs else (("date", "amount", "number"),)
    complete = all(values.intersection(group) for group in needs)
    is_priced = count_amounts("\n".join(lines)) > _PRINTED_SUMS_MAX and ("amount",) in needs
    answers = list(_answers(lines, known.substance)) if known and not is_priced else []
    if len(answers) > 1 and not any(answers) and not typed:
        return "blank"
    if not complete:
        if not (known and known.needs) and given >= 3 and gaps < 2:
            return "filled"
        return "blank" if gaps >= max(2, given) or _only_labels(pages, given) else "unsure"
    # An official form has a line for everything, and most of them stay empty.
    if sum(bool(_ENTERED_SUM.search(line)) for line in lines) > _PRINTED_SUMS_MAX:
        return "filled"
    if gaps >= 3 and given <= 1:
        return "blank"
    half = gaps >= 2 and gaps > (given if known else given / 2 - 1) and not any(answers)
    return "unsure" if half or (answers and not any(answers) and gaps >= 2) else "filled"


def count_amounts(text: str) -> int:
    return sum(bool(_AMOUNT.search(line)) for line in text.lower().splitlines())


def _only_labels(pages: Sequence[Page], given: int) -> bool:
    """On a scan, the answers may be handwriting that was not read."""
    lines = [line for page in pages for line in page.text.splitlines()]
    is_scan = any(page.ocr_confidence is not None for page in pages)
    return not (is_scan or given) and len(lines) > 3 and not any(_SENTENCE.search(x) for x in lines)


def _plain(line: str) -> str:
    return _HINT.sub(" ", _GAP.sub(_RULE, line.lower())).strip()


def _values(lines: Sequence[str], has_people: bool) -> set[Value]:
    cells = "\n".join(
        cell
        for line in lines
        for cell in line.replace(_RULE, "").split("  ")
        if not wording()["printed"].search(fold(cell))
    )
    found: dict[Value, object] = {
        "date": _DATE.search(cells),
        "amount": _AMOUNT.search(cells),
        "number": _NUMBER.search(cells),
        "person": has_people,
    }
    return {value for value, present in found.items() if present}


def _has_value(line: str) -> bool:
    after_label = any(_WRITTEN.search(each.partition(_RULE)[0]) for each in _after_labels(line))
    return after_label or any(each.search(line) for each in (_DATE, _AMOUNT, _NUMBER))


def _after_labels(line: str) -> list[str]:
    """What follows each colon. Before a further colon, words are the next label."""
    *between, last = line.split(":")[1:] or [""]
    return [*(each if re.search(r"\d|\w  +\w", each) else "" for each in between), last]


def _gaps(line: str, below: str) -> int:
    if not _WRITTEN.search(line) or wording()["optional"].search(fold(line)):
        return 0
    if _RULE in line:
        # A value that was typed onto its rule has more of the rule after it.
        return 0 if _has_value(line) else line.count(_RULE)
    is_open = line.endswith(":") and (":" in below or not _WRITTEN.search(below))
    return line.count(":") if is_open and not _has_value(line) else 0


def _answers(lines: Sequence[str], labels: Phrases) -> Iterator[bool]:
    """For each field of substance that plainly shows, whether it has a value."""
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        label, end, rest = re.split(f"([:?{_RULE}]|$)", line, maxsplit=1)
        if not labels.search(fold(label)) or len(label.split()) > _STORY_WORDS:
            continue
        if _WRITTEN.search(rest) or _AMOUNT.search(label):
            yield True
        elif end:
            ruled = _RULE in end + rest
            is_label = ":" in below[:40] or _RULE in below
            yield not (ruled or is_label) and bool(_WRITTEN.search(below))
