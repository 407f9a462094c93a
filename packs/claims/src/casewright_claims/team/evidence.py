"""The evidence specialist: the one that sees the case's files."""

from collections.abc import Sequence

from casewright_claims.checklist import holdings_of
from casewright_claims.claim import Claim
from casewright_claims.holdings import Holding
from casewright_claims.inquiries import Examination, examine
from casewright_claims.judgements import in_words, judged
from casewright_claims.policy import Requirement
from casewright_claims.reads import LIST_DOCUMENTS, READ_RECEIPTS
from casewright_claims.result import ChecklistItem, FileReport, Judgement
from casewright_claims.spelling import bare, listing
from casewright_claims.team.contracts import EvidenceQuestion, EvidenceReport
from casewright_claims.team.notes import DENIED, OF_A_KIND_MAX, RECEIVED, note, subject_of
from casewright_contracts.handoffs import Answer
from casewright_contracts.observations import Evidence
from casewright_planning.teams import Work, answer

_LACKS_TOLD_MAX = 50

_FILES = LIST_DOCUMENTS()
_RECEIPTS = READ_RECEIPTS()


def evidence(
    work: Work, judgements: Sequence[Judgement] = (), quotations: Sequence[Evidence] = ()
) -> Answer:
    """The last two are a model's, and have been checked."""
    work.together(_RECEIPTS, _FILES)
    claim, policy = work.case(Claim), work.given(EvidenceQuestion).policy
    found = examine(work, claim, policy, judgements)
    files = {each.sha256: each for each in work.evidence(_FILES)}
    labels = tuple(sorted({label for each in files.values() for label in each.restricted}))
    refs = (*work.handoff.evidence_refs, *(each.ref for each in work.evidence(_RECEIPTS)))

    for file in found.files[:OF_A_KIND_MAX]:
        note(work, _about(file), [files[file.sha256].ref], entry_type="evidence")
    for each in judgements[:OF_A_KIND_MAX]:
        assumed = f"In a model's judgement, {in_words(each)}."
        note(work, assumed, [files[each.sha256].ref], entry_type="assumption")
    if found.checklist:
        states = "; ".join(f"{i.name}: {i.state.replace('_', ' ')}" for i in found.checklist)
        note(work, f"{states}.", [*refs, *(e.ref for e in found.evidence)], restricted=labels)

    cited = tuple(dict.fromkeys((*found.evidence, *quotations)))
    report = EvidenceReport(**{**dict(found), "evidence": cited}, moot=_disputes(work, found))
    lacks = [item.lack for item in found.checklist if item.lack][:_LACKS_TOLD_MAX]
    return answer(report, evidence_refs=refs, missing_information=lacks, restricted=labels)


def _about(file: FileReport) -> str:
    held = listing(f"{d.type} ({'counts' if d.counts else 'not counted'})" for d in file.documents)
    return f"{file.name} holds {held or 'no known document'}. {file.reason or ''}"


def _disputes(work: Work, found: Examination) -> tuple[str, ...]:
    """Writes both sides of each, and gives the subjects of those that decide nothing."""
    claim, policy = work.case(Claim), work.given(EvidenceQuestion).policy
    if policy is None:
        return ()
    attached = judged(work.read(_FILES), found.judgements)
    holdings = holdings_of(claim, policy, work.read(_RECEIPTS).entries, attached)
    disputed = [item for item in found.checklist if holdings[item.code].is_disputed]
    disputed.sort(key=lambda item: item.state != "conflicting")
    subjects = {
        _dispute(work, item, holdings[item.code], policy.documents[item.code]): item
        for item in disputed[:OF_A_KIND_MAX]
    }
    return tuple(subject for subject, item in subjects.items() if item.state == "not_required")


def _dispute(
    work: Work, item: ChecklistItem, holding: Holding, document: Sequence[Requirement]
) -> str:
    spellings = {spelling for each in document for spelling in each.spellings}
    listed = (name for name in work.case(Claim).received_documents if bare(name) in spellings)
    subject = subject_of(next(listed, item.code))
    received = {"subject": subject, "stance": RECEIVED}
    if holding.found:
        sha256 = holding.found.file.sha256
        refs = [each.ref for each in work.evidence(_FILES) if each.sha256 == sha256]
        note(work, f"{item.name} is in {holding.found.place}.", refs, **received)
    elif not any(entry.subject == subject for entry in work.entries):
        note(work, f"The case lists {item.name}.", work.handoff.evidence_refs, **received)
    status = holding.receipt.status.replace("_", " ") if holding.receipt else DENIED
    denial = f"The mailroom's latest entry for {item.name} is '{status}'."
    log = [each.ref for each in work.evidence(_RECEIPTS)]
    note(work, denial, log, subject=subject, stance=DENIED)
    return subject
