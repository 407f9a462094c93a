"""The desk's seven rules. The first that applies decides, whoever has made the inquiries."""

from collections.abc import Sequence
from typing import Protocol

from casewright_claims import findings
from casewright_claims.checklist import unknown_listings
from casewright_claims.claim import Claim
from casewright_claims.inquiries import Examination, Repeats, Terms
from casewright_claims.judgements import with_caveat
from casewright_claims.letter import STANDARD, Template
from casewright_claims.policy import PolicyVersion
from casewright_claims.result import ACTIONS, ChecklistItem, ClaimResult, Document, Finding
from casewright_contracts.observations import Evidence
from casewright_contracts.runs import Decision, Draft


class Inquirer(Protocol):
    """The workflow reads for itself, and a team's supervisor asks its specialists."""

    def repeats(self) -> Repeats: ...

    def terms(self) -> Terms: ...

    def examination(self, policy: PolicyVersion | None) -> Examination: ...

    def letter(self, template: Template, documents: Sequence[str]) -> Draft: ...


def decide(claim: Claim, case: Sequence[Evidence], ask: Inquirer) -> ClaimResult:
    # 1. The case is closed.
    if claim.is_closed:
        return _result(findings.CLOSED, case, Examination(files=()))

    # 2. Another open case is about the same incident.
    if (repeats := ask.repeats()).others.total:
        finding = findings.duplicate(repeats.others)
        return _result(finding, [*case, *repeats.evidence], ask.examination(None))

    # 3. There is no incident date.
    if claim.incident_date is None:
        return _result(findings.NO_INCIDENT_DATE, case, ask.examination(None))

    # 4. No single version of the policy applies, or the one that does needs a blank field.
    terms = ask.terms()
    if isinstance(policy := terms.chosen, Finding):
        return _result(policy, [*case, *terms.evidence], ask.examination(None))

    found = ask.examination(policy)
    checklist, cited = found.checklist, [*case, *terms.evidence, *found.evidence]
    if fields := policy.blank_fields(claim):
        return _result(findings.blank_fields(policy, fields), cited, found)

    # 5. The mailroom denies a document that the case lists, or that a file holds.
    if disputed := [item for item in checklist if item.state == "conflicting"]:
        return _result(findings.conflict(disputed), cited, found)

    # 6. Something is missing, and may be in a file that is unreadable or too doubtful to call.
    if doubtful := [item for item in checklist if item.state == "undetermined"]:
        return _result(findings.doubtful_files(doubtful, found.doubts), cited, found)

    # 7. Ask for what is missing, if anything is.
    if missing := [item for item in checklist if item.state == "missing"]:
        finding = findings.missing(policy, checklist, unknown_listings(claim, policy), found.files)
        draft = ask.letter(terms.notice or STANDARD, [item.name for item in missing])
        return _result(finding, [*cited, *terms.notice_evidence], found, missing, draft)
    return _result(findings.complete(policy, checklist), cited, found)


def _result(
    finding: Finding,
    evidence: Sequence[Evidence],
    found: Examination,
    missing: Sequence[ChecklistItem] = (),
    draft: Draft | None = None,
) -> ClaimResult:
    explanation = with_caveat(finding.explanation, found.judgements)
    return ClaimResult(
        decision=Decision(code=finding.code.value, explanation=explanation),
        missing_documents=tuple(Document(code=item.code, name=item.name) for item in missing),
        recommended_action=ACTIONS[finding.code],
        draft_notification=draft,
        evidence=tuple(evidence),
        checklist=found.checklist,
        files=found.files,
        judgements=found.judgements,
    )
