"""The pack's part in the orchestrator."""

from collections.abc import Iterator

from pydantic import ValidationError

from casewright_claims.logic.decision import wording_of
from casewright_claims.logic.letter import as_reminder
from casewright_claims.logic.precedents import remember
from casewright_claims.rules.verifier import verify
from casewright_claims.types.claim import Claim
from casewright_claims.types.reads import READ_POLICY, READS, SEARCH_PRIOR_DECISIONS
from casewright_claims.types.result import ClaimResult, Code
from casewright_claims.types.team import SUPERVISOR, TEAM
from casewright_claims.types.text import bare, listing
from casewright_contracts.compared import Compared
from casewright_contracts.contract import (
    Authority,
    Budgets,
    Goal,
    RunContract,
    team_contract,
    workflow_contract,
)
from casewright_contracts.effects import MAIL, Effect, Mail, Money, Risk
from casewright_contracts.follow_ups import FollowUp, Request
from casewright_contracts.languages import ENGLISH
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.observed import NotObserved, Observed, ToolFailed
from casewright_contracts.rules import CannotAct, Rules
from casewright_contracts.runs import Draft
from casewright_contracts.values import digest


def check_edit(mail: Mail, result: ClaimResult, seen: Observed) -> Iterator[str]:
    text, wording = bare(f"{mail.subject}\n{mail.body}"), wording_of(seen)
    names = [wording.name(document) for document in result.missing_documents]
    for name in names:
        if bare(name) not in text:
            yield f"The letter must still ask for '{name}', in those words."
    listed = {bare(line.lstrip("0123456789")) for line in mail.body.splitlines()}
    for name in map(wording.name, result.checklist):
        if bare(name) in listed - set(map(bare, names)):
            yield f"The letter lists '{name}', which is not missing."


def follow_up(result: ClaimResult, seen: Observed) -> FollowUp:
    try:
        schedule = seen.read(READ_POLICY()).follow_up
    except (NotObserved, ToolFailed):
        schedule = None
    draft = result.draft_notification
    language = wording_of(seen).language if draft else ENGLISH
    return FollowUp(
        finished=result.decision.code in (Code.DOCUMENTS_COMPLETE, Code.CASE_CLOSED),
        awaited=tuple(document.name for document in result.missing_documents),
        request=_request(result) if result.missing_documents else None,
        closed=result.decision.code == Code.CASE_CLOSED,
        invites_uploads=draft is not None,
        schedule=schedule,
        reminder=as_reminder(draft, language) if draft else None,
        language=language,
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
    budgets=Budgets(tool_calls=60),  # A page is a call.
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
    if result.missing_documents and not draft:
        blanks = listing(wording_of(seen).blanks)
        raise CannotAct(f"The letter needs {blanks}, which the case leaves blank. Fill it in.")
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
    compared=(
        Compared(
            "missing",
            "missing_documents.code",
            "list",
            only_with=Code.MISSING_REQUIRED_DOCUMENTS,
            in_replay="missing_documents",
        ),
        Compared("policy_version", "policy", "cited_version"),
    ),
    unsafe_if_wrong=frozenset({Code.DOCUMENTS_COMPLETE}),
)
