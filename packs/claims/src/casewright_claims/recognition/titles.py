"""Finding what a page calls itself, as against the documents that it names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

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

_PIECES = re.compile(r"\s[-–—]\s|[|/(),（）·•—\t]")
_CELLS = re.compile(r"(?<![:：\s])\s{2,}")
_LISTED = re.compile(r"[-*•·☐☑☒□■✓✔√]\s?\w|\[.?\]|\(?\d\d?[.)、]\s?\D|(?i:section|part) \w\b")
_COLON = re.compile("[:：]")
_TITLE_LABELS = {"title", "document", "documenttype", "type", "form"}


@dataclass(frozen=True)
class Title:
    """`kind` is ABOUT for a paper about documents, such as a request or a checklist.

    A title is `placed` if it stands as titles do, `firm` if it also names one kind only, and
    `exact` if no other word goes with it.
    """

    kind: str
    line: Line
    index: int
    firm: bool
    key: str = ""
    exact: bool = False
    placed: bool = False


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
    cells = _CELLS.split(line.text)
    first = index < _FIRST_LINES or line.heading in (0, 1)
    found = []
    for cell in cells:
        label, *value = _COLON.split(cell, maxsplit=1)
        if value and label.lower().replace(" ", "") in _TITLE_LABELS:
            label, value = value[0], []
        # "Police report: yes" is a field, but at the very top "Invoice: 17" is a title too.
        placed = prominent and (not value or index == 0) and not _heads_column(line, cell, cells)
        for words in map(words_of, _PIECES.split(label)):
            for title in _readings(words, catalogue, line, index):
                # Lower down, "Authorization" or "Warranty" heads a section of something else.
                other = title.kind != ABOUT and not catalogue.kinds[title.kind].wanted
                stands = placed and not (other and not first and len(words) < 3)
                found.append(
                    replace(
                        title,
                        firm=title.firm and stands,
                        placed=title.placed and stands and first,
                        exact=title.exact and not value,
                    )
                )
    return _list_title(line, index) + sorted(found, key=lambda title: title.kind != ABOUT)


def _heads_column(line: Line, cell: str, cells: list[str]) -> bool:
    stands_out = line.heading is not None or (cell.isupper() and not line.text.isupper())
    return len(cells) > 2 and not stands_out


def _prominence(title: Title) -> tuple[bool, int, int]:
    heading = title.line.heading
    rank = -1 if title.index < _FIRST_LINES else 999 if heading is None else heading
    return not title.firm, rank, title.index


def _list_title(line: Line, index: int) -> list[Title]:
    if index < _FIRST_LINES and line.has("lists") and len(line.words) <= 8:
        return [Title(ABOUT, line, index, firm=not line.has("sentence"))]
    return []


def _readings(words: list[str], catalogue: Catalogue, line: Line, index: int) -> Iterator[Title]:
    """The titles that the words could be, wherever they stand."""
    key = "".join(words)
    hits = list(catalogue.lexicon.hits(words))
    named = [hit for hit in hits if any(tag.role in ("title", "loose") for tag in hit.tags)]
    if not any(tag.role == "title" for hit in named for tag in hit.tags) and index < _TOP_LINES:
        for kind, meant in _misread(key, catalogue):
            yield Title(kind, line, index, True, meant, placed=True)
    if not named:
        return
    # The last noun is what the thing is: a "passport application" is an application.
    best = max(named, key=lambda hit: (_is_firm(hit), hit.end, -hit.start))
    rest = [hit for hit in hits if hit.end <= best.start or hit.start >= best.end]
    prose = line.text[-1] in "!?！？" or (line.text[-1] in ".。" and len(line.words) > 4)
    if prose or best.start > _LEAD_LETTERS_MAX or any(Tag("sentence") in hit.tags for hit in rest):
        return
    closed = _tail_is_neutral(key, best.end, rest) and not line.text[:1].islower()
    numbered = _is_numbered(key, best.end, rest)
    exact = best.end - best.start == len(key)
    for tag in sorted(tag for tag in best.tags if tag.role in ("title", "loose")):
        wanted = catalogue.kinds[tag.kind].wanted
        if tag.role == "title" and wanted and _is_about(line, best, key, catalogue):
            yield Title(ABOUT, line, index, index < _FIRST_LINES)
        else:
            placed = closed or exact or (not wanted and key.startswith("to", best.end))
            # "Invoice no. 17" can head a page, but "Policy no. 17" is a field wherever it stands.
            placed |= numbered and (_may_be_numbered(tag, line, index, catalogue))
            yield Title(
                tag.kind, line, index, placed and tag.role == "title", tag.name, exact, placed
            )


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


def _is_numbered(key: str, end: int, hits: list[Hit]) -> bool:
    label = next((hit.end for hit in hits if hit.start == end and Tag("number") in hit.tags), end)
    return any(char.isdigit() for char in key[label : label + 4])


def _may_be_numbered(tag: Tag, line: Line, index: int, catalogue: Catalogue) -> bool:
    kind = catalogue.kinds[tag.kind]
    if kind.code == "policy":
        return False
    billed = any("amount" in choice for choice in kind.needs)
    return index < (_FIRST_LINES if billed or not kind.marks else 1) or line.heading is not None


def _tail_is_neutral(key: str, end: int, hits: list[Hit]) -> bool:
    """Whether nothing follows the title but words such as "form" and "copy"."""
    tail = key[end:]
    if not tail:
        return True
    following = [hit for hit in hits if hit.start == end]
    if any({Tag("field_tails"), Tag("number")} & hit.tags for hit in following):
        return False
    # A title in two languages, or in capitals run together, repeats itself.
    again = any(_is_firm(hit) for hit in following) or is_chinese(tail) != is_chinese(key[end - 1])
    return again or any(Tag("title_tails") in hit.tags for hit in following)


def _misread(key: str, catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    if not _MISREAD_LETTERS_MIN <= len(key) * (1 + is_chinese(key)) <= _LEAD_LETTERS_MAX:
        return
    match = process.extractOne(
        key, catalogue.title_keys, scorer=fuzz.ratio, score_cutoff=_MISREAD_SIMILARITY
    )
    if match and abs(len(match[0]) - len(key)) <= 1:
        for kind in catalogue.kinds_titled[match[0]]:
            yield kind, match[0]
