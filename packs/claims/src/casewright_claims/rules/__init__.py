"""The pack's part in the orchestrator."""

from collections.abc import Iterator

from pydantic import ValidationError

from casewright_claims.logic.letter import as_reminder
from casewright_claims.logic.precedents import remember
from casewright_claims.rules.verifier import verify
from casewright_claims.types.claim import Claim
from casewright_claims.types.reads import READ_POLICY, READS, SEARCH_PRIOR_DECISIONS
from casewright_claims.types.result import ClaimResult, Code
from casewright_claims.types.team import SUPERVISOR, TEAM
from casewright_claims.types.text import bare
from casewright_contracts.contract import (
    Authority,
    Goal,
    RunContract,
    team_contract,
    workflow_contract,
)
from casewright_contracts.effects import MAIL, Effect, Mail, Money, Risk
from casewright_contracts.follow_ups import FollowUp, Request
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.observed import NotObserved, Observed, ToolFailed
from casewright_contracts.rules import CannotAct, Rules
from casewright_contracts.runs import Draft
from casewright_contracts.values import digest


def check_edit(mail: Mail, result: ClaimResult, seen: Observed) -> Iterator[str]:
    text = bare(f"{mail.subject}\n{mail.body}")
    for document in result.missing_documents:
        if bare(document.name) not in text:
            yield f"The letter must still ask for '{document.name}', in those words."
    asked = {bare(document.name) for document in result.missing_documents}
    listed = {bare(line.lstrip("0123456789")) for line in mail.body.splitlines()} - asked
    for item in result.checklist:
        if bare(item.name) in listed:
            yield f"The letter lists '{item.name}', which is not missing."


def follow_up(result: ClaimResult, seen: Observed) -> FollowUp:
    try:
        schedule = seen.read(READ_POLICY()).follow_up
    except (NotObserved, ToolFailed):
        schedule = None
    draft = result.draft_notification
    return FollowUp(
        finished=result.decision.code in (Code.DOCUMENTS_COMPLETE, Code.CASE_CLOSED),
        awaited=tuple(document.name for document in result.missing_documents),
        request=_request(result) if draft else None,
        closed=result.decision.code == Code.CASE_CLOSED,
        invites_uploads=draft is not None,
        schedule=schedule,
        reminder=as_reminder(draft) if draft else None,
    )


def _request(result: ClaimResult) -> Request:
    """A document that was sent and will not do is asked for anew, with the reason."""
    missing = (item for item in result.checklist if item.state == "missing")
    return Request(
        wanted=tuple(f"{item.code} {digest(item.request)[:12]}" for item in missing),
        received=tuple(item.code for item in result.checklist if item.state == "present"),
    )


SEND_NOTIFICATION = "send_notification"

_GOAL = Goal(
    type="find_missing_documents",
    success="A decision on the claim's required documents that cites the case and its policy.",
)
_WORKFLOW = workflow_contract(
    _GOAL, Authority(allowed_tools=(OPEN_CASE, *(s.name for s in READS if not s.shows_image)))
)
_AGENT = RunContract(
    goal=_GOAL,
    authority=Authority(
        allowed_tools=(OPEN_CASE, *(spec.name for spec in READS)),
        forbidden_effects=(SEND_NOTIFICATION,),
    ),
)
_TEAM = team_contract(
    _GOAL,
    Authority(
        allowed_tools=(OPEN_CASE, *SUPERVISOR.delegable_tools),
        forbidden_effects=(SEND_NOTIFICATION,),
    ),
)


def _effects(result: ClaimResult, seen: Observed) -> list[Effect]:
    draft = result.draft_notification
    return [_letter(draft, seen, "high" if result.must_escalate else "low")] if draft else []


def _letter(draft: Draft, seen: Observed, risk: Risk = "low") -> Effect:
    claim = seen.case(Claim)
    address = claim.claimant_email
    if address is None:
        raise CannotAct("The case has no email address. Fill it in, or send the draft by post.")
    try:
        mail = Mail(to=address, subject=draft.subject, body=draft.body)
    except ValidationError as error:
        if error.errors()[0]["loc"] != ("to",):
            raise CannotAct("The draft's subject is not one short line.") from None
        raise CannotAct(
            "The case's email is not one valid address, such as name@example.com. Correct it."
        ) from None
    return Effect(
        type=SEND_NOTIFICATION,
        channel=MAIL,
        arguments=mail.model_dump(),
        risk=risk,
        at_stake=None if claim.amount is None else Money(amount=claim.amount),
    )


RULES = Rules(
    version="2",
    case=Claim,
    result=ClaimResult,
    tools=(*READS, SEARCH_PRIOR_DECISIONS),
    contracts={"workflow": _WORKFLOW, "agent": _AGENT, "auto": _AGENT, "team": _TEAM},
    escalating=frozenset(
        {Code.CONFLICTING_EVIDENCE, Code.POSSIBLE_DUPLICATE, Code.POLICY_NOT_APPLICABLE}
    ),
    verify=verify,
    effects=_effects,
    check_edit=check_edit,
    team=TEAM,
    remember=remember,
    follow_up=follow_up,
    letter=_letter,
    routine_effects=frozenset({SEND_NOTIFICATION}),
)
