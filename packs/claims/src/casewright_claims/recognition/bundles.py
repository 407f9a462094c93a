"""Where one document ends and the next begins."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from casewright_claims.recognition.findings import Finding
from casewright_claims.recognition.sections import Section
from casewright_claims.recognition.titles import ABOUT, titles_in

_EDGE_LINES = 4
_PIECE_LINES_MIN = 3
_PIECE_POINTS = 6
_CUTS_TRIED_MAX = 40
_LEAD_POINTS = 3
_SHORT_LINES = 15
_PAGE_NUMBER = re.compile(
    r"(?i)(?:page|seite|pagina|p\.|第) ?(\d{1,3})(?!\d)|^(\d{1,3}) ?(?:/|of) ?\d{1,3}$"
)
_RULE = re.compile(r"[-=*_~]{3,}")


def continues(first: Section, found: Finding, page: Section, alone: Finding) -> bool:
    """Whether a page, `alone` by itself, belongs to the document that began with `first`."""
    kinds = page.catalogue.kinds
    if page.message or not page.lines:
        return True
    if found.kind not in kinds or found.verdict == "mention":
        return alone.kind not in kinds or (alone.verdict == "mention" == found.verdict)
    later = (_page_number(page) or 0) > 1
    if page.title and page.title.kind == found.kind:
        return _says_continued(page) or (later and alone.verdict != "counts")
    if page.title and page.title.kind in kinds:
        return _is_section(first, found, page, alone, later=later)
    if alone.verdict == "counts" and alone.kind != found.kind:
        numbered = later and _page_number(first) is not None
        return not page.zone and (numbered or _lead(page, found.kind, alone.kind) >= -_LEAD_POINTS)
    if page.title and page.title.kind == ABOUT and found.verdict != "counts":
        return False
    if found.verdict == "blank":
        return later or page.state != "filled" or adds_to(found, page)
    if not kinds[found.kind].wanted and alone.verdict == "doubtful":
        return later or bool(page.support(found.kind).marks)
    return alone.verdict != "mention" or not page.is_letter


def _is_section(
    first: Section, found: Finding, page: Section, alone: Finding, *, later: bool
) -> bool:
    """Whether the title of another kind, on a later page, only heads a part of the document."""
    title = page.title
    if title is None or page.zone:
        return False
    if alone.verdict != "counts" and len(page.lines) <= _PIECE_LINES_MIN:
        return not page.catalogue.kinds[title.kind].wanted
    if found.kind == "LOSS_STATEMENT" and len(first.lines) > _SHORT_LINES:
        # A claim form runs on to its declaration.
        sworn = ["declaration" in side.support(found.kind).marks for side in (first, page)]
        if sworn == [False, True] or (later and not sworn[0] and _page_number(first)):
            return True
    # A page number alone says little: bundles are often numbered straight through.
    return title.index > 0 and _lead(page, found.kind, title.kind) > (0 if later else 2)


def _lead(page: Section, code: str, rival: str) -> int:
    return page.support(code).points - page.support(rival).points


def adds_to(found: Finding, page: Section) -> bool:
    """Whether a later page may make up for the first. Another paper's dates fill in no form."""
    support = page.support(found.kind)
    if support.points <= page.strongest_other().points or (page.title and page.title.kind == ABOUT):
        return False
    if found.verdict == "blank":
        return page.state == "filled" and support.signed
    return support.signed or support.priced or (_page_number(page) or 0) > 1


def joined(sections: Sequence[Section]) -> Section:
    pages = {page.number: page for section in sections for page in section.pages}
    lines = [line for section in sections for line in section.lines]
    return replace(sections[0], pages=list(pages.values()), lines=lines)


def pieces(page: Section) -> Iterator[Section]:
    """A page of a file that has no real pages, cut before each further document's title."""
    cuts = [0]
    last = len(page.lines) - _PIECE_LINES_MIN
    named = [index for index in range(last) if page.lines[index].named]
    for index in named[:_CUTS_TRIED_MAX]:
        if index - cuts[-1] >= _PIECE_LINES_MIN and _opens_document(page, cuts[-1], index):
            cuts.append(index)
    for start, end in zip(cuts, [*cuts[1:], len(page.lines)], strict=True):
        yield page if len(cuts) == 1 else replace(page, lines=page.lines[start:end])


def _opens_document(page: Section, start: int, index: int) -> bool:
    line = page.lines[index]
    titles = [t for t in titles_in(line, index, page.catalogue, prominent=True) if t.firm]
    if not titles or titles[0].kind == ABOUT or not page.catalogue.kinds[titles[0].kind].wanted:
        return False
    before = replace(page, lines=page.lines[start : min(index, start + 40)])
    closed = any(
        last.has("optional") or _RULE.fullmatch(last.text) for last in page.lines[index - 2 : index]
    )
    if not closed and (before.title is None or _has_sections(before)):
        return False
    after = replace(page, lines=page.lines[index : index + 12])
    support = after.support(titles[0].kind)
    return support.complete and support.points >= _PIECE_POINTS and after.state == "filled"


def _has_sections(section: Section) -> bool:
    """Claim forms and insurers' files have sections that are named after other documents."""
    kind = section.title and section.catalogue.kinds.get(section.title.kind)
    return not kind or not kind.wanted or kind.code == "LOSS_STATEMENT"


def _page_number(page: Section) -> int | None:
    for line in (*page.lines[:_EDGE_LINES], *page.lines[-_EDGE_LINES:]):
        if match := _PAGE_NUMBER.search(line.text):
            return int(match[1] or match[2])
    return None


def _says_continued(page: Section) -> bool:
    return any(line.has("continued") for line in page.lines[:_EDGE_LINES])
