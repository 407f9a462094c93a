"""From a file's pages to its documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from casewright_claims.recognition.bundles import adds_to, continues, joined, pieces
from casewright_claims.recognition.catalogue import Catalogue, catalogue_of
from casewright_claims.recognition.findings import Finding
from casewright_claims.recognition.judging import judge
from casewright_claims.recognition.lines import lines_of
from casewright_claims.recognition.own_types import as_own_type
from casewright_claims.recognition.results import OTHER, DocumentType, Recognised
from casewright_claims.recognition.sections import Section
from casewright_claims.recognition.witness import Witness
from casewright_contracts.documents import FileText, Page, PartKind

_PAGELESS = ("word", "text")
_JUDGED_PAGES_MAX = 4


@dataclass
class _Document:
    finding: Finding
    sections: list[Section] = field(default_factory=list)


def warm_up() -> None:
    """Loads the vocabulary and the embedding model, so that the first file is not the slowest."""
    catalogue_of(())
    Witness().ranking("Any text will do.")


def recognise(text: FileText, types: Sequence[DocumentType] = ()) -> list[Recognised]:
    """The documents in a file, in order.

    Each page is in one of them. Only in a Word or text file, which has no real pages, may several
    documents share a page.
    """
    catalogue, witness = catalogue_of(tuple(types)), Witness()
    found = []
    for part, pages in groupby(text.pages, key=lambda page: page.part):
        kind: PartKind = text.parts[part].kind if 0 <= part < len(text.parts) else "unknown"
        for document in _documents(_sections(list(pages), kind, catalogue), witness):
            found.append(_result(document, _concluded(document, witness), catalogue))
    return found


def _sections(pages: list[Page], kind: PartKind, catalogue: Catalogue) -> Iterator[Section]:
    for page in pages:
        section = Section([page], lines_of(page, catalogue.lexicon), catalogue, kind == "message")
        yield from pieces(section) if kind in _PAGELESS else [section]


def _documents(sections: Iterator[Section], witness: Witness) -> list[_Document]:
    documents: list[_Document] = []
    for section in sections:
        alone = judge(section, witness)
        last = documents[-1] if documents else None
        if last and _belongs(last, section, alone, witness):
            last.sections.append(section)
        else:
            documents.append(_Document(alone, [section]))
    return documents


def _belongs(document: _Document, section: Section, alone: Finding, witness: Witness) -> bool:
    if section.pages[0] is document.sections[-1].pages[0]:
        return False
    if section.catalogue.own and not section.title:
        own = as_own_type(section, alone, witness)
        if own.verdict == "counts" and alone.verdict != "counts":
            return False
    return continues(document.sections[0], document.finding, section, alone)


def _concluded(document: _Document, witness: Witness) -> Finding:
    """The first page says what a document is. Later ones may supply what that lacks."""
    section, finding = document.sections[0], document.finding
    if finding.verdict in ("doubtful", "blank"):
        later = document.sections[1:_JUDGED_PAGES_MAX]
        if more := [page for page in later if adds_to(finding, page)]:
            section = joined([section, *more])
            finding = judge(section, witness)
    if section.catalogue.own and any(line.words for line in section.lines):
        return as_own_type(section, finding, witness)
    return finding


def _result(document: _Document, finding: Finding, catalogue: Catalogue) -> Recognised:
    own = next((own for own in catalogue.own if own.code == finding.kind), None)
    kind = catalogue.kinds.get(finding.kind)
    label = own.label if own else kind.label if kind else ""
    numbers = (page.number for section in document.sections for page in section.pages)
    return Recognised(
        type=finding.kind if own or (kind and kind.wanted) else OTHER,
        pages=tuple(dict.fromkeys(numbers)),
        verdict=finding.verdict,
        reason=finding.reason.format(label),
        page=finding.line.page if finding.line else None,
        quote=finding.line.quote if finding.line else None,
    )
