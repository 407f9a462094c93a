"""The desk's seven rules. The first that applies decides."""

from collections.abc import Sequence

from casewright_claims import findings
from casewright_claims.checklist import build_checklist, unknown_listings
from casewright_claims.claim import Claim
from casewright_claims.letter import STANDARD, write_letter
from casewright_claims.policy import PolicyVersion
from casewright_claims.policy_choice import choose_version
from casewright_claims.reads import FIND_DUPLICATES, LIST_DOCUMENTS, READ_POLICY, READ_RECEIPTS
from casewright_claims.records import DESK
from casewright_claims.result import ACTIONS, ChecklistItem, ClaimResult, Document, Finding
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Decision, Draft

_DUPLICATES = FIND_DUPLICATES()
_POLICY = READ_POLICY()
_RECEIPTS = READ_RECEIPTS()
_FILES = LIST_DOCUMENTS()


def investigate(seen: Observed) -> ClaimResult:
    claim, case = seen.case(Claim), seen.case_evidence

    # 1. The case is closed.
    if claim.is_closed:
        return _result(findings.CLOSED, case)

    seen.together(_DUPLICATES, _POLICY, _RECEIPTS, _FILES)

    # 2. Another open case is about the same incident.
    if (others := seen.read(_DUPLICATES)).total:
        return _result(findings.duplicate(others), [*case, *seen.evidence(_DUPLICATES)])

    # 3. There is no incident date.
    if claim.incident_date is None:
        return _result(findings.NO_INCIDENT_DATE, case)

    # 4. No single version of the policy applies, or the one that does needs a blank field.
    versions = seen.read(_POLICY).versions
    policy = choose_version(claim, claim.incident_date, versions)
    if isinstance(policy, Finding):
        return _result(policy, [*case, *(each.evidence for each in versions)])

    attached = seen.read(_FILES)
    receipts = seen.read(_RECEIPTS).entries
    checklist = build_checklist(claim, policy, receipts, has_unread_files=attached.total > 0)
    cited = [*case, policy.evidence, *seen.evidence(_RECEIPTS)]
    if fields := policy.blank_fields(claim):
        return _result(findings.blank_fields(policy, fields), cited, checklist)

    # 5. The mailroom denies a document that the case lists.
    if disputed := [item for item in checklist if item.state == "conflicting"]:
        return _result(findings.conflict(disputed), cited, checklist)

    # 6. Something is missing, and may be in a file that has not been read.
    if doubtful := [item for item in checklist if item.state == "undetermined"]:
        cited += seen.evidence(_FILES)
        return _result(findings.unread_files(doubtful, attached), cited, checklist)

    # 7. Ask for what is missing, if anything is.
    if any(item.state == "missing" for item in checklist):
        return _ask(seen, claim, policy, cited, checklist)
    return _result(findings.complete(policy), cited, checklist)


def _ask(
    seen: Observed,
    claim: Claim,
    policy: PolicyVersion,
    cited: Sequence[Evidence],
    checklist: Sequence[ChecklistItem],
) -> ClaimResult:
    missing = [item for item in checklist if item.state == "missing"]
    template = seen.read(_POLICY).notice or STANDARD
    own_letter = [each for each in seen.evidence(_POLICY) if each.ref.startswith(f"{DESK}://")]
    return _result(
        findings.missing(policy, missing, unknown_listings(claim, policy)),
        [*cited, *own_letter],
        checklist,
        missing=missing,
        draft=write_letter(template, claim, [item.name for item in missing]),
    )


def _result(
    finding: Finding,
    evidence: Sequence[Evidence],
    checklist: Sequence[ChecklistItem] = (),
    *,
    missing: Sequence[ChecklistItem] = (),
    draft: Draft | None = None,
) -> ClaimResult:
    return ClaimResult(
        decision=Decision(code=finding.code.value, explanation=finding.explanation),
        missing_documents=tuple(Document(code=item.code, name=item.name) for item in missing),
        recommended_action=ACTIONS[finding.code],
        draft_notification=draft,
        evidence=tuple(evidence),
        checklist=tuple(checklist),
    )
