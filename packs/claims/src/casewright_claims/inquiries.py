"""The three inquiries that a decision rests on. In a team, each is another agent's."""

from collections.abc import Sequence

from pydantic import Field

from casewright_claims import findings
from casewright_claims.checklist import build_checklist, holdings_of
from casewright_claims.citations import cite_files, cite_letter
from casewright_claims.claim import Claim
from casewright_claims.file_reports import report_files
from casewright_claims.judgements import judged
from casewright_claims.letter import Template
from casewright_claims.policy import PolicyVersion
from casewright_claims.policy_choice import choose_version
from casewright_claims.reads import (
    FIND_DUPLICATES,
    LIST_DOCUMENTS,
    READ_POLICY,
    READ_RECEIPTS,
    Duplicates,
)
from casewright_claims.result import ChecklistItem, FileReport, Finding, Judgement
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.values import Frozen

_DUPLICATES = FIND_DUPLICATES()
_POLICY = READ_POLICY()
_RECEIPTS = READ_RECEIPTS()
_FILES = LIST_DOCUMENTS()


class Repeats(Frozen):
    others: Duplicates
    evidence: tuple[Evidence, ...]


class Terms(Frozen):
    chosen: PolicyVersion | Finding = Field(description="The version that governs, or why none.")
    evidence: tuple[Evidence, ...] = Field(description="Of that version, or else of all.")
    notice: Template | None
    notice_evidence: tuple[Evidence, ...]

    @property
    def policy(self) -> PolicyVersion | None:
        return self.chosen if isinstance(self.chosen, PolicyVersion) else None


class Examination(Frozen):
    files: tuple[FileReport, ...]
    checklist: tuple[ChecklistItem, ...] = ()
    doubts: tuple[str, ...] = Field(default=(), description="Why a file may hold more.")
    evidence: tuple[Evidence, ...] = ()
    judgements: tuple[Judgement, ...] = ()


def find_repeats(seen: Observed) -> Repeats:
    return Repeats(others=seen.read(_DUPLICATES), evidence=seen.evidence(_DUPLICATES))


def find_terms(seen: Observed, claim: Claim) -> Terms:
    reading, day = seen.read(_POLICY), claim.incident_date
    chosen = choose_version(claim, day, reading.versions) if day else findings.NO_INCIDENT_DATE
    cited = (chosen,) if isinstance(chosen, PolicyVersion) else reading.versions
    return Terms(
        chosen=chosen,
        evidence=tuple(each.evidence for each in cited),
        notice=reading.notice,
        notice_evidence=tuple(cite_letter(seen)),
    )


def examine(
    seen: Observed,
    claim: Claim,
    policy: PolicyVersion | None,
    judgements: Sequence[Judgement] = (),
    pages_max: int | None = None,
) -> Examination:
    """With no policy there is no checklist. Whoever judged a document must add its quotation."""
    attached = judged(seen.read(_FILES), judgements)
    files = report_files(attached, claim, policy)
    if policy is None:
        return Examination(files=files)
    holdings = holdings_of(claim, policy, seen.read(_RECEIPTS).entries, attached)
    decisive = [h.found for h in holdings.values() if h.found and not h.found.document.judged]
    return Examination(
        files=files,
        checklist=build_checklist(claim, policy, holdings, in_doubt=attached.leave_doubt),
        doubts=tuple(findings.doubts(attached)),
        evidence=(*seen.evidence(_RECEIPTS), *cite_files(seen, decisive, pages_max)),
        judgements=tuple(judgements),
    )
