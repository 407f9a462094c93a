"""The desk's seven rules, and the inquiries that they rest on. The first that applies decides."""

import operator
from collections.abc import Mapping, Sequence
from typing import Protocol

from pydantic import Field

from casewright_claims.logic import explanations
from casewright_claims.logic.checklist import (
    build_checklist,
    document_statuses,
    pending_confirmation,
    report_files,
    requests_of,
    unknown_listings,
)
from casewright_claims.logic.judgements import ListedAttachments, as_judged, pages_read, with_caveat
from casewright_claims.logic.letter import Template
from casewright_claims.logic.policy_choice import choose_version
from casewright_claims.logic.wording import DeskWording, Wording
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import Sighting
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import (
    FIND_DUPLICATES,
    LIST_DOCUMENTS,
    READ_PAGE,
    READ_POLICY,
    READ_RECEIPTS,
    Duplicates,
)
from casewright_claims.types.records import DESK
from casewright_claims.types.result import (
    ChecklistItem,
    ClaimFinding,
    ClaimResult,
    Document,
    FileReport,
    action_for,
)
from casewright_contracts.judgements import Judgement, Suggestion
from casewright_contracts.languages import Words
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Decision, Draft
from casewright_contracts.values import Frozen

PAGES_AT_ONCE_MAX = 16
OTHER_QUOTES_MAX = 16

_FILES = LIST_DOCUMENTS()


def cite_files(
    seen: Observed, listed: ListedAttachments, decisive: Sequence[Sighting], pages_max: int | None
) -> list[Evidence]:
    """Files are cited as `file://CASE_ID/HASH@VERSION`, with the `sha256` of their bytes.

    Each decisive document, and up to 16 others, is cited with a `page` and a `quote`. The other
    files are cited whole.
    """
    others = [each for each in listed.attached.sightings if each not in decisive]
    spare = OTHER_QUOTES_MAX if pages_max is None else max(0, pages_max - len(decisive))
    read = pages_read(seen) if spare < len(others) else {}
    others = [
        each
        for number, each in enumerate(others[:OTHER_QUOTES_MAX])
        if number < spare or (each.file.sha256, each.document.page) in read
    ]
    quoted = [each for each in (*decisive, *others) if each.document.quote]
    _read_pages(seen, quoted)

    whole = {each.sha256: each for each in listed.evidence}
    quotations = dict.fromkeys(
        whole[file.sha256].model_copy(update={"page": document.page, "quote": document.quote})
        for file, document in quoted
    )
    done = {each.sha256 for each in quotations}
    return [*quotations, *(each for sha256, each in whole.items() if sha256 not in done)]


def cite_letter(seen: Observed) -> list[Evidence]:
    """The desk's own letter, if it has one."""
    return [each for each in seen.evidence(READ_POLICY()) if each.ref.startswith(f"{DESK}://")]


def _read_pages(seen: Observed, quoted: Sequence[Sighting]) -> None:
    """The verifier takes a quotation only from a page that the run has read."""
    pages = dict.fromkeys((file.sha256, document.page) for file, document in quoted)
    calls = [READ_PAGE(file=sha256, page=page) for sha256, page in pages]
    for first in range(0, len(calls), PAGES_AT_ONCE_MAX):
        seen.together(*calls[first : first + PAGES_AT_ONCE_MAX])


_DUPLICATES = FIND_DUPLICATES()
_POLICY = READ_POLICY()
_RECEIPTS = READ_RECEIPTS()


class Repeats(Frozen):
    others: Duplicates
    evidence: tuple[Evidence, ...]
    suggestion: Suggestion | None = Field(default=None, exclude_if=operator.not_)


class PolicyTerms(Frozen):
    chosen: PolicyVersion | ClaimFinding = Field(
        description="The version that governs, or why none."
    )
    evidence: tuple[Evidence, ...] = Field(description="Of that version, or else of all.")
    notice: Template | None
    wording: DeskWording = Field(default=DeskWording(), exclude_if=lambda given: not given)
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
    requests: dict[str, Words] = Field(default={}, exclude_if=lambda given: not given)
    unconfirmed: bool = Field(
        default=False, exclude_if=operator.not_, description="Only they complete the checklist."
    )
    suggestion: Suggestion | None = Field(default=None, exclude_if=operator.not_)


def find_repeats(seen: Observed) -> Repeats:
    return Repeats(others=seen.read(_DUPLICATES), evidence=seen.evidence(_DUPLICATES))


def find_terms(seen: Observed, claim: Claim) -> PolicyTerms:
    reading, day = seen.read(_POLICY), claim.incident_date
    chosen = choose_version(claim, day, reading.versions) if day else explanations.no_date(claim)
    cited = (chosen,) if isinstance(chosen, PolicyVersion) else reading.versions
    return PolicyTerms(
        chosen=chosen,
        evidence=tuple(each.evidence for each in cited),
        notice=reading.notice,
        wording=reading.wording,
        notice_evidence=tuple(cite_letter(seen)),
    )


def wording_of(seen: Observed) -> Wording:
    claim = seen.case(Claim)
    terms = find_terms(seen, claim)
    return Wording(claim, terms.policy, terms.wording, terms.notice)


