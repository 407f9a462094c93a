"""The pack's part in the orchestrator."""

from decimal import Decimal

from casewright_contracts.compared import Compared
from casewright_contracts.contract import Authority, Goal, RunContract, workflow_contract
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.rules import Rules
from casewright_support.rules.actions import ACTIONS
from casewright_support.rules.edits import check_claims, check_edit
from casewright_support.rules.effects import EFFECTS, SEND_REPLY, effects, reply_with
from casewright_support.rules.triage import triage
from casewright_support.rules.verifier import verify
from casewright_support.types.reads import DRAFT_REPLY, READS
from casewright_support.types.result import Code, TicketResult
from casewright_support.types.ticket import Ticket

_GOAL = Goal(type="resolve_support_case", success="case is answered or escalated with evidence")
_TOOLS = (OPEN_CASE, *(spec.name for spec in READS))
_AGENT = RunContract(
    goal=_GOAL, authority=Authority(allowed_tools=_TOOLS, forbidden_effects=EFFECTS)
)


def _workflow() -> RunContract:
    """With enough for the matter, the route and the wording, and for a retry of each."""
    tools = tuple(name for name in _TOOLS if name != DRAFT_REPLY.name)
    contract = workflow_contract(_GOAL, Authority(allowed_tools=tools))
    budgets = contract.budgets.model_copy(update={"model_calls": 6, "cost_usd": Decimal("0.25")})
    return contract.model_copy(update={"budgets": budgets})


RULES = Rules(
    version="1",
    case=Ticket,
    result=TicketResult,
    tools=READS,
    contracts={"workflow": _workflow(), "agent": _AGENT, "auto": _AGENT},
    escalating=frozenset({Code.IDENTITY_UNCLEAR, Code.NEEDS_PERSON}),
    handed_on=frozenset({Code.ROUTED}),
    verify=verify,
    effects=effects,
    check_edit=check_edit,
    check_claims=check_claims,
    triage=triage,
    letter=reply_with,
    actions=ACTIONS,
    routine_effects=frozenset({SEND_REPLY}),
    case_id_column="ticket_id",
    compared=(
        Compared("route", "route"),
        Compared("cites", "knowledge", "cited_name"),
        Compared("refund", "refund.amount", "amount"),
    ),
)
