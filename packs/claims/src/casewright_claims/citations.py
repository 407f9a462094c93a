"""Citing a case's files: the page and the words that each finding rests on."""

from collections.abc import Sequence

from casewright_claims.case_files import Sighting
from casewright_claims.reads import LIST_DOCUMENTS, READ_PAGE, READ_POLICY
from casewright_claims.records import DESK
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed

PAGES_AT_ONCE_MAX = 16
OTHER_QUOTES_MAX = 16

_FILES = LIST_DOCUMENTS()


def cite_files(
    seen: Observed, decisive: Sequence[Sighting], pages_max: int | None
) -> list[Evidence]:
    """Quotes the decisive documents and the first few others, and cites the other files whole."""
    others = [each for each in seen.read(_FILES).sightings if each not in decisive]
    spare = OTHER_QUOTES_MAX if pages_max is None else max(0, pages_max - len(decisive))
    others = others[: min(spare, OTHER_QUOTES_MAX)]
    quoted = [each for each in (*decisive, *others) if each.document.quote]
    _read_pages(seen, quoted)

    whole = {each.sha256: each for each in seen.evidence(_FILES)}
    quotations = dict.fromkeys(
        whole[file.sha256].model_copy(update={"page": document.page, "quote": document.quote})
        for file, document in quoted
    )
    done = {each.sha256 for each in quotations}
    return [*quotations, *(each for sha256, each in whole.items() if sha256 not in done)]


def cite_letter(seen: Observed) -> list[Evidence]:
    """The desk's own letter, if it has one."""
    return [each for each in seen.evidence(READ_POLICY()) if each.ref.startswith(f"{DESK}://")]


def _read_pages(seen: Observed, quoted: Sequence[Sighting]) -> None:
    """The verifier takes a quotation only from a page that the run has read."""
    pages = dict.fromkeys((file.sha256, document.page) for file, document in quoted)
    calls = [READ_PAGE(file=sha256, page=page) for sha256, page in pages]
    for first in range(0, len(calls), PAGES_AT_ONCE_MAX):
        seen.together(*calls[first : first + PAGES_AT_ONCE_MAX])
