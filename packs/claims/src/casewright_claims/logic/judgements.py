"""Quotations, and a model's word on a doubtful document: when they hold, and what they change."""

from collections.abc import Iterator, Sequence, Set

from casewright_claims.types.files import Attachments, FoundDocument, ListedFile, is_quoted
from casewright_claims.types.reads import LIST_DOCUMENTS, READ_PAGE, PageText
from casewright_claims.types.result import Judgement
from casewright_claims.types.text import bare, listing
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_planning.untrusted import short_line

FAULTS_TOLD_MAX = 6
QUOTE_LETTERS_MIN = 4
QUOTE_BYTES_MIN = 6
_CAVEAT_LENGTH_MAX = 500

_FILES = LIST_DOCUMENTS()

Pages = dict[tuple[str | None, int], str]


def judged(attached: Attachments, judgements: Sequence[Judgement]) -> Attachments:
    """The files with these doubts settled. A judgement on anything else changes nothing."""
    files = [
        file.model_copy(
            update={"documents": tuple(_settled(file, d, judgements) for d in file.documents)}
        )
        for file in attached.files
    ]
    return attached.model_copy(update={"files": tuple(files)})


def judgement_faults(
    attached: Attachments, judgements: Sequence[Judgement], read: Set[tuple[str | None, int]]
) -> Iterator[str]:
    """`read` holds the hash and the number of each page that the run has read."""
    files = {file.sha256: file for file in attached.files}
    for each in judgements:
        file, place = files.get(each.sha256), f"Page {each.page} of {each.file}"
        if file is None or file.name != each.file:
            yield f"The case has no file {each.file} with that hash."
            continue
        documents = [d for d in file.documents if _is_about(each, file, d)]
        if not documents:
            claim = f"count as {each.type}" if each.counts else "be dismissed"
            yield f"{place} cannot {claim}: {_obstacle(each, file)}"
        for document in documents:
            if unread := [str(n) for n in document.pages if (file.sha256, n) not in read]:
                yield f"Before you judge {each.file}, read its page {listing(unread)}."
            if any(o.counts != each.counts and _is_about(o, file, document) for o in judgements):
                yield f"{place} is judged both ways. Choose one."


def with_caveat(explanation: str, judgements: Sequence[Judgement]) -> str:
    if not judgements:
        return explanation
    # First, so that it is seen even where the explanation is cut short.
    judged_so = short_line(listing(map(judgement_in_words, judgements)), _CAVEAT_LENGTH_MAX)
    return f"Check the model's judgement that {judged_so}. {explanation}"


def judgement_in_words(judgement: Judgement) -> str:
    verdict = f"is the {judgement.type}" if judgement.counts else "is no required document"
    return f"page {judgement.page} of {judgement.file} {verdict}"


def _is_about(judgement: Judgement, file: ListedFile, document: FoundDocument) -> bool:
    """Only recognition's own candidate can be confirmed, so no document counts on words alone."""
    return (
        document.verdict == "doubtful"
        and not document.owner_unclear
        and not file.problems
        and (judgement.sha256, judgement.type) == (file.sha256, document.type)
        and judgement.page in document.pages
    )


def _settled(
    file: ListedFile, document: FoundDocument, judgements: Sequence[Judgement]
) -> FoundDocument:
    judgement = next((each for each in judgements if _is_about(each, file, document)), None)
    if judgement is None:
        return document
    outcome = "counts" if judgement.counts else "is no required document"
    return document.model_copy(
        update={
            "verdict": "counts" if judgement.counts else "unrelated",
            "reason": f"In a model's judgement it {outcome}. It was doubtful: {document.reason}",
            "page": judgement.page,
            "judged": True,
        }
    )


def _obstacle(judgement: Judgement, file: ListedFile) -> str:
    on_page = [each for each in file.documents if judgement.page in each.pages]
    if file.problems:
        return "only a person may judge a file that cannot all be read. Leave `shows` out."
    if any(each.owner_unclear for each in on_page):
        return "only a person may say which case it belongs to. Leave `shows` out."
    found = listing(f"{each.type} ({each.verdict})" for each in on_page) or "nothing readable"
    return (
        f"it holds {found}. Only a doubtful document can be judged, and only as the type"
        " suspected or as NONE. Leave `shows` out, and decide without this page."
    )


def citation_faults(
    evidence: Sequence[Evidence], judgements: Sequence[Judgement], seen: Observed
) -> Iterator[str]:
    pages = _pages_read(seen)
    for cited in evidence:
        yield from _quotation_faults(cited, pages, seen)
    if not judgements:
        return
    yield from judgement_faults(seen.read(_FILES), judgements, pages.keys())
    quoted = {(each.sha256, each.page) for each in evidence if _is_telling(each.quote or "")}
    for each in judgements:
        if (each.sha256, each.page) not in quoted:
            yield f"To judge page {each.page} of {each.file}, quote a few words of it."


def _pages_read(seen: Observed) -> Pages:
    answers = [each.output for each in seen.all if each.call.tool == READ_PAGE.name]
    pages = [PageText.model_validate(output) for output in answers if output]
    return {(page.sha256, page.page): page.text for page in pages if page.text is not None}


def _quotation_faults(cited: Evidence, pages: Pages, seen: Observed) -> Iterator[str]:
    if cited.page is None and cited.quote is None:
        return
    file = next((each for each in seen.read(_FILES).files if each.sha256 == cited.sha256), None)
    name, text = file.name if file else cited.ref, pages.get((cited.sha256, cited.page or 0))
    # A short title that recognition went by is telling enough.
    recognised = [(each.page, each.quote) for each in file.documents] if file else []
    if cited.page is None or cited.quote is None:
        yield f"Cite {name} with both a page and a quote, or with neither."
    elif text is None:
        yield f"Page {cited.page} of {name} is quoted, but read_page has not given it."
    elif not is_quoted(cited.quote, text):
        yield f"The quoted words are not on page {cited.page} of {name}. Copy them exactly."
    elif not _is_telling(cited.quote) and (cited.page, cited.quote) not in recognised:
        yield f"The quote from page {cited.page} of {name} is too short. Quote a few words."


def _is_telling(quote: str) -> bool:
    letters = bare(quote)
    return len(letters) >= QUOTE_LETTERS_MIN and len(letters.encode()) >= QUOTE_BYTES_MIN
