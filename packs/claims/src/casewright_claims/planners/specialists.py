"""The team's six specialists, as code."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from casewright_claims.logic.checklist import DocumentStatus, document_statuses
from casewright_claims.logic.decision import (
    Examination,
    PolicyTerms,
    Repeats,
    examine,
    find_repeats,
    find_terms,
)
from casewright_claims.logic.judgements import as_judged, judgement_in_words
from casewright_claims.logic.letter import write_letter
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import is_quoted
from casewright_claims.types.policy import PolicyVersion, Requirement
from casewright_claims.types.reads import (
    LIST_DOCUMENTS,
    READ_PAGE,
    READ_RECEIPTS,
    SEARCH_PRIOR_DECISIONS,
)
from casewright_claims.types.result import ChecklistItem, FileReport, action_for
from casewright_claims.types.team import (
    EvidenceQuestion,
    EvidenceReport,
    LetterOrder,
    PolicyQuestion,
    Proposed,
    Review,
)
from casewright_claims.types.text import bare, listing, one_line
from casewright_contracts.handoffs import Answer
from casewright_documents.periods import in_words
from casewright_planning.teams import Work, answer
from casewright_planning.untrusted import short_line

OF_A_KIND_MAX = 10
"""The workspace gets entries for only so many listed documents, files and disputes, of up to 300
characters each. The result's `checklist` and `files` have them all."""
RECEIVED, DENIED = "received", "denied"
"""The stances on a document."""

_LENGTH_MAX = 300


def note(work: Work, content: str, refs: Iterable[str] = (), **fields: Any) -> None:
    cited = tuple(dict.fromkeys(refs))[:OF_A_KIND_MAX]
    work.write(short_line(content, _LENGTH_MAX), evidence_refs=cited, **fields)


def subject_of(document: str) -> str:
    return f"document:{bare(document)[:60]}"


_PRIOR = SEARCH_PRIOR_DECISIONS()


def case_facts(work: Work, repeats: Repeats | None = None) -> Answer:
    """`repeats` are given with a model's suggestion, which has been checked."""
    claim, case = work.case(Claim), work.handoff.evidence_refs
    repeats = repeats or find_repeats(work)
    day = in_words(claim.incident_date) if claim.incident_date else "not given"
    status = claim.status or "not given"
    note(work, f"The status is {status}. The {claim.date_name} is {day}.", case)
    for name in claim.received_documents[:OF_A_KIND_MAX]:
        stand = {"subject": subject_of(name), "stance": RECEIVED}
        note(work, f"The case lists {name} as received.", case, **stand)
    others = [each.ref for each in repeats.evidence]
    if repeats.others.total:
        named = listing(repeats.others.case_ids)
        shared = f"The {claim.reference_name} and {claim.date_name}"
        note(work, f"{shared} are also those of {named}.", others)
    lacking = () if claim.incident_date else (f"The {claim.date_name}.",)
    return answer(repeats, evidence_refs=(*case, *others), missing_information=lacking)


def terms_for(work: Work) -> PolicyTerms:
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
    addressed = Claim(**order.model_dump(exclude={"template", "documents", "requests"}))
    asks = f"The desk's letter is filled in, and asks for {listing(order.documents)}."
    note(work, asks, work.handoff.evidence_refs, entry_type="draft")
    return answer(write_letter(order.template, addressed, order.documents, order.requests))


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
    claim = Claim(case_id=proposed.case_id, case_noun=proposed.case_noun)
    if proposed.action != action_for(proposed.decision, claim):
        yield f"The action is not the one for {proposed.decision}."
    if proposed.draft and proposed.action.execution_policy != "human_approval_required":
        yield "A letter must wait for a person's approval."
    letter = proposed.draft.body if proposed.draft else ""
    if unasked := [name for name in proposed.missing if one_line(name) not in letter]:
        yield f"The letter does not ask for {listing(unasked)}."


_LACKS_TOLD_MAX = 50

