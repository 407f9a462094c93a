"""What must be true of any conclusion about a claim, whichever planner reached it."""

from collections.abc import Iterator

from casewright_claims.case_files import is_quoted
from casewright_claims.claim import Claim
from casewright_claims.holdings import Holding
from casewright_claims.policy import PolicyVersion
from casewright_claims.reads import (
    FIND_DUPLICATES,
    LIST_DOCUMENTS,
    READ_PAGE,
    READ_POLICY,
    READ_RECEIPTS,
    PageText,
)
from casewright_claims.result import ACTIONS, ClaimResult, Code
from casewright_claims.spelling import bare, one_line
from casewright_contracts.observed import NotObserved, Observed, ToolFailed

_DUPLICATES = FIND_DUPLICATES()
_POLICY = READ_POLICY()
_RECEIPTS = READ_RECEIPTS()
_FILES = LIST_DOCUMENTS()


def verify(result: ClaimResult, seen: Observed) -> Iterator[str]:
    if result.decision.code not in ACTIONS:
        yield f"The decision must be one of {', '.join(ACTIONS)}."
        return
    yield from _shape_faults(result)
    yield from _quotation_faults(result, seen)
    try:
        yield from _case_faults(result, seen)
        yield from _report_faults(result, seen)
        if result.decision.code in (Code.MISSING_REQUIRED_DOCUMENTS, Code.DOCUMENTS_COMPLETE):
            yield from _policy_faults(result, seen)
    except NotObserved as wanted:
        yield f"This decision needs the answer of {wanted}."
    except ToolFailed:
        yield "This decision rests on a read that failed."


def _shape_faults(result: ClaimResult) -> Iterator[str]:
    code, draft = result.decision.code, result.draft_notification
    asks = code == Code.MISSING_REQUIRED_DOCUMENTS
    if result.recommended_action != ACTIONS[code]:
        yield f"The action for {code} is {ACTIONS[code].model_dump()}."
    if bool(result.missing_documents) != asks:
        yield "Missing documents are named for MISSING_REQUIRED_DOCUMENTS, and only for it."
    if (draft is not None) != asks:
        yield "There is a draft for MISSING_REQUIRED_DOCUMENTS, and only for it."
    if draft and any(one_line(each.name) not in draft.body for each in result.missing_documents):
        yield "The draft must name every missing document."


def _quotation_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    answers = [each.output for each in seen.all if each.call.tool == READ_PAGE.name]
    pages = [PageText.model_validate(output) for output in answers if output]
    texts = {(page.sha256, page.page): page.text for page in pages}
    for cited in result.evidence:
        if cited.page is None and cited.quote is None:
            continue
        text = texts.get((cited.sha256, cited.page or 0))
        if cited.page is None or cited.quote is None:
            yield f"Cite {cited.ref} with both a page and a quote, or with neither."
        elif text is None:
            yield f"Page {cited.page} of {cited.ref} is quoted, but read_page has not given it."
        elif not is_quoted(cited.quote, text):
            yield f"The quoted words are not on page {cited.page} of {cited.ref}."


def _report_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    """Where the result says that a file holds a document, recognition must have said so."""
    reported = [(f.name, each.type) for f in result.files for each in f.documents if each.counts]
    placed = [item.file for item in result.checklist if item.file]
    if not reported and not placed:
        return
    found = {
        (s.file.name, s.document.type) for s in seen.read(_FILES).sightings if s.document.counts
    }
    for name, code in reported:
        if (name, code) not in found:
            yield f"{name} holds no {code} that counts."
    for name in sorted(set(placed) - {name for name, _ in found}):
        yield f"The checklist rests on {name}, which holds no document that counts."


def _case_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    code = result.decision.code
    if not set(seen.case_evidence) <= set(result.evidence):
        yield "The case must be cited."
    if seen.case(Claim).is_closed != (code == Code.CASE_CLOSED):
        yield "The decision is CASE_CLOSED for a closed case, and only for one."
    if code == Code.POSSIBLE_DUPLICATE and not seen.read(_DUPLICATES).total:
        yield "No duplicate was found."


def _policy_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    """Calling a case complete, or writing to its claimant, needs every source to agree."""
    seen.together(_DUPLICATES, _POLICY, _RECEIPTS, _FILES)
    if seen.read(_DUPLICATES).total:
        yield "The case has a possible duplicate."
    if result.missing_documents and seen.read(_FILES).leave_doubt:
        yield "A document cannot be called missing while a file is unreadable or doubtful."
    cited = [each for each in seen.read(_POLICY).versions if each.evidence in result.evidence]
    claim = seen.case(Claim)
    if len(cited) != 1:
        yield "Exactly one version of the case's policy must be cited."
    elif not _may_govern(cited[0], claim):
        yield "The cited policy version does not apply to the case."
    elif cited[0].blank_fields(claim):
        yield "The cited policy version needs a field that the case leaves blank."
    else:
        yield from _document_faults(result, seen, claim, cited[0])


def _may_govern(policy: PolicyVersion, claim: Claim) -> bool:
    return (
        claim.incident_date is not None
        and policy.covers_day(claim.incident_date)
        and policy.covers_region(claim.region)
        and (claim.policy_version is None or policy.is_version(claim.policy_version))
    )


def _document_faults(
    result: ClaimResult, seen: Observed, claim: Claim, policy: PolicyVersion
) -> Iterator[str]:
    required = {(e.code, bare(e.name)) for e in policy.required_documents if e.applies(claim)}
    if any((each.code, bare(each.name)) not in required for each in result.missing_documents):
        yield "Every missing document must be one that the cited policy requires of this case."
    asked = {each.code for each in result.missing_documents}
    receipts, attached = seen.read(_RECEIPTS).entries, seen.read(_FILES)
    for code in sorted({code for code, _ in required}):
        holding = Holding.of(policy.documents[code], claim, receipts, attached)
        if code in asked:
            if holding.found:
                yield f"{code} is called missing, but is in {holding.found.place}."
            elif holding.listed or holding.is_present:
                yield f"{code} is called missing, but is recorded as received."
        elif not holding.is_present:
            yield f"{code} is required, and nothing shows that it is present."
        elif not holding.is_recorded and not _quotes(result, holding):
            yield f"Only a file shows {code}. Cite that file, with a page of it and a quote."


def _quotes(result: ClaimResult, holding: Holding) -> bool:
    return any(
        cited.sha256 == file.sha256 and cited.page in document.pages
        for file, document in holding.sightings
        if document.counts
        for cited in result.evidence
    )
