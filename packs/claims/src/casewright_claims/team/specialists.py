"""Five of the specialists, as code. The sixth is in `evidence`."""

from collections.abc import Iterator

from casewright_claims.case_files import is_quoted
from casewright_claims.claim import Claim
from casewright_claims.inquiries import Terms, find_repeats, find_terms
from casewright_claims.letter import write_letter
from casewright_claims.policy import PolicyVersion
from casewright_claims.reads import READ_PAGE, SEARCH_PRIOR_DECISIONS
from casewright_claims.result import ACTIONS
from casewright_claims.spelling import in_words, listing, one_line
from casewright_claims.team.contracts import LetterOrder, PolicyQuestion, Proposed, Review
from casewright_claims.team.notes import OF_A_KIND_MAX, RECEIVED, note, subject_of
from casewright_contracts.handoffs import Answer
from casewright_planning.teams import Work, answer

_PRIOR = SEARCH_PRIOR_DECISIONS()


def case_facts(work: Work) -> Answer:
    claim, repeats, case = work.case(Claim), find_repeats(work), work.handoff.evidence_refs
    day = in_words(claim.incident_date) if claim.incident_date else "not given"
    note(work, f"The status is {claim.status or 'not given'}. The incident date is {day}.", case)
    for name in claim.received_documents[:OF_A_KIND_MAX]:
        stand = {"subject": subject_of(name), "stance": RECEIVED}
        note(work, f"The case lists {name} as received.", case, **stand)
    others = [each.ref for each in repeats.evidence]
    if others:
        named = listing(repeats.others.case_ids)
        note(work, f"The insured reference and incident date are also those of {named}.", others)
    lacking = () if claim.incident_date else ("The incident date.",)
    return answer(repeats, evidence_refs=(*case, *others), missing_information=lacking)


def terms_for(work: Work) -> Terms:
    return find_terms(work, Claim(**dict(work.given(PolicyQuestion))))


def policy(work: Work) -> Answer:
    terms, question = terms_for(work), work.given(PolicyQuestion)
    refs = (*work.handoff.evidence_refs, *(each.ref for each in terms.evidence[:OF_A_KIND_MAX]))
    if not isinstance(chosen := terms.chosen, PolicyVersion):
        note(work, chosen.explanation, refs)
        return answer(terms, evidence_refs=refs, missing_information=("A policy version.",))
    note(work, f"{chosen} governs the case.", refs)
    if chosen.escalate_when:
        criteria = listing(map(str, chosen.escalate_when), "or")
        note(work, f"{chosen} escalates a case that meets {criteria}.", [chosen.evidence.ref])
    if question.region is None and not chosen.regions:
        assumed = "The case names no region, so no regional version is taken to apply."
        note(work, assumed, entry_type="assumption")
    return answer(terms, evidence_refs=refs)


def prior_decisions(work: Work) -> Answer:
    found, refs = work.read(_PRIOR), [each.ref for each in work.evidence(_PRIOR)]
    for each, ref in zip(found.precedents, refs, strict=True):
        # With no subject, so that a precedent that differs is never a conflict.
        day = in_words(each.decided_on)
        note(work, f"Not binding: {each.case_id} was decided as {each.decision} on {day}.", [ref])
    return answer(found, evidence_refs=refs)


def drafting(work: Work) -> Answer:
    order = work.given(LetterOrder)
    addressed = Claim(**order.model_dump(exclude={"template", "documents"}))
    asks = f"The desk's letter is filled in, and asks for {listing(order.documents)}."
    note(work, asks, work.handoff.evidence_refs, entry_type="draft")
    return answer(write_letter(order.template, addressed, order.documents))


def validation(work: Work) -> Answer:
    proposed = work.given(Proposed)
    faults = tuple(_faults(proposed, work))
    passed = f"The result passed its checks. Quotations read again: {len(proposed.quotations)}."
    refs = (*work.handoff.evidence_refs, *(each.ref for each in proposed.quotations))
    note(work, " ".join(faults) or passed, refs, entry_type="risk" if faults else "finding")
    return answer(Review(faults=faults))


def _faults(proposed: Proposed, work: Work) -> Iterator[str]:
    pages = [READ_PAGE(file=each.sha256, page=each.page) for each in proposed.quotations]
    work.together(*pages)
    for cited, page in zip(proposed.quotations, pages, strict=True):
        if not is_quoted(cited.quote or "", work.read(page).text or ""):
            yield f"The quoted words are not on page {cited.page} of {cited.ref}."
    if proposed.action != ACTIONS.get(proposed.decision):
        yield f"The action is not the one for {proposed.decision}."
    if proposed.draft and proposed.action.execution_policy != "human_approval_required":
        yield "A letter must wait for a person's approval."
    letter = proposed.draft.body if proposed.draft else ""
    if unasked := [name for name in proposed.missing if one_line(name) not in letter]:
        yield f"The letter does not ask for {listing(unasked)}."