_FILES = LIST_DOCUMENTS()
_RECEIPTS = READ_RECEIPTS()


def evidence(work: Work, found: Examination | None = None) -> Answer:
    """`found` is given with a model's judgements and suggestion, which have been checked."""
    work.together(_RECEIPTS, _FILES)
    claim, policy = work.case(Claim), work.given(EvidenceQuestion).policy
    found = found or examine(work, claim, policy)
    files = {each.sha256: each for each in as_judged(work, found.judgements).evidence}
    labels = tuple(sorted({label for each in files.values() for label in each.restricted}))
    refs = (*work.handoff.evidence_refs, *(each.ref for each in work.evidence(_RECEIPTS)))

    for file in found.files[:OF_A_KIND_MAX]:
        note(work, _about(file), [files[file.sha256].ref], entry_type="evidence")
    for each in found.judgements[:OF_A_KIND_MAX]:
        assumed = f"In a model's judgement, {judgement_in_words(each)}."
        note(work, assumed, [files[each.sha256].ref], entry_type="assumption")
    if found.checklist:
        states = "; ".join(f"{i.name}: {i.state.replace('_', ' ')}" for i in found.checklist)
        note(work, f"{states}.", [*refs, *(e.ref for e in found.evidence)], restricted=labels)

    cited = tuple(dict.fromkeys(found.evidence))
    report = EvidenceReport(**{**dict(found), "evidence": cited}, moot=_disputes(work, found))
    lacks = [item.lack for item in found.checklist if item.lack][:_LACKS_TOLD_MAX]
    return answer(report, evidence_refs=refs, missing_information=lacks, restricted=labels)


def _about(file: FileReport) -> str:
    held = listing(f"{d.type} ({'counts' if d.counts else 'not counted'})" for d in file.documents)
    return f"{file.name} holds {held or 'no known document'}. {file.reason or ''}"


def _disputes(work: Work, found: Examination) -> tuple[str, ...]:
    """If the mailroom log denies a document that the case or a file has, both findings are written
    as a conflict.

    If the case needs that document, a person must resolve it. If not, the dispute is moot: the
    supervisor sides with the mailroom, and the other finding is kept in `team.dissent`.
    """
    claim, policy = work.case(Claim), work.given(EvidenceQuestion).policy
    if policy is None:
        return ()
    attached = as_judged(work, found.judgements).attached
    statuses = document_statuses(claim, policy, work.read(_RECEIPTS).entries, attached)
    disputed = [item for item in found.checklist if statuses[item.code].is_disputed]
    disputed.sort(key=lambda item: item.state != "conflicting")
    subjects = {
        _dispute(work, item, statuses[item.code], policy.documents[item.code]): item
        for item in disputed[:OF_A_KIND_MAX]
    }
    return tuple(subject for subject, item in subjects.items() if item.state == "not_required")


def _dispute(
    work: Work, item: ChecklistItem, status: DocumentStatus, document: Sequence[Requirement]
) -> str:
    spellings = {spelling for each in document for spelling in each.spellings}
    listed = (name for name in work.case(Claim).received_documents if bare(name) in spellings)
    subject = subject_of(next(listed, item.code))
    received = {"subject": subject, "stance": RECEIVED}
    if status.found:
        sha256 = status.found.file.sha256
        refs = [each.ref for each in work.evidence(_FILES) if each.sha256 == sha256]
        note(work, f"{item.name} is in {status.found.place}.", refs, **received)
    elif not any(entry.subject == subject for entry in work.entries):
        note(work, f"The case lists {item.name}.", work.handoff.evidence_refs, **received)
    logged = status.receipt.status.replace("_", " ") if status.receipt else DENIED
    denial = f"The mailroom's latest entry for {item.name} is '{logged}'."
    log = [each.ref for each in work.evidence(_RECEIPTS)]
    note(work, denial, log, subject=subject, stance=DENIED)
    return subject