def examine(
    seen: Observed,
    claim: Claim,
    policy: PolicyVersion | None,
    judgements: Sequence[Judgement] = (),
    pages_max: int | None = None,
) -> Examination:
    """With no policy there is no checklist, and nothing to judge."""
    if policy is None:
        # Only a citation tells a result's readers which of its files are restricted.
        restricted = tuple(each for each in seen.evidence(_FILES) if each.restricted)
        return Examination(files=report_files(seen.read(_FILES), claim, None), evidence=restricted)
    listed, receipts = as_judged(seen, judgements), seen.read(_RECEIPTS).entries
    attached = listed.attached
    statuses = document_statuses(claim, policy, receipts, attached)
    checklist = build_checklist(claim, policy, statuses)
    pending = held_back(seen, claim, policy, checklist) if judgements else None
    decisive = [h.found for h in statuses.values() if h.found]
    decisive += [s for s in attached.sightings if s.document.judged and s not in decisive]
    return Examination(
        files=report_files(attached, claim, policy),
        checklist=pending or checklist,
        requests=requests_of(checklist, statuses),
        doubts=tuple(explanations.doubts(attached)),
        evidence=(*seen.evidence(_RECEIPTS), *cite_files(seen, listed, decisive, pages_max)),
        judgements=tuple(judgements),
        unconfirmed=pending is not None,
    )


def held_back(
    seen: Observed, claim: Claim, policy: PolicyVersion, judged: Sequence[ChecklistItem]
) -> tuple[ChecklistItem, ...] | None:
    statuses = document_statuses(claim, policy, seen.read(_RECEIPTS).entries, seen.read(_FILES))
    return pending_confirmation(judged, build_checklist(claim, policy, statuses))


class Inquirer(Protocol):
    """The workflow reads for itself, and a team's supervisor asks its specialists."""

    def repeats(self) -> Repeats: ...

    def terms(self) -> PolicyTerms: ...

    def examination(self, policy: PolicyVersion | None) -> Examination: ...

    def letter(
        self, template: Template, documents: Sequence[str], requests: Mapping[str, str]
    ) -> Draft: ...


def decide(claim: Claim, case: Sequence[Evidence], ask: Inquirer) -> ClaimResult:
    """The result's `evidence` has the `ref` and `sha256` of all that the decision rests on.

    The case comes first, then the chosen policy version or else all of them, and then any receipts,
    duplicates, files and the desk's letter.
    """
    # 1. The case is closed.
    if claim.is_closed:
        return _result(claim, explanations.CLOSED, case, Examination(files=()))

    # 2. Another open case is about the same incident.
    if (repeats := ask.repeats()).others.total:
        finding = explanations.duplicate(claim, repeats.others)
        found = ask.examination(None).model_copy(update={"suggestion": repeats.suggestion})
        return _result(claim, finding, [*case, *repeats.evidence, *found.evidence], found)

    # 3. There is no incident date.
    if claim.incident_date is None:
        found = ask.examination(None)
        return _result(claim, explanations.no_date(claim), [*case, *found.evidence], found)

    # 4. No single version of the policy applies, or the one that does needs a blank field.
    terms = ask.terms()
    if isinstance(policy := terms.chosen, ClaimFinding):
        found = ask.examination(None)
        return _result(claim, policy, [*case, *terms.evidence, *found.evidence], found)

    found = ask.examination(policy)
    checklist, cited = found.checklist, [*case, *terms.evidence, *found.evidence]
    if fields := policy.blank_fields(claim):
        return _result(claim, explanations.blank_fields(policy, fields), cited, found)

    # 5. The mailroom denies what the case lists or a file holds, or a file contradicts the case.
    if disputed := [item for item in checklist if item.state == "conflicting"]:
        return _result(claim, explanations.conflict(disputed), cited, found)

    # 6. Something is missing, and a file or a value that may show it is unreadable or doubtful.
    if found.unconfirmed:
        return _result(claim, explanations.unconfirmed(policy), cited, found)
    if doubtful := [item for item in checklist if item.state == "undetermined"]:
        return _result(
            claim, explanations.doubtful_files(claim, doubtful, found.doubts), cited, found
        )

    # 7. Ask for what is missing, if anything is.
    if missing := [item for item in checklist if item.state == "missing"]:
        finding = explanations.missing(
            policy, checklist, unknown_listings(claim, policy), found.files
        )
        wording = Wording(claim, policy, terms.wording, terms.notice)
        order = wording.order(missing, found.requests)
        draft = ask.letter(*order) if order else None
        finding = ClaimFinding(finding.code, wording.explained(finding.explanation))
        return _result(claim, finding, [*cited, *terms.notice_evidence], found, missing, draft)
    return _result(claim, explanations.complete(claim, policy, checklist), cited, found)


def _result(
    claim: Claim,
    finding: ClaimFinding,
    evidence: Sequence[Evidence],
    found: Examination,
    missing: Sequence[ChecklistItem] = (),
    draft: Draft | None = None,
) -> ClaimResult:
    explanation = with_caveat(finding.explanation, found.judgements)
    return ClaimResult(
        decision=Decision(code=finding.code.value, explanation=explanation),
        missing_documents=tuple(Document(code=item.code, name=item.name) for item in missing),
        recommended_action=action_for(finding.code, claim),
        case_noun=claim.case_noun,
        draft_notification=draft,
        evidence=tuple(evidence),
        checklist=found.checklist,
        files=found.files,
        judgements=found.judgements,
        if_confirmed="DOCUMENTS_COMPLETE" if found.unconfirmed else None,
        suggested_ruling=found.suggestion,
    )
