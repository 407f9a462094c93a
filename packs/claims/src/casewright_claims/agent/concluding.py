"""From what a model states to a whole result. A wrong statement is carried over, never mended."""

from collections.abc import Sequence

from casewright_claims.agent import citing
from casewright_claims.agent.statement import Statement
from casewright_claims.checklist import build_checklist, holdings_of
from casewright_claims.citations import cite_letter
from casewright_claims.claim import Claim
from casewright_claims.file_reports import report_files
from casewright_claims.judgements import judged, with_caveat
from casewright_claims.letter import STANDARD, write_letter
from casewright_claims.policy import PolicyVersion
from casewright_claims.policy_choice import choose_version
from casewright_claims.reads import FIND_DUPLICATES, LIST_DOCUMENTS, READ_POLICY, READ_RECEIPTS
from casewright_claims.result import ACTIONS, ClaimResult, Code, Document, Judgement
from casewright_claims.spelling import bare, listing, sentence
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Decision
from casewright_planning import CannotConclude
from casewright_planning.untrusted import short_line

EXPLANATION_LENGTH_MAX = 500

_DUPLICATES = FIND_DUPLICATES()
_POLICY = READ_POLICY()
_RECEIPTS = READ_RECEIPTS()
_FILES = LIST_DOCUMENTS()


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
    if policy:
        holdings = holdings_of(claim, policy, seen.read(_RECEIPTS).entries, attached)
        in_doubt = attached.leave_doubt
        changes["checklist"] = build_checklist(claim, policy, holdings, in_doubt=in_doubt)
        quoted = {each.sha256 for each in result.evidence}
        evidence += [each for each in seen.evidence(_FILES) if each.sha256 not in quoted]
    if stated.decision == Code.MISSING_REQUIRED_DOCUMENTS:
        template = seen.read(_POLICY).notice or STANDARD
        names = [each.name for each in result.missing_documents]
        changes["draft_notification"] = write_letter(template, claim, names)
        evidence += cite_letter(seen)
    # A reviewer should know what the desk's own systems told the model.
    theirs = {tool.name for tool in seen.opened.tools}
    evidence += [cited for each in seen.all if each.call.tool in theirs for cited in each.evidence]
    return result.model_copy(update={**changes, "evidence": tuple(dict.fromkeys(evidence))})


def _as_stated(stated: Statement, seen: Observed, policy: PolicyVersion | None) -> ClaimResult:
    judgements = citing.judgements(stated.citations, seen, policy)
    return ClaimResult(
        decision=Decision(code=stated.decision.value, explanation=_explained(stated, judgements)),
        recommended_action=ACTIONS[stated.decision],
        missing_documents=_missing(stated.missing, seen.case(Claim), policy),
        evidence=(*seen.case_evidence, *citing.quotations(stated.citations, seen)),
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
