"""The desk's seven rules. The first that applies decides."""

from collections.abc import Sequence

from casewright_claims import findings
from casewright_claims.checklist import build_checklist, holdings_of, unknown_listings
from casewright_claims.citations import cite_files, cite_letter
from casewright_claims.claim import Claim
from casewright_claims.file_reports import report_files
from casewright_claims.letter import STANDARD, write_letter
from casewright_claims.policy import PolicyVersion
from casewright_claims.policy_choice import choose_version
from casewright_claims.reads import FIND_DUPLICATES, LIST_DOCUMENTS, READ_POLICY, READ_RECEIPTS
from casewright_claims.result import (
    ACTIONS,
    ChecklistItem,
    ClaimResult,
    Document,
    FileReport,
    Finding,
)
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Decision, Draft

_DUPLICATES = FIND_DUPLICATES()
_POLICY = READ_POLICY()
_RECEIPTS = READ_RECEIPTS()
_FILES = LIST_DOCUMENTS()


def investigate(seen: Observed, pages_max: int | None = None) -> ClaimResult:
    """Past `pages_max`, only the pages that meet a requirement are read and quoted."""
    claim, case = seen.case(Claim), seen.case_evidence

    # 1. The case is closed.
    if claim.is_closed:
        return _result(findings.CLOSED, case)

    seen.together(_DUPLICATES, _POLICY, _RECEIPTS, _FILES)
    attached = seen.read(_FILES)
    files = report_files(attached, claim, None)

    # 2. Another open case is about the same incident.
    if (others := seen.read(_DUPLICATES)).total:
        return _result(findings.duplicate(others), [*case, *seen.evidence(_DUPLICATES)], files)

    # 3. There is no incident date.
    if claim.incident_date is None:
        return _result(findings.NO_INCIDENT_DATE, case, files)

    # 4. No single version of the policy applies, or the one that does needs a blank field.
    versions = seen.read(_POLICY).versions
    policy = choose_version(claim, claim.incident_date, versions)
    if isinstance(policy, Finding):
        return _result(policy, [*case, *(each.evidence for each in versions)], files)

    checklist, cited = _check_documents(seen, claim, policy, pages_max)
    files = report_files(attached, claim, policy)
    if fields := policy.blank_fields(claim):
        return _result(findings.blank_fields(policy, fields), cited, files, checklist)

    # 5. The mailroom denies a document that the case lists, or that a file holds.
    if disputed := [item for item in checklist if item.state == "conflicting"]:
        return _result(findings.conflict(disputed), cited, files, checklist)

    # 6. Something is missing, and may be in a file that is unreadable or too doubtful to call.
    if doubtful := [item for item in checklist if item.state == "undetermined"]:
        return _result(findings.doubtful_files(doubtful, attached), cited, files, checklist)

    # 7. Ask for what is missing, if anything is.
    if any(item.state == "missing" for item in checklist):
        return _ask(seen, claim, policy, cited, files, checklist)
    return _result(findings.complete(policy, checklist), cited, files, checklist)


def _check_documents(
    seen: Observed, claim: Claim, policy: PolicyVersion, pages_max: int | None
) -> tuple[Sequence[ChecklistItem], Sequence[Evidence]]:
    """The checklist, and all that it rests on."""
    attached = seen.read(_FILES)
    holdings = holdings_of(claim, policy, seen.read(_RECEIPTS).entries, attached)
    quoted = cite_files(seen, [each.found for each in holdings.values() if each.found], pages_max)
    return (
        build_checklist(claim, policy, holdings, in_doubt=attached.leave_doubt),
        [*seen.case_evidence, policy.evidence, *seen.evidence(_RECEIPTS), *quoted],
    )


def _ask(
    seen: Observed,
    claim: Claim,
    policy: PolicyVersion,
    cited: Sequence[Evidence],
    files: Sequence[FileReport],
    checklist: Sequence[ChecklistItem],
) -> ClaimResult:
    missing = [item for item in checklist if item.state == "missing"]
    template = seen.read(_POLICY).notice or STANDARD
    return _result(
        findings.missing(policy, checklist, unknown_listings(claim, policy), files),
        [*cited, *cite_letter(seen)],
        files,
        checklist,
        missing=missing,
        draft=write_letter(template, claim, [item.name for item in missing]),
    )


def _result(
    finding: Finding,
    evidence: Sequence[Evidence],
    files: Sequence[FileReport] = (),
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
        files=tuple(files),
    )
