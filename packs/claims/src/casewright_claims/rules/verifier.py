"""What must be true of any conclusion about a claim, whichever planner reached it.

A result is refused if:

- a quotation is not on a page that the run has read;
- the decision is not that of the first rule that applies;
- the checks differ from those that the files give;
- a requirement is met by a document that neither counts nor is judged to count; or
- the case is complete only because of a model's judgement.
"""

from collections.abc import Iterator, Mapping, Sequence

from casewright_claims.logic.checklist import (
    DocumentStatus,
    build_checklist,
    document_statuses,
    report_files,
    requests_of,
)
from casewright_claims.logic.decision import find_terms, held_back, wording_of
from casewright_claims.logic.escalation import assess
from casewright_claims.logic.judgements import FAULTS_TOLD_MAX, as_judged, citation_faults
from casewright_claims.logic.policy_choice import choose_version
from casewright_claims.logic.suggestions import about_documents, about_duplicates, suggestion_faults
from casewright_claims.types.claim import Claim
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import (
    FIND_DUPLICATES,
    LIST_DOCUMENTS,
    READ_POLICY,
    READ_RECEIPTS,
)
from casewright_claims.types.result import (
    ACTIONS,
    ChecklistItem,
    ClaimFinding,
    ClaimResult,
    Code,
    action_for,
)
from casewright_claims.types.text import bare, listing
from casewright_contracts.languages import Words
from casewright_contracts.observed import NotObserved, Observed, ToolFailed

_FILES = LIST_DOCUMENTS()
_DRAFT_ONLY_IF_MISSING = "There is a draft for MISSING_REQUIRED_DOCUMENTS, and only for it."


def verify(result: ClaimResult, seen: Observed) -> Iterator[str]:
    """Tells several faults as one, because a model has only a few tries to mend them."""
    if faults := list(dict.fromkeys(_faults(result, seen))):
        yield " ".join(fault[:600] for fault in faults[:FAULTS_TOLD_MAX])


def _faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    if result.decision.code not in ACTIONS:
        yield f"The decision must be one of {', '.join(ACTIONS)}."
        return
    yield from _shape_faults(result, seen.case(Claim))
    try:
        yield from citation_faults(result.evidence, result.judgements, seen)
        yield from _report_faults(result, seen)
        if not set(seen.case_evidence) <= set(result.evidence):
            yield "The case must be cited."
        yield from ground_faults(result, seen)
        yield from _escalation_faults(result, seen)
        yield from _suggestion_faults(result, seen)
    except NotObserved as wanted:
        yield f"This decision needs the answer of {wanted}."
    except ToolFailed:
        yield "This decision rests on a read that failed."


def _escalation_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    if result.escalation is None:
        return
    claim, policy = seen.case(Claim), None
    if result.decision.code not in (Code.CASE_CLOSED, Code.POSSIBLE_DUPLICATE):
        policy = find_terms(seen, claim).policy
    if result.escalation != assess(result, claim, policy):
        yield "The escalation assessment does not follow from the policy's criteria."


def _suggestion_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    if result.suggested_ruling is None:
        return
    claim = seen.case(Claim)
    if result.decision.code == Code.POSSIBLE_DUPLICATE:
        subjects = about_duplicates(seen.read(_DUPLICATES).case_ids)
    else:
        subjects = about_documents(claim, find_terms(seen, claim).policy, result.checklist)
    yield from suggestion_faults(result.suggested_ruling, subjects, seen)


def _shape_faults(result: ClaimResult, claim: Claim) -> Iterator[str]:
    code = result.decision.code
    asks = code == Code.MISSING_REQUIRED_DOCUMENTS
    if result.recommended_action != (action := action_for(code, claim)):
        yield f"The action for {code} is {action.model_dump()}."
    if result.case_noun != claim.case_noun:
        yield f"The desk's word for a case is '{claim.case_noun}'."
    if result.if_confirmed and not (result.judgements and code == Code.INSUFFICIENT_EVIDENCE):
        yield "Only judgements can be confirmed, and until then the evidence is insufficient."
    if bool(result.missing_documents) != asks:
        yield "Missing documents are named for MISSING_REQUIRED_DOCUMENTS, and only for it."
    if result.draft_notification and not asks:
        yield _DRAFT_ONLY_IF_MISSING


