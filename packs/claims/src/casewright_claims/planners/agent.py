"""From what a model states to a whole result. A wrong statement is carried over, never mended."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from casewright_claims.logic.checklist import (
    build_checklist,
    holdings_of,
    report_files,
    requests_of,
)
from casewright_claims.logic.decision import cite_letter
from casewright_claims.logic.judgements import judged, with_caveat
from casewright_claims.logic.letter import standard_letter, write_letter
from casewright_claims.logic.policy_choice import choose_version
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import ListedFile
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import (
    FIND_DUPLICATES,
    LIST_DOCUMENTS,
    READ_POLICY,
    READ_RECEIPTS,
)
from casewright_claims.types.result import (
    ClaimResult,
    Code,
    Document,
    Judgement,
    action_for,
)
from casewright_claims.types.text import bare, listing, sentence
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Decision
from casewright_contracts.values import Frozen
from casewright_planning import CannotConclude
from casewright_planning.untrusted import short_line

NONE = "NONE"


class Citation(Frozen):
    file: str = Field(description="Its name, as in list_documents.")
    page: int = Field(ge=1)
    quote: str = Field(max_length=400, description="A few words, exactly as read_page gave them.")
    shows: str | None = Field(
        default=None,
        description=f"The code of the document that this page counts as; {NONE} if it is no"
        " required document. Leave out if unsure.",
    )


class Statement(Frozen, coerce_numbers_to_str=True):
    decision: Code
    explanation: str = Field(
        min_length=1, description="One or two sentences for a handler: why, and what to do."
    )
    policy_version: str | None = Field(
        default=None, description="The version that governs. Leave out if no single one does."
    )
    missing: tuple[str, ...] = Field(
        default=(),
        max_length=200,
        description="Codes of the documents to ask for. Only for MISSING_REQUIRED_DOCUMENTS.",
    )
    citations: tuple[Citation, ...] = Field(
        default=(), max_length=40, description="Pages that you have read. Empty if you read none."
    )


_FILES = LIST_DOCUMENTS()
_NO_DOCUMENT = {bare(NONE), "other"}


def quotations(citations: Sequence[Citation], seen: Observed) -> Iterator[Evidence]:
    for cited in citations:
        sha256 = _file(cited, seen).sha256
        whole = next(each for each in seen.evidence(_FILES) if each.sha256 == sha256)
        yield whole.model_copy(update={"page": cited.page, "quote": cited.quote})


def judgements_in(
    citations: Sequence[Citation], seen: Observed, policy: PolicyVersion | None
) -> tuple[Judgement, ...]:
    """One for each citation that says more than recognition did."""
    made = [
        Judgement(file=file.name, sha256=file.sha256, page=cited.page, type=code, counts=counts)
        for cited in citations
        for file in [_file(cited, seen)]
        for code, counts in _claims(cited, file, policy)
    ]
    return tuple(dict.fromkeys(made))


def _claims(
    cited: Citation, file: ListedFile, policy: PolicyVersion | None
) -> list[tuple[str, bool]]:
    if not cited.shows or not bare(cited.shows):
        return []
    on_page = [each for each in file.documents if cited.page in each.pages]
    if bare(cited.shows) in _NO_DOCUMENT:
        return [(each.type, False) for each in on_page if each.verdict == "doubtful"]
    spellings = _spellings(cited.shows, policy)
    alike = [each for each in on_page if bare(each.type) in spellings]
    if any(each.counts for each in alike):
        return []
    return [(alike[0].type if alike else cited.shows[:200], True)]


def _spellings(name: str, policy: PolicyVersion | None) -> set[str]:
    required = policy.required_documents if policy else ()
    return {bare(name)}.union(*(e.spellings for e in required if bare(name) in e.spellings))


def _file(cited: Citation, seen: Observed) -> ListedFile:
    files = seen.read(_FILES).files
    named = [each for each in files if each.sha256 == cited.file] or [
        each for each in files if each.name == cited.file
    ]
    if len(named) == 1:
        return named[0]
    if named:
        raise CannotConclude("Several files have the name that you cite. Give a sha256 instead.")
    choice = listing((f"'{each.name}'" for each in files), "or")
    mend = f"Cite only {choice}." if files else "It has no files: leave citations empty."
    raise CannotConclude(f"The case has no file '{cited.file[:100]}'. {mend}")


EXPLANATION_LENGTH_MAX = 500

_DUPLICATES = FIND_DUPLICATES()
_POLICY = READ_POLICY()
_RECEIPTS = READ_RECEIPTS()


def conclude(stated: Statement, seen: Observed) -> ClaimResult:
    claim = seen.case(Claim)
    if claim.is_closed or stated.decision == Code.CASE_CLOSED:
        return _as_stated(stated, seen, None)

    seen.together(_DUPLICATES, _POLICY, _RECEIPTS, _FILES)
    policy = _policy(stated, claim, seen.read(_POLICY).versions)
    result = _as_stated(stated, seen, policy)
    attached = judged(seen.read(_FILES), result.judgements)
    changes: dict[str, object] = {"files": report_files(attached, claim, policy)}
    evidence = [*seen.case_evidence, *_grounds(stated, seen, policy), *result.evidence]
    requests: dict[str, str] = {}
    if policy:
        holdings = holdings_of(claim, policy, seen.read(_RECEIPTS).entries, attached)
        checklist = build_checklist(claim, policy, holdings)
        changes["checklist"], requests = checklist, requests_of(checklist)
        quoted = {each.sha256 for each in result.evidence}
        evidence += [each for each in seen.evidence(_FILES) if each.sha256 not in quoted]
    if stated.decision == Code.MISSING_REQUIRED_DOCUMENTS:
        template = seen.read(_POLICY).notice or standard_letter(claim)
        names = [each.name for each in result.missing_documents]
        changes["draft_notification"] = write_letter(template, claim, names, requests)
        evidence += cite_letter(seen)
    # A reviewer should know what the desk's own systems told the model.
    theirs = {tool.name for tool in seen.opened.tools}
    evidence += [cited for each in seen.all if each.call.tool in theirs for cited in each.evidence]
    return result.model_copy(update={**changes, "evidence": tuple(dict.fromkeys(evidence))})


def _as_stated(stated: Statement, seen: Observed, policy: PolicyVersion | None) -> ClaimResult:
    judgements = judgements_in(stated.citations, seen, policy)
    claim = seen.case(Claim)
    return ClaimResult(
        case_noun=claim.case_noun,
        decision=Decision(code=stated.decision.value, explanation=_explained(stated, judgements)),
        recommended_action=action_for(stated.decision, claim),
        missing_documents=_missing(stated.missing, claim, policy),
        evidence=(*seen.case_evidence, *quotations(stated.citations, seen)),
        judgements=judgements,
    )


def _policy(
    stated: Statement, claim: Claim, versions: Sequence[PolicyVersion]
) -> PolicyVersion | None:
    """The version that the model names. Only a decision that does not rest on one may omit it."""
    if stated.decision == Code.POSSIBLE_DUPLICATE or claim.incident_date is None:
        return None
    if name := (stated.policy_version or "").strip():
        return _named(name, versions)
    if stated.decision in (Code.MISSING_REQUIRED_DOCUMENTS, Code.DOCUMENTS_COMPLETE):
        raise CannotConclude(f"{stated.decision} needs the policy_version that governs the case.")
    chosen = choose_version(claim, claim.incident_date, versions)
    return chosen if isinstance(chosen, PolicyVersion) else None


def _named(name: str, versions: Sequence[PolicyVersion]) -> PolicyVersion:
    for each in versions:
        if each.is_version(name) or name in (str(each), f"{each.id}@{each.version}"):
            return each
    known = listing((f"'{each.version}'" for each in versions), "or")
    raise CannotConclude(
        f"read_policy gave no version '{name[:100]}'. "
        + (f"Give {known}, or none if none governs." if known else "Leave policy_version out.")
    )


def _grounds(stated: Statement, seen: Observed, policy: PolicyVersion | None) -> list[Evidence]:
    if stated.decision == Code.POSSIBLE_DUPLICATE:
        return list(seen.evidence(_DUPLICATES))
    if policy:
        return [policy.evidence, *seen.evidence(_RECEIPTS)]
    return [each.evidence for each in seen.read(_POLICY).versions]


def _missing(
    names: Sequence[str], claim: Claim, policy: PolicyVersion | None
) -> tuple[Document, ...]:
    """In the policy's words and order. What it does not require stays, for the verifier."""
    asked = {bare(name): short_line(name, 200) for name in names}
    known: dict[str, Document] = {}
    for each in policy.required_documents if policy else ():
        if each.applies(claim) and each.spellings & asked.keys():
            known.setdefault(each.code, Document(code=each.code, name=each.name))
            asked = {key: name for key, name in asked.items() if key not in each.spellings}
    return (*known.values(), *(Document(code=name, name=name) for name in asked.values()))


def _explained(stated: Statement, judgements: Sequence[Judgement]) -> str:
    own = sentence(short_line(stated.explanation, EXPLANATION_LENGTH_MAX))
    return with_caveat(own, judgements)
