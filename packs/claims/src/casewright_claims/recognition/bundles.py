"""Where one document ends and the next begins."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from casewright_claims.recognition.judging import Finding
from casewright_claims.recognition.sections import Section
from casewright_claims.recognition.titles import ABOUT, titles_in

_EDGE_LINES = 4
_PIECE_LINES_MIN = 3
_PIECE_POINTS = 6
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
        # A page number says nothing here: bundles are often numbered straight through.
        return _lead(page, found.kind, page.title.kind) > (0 if later else 2) and (
            page.title.index > 0 or found.kind == "LOSS_STATEMENT"
        )
    if alone.verdict == "counts" and alone.kind != found.kind:
        numbered = later and _page_number(first) is not None
        return not page.zone and (numbered or _lead(page, found.kind, alone.kind) >= -2)
    if found.verdict == "blank":
        # Another paper's dates must not fill in a blank form.
        return later or page.state != "filled" or page.support(found.kind).signed
    if not kinds[found.kind].wanted and alone.verdict == "doubtful":
        return later or bool(page.support(found.kind).marks)
    return alone.verdict != "mention" or not page.is_letter


def _lead(page: Section, code: str, rival: str) -> int:
    return page.support(code).points - page.support(rival).points


def joined(sections: Sequence[Section]) -> Section:
    pages = {page.number: page for section in sections for page in section.pages}
    lines = [line for section in sections for line in section.lines]
    return replace(sections[0], pages=list(pages.values()), lines=lines)


def pieces(page: Section) -> Iterator[Section]:
    """A page of a file that has no real pages, cut before each further document's title."""
    cuts = [0]
    for index in range(_PIECE_LINES_MIN, len(page.lines) - _PIECE_LINES_MIN):
        if index - cuts[-1] >= _PIECE_LINES_MIN and _opens_document(page, cuts[-1], index):
            cuts.append(index)
    for start, end in zip(cuts, [*cuts[1:], len(page.lines)], strict=True):
        yield page if len(cuts) == 1 else replace(page, lines=page.lines[start:end])


def _opens_document(page: Section, start: int, index: int) -> bool:
    line = page.lines[index]
    if not line.named:
        return False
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