def _report_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    """Where the result says that a file holds a document, that must have been found or judged."""
    reported = [(f.name, each.type) for f in result.files for each in f.documents if each.counts]
    placed = [item.file for item in result.checklist if item.file]
    if not reported and not placed:
        return
    sightings = as_judged(seen, result.judgements).attached.sightings
    found = {(s.file.name, s.document.type) for s in sightings if s.document.counts}
    for name, code in reported:
        if (name, code) not in found:
            yield f"{name} holds no {code} that counts."
    for name in sorted(set(placed) - {name for name, _ in found}):
        yield f"The checklist rests on {name}, which holds no document that counts."


_DUPLICATES = FIND_DUPLICATES()
_POLICY = READ_POLICY()
_RECEIPTS = READ_RECEIPTS()


def ground_faults(result: ClaimResult, seen: Observed) -> Iterator[str]:
    """No decision may pass over an earlier rule, or claim one that does not apply."""
    code, claim = result.decision.code, seen.case(Claim)
    if claim.is_closed or code == Code.CASE_CLOSED:
        if claim.is_closed != (code == Code.CASE_CLOSED):
            yield "The decision is CASE_CLOSED for a closed case, and only for one."
        return
    seen.together(_DUPLICATES, _POLICY, _RECEIPTS, _FILES)
    if seen.read(_DUPLICATES).total:
        yield from _must_be(Code.POSSIBLE_DUPLICATE, result, "The case has a possible duplicate.")
    elif code == Code.POSSIBLE_DUPLICATE:
        yield "No duplicate was found."
    elif claim.incident_date is None:
        yield from _must_be(Code.INSUFFICIENT_EVIDENCE, result, f"There is no {claim.date_name}.")
    else:
        policy = choose_version(claim, claim.incident_date, seen.read(_POLICY).versions)
        if isinstance(policy, ClaimFinding):
            yield from _must_be(policy.code, result, policy.explanation)
        else:
            yield from _policy_faults(result, seen, claim, policy)


def _must_be(code: Code, result: ClaimResult, because: str) -> Iterator[str]:
    if result.decision.code != code:
        yield f"{because} The decision for that is {code}."


def _policy_faults(
    result: ClaimResult, seen: Observed, claim: Claim, policy: PolicyVersion
) -> Iterator[str]:
    cited = [each for each in seen.read(_POLICY).versions if each.evidence in result.evidence]
    governs = f"Version '{policy.version}' governs it."
    if result.decision.code == Code.POLICY_NOT_APPLICABLE:
        yield f"The policy does apply to the case. {governs}"
    elif len(cited) != 1:
        yield f"Exactly one version of the case's policy must be cited. {governs}"
    elif cited[0] != policy:
        yield f"The cited policy version does not apply to the case. {governs}"
    elif fields := policy.blank_fields(claim):
        because = f"The policy needs {listing(fields)}, which the case leaves blank."
        yield from _must_be(Code.INSUFFICIENT_EVIDENCE, result, because)
    else:
        yield from _document_faults(result, seen, claim, policy)


