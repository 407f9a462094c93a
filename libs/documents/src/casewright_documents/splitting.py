"""Where one document in a file ends and the next begins.

A page starts a new document if it is plainly of another type, has a title of its own, or gives
another period, date or person. Page numbers such as "2 of 3" hold pages together. Word and text
files are also cut at titles within a page, so their documents may share a page number.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz import fuzz

from casewright_contracts.documents import Page, PartKind
from casewright_documents.catalog import wording
from casewright_documents.classification import Section
from casewright_documents.fields import read_fields
from casewright_documents.matching import same_person
from casewright_documents.model import BUILT_IN, DateOrder
from casewright_documents.own_types import DeskTypes
from casewright_documents.phrases import fold
from casewright_documents.titles import known_titles

_PAGELESS = ("word", "text")
_PIECES_MAX = 20
_PIECE_LINES_MIN = 4
_MARGIN_LINES = 4
_SAME_LETTERHEAD = 80


def split(
    pages: Sequence[Page], kind: PartKind, desk: DeskTypes, dates: DateOrder | None
) -> list[list[Section]]:
    """The sections of each document in one part of a file."""
    if kind == "message":
        return [[Section(pages, is_message=True)]]
    documents: list[list[Section]] = []
    for page in pages:
        first, *others = _pieces(page) if kind in _PAGELESS else [Section([page])]
        if documents and not _begins(first, documents[-1][0], desk, dates):
            documents[-1].append(first)
        else:
            documents.append([first])
        documents += [[each] for each in others]
    return documents


def _begins(section: Section, first: Section, desk: DeskTypes, dates: DateOrder | None) -> bool:
    """Whether a page begins a new document, after the one that began with `first`."""
    if not section.lines:
        return False
    if not first.lines:
        return True
    number = _page_number(section)
    if number is not None and (number == 1 or _page_number(first) is not None):
        return number == 1
    now, before = desk.judge(section)[0], desk.judge(first)[0]
    titled = section.title is not None or desk.is_titled(section)
    if now.code == before.code and before.verdict == now.verdict == "counts":
        alike = fuzz.ratio(_letterhead(section), _letterhead(first)) >= _SAME_LETTERHEAD
        return _says_otherwise(section, first, dates, starts=titled or alike)
    if number is not None and not (titled and now.verdict == "counts"):
        return False
    if before.verdict == "mention" or before.code == "CORRESPONDENCE":
        return True
    if now.code == before.code:
        return titled and before.verdict != "doubtful" and now.verdict == "counts"
    if _is_part_of_form(section, first):
        return False
    return now.verdict == "counts" or (titled and now.verdict != "doubtful") or _is_headed(section)


def _is_headed(section: Section) -> bool:
    """A doubtful page with a title on its first lines is shown to a person, not hidden."""
    return section.title is not None and section.title.line in section.lines[:2]


def _is_part_of_form(section: Section, first: Section) -> bool:
    """A claim form has sections that are named after other documents, and ends in a declaration."""
    return first.judgement.code == "LOSS_STATEMENT" and (
        bool(wording()["declaration"].search(section.folded))
        and not wording()["declaration"].search(first.folded)
    )


def _says_otherwise(
    section: Section, first: Section, dates: DateOrder | None, *, starts: bool
) -> bool:
    """Two pay slips differ in their month or their person. Two pages of one do not."""
    code = first.judgement.code
    now, before = (read_fields(each.pages, code, dates=dates) for each in (section, first))
    compared = ("period_end", "expires", "incident_date", "date", "total")
    for name in compared if starts else compared[:3]:
        if name in now and name in before and now[name].value != before[name].value:
            return True
    if "people" in now and "people" in before and (starts or code == "IDENTITY_DOCUMENT"):
        return not any(
            same_person(one, other)
            for one in now["people"].value
            for other in before["people"].value
        )
    return False


def _letterhead(section: Section) -> str:
    return fold(" ".join(section.lines[:2]))


def _page_number(section: Section) -> int | None:
    """The number that is printed on it. A page that says "continued" is taken as a second one."""
    margins = [*section.lines[:_MARGIN_LINES], *section.lines[-_MARGIN_LINES:]]
    numbers = [
        int(number[1])
        for line in map(fold, margins)
        for word in wording()["page"].pattern.finditer(line)
        if (number := re.match(r" ?(\d{1,3})(?!\d)", line[word.end() :]))
        and not wording()["refers"].search(line[: word.start()])
    ]
    if numbers:
        return max(numbers)
    head = fold(" ".join(section.lines[:2]))
    return 2 if wording()["continued"].search(head) else None


def _pieces(page: Page) -> list[Section]:
    """Cuts a page with no real end at each title that heads a whole document."""
    lines = page.text.splitlines()
    cuts = [0, *list(_title_lines(lines))[:_PIECES_MAX], len(lines)]
    starts = [0]
    for start, end in pairwise(cuts[1:]):
        piece, before = _piece(page, lines[start:end]), _piece(page, lines[starts[-1] : start])
        if _stands_alone(piece, before):
            starts.append(start)
    if len(starts) == 1:
        return [Section([page])]
    return [_piece(page, lines[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=True)]


def _title_lines(lines: Sequence[str]) -> Iterator[int]:
    for index, line in enumerate(lines[_PIECE_LINES_MIN:], _PIECE_LINES_MIN):
        title = known_titles().of_line(line) if "  " not in line and line[:1].isalpha() else None
        if title and title.code in BUILT_IN and not title.about:
            yield index


def _stands_alone(piece: Section, before: Section) -> bool:
    if piece.judgement.verdict != "counts" or before.judgement.verdict not in ("counts", "mention"):
        return False
    if before.judgement.code == piece.judgement.code and before.judgement.verdict == "counts":
        return _says_otherwise(piece, before, None, starts=True)
    if before.judgement.code == "LOSS_STATEMENT":
        # It is one of the form's sections, unless the form has ended with its signature.
        return bool(wording()["optional"].search(fold(" ".join(before.lines[-3:]))))
    return True


def _piece(page: Page, lines: Sequence[str]) -> Section:
    headings = tuple(each for each in page.headings if each in lines)
    return Section([page.model_copy(update={"text": "\n".join(lines), "headings": headings})])
