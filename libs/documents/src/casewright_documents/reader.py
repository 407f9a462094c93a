"""From a file's pages to its documents, each with its type and its fields."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from casewright_contracts.documents import FileText
from casewright_documents.classification import Classification, Section
from casewright_documents.fields import read_fields
from casewright_documents.model import (
    BUILT_IN,
    OTHER,
    QUOTE_CHARACTERS_MAX,
    DateOrder,
    Document,
    DocumentType,
    Lesson,
)
from casewright_documents.own_types import DeskTypes, kind_of
from casewright_documents.splitting import split
from casewright_documents.training import type_classifier

_JUDGED_PAGES_MAX = 3


def warm_up() -> None:
    """Loads or trains the classifier, so that the first file is not the slowest."""
    type_classifier()


def read_documents(
    text: FileText,
    types: Sequence[DocumentType] = (),
    *,
    dates: DateOrder | None = None,
    lessons: Sequence[Lesson] = (),
) -> list[Document]:
    """The documents in a file, in order. `dates` settles those that the document leaves open.

    Each page is in one document, with two exceptions. In a Word or text file, which has no real
    pages, several may share a page. And a document that meets several of `types` is given for each.
    """
    desk = _desk(tuple(types), tuple(lessons))
    found: list[Document] = []
    for part, pages in groupby(text.pages, key=lambda page: page.part):
        for sections in split(list(pages), text.parts[part].kind, desk, dates):
            found += _documents(sections, desk, dates)
    return found


@lru_cache(maxsize=16)
def _desk(types: tuple[DocumentType, ...], lessons: tuple[Lesson, ...]) -> DeskTypes:
    return DeskTypes(types, lessons)


def _documents(
    sections: Sequence[Section], desk: DeskTypes, dates: DateOrder | None
) -> Iterator[Document]:
    pages = [page for section in sections for page in section.pages]
    section, judgements = _judged(sections, desk)
    page, quote = _quotation(section)
    for judgement in judgements:
        code, own = judgement.code, desk.types.get(judgement.code)
        is_wanted = own is not None or code in BUILT_IN
        # A desk's "Proof of income" that is a pay slip has the fields of a pay slip.
        known = section.judgement.code if section.judgement.code in BUILT_IN else code
        layout = code if code in BUILT_IN or not section.judgement.sure else known
        is_read = is_wanted and judgement.verdict in ("counts", "doubtful")
        label = desk.label(code)
        yield Document(
            type=code if is_wanted else OTHER,
            pages=tuple(dict.fromkeys(each.number for each in pages)),
            verdict=judgement.verdict,
            reason=judgement.reason.format(f"{'an' if label[0] in 'aeio' else 'a'} {label}"),
            page=page,
            quote=quote,
            label=(kind_of(section, layout) or desk.label(layout)) if is_wanted else "",
            fields=read_fields(pages, layout, dates=dates, own=own.fields if own else ())
            if is_read
            else {},
            own_pages=tuple(each.text for each in pages),
        )


def _judged(sections: Sequence[Section], desk: DeskTypes) -> tuple[Section, list[Classification]]:
    """The first page says what a document is. Later ones may supply what that lacks."""
    written = [each for each in sections if each.lines] or sections
    first = desk.judge(written[0])
    if first[0].verdict in ("doubtful", "blank") and len(written) > 1:
        later = [each for each in written[1:_JUDGED_PAGES_MAX] if _may_complete(each, first[0])]
        joined = Section([page for each in (written[0], *later) for page in each.pages])
        together = desk.judge(joined)
        if together[0].verdict == "counts" and first[0].code in (together[0].code, OTHER):
            return joined, together
    return written[0], first


def _may_complete(later: Section, first: Classification) -> bool:
    """The values on a stray page do not fill in a blank form."""
    is_blank = first.verdict == "blank" and first.code in BUILT_IN
    return later.judgement.verdict != "mention" and (not is_blank or later.is_like(first.code))


def _quotation(section: Section) -> tuple[int | None, str | None]:
    """The title, or else the first line of some length."""
    lines = [section.title.line] if section.title else []
    lines += [line for line in section.lines[:8] if len(line) >= 12] + section.lines[:1]
    for line in lines[:1]:
        page = next(page for page in section.pages if line in page.text)
        return page.number, line.strip()[:QUOTE_CHARACTERS_MAX].strip()
    return None, None
