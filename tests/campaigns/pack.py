"""The campaigns' work: pay a case its units times its policy's rate, by mail or over HTTP."""

import json
from collections.abc import Iterator, Mapping

import httpx2

from casewright_contracts.contract import Authority, Budgets, Goal, RunContract, workflow_contract
from casewright_contracts.effects import HTTP, MAIL, Effect
from casewright_contracts.observed import Observed
from casewright_contracts.planners import Workflow
from casewright_contracts.rules import Rules
from casewright_contracts.runs import Decision, RecommendedAction, Result
from casewright_contracts.tools import (
    CASE,
    Desk,
    Headline,
    NewRecord,
    Reading,
    Scope,
    Tool,
    ToolArguments,
    Tools,
    ToolSpec,
)
from casewright_contracts.values import Frozen
from casewright_planning import Brief, Conclusion, Loop

DESK_FILE = "campaign.json"
RATE = 10


class Case(Frozen):
    case_id: str
    channel: str
    policy: str
    units: int = 1
    asks: str | None = None
    """A URL that the tool calls after it has read the policy, so that a campaign can hold it."""


class Policy(Frozen):
    rate: int


class Wanted(ToolArguments):
    case_id: str


class Choice(Frozen):
    amount: int


class Payment(Result):
    amount: int


READ_POLICY = ToolSpec("read_policy", "The policy of a case.", Wanted, Policy)


def _due(seen: Observed) -> int:
    case = seen.case(Case)
    return case.units * seen.read(READ_POLICY(case_id=case.case_id)).rate


def _pay(choice: Choice, seen: Observed) -> Payment:
    call = READ_POLICY(case_id=seen.case(Case).case_id)
    return Payment(
        decision=Decision(code="PAY", explanation="Units times rate."),
        recommended_action=RecommendedAction(type="pay"),
        evidence=(*seen.case_evidence, *seen.evidence(call)),
        amount=choice.amount,
    )


def _verify(result: Payment, seen: Observed) -> Iterator[str]:
    if result.amount != _due(seen):
        yield "The amount is not the units times the rate."


def _effects(result: Payment, seen: Observed) -> list[Effect]:
    case = seen.case(Case)
    if case.channel == HTTP:
        payment = {"case_id": case.case_id, "amount": result.amount}
        return [Effect(type="pay", channel=HTTP, arguments=payment)]
    mail = {"to": f"{case.case_id}@example.org", "subject": str(result.amount), "body": "Paid."}
    return [Effect(type="tell", channel=MAIL, arguments=mail)]


async def _read_policy(scope: Scope, wanted: Wanted) -> Reading[Policy]:
    record = await scope.get(CASE, wanted.case_id)
    assert record
    case = Case.model_validate(record.body)
    policy = await scope.get("policy", case.policy)
    assert policy
    if case.asks:
        async with httpx2.AsyncClient(trust_env=False, timeout=None) as http:
            await http.get(case.asks)
    return Reading(Policy.model_validate(policy.body), [policy.evidence])


def _import_desk(files: Mapping[str, bytes]) -> Desk:
    return Desk([NewRecord(**record) for record in json.loads(files[DESK_FILE])])


_GOAL = Goal(type="pay_case", success="the amount is worked out")
_AUTHORITY = Authority(allowed_tools=(READ_POLICY.name,))
_AGENT = RunContract(goal=_GOAL, authority=_AUTHORITY, budgets=Budgets(wall_clock_seconds=300))
_BRIEF = Brief(
    instructions="Read the policy, then state the amount.",
    tools=[READ_POLICY],
    conclusion=Conclusion("End with the amount.", Choice, _pay),
)

RULES = Rules(
    version="1",
    case=Case,
    result=Payment,
    tools=[READ_POLICY],
    contracts={"workflow": workflow_contract(_GOAL, _AUTHORITY), "agent": _AGENT},
    escalating=frozenset(),
    verify=_verify,
    effects=_effects,
)
PLANNERS = {
    "workflow": Workflow(lambda seen: _pay(Choice(amount=_due(seen)), seen)),
    "agent": Loop(_BRIEF),
}
TOOLS = Tools(
    recognises=lambda paths: DESK_FILE in paths,
    expects=DESK_FILE,
    wants=lambda path: path == DESK_FILE,
    import_desk=_import_desk,
    tools=[Tool(READ_POLICY, _read_policy)],
    headline=lambda body: Headline(email=f"{body['case_id']}@example.org"),
)
