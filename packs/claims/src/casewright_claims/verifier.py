"""What must be true of any conclusion about a claim, whichever planner reached it."""

from collections.abc import Iterator, Sequence

from casewright_claims.case_files import is_quoted
from casewright_claims.claim import Claim
from casewright_claims.escalation import assess
from casewright_claims.grounds import ground_faults
from casewright_claims.inquiries import find_terms
from casewright_claims.judgements import judged, judgement_faults
from casewright_claims.reads import LIST_DOCUMENTS, READ_PAGE, PageText
from casewright_claims.result import ACTIONS, ClaimResult, Code, Judgement
from casewright_claims.spelling import bare
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import NotObserved, Observed, ToolFailed

FAULTS_TOLD_MAX = 6
QUOTE_LETTERS_MIN = 4
QUOTE_BYTES_MIN = 6

_FILES = LIST_DOCUMENTS()

Pages = dict[tuple[str | None, int], str]


def verify(result: ClaimResult, seen: Observed) -> Iterator[str]:
    """Tells several faults as one, because a model has only a few tries to mend them."""
    if faults := list(dict.fromkeys(_faults(result, seen))):
        yield " ".join(fault[:600] for fault in faults[:FAULTS_TOLD_MAX])


def _faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    if result.decision.code not in ACTIONS:
        yield f"The decision must be one of {', '.join(ACTIONS)}."
        return
    yield from _shape_faults(result)
    try:
        yield from citation_faults(result.evidence, result.judgements, seen)
        yield from _report_faults(result, seen)
        if not set(seen.case_evidence) <= set(result.evidence):
            yield "The case must be cited."
        yield from ground_faults(result, seen)
        yield from _escalation_faults(result, seen)
    except NotObserved as wanted:
        yield f"This decision needs the answer of {wanted}."
    except ToolFailed:
        yield "This decision rests on a read that failed."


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


def _escalation_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    if result.escalation is None:
        return
    claim, policy = seen.case(Claim), None
    if result.decision.code not in (Code.CASE_CLOSED, Code.POSSIBLE_DUPLICATE):
        policy = find_terms(seen, claim).policy
    if result.escalation != assess(result, claim, policy):
        yield "The escalation assessment does not follow from the policy's criteria."


def _shape_faults(result: ClaimResult) -> Iterator[str]:
    code = result.decision.code
    asks = code == Code.MISSING_REQUIRED_DOCUMENTS
    if result.recommended_action != ACTIONS[code]:
        yield f"The action for {code} is {ACTIONS[code].model_dump()}."
    if bool(result.missing_documents) != asks:
        yield "Missing documents are named for MISSING_REQUIRED_DOCUMENTS, and only for it."
    if (result.draft_notification is not None) != asks:
        yield "There is a draft for MISSING_REQUIRED_DOCUMENTS, and only for it."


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


def _report_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    """Where the result says that a file holds a document, that must have been found or judged."""
    reported = [(f.name, each.type) for f in result.files for each in f.documents if each.counts]
    placed = [item.file for item in result.checklist if item.file]
    if not reported and not placed:
        return
    sightings = judged(seen.read(_FILES), result.judgements).sightings
    found = {(s.file.name, s.document.type) for s in sightings if s.document.counts}
    for name, code in reported:
        if (name, code) not in found:
            yield f"{name} holds no {code} that counts."
    for name in sorted(set(placed) - {name for name, _ in found}):
        yield f"The checklist rests on {name}, which holds no document that counts."
