"""Whether the fields that make a kind what it is were filled in, whatever else was."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from casewright_claims.recognition.filling import AMOUNT, GAP, HINT, VALUE, State
from casewright_claims.recognition.lexicon import Tag, words_of
from casewright_claims.recognition.lines import Line
from casewright_claims.recognition.sections import Section

_RATE = re.compile(r"[$€£¥]?\d[\d.,]{0,12} ?(?:%|元?(?:per |an |/ ?)[^\W\d]{1,8})")
_FIELD = re.compile(r"([^:?\0]+)([:?\0]?[\0 $€£¥]*)")
_WORD = re.compile("[a-z]{4}")
_LABEL_WORDS = 14
_STORY_WORDS = 6


def state_as(section: Section, code: str) -> State:
    """The state of the text as a form of that kind. A desk may have typed in names and dates."""
    kind, state = section.catalogue.kinds[code], section.state
    if state == "blank":
        return state
    if not kind.substance:
        gaps = section.filling.gaps
        half = not kind.marks and gaps >= 2 and 2 * gaps >= section.filling.given
        return "unsure" if half else state
    texts = [_plain(line) for line in section.body]
    priced = frozenset({"amount"}) in kind.needs
    answers = list(_answers(section, texts, Tag("substance", code), priced=priced))
    if not answers or any(answers):
        return state
    if not _has_story(section, texts, priced=priced):
        return "blank" if len(answers) > 1 else "unsure"
    typed = any(page.fields_filled for page in section.pages)
    return "unsure" if len(answers) > 1 and not typed else state


def _plain(line: Line) -> str:
    """Without hints and printed rates, and with a NUL for each rule."""
    text = unicodedata.normalize("NFKC", line.text).lower()
    return _RATE.sub("", HINT.sub("", GAP.sub("\0", text))).strip()


def _answers(section: Section, texts: Sequence[str], tag: Tag, *, priced: bool) -> Iterator[bool]:
    """For each field of substance, whether it has a value. Those that do not show are left out."""
    for index, line in enumerate(section.body):
        if tag not in line.tags:
            continue
        fields = _FIELD.findall(texts[index])
        for place, (label, end) in enumerate(fields):
            words = words_of(label)
            if len(words) > _LABEL_WORDS or tag not in section.catalogue.lexicon.tags(words):
                continue
            if place + 1 < len(fields):
                value, closing = fields[place + 1]
                if "\0" in end and ":" in closing and not AMOUNT.search(value):
                    yield False
                elif VALUE.search(value):
                    yield True
            elif not end and AMOUNT.search(label):
                yield True
            elif (below := _below(section.body, texts, index, end)) is not None:
                # Under "Total:" stands a sum alone, and not "Estimate fee 25.00".
                worded = below and priced and _WORD.search(texts[index + 1])
                if not worded:
                    yield below


def _below(lines: Sequence[Line], texts: Sequence[str], index: int, end: str) -> bool | None:
    """Whether a label that ends its line is answered on the next."""
    if index + 1 == len(lines):
        return False if end else None
    line, text = lines[index + 1], texts[index + 1]
    if not VALUE.search(text):
        return False if end or "\0" in text else None
    if not end:
        return None
    if "\0" in end or text.endswith((":", "\0")) or line.has("optional"):
        return False
    if ":" in text:
        return False if line.has("labels") else None
    return None if line.has("small_print") else True


def _has_story(section: Section, texts: Sequence[str], *, priced: bool) -> bool:
    """Whether the substance may stand somewhere else, under a label that is not known."""
    if priced:
        return sum(bool(AMOUNT.search(text)) and not text.endswith("\0") for text in texts) >= 2
    return section.filling.told > 0 or any(
        len(words_of(text.rpartition(":")[2])) >= _STORY_WORDS
        and not line.has("small_print")
        and (":" in text or line.has("sentence"))
        and any(tag.role == "mark" for tag in line.tags)
        for line, text in zip(section.body, texts, strict=True)
    )
