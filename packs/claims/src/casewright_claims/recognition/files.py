"""From a file's pages to its documents."""

from collections.abc import Sequence

from casewright_claims.recognition.results import OTHER, DocumentType, Recognised
from casewright_claims.spelling import bare
from casewright_contracts.documents import FileText, Page
from casewright_intake.embeddings import embedder

_TITLES = {
    "LOSS_STATEMENT": ("loss statement", "claim form", "notice of loss"),
    "IDENTITY_DOCUMENT": ("passport", "identity card", "driver license", "driving licence"),
    "ACCIDENT_CERTIFICATE": ("accident certificate", "police report", "accident report"),
    "REPAIR_ESTIMATE": ("estimate", "quotation"),
    "MEDICAL_REPORT": ("medical report", "discharge summary"),
    "INVOICE": ("invoice",),
}


def warm_up() -> None:
    embedder()


def recognise(text: FileText, types: Sequence[DocumentType] = ()) -> list[Recognised]:
    titles = [(kind.code, kind.names) for kind in types] + list(_TITLES.items())
    return [_page(page, titles) for page in text.pages]


def _page(page: Page, titles: list[tuple[str, tuple[str, ...]]]) -> Recognised:
    pages = (page.number,)
    for line in page.text.splitlines()[:3]:
        for code, names in titles:
            if len(line) < 60 and any(bare(name) in bare(line) for name in names):
                return Recognised(
                    type=code,
                    pages=pages,
                    verdict="blank" if page.text.count("____") > 2 else "counts",
                    reason="It is judged by its title.",
                    page=page.number,
                    quote=line,
                )
    return Recognised(type=OTHER, pages=pages, verdict="unrelated", reason="It has no known title.")
