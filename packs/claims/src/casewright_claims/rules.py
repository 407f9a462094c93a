"""The pack's part in the orchestrator."""

from pydantic import ValidationError

from casewright_claims.claim import Claim
from casewright_claims.edits import check_edit
from casewright_claims.following import at_stake, follow_up
from casewright_claims.precedents import remember
from casewright_claims.reads import READS, SEARCH_PRIOR_DECISIONS
from casewright_claims.result import ClaimResult, Code
from casewright_claims.team.contracts import SUPERVISOR, TEAM
from casewright_claims.verifier import verify
from casewright_contracts.contract import (
    Authority,
    Goal,
    RunContract,
    team_contract,
    workflow_contract,
)
from casewright_contracts.effects import MAIL, Effect, Mail, Risk
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.observed import Observed
from casewright_contracts.rules import CannotAct, Rules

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
    if draft is None:
        return []
    claim = seen.case(Claim)
    address = claim.claimant_email
    if address is None:
        raise CannotAct("The case has no claimant_email. Fill it in, or send the draft by post.")
    try:
        mail = Mail(to=address, subject=draft.subject, body=draft.body)
    except ValidationError as error:
        if error.errors()[0]["loc"] != ("to",):
            raise CannotAct("The draft's subject is not one short line.") from None
        raise CannotAct(
            "The case's claimant_email is not one valid address, such as name@example.com."
            " Correct it, and investigate again."
        ) from None
    risk: Risk = "high" if result.must_escalate else "low"
    notice = Effect(
        type=SEND_NOTIFICATION,
        channel=MAIL,
        arguments=mail.model_dump(),
        risk=risk,
        at_stake=at_stake(claim),
    )
    return [notice]


RULES = Rules(
    version="1",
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
    routine_effects=frozenset({SEND_NOTIFICATION}),
)