def _document_faults(
    result: ClaimResult, seen: Observed, claim: Claim, policy: PolicyVersion
) -> Iterator[str]:
    code, attached = result.decision.code, as_judged(seen, result.judgements).attached
    required = {each.code for each in policy.required_documents if each.applies(claim)}
    every = document_statuses(claim, policy, seen.read(_RECEIPTS).entries, attached)
    statuses = {key: each for key, each in every.items() if key in required and not each.is_excused}
    cited = {each.ref for each in result.evidence}
    for file in attached.files:
        if file.correction and file.correction not in cited:
            yield f"A handler has corrected {file.name}. Cite {file.correction}."
    checklist = build_checklist(claim, policy, every)
    reasons = {item.code: item.reason for item in checklist}
    in_doubt = any(each.in_doubt and each.state == "missing" for each in statuses.values())
    unclear = [key for key, each in statuses.items() if each.state == "undetermined"]
    pending = held_back(seen, claim, policy, checklist) if result.judgements else None
    if bool(result.if_confirmed) != bool(pending):
        yield "`if_confirmed` is for a case that only its judgements complete, and for every such."
    if pending:
        checklist, because = pending, "A judgement completes no case until a person confirms it."
        yield from _must_be(Code.INSUFFICIENT_EVIDENCE, result, because)
    elif disputed := [key for key, each in statuses.items() if each.is_disputed]:
        because = f"{disputed[0]} is required and listed or in a file, but the mailroom denies it."
        yield from _must_be(Code.CONFLICTING_EVIDENCE, result, because)
    elif at_odds := [key for key, each in statuses.items() if each.state == "conflicting"]:
        yield from _must_be(Code.CONFLICTING_EVIDENCE, result, reasons[at_odds[0]])
    elif code == Code.CONFLICTING_EVIDENCE:
        yield "Nothing conflicts: the mailroom denies no required document that is listed or found."
    elif unclear:
        yield from _must_be(Code.INSUFFICIENT_EVIDENCE, result, reasons[unclear[0]])
    elif code == Code.INSUFFICIENT_EVIDENCE:
        if not in_doubt:
            yield "The evidence is enough: no unreadable or doubtful file matters. Apply rule 7."
    else:
        if result.missing_documents and in_doubt:
            yield (
                "A document cannot be called missing while a file is unreadable or doubtful."
                " Unless you can judge every such file, the decision is INSUFFICIENT_EVIDENCE."
            )
        yield from _coverage_faults(result, statuses)
        yield from _request_faults(result, seen, policy, requests_of(checklist, every))
    if _findings(result.checklist) != _findings(checklist):
        yield "The checklist's states and checks must be those that the files give."
    reported = [d.counts for file in result.files for d in file.documents]
    if reported != [d.counts for f in report_files(attached, claim, policy) for d in f.documents]:
        yield "The result must say of each document whether it counts, as its checks give."


def _findings(checklist: Sequence[ChecklistItem]) -> list[object]:
    return [(item.code, item.state, item.checks) for item in checklist]


def _coverage_faults(result: ClaimResult, statuses: Mapping[str, DocumentStatus]) -> Iterator[str]:
    asked = {each.code for each in result.missing_documents}
    for code, status in statuses.items():
        if code in asked:
            if status.found:
                yield f"{code} is called missing, but is in {status.found.place}."
            elif status.state == "present":
                yield f"{code} is called missing, but is recorded as received."
        elif status.state != "present":
            failed = status.assessment.reason
            yield f"{code} is required, and nothing shows that it is present. {failed}".strip()
        elif status.found and not status.is_recorded and not _quotes(result, status):
            yield f"Only a file shows {code}. Read {status.found.place}, and cite it with a quote."


def _request_faults(
    result: ClaimResult, seen: Observed, policy: PolicyVersion, requests: Mapping[str, Words]
) -> Iterator[str]:
    claim = seen.case(Claim)
    required = {(e.code, bare(e.name)) for e in policy.required_documents if e.applies(claim)}
    missing = result.missing_documents
    for each in missing:
        if (ruling := claim.ruling_on(each.code)) and ruling.kind != "refuse":
            yield f"A handler's ruling ({ruling.kind}) settles {each.code}. Do not ask for it."
    if others := [each.code for each in missing if (each.code, bare(each.name)) not in required]:
        yield f"Ask only for what the policy requires of this case, not for {listing(others)}."
    if len({each.code for each in missing}) < len(missing):
        yield "Name each missing document once."
    letter = wording_of(seen).letter(missing, requests) if missing else None
    if letter and not result.draft_notification:
        yield _DRAFT_ONLY_IF_MISSING
    elif missing and result.draft_notification != letter:
        yield "The draft must be the desk's letter, and name every missing document."


def _quotes(result: ClaimResult, status: DocumentStatus) -> bool:
    """A handler's correction stands in for a quote."""
    return any(
        cited.ref == file.correction
        or (cited.sha256 == file.sha256 and cited.page in document.pages)
        for file, document in status.sightings
        if document.counts
        for cited in result.evidence
    )
