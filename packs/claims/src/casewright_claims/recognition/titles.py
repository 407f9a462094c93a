"""Finding what a page calls itself, as against the documents that it names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from casewright_claims.recognition.catalogue import Catalogue
from casewright_claims.recognition.lexicon import Hit, Tag, is_chinese, words_of
from casewright_claims.recognition.lines import Line

ABOUT = "about"

_TOP_LINES = 10
_FIRST_LINES = 3
_LINE_CHARACTERS_MAX = 140
_LEAD_LETTERS_MAX = 45
_MISREAD_LETTERS_MIN = 9
_MISREAD_SIMILARITY = 88

_PIECES = re.compile(r"\s[-–—]\s|[|/(),（）·•—\t]|\s{3}")
_LISTED = re.compile(r"[-*•·☐☑☒□■✓✔√]\s?\w|\[.?\]|\(?\d\d?[.)、]\s?\D|(?i:section|part) \w\b")
_COLON = re.compile("[:：]")
_TITLE_LABELS = {"title", "document", "documenttype", "type", "form"}


@dataclass(frozen=True)
class Title:
    """`kind` is ABOUT for a paper about documents, such as a request or a checklist."""

    kind: str
    line: Line
    index: int
    firm: bool
    key: str = ""
    exact: bool = False


def titles_of(lines: Sequence[Line], catalogue: Catalogue) -> list[Title]:
    """The possible titles, the most prominent first."""
    found = []
    for index, line in enumerate(lines):
        prominent = index < _TOP_LINES or line.heading is not None
        if prominent or line.named:
            found += titles_in(line, index, catalogue, prominent=prominent)
    return sorted(found, key=_prominence)


def titles_in(line: Line, index: int, catalogue: Catalogue, *, prominent: bool) -> list[Title]:
    if len(line.text) > _LINE_CHARACTERS_MAX or _LISTED.match(line.text) or line.is_talk:
        return _list_title(line, index)
    label, *value = _COLON.split(line.text, maxsplit=1)
    if value and label.lower().replace(" ", "") in _TITLE_LABELS:
        label, value = value[0], []
    # "Police report: yes" is a field, but at the very top "Invoice: 17" is a title too.
    firm = prominent and (not value or index == 0)
    found = []
    for piece in _PIECES.split(label):
        words = words_of(piece)
        for kind, key, sure, exact in _readings(words, catalogue, line, index):
            found.append(Title(kind, line, index, firm and sure, key, exact and not value))
    return _list_title(line, index) + sorted(found, key=lambda title: title.kind != ABOUT)


def _prominence(title: Title) -> tuple[bool, int, int]:
    heading = title.line.heading
    rank = -1 if title.index < _FIRST_LINES else 999 if heading is None else heading
    return not title.firm, rank, title.index


def _list_title(line: Line, index: int) -> list[Title]:
    if index < _FIRST_LINES and line.has("lists") and len(line.words) <= 8:
        return [Title(ABOUT, line, index, firm=not line.has("sentence"))]
    return []


def _readings(
    words: list[str], catalogue: Catalogue, line: Line, index: int
) -> Iterator[tuple[str, str, bool, bool]]:
    """Each kind that the words could be a title of, its key, and whether firmly and exactly."""
    key = "".join(words)
    hits = list(catalogue.lexicon.hits(words))
    named = [hit for hit in hits if any(tag.role in ("title", "loose") for tag in hit.tags)]
    if not any(tag.role == "title" for hit in named for tag in hit.tags) and index < _TOP_LINES:
        yield from _misread(key, catalogue)
    if not named:
        return
    # The last noun is what the thing is: a "passport application" is an application.
    best = max(named, key=lambda hit: (_is_firm(hit), hit.end, -hit.start))
    rest = [hit for hit in hits if hit.end <= best.start or hit.start >= best.end]
    prose = line.text.endswith((".", "?", "。")) and len(line.words) > 4
    if prose or best.start > _LEAD_LETTERS_MAX or any(Tag("sentence") in hit.tags for hit in rest):
        return
    closed = _tail_is_neutral(key, best.end, rest) and not line.text[:1].islower()
    exact = best.end - best.start == len(key)
    for tag in sorted(best.tags):
        if (
            tag.role == "title"
            and catalogue.kinds[tag.kind].wanted
            and _is_about(line, best, key, catalogue)
        ):
            yield ABOUT, "", index < _FIRST_LINES, False
        elif tag.role in ("title", "loose"):
            yield tag.kind, tag.name, (closed or exact) and tag.role == "title", exact


def _is_firm(hit: Hit) -> bool:
    return any(tag.role == "title" for tag in hit.tags)


def _is_about(line: Line, title: Hit, key: str, catalogue: Catalogue) -> bool:
    if not line.has("about"):
        return False
    whole = "".join(line.words)
    start = whole.find(key[title.start : title.end])
    end = start + title.end - title.start
    return any(
        Tag("about") in hit.tags and (hit.end <= start or hit.start >= end)
        for hit in catalogue.lexicon.hits(line.words)
    )


def _tail_is_neutral(key: str, end: int, hits: list[Hit]) -> bool:
    """Whether nothing follows the title but a number, or words such as "form" and "copy"."""
    tail = key[end:]
    if not tail or any(char.isdigit() for char in tail[:6]):
        return True
    following = [hit for hit in hits if hit.start == end]
    if any(Tag("field_tails") in hit.tags for hit in following):
        return False
    # A title in two languages, or in capitals run together, repeats itself.
    again = any(_is_firm(hit) for hit in following) or is_chinese(tail) != is_chinese(key[end - 1])
    return again or any(Tag("title_tails") in hit.tags for hit in following)


def _misread(key: str, catalogue: Catalogue) -> Iterator[tuple[str, str, bool, bool]]:
    if not _MISREAD_LETTERS_MIN <= len(key) * (1 + is_chinese(key)) <= _LEAD_LETTERS_MAX:
        return
    match = process.extractOne(
        key, catalogue.title_keys, scorer=fuzz.ratio, score_cutoff=_MISREAD_SIMILARITY
    )
    if match and abs(len(match[0]) - len(key)) <= 1:
        for kind in catalogue.kinds_titled[match[0]]:
            yield kind, match[0], True, False
