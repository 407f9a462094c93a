"""The supervisor: it asks the specialists, lets the rules decide, and merges what was found."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from casewright_claims.logic.decision import Examination, PolicyTerms, Repeats, decide
from casewright_claims.logic.escalation import assess
from casewright_claims.logic.letter import Template, write_letter
from casewright_claims.planners.specialists import DENIED, note
from casewright_claims.types import team
from casewright_claims.types.claim import Claim
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.result import ClaimResult, Code
from casewright_claims.types.team import PRIOR_DECISIONS
from casewright_claims.types.text import listing
from casewright_contracts.handoffs import AgentResult, Assignment, SupervisorDecision
from casewright_contracts.proposals import Conclude, Escalate
from casewright_contracts.runs import Draft
from casewright_contracts.specialists import Found, Given, Specialist
from casewright_planning.teams import Work
from casewright_planning.teams.routing import choose_agents

_ROUTING = (
    "You supervise the check of one case. The specialists that every case needs are"
    " called anyway. Choose an optional one only if its answer would help a handler: prior"
    " decisions help with an unusual or large case, and not with a routine one."
)
_CONSTRAINTS = ("Do not decide the case.", "Cite what each finding rests on.")


class _Unanswered(Exception):
    """A specialist that the decision needs has failed, as code too."""


def supervise(work: Work) -> Conclude | Escalate:
    """The run is `ESCALATED` with no result if a needed specialist fails twice, or if validation or
    the verifier refuses the result. Without `prior_decisions` the team still concludes, and says so
    in `team.missing_evidence`."""
    if refused := [each.reason for each in work.request.refusals if each.check == "verifier"]:
        return Escalate(reason=f"The team's result was refused. {refused[-1]}")
    claim = work.case(Claim)
    asking = _Asking(work, claim)
    try:
        result = decide(claim, work.case_evidence, asking)
        faults = () if claim.is_closed else asking.review(result).faults
    except _Unanswered as failure:
        return Escalate(reason=str(failure), reason_code="specialist_failed")
    if faults:
        return Escalate(reason=f"Validation refused the team's result. {' '.join(faults)}")
    result = result.model_copy(update={"escalation": assess(result, claim, asking.policy)})
    return merge(work, result, asking.moot)


class _Asking:
    """Makes the rules' inquiries by delegating them."""

    def __init__(self, work: Work, claim: Claim) -> None:
        self._work, self._claim = work, claim
        self.policy: PolicyVersion | None = None
        self.moot: Sequence[str] = ()
        self._asked_for: Sequence[str] = ()

    def repeats(self) -> Repeats:
        return _found(team.CASE_FACTS, self._first_round[0])

    def terms(self) -> PolicyTerms:
        return _found(team.POLICY, self._first_round[1])

    def examination(self, policy: PolicyVersion | None) -> Examination:
        known = f"{policy} governs the case." if policy else "The case needs no checklist."
        refs = [policy.evidence.ref] if policy else []
        report = self._ask(team.EVIDENCE, known, refs, policy=policy)
        self.policy, self.moot = policy, report.moot
        return report

    def letter(
        self, template: Template, documents: Sequence[str], requests: Mapping[str, str]
    ) -> Draft:
        known, self._asked_for = "Required documents are missing.", documents
        # What is wrong with a restricted document is not for drafting to know.
        withheld = requests and any(each.restricted for each in self._work.entries)
        told = {} if withheld else requests
        draft = self._ask(
            team.DRAFTING, known, template=template, documents=documents, requests=told
        )
        return write_letter(template, self._claim, documents, requests) if withheld else draft

    def review(self, result: ClaimResult) -> team.Review:
        return self._ask(
            team.VALIDATION,
            "The rules have reached a decision.",
            decision=result.decision.code,
            explanation=result.decision.explanation,
            action=result.recommended_action,
            missing=self._asked_for,
            draft=result.draft_notification,
            quotations=[each for each in result.evidence if each.quote][: team.QUOTES_CHECKED_MAX],
        )

    @cached_property
    def _first_round(self) -> list[AgentResult]:
        known = "The case is open, and nothing has been read yet."
        required = [self._assignment(team.CASE_FACTS, known), self._assignment(team.POLICY, known)]
        optional = [self._assignment(team.PRIOR_DECISIONS, known)]
        # Now or never: a model that had seen a restricted answer would taint every later handoff.
        if self._work.seat.uses_model:
            optional = choose_agents(self._work, _ROUTING, optional)
        return self._work.insist(*required, *optional)

    def _ask(
        self, who: Specialist[Given, Found], known: str, refs: Sequence[str] = (), **given: Any
    ) -> Found:
        return _found(who, *self._work.insist(self._assignment(who, known, refs, **given)))

    def _assignment(
        self, who: Specialist[Given, Found], known: str, refs: Sequence[str] = (), **given: Any
    ) -> Assignment:
        """Of the claim, it gets only the fields that its input names."""
        told = {name: value for name, value in self._claim if name in who.input.model_fields}
        cited = [*(each.ref for each in self._work.case_evidence), *refs]
        return who(who.input(**told, **given), known, cited, constraints=_CONSTRAINTS)


