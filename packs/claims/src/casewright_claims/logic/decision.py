"""The desk's seven rules, and the inquiries that they rest on. The first that applies decides."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from pydantic import Field

from casewright_claims.logic import explanations
from casewright_claims.logic.checklist import (
    build_checklist,
    holdings_of,
    report_files,
    requests_of,
    unknown_listings,
)
from casewright_claims.logic.judgements import judged, with_caveat
from casewright_claims.logic.letter import Template, standard_letter
from casewright_claims.logic.policy_choice import choose_version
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
    ClaimResult,
    Document,
    FileReport,
    Finding,
    Judgement,
    action_for,
)
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Decision, Draft
from casewright_contracts.values import Frozen

PAGES_AT_ONCE_MAX = 16
OTHER_QUOTES_MAX = 16

_FILES = LIST_DOCUMENTS()


def cite_files(
    seen: Observed, decisive: Sequence[Sighting], pages_max: int | None
) -> list[Evidence]:
    """Quotes the decisive documents and the first few others, and cites the other files whole."""
    others = [each for each in seen.read(_FILES).sightings if each not in decisive]
    spare = OTHER_QUOTES_MAX if pages_max is None else max(0, pages_max - len(decisive))
    others = others[: min(spare, OTHER_QUOTES_MAX)]
    quoted = [each for each in (*decisive, *others) if each.document.quote]
    _read_pages(seen, quoted)

    whole = {each.sha256: each for each in seen.evidence(_FILES)}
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
    chosen = choose_version(claim, day, reading.versions) if day else explanations.no_date(claim)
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
        checklist=build_checklist(claim, policy, holdings),
        doubts=tuple(explanations.doubts(attached)),
        evidence=(*seen.evidence(_RECEIPTS), *cite_files(seen, decisive, pages_max)),
        judgements=tuple(judgements),
    )


class Inquirer(Protocol):
    """The workflow reads for itself, and a team's supervisor asks its specialists."""

    def repeats(self) -> Repeats: ...

    def terms(self) -> Terms: ...

    def examination(self, policy: PolicyVersion | None) -> Examination: ...

    def letter(
        self, template: Template, documents: Sequence[str], requests: Mapping[str, str]
    ) -> Draft: ...


def decide(claim: Claim, case: Sequence[Evidence], ask: Inquirer) -> ClaimResult:
    # 1. The case is closed.
    if claim.is_closed:
        return _result(claim, explanations.CLOSED, case, Examination(files=()))

    # 2. Another open case is about the same incident.
    if (repeats := ask.repeats()).others.total:
        finding = explanations.duplicate(claim, repeats.others)
        return _result(claim, finding, [*case, *repeats.evidence], ask.examination(None))

    # 3. There is no incident date.
    if claim.incident_date is None:
        return _result(claim, explanations.no_date(claim), case, ask.examination(None))

    # 4. No single version of the policy applies, or the one that does needs a blank field.
    terms = ask.terms()
    if isinstance(policy := terms.chosen, Finding):
        return _result(claim, policy, [*case, *terms.evidence], ask.examination(None))

    found = ask.examination(policy)
    checklist, cited = found.checklist, [*case, *terms.evidence, *found.evidence]
    if fields := policy.blank_fields(claim):
        return _result(claim, explanations.blank_fields(policy, fields), cited, found)

    # 5. The mailroom denies what the case lists or a file holds, or a file contradicts the case.
    if disputed := [item for item in checklist if item.state == "conflicting"]:
        return _result(claim, explanations.conflict(disputed), cited, found)

    # 6. Something is missing, and a file or a value that may show it is unreadable or doubtful.
    if doubtful := [item for item in checklist if item.state == "undetermined"]:
        return _result(
            claim, explanations.doubtful_files(claim, doubtful, found.doubts), cited, found
        )

    # 7. Ask for what is missing, if anything is.
    if missing := [item for item in checklist if item.state == "missing"]:
        finding = explanations.missing(
            policy, checklist, unknown_listings(claim, policy), found.files
        )
        template = terms.notice or standard_letter(claim)
        draft = ask.letter(template, [item.name for item in missing], requests_of(missing))
        return _result(claim, finding, [*cited, *terms.notice_evidence], found, missing, draft)
    return _result(claim, explanations.complete(claim, policy, checklist), cited, found)


def _result(
    claim: Claim,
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
        recommended_action=action_for(finding.code, claim),
        case_noun=claim.case_noun,
        draft_notification=draft,
        evidence=tuple(evidence),
        checklist=found.checklist,
        files=found.files,
        judgements=found.judgements,
    )