def _found(who: Specialist[Given, Found], result: AgentResult) -> Found:
    found = who.found(result)
    if found is None:
        raise _Unanswered(f"The specialist {who.name} has failed. {' '.join(result.errors)}")
    return found


_RATIONALE_LENGTH_MAX = 1000


def merge(work: Work, result: ClaimResult, moot: Sequence[str]) -> Conclude:
    """`moot` are the subjects of disputes that the decision does not depend on."""
    unresolved = []
    for conflict in work.seat.conflicts:
        if conflict.subject in moot:
            ruling = "The mailroom's entry stands. The case does not need this document."
            stand = {"subject": conflict.subject, "stance": DENIED}
            note(work, ruling, conflict.evidence_refs, entry_type="decision", **stand)
        else:
            unresolved.append(conflict.conflict_id)
    cited = [each.ref for each in work.case_evidence]
    note(work, f"The desk's rules give {result.decision.code}.", cited, entry_type="decision")

    worried = sorted({each.author_agent for each in work.entries if each.entry_type == "risk"})
    status, rationale = _status(result, unresolved, worried)
    decision = SupervisorDecision.model_validate(
        {
            "final_status": status,
            "selected_findings": [
                each.entry_id
                for each in work.entries
                if each.entry_type in ("finding", "evidence")
                and each.author_agent != PRIOR_DECISIONS.name
            ],
            "conflicts": unresolved,
            "rationale": rationale[:_RATIONALE_LENGTH_MAX],
        }
    )
    return Conclude(
        result=result.model_dump(mode="json"),
        supervision=decision,
        risk="high" if worried else "read_only",
    )


def _status(
    result: ClaimResult, unresolved: Sequence[str], worried: Sequence[str]
) -> tuple[str, str]:
    """The first of these that applies is `team.supervisor.final_status`:

    - `conflict_detected`: a conflict is unresolved, or the escalation assessment is `conflicting`.
    - `requires_human_approval`: escalation is required, or a specialist has written a `risk`.
    - `needs_more_evidence`: the assessment is `insufficient_evidence`, or documents are missing.
    - `ready_to_answer`: otherwise.
    """
    code, escalation = result.decision.code, result.escalation
    assert escalation
    if unresolved or escalation.status == "conflicting":
        return "conflict_detected", "The records disagree, and a person must say which is right."
    if result.must_escalate:
        return "requires_human_approval", f"Escalation is required. {escalation.rationale}"
    if worried:
        return "requires_human_approval", f"A concern was raised by {listing(worried)}."
    if escalation.status == "insufficient_evidence":
        return "needs_more_evidence", escalation.rationale
    if code == Code.MISSING_REQUIRED_DOCUMENTS:
        return "needs_more_evidence", "Documents are missing, and the letter asks for them."
    return "ready_to_answer", "Nothing is missing, disputed or to be escalated."
