"""A small pack: a late parcel earns a mail and, once only, a refund, which a notice follows.

Every record bears a stamp, `TENANT/ID/VERSION`, and every effect quotes the stamps that it rests
on. So whoever receives one can tell whose evidence it is and how old, without asking the product.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal

from casewright_contracts.contract import Authority, Budgets, Goal, RunContract, Termination
from casewright_contracts.effects import HTTP, MAIL, Effect
from casewright_contracts.handoffs import Answer, Slice
from casewright_contracts.messages import ROOT_AGENT, RequestPlan
from casewright_contracts.models import Function, Prompt
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed, ToolFailed
from casewright_contracts.planners import Planners, Workflow
from casewright_contracts.proposals import Conclude, Escalate, Proposal, Read
from casewright_contracts.rules import Rules
from casewright_contracts.runs import Decision, Draft, RecommendedAction, Result
from casewright_contracts.specialists import Specialist
from casewright_contracts.teams import AgentContract, Team
from casewright_contracts.tools import Desk, Reading, Scope, Tool, ToolArguments, Tools, ToolSpec
from casewright_contracts.values import Frozen
from casewright_planning.teams import Member, Roster, Work, answer

NAME = "parcels"
TARIFF = "tariff"
NOTICE = "notice"


class Stamped(Frozen):
    stamp: str
    refund: bool = False


class Page(ToolArguments):
    number: int


class Nothing(Frozen):
    pass


READ_TARIFF = ToolSpec("read_tariff", "What a late parcel earns.", ToolArguments, Stamped)
READ_PAGE = ToolSpec("read_page", "A page of the handbook.", Page, Nothing)
READ_PAYROLL = ToolSpec("read_payroll", "Not for planners.", ToolArguments, Nothing)

BUDGETS = Budgets(wall_clock_seconds=90, model_calls=4, tool_calls=6, cost_usd=Decimal("0.15"))
SLICE = Slice(tool_calls=2)
AUTHORITY = {
    ROOT_AGENT: (READ_TARIFF.name, READ_PAGE.name),
    "pricer": (READ_TARIFF.name,),
    "snoop": (READ_PAGE.name,),
}

_PRICER, _SNOOP = (
    Specialist.of(name, "To help.", Nothing, Nothing, allowed_tools=AUTHORITY[name], budget=SLICE)
    for name in ("pricer", "snoop")
)


def _conclude(seen: Observed) -> Result:
    return Result(
        decision=Decision(code="LATE", explanation="It came late."),
        recommended_action=RecommendedAction(type="apologise"),
        draft_notification=Draft(subject="Your parcel", body="We are sorry."),
        evidence=seen.case_evidence,
    )


def _verify(result: Result, seen: Observed) -> Iterator[str]:
    if not seen.read(READ_TARIFF()).stamp:
        yield "There is no tariff."


def _effects(result: Result, seen: Observed) -> Iterator[Effect]:
    parcel = seen.case(Stamped)
    stamps = f"{parcel.stamp} {seen.read(READ_TARIFF()).stamp}"
    mail = {"to": "ada@example.com", "subject": stamps, "body": "We are sorry."}
    yield Effect(type="apology", channel=MAIL, arguments=mail)
    if parcel.refund:
        once = seen.opened.case_id
        notice = Effect(type=NOTICE, channel=MAIL, arguments=mail | {"body": "It is refunded."})
        yield Effect(
            type="refund", channel=HTTP, arguments={"subject": stamps}, once=once, then=(notice,)
        )


_CONTRACT = RunContract(
    goal=Goal(type="make_amends", success="the customer has heard from us"),
    authority=Authority(allowed_tools=AUTHORITY[ROOT_AGENT]),
    budgets=BUDGETS,
    termination=Termination(model_seconds=20, on_model_failure="escalate"),
)
RULES = Rules(
    version="1",
    case=Stamped,
    result=Result,
    tools=(READ_TARIFF, READ_PAGE, READ_PAYROLL),
    contracts=dict.fromkeys(("workflow", "agent", "team"), _CONTRACT),
    escalating=frozenset(),
    verify=_verify,
    effects=lambda result, seen: list(_effects(result, seen)),
    team=Team(
        AgentContract(
            name="lead",
            purpose="To decide.",
            supervises=True,
            delegable_tools=AUTHORITY[ROOT_AGENT],
            can_handoff_to=("pricer", "snoop"),
        ),
        [_PRICER.contract, _SNOOP.contract],
    ),
)


def _look_and_conclude(seen: Observed) -> Result:
    seen.read(READ_TARIFF())
    return _conclude(seen)


_WORKFLOW = Workflow(_look_and_conclude)
_MOVE = Function(name="move", description="What to do next.", parameters={"type": "object"})


def _agent(request: RequestPlan) -> Proposal:
    """Does whatever its model says."""
    seen, about = Observed(request.observations), f"{request.run_id} {request.step_id}"
    prompt = Prompt(slot=f"t{request.turn}", instructions="Go.", content=about, functions=(_MOVE,))
    try:
        move = seen.ask(prompt).calls[0].arguments["move"]
    except ToolFailed as failure:
        return Escalate(reason=str(failure))
    if move == "pry":
        return Read(calls=(READ_PAYROLL().request,))
    if move == "browse":
        return Read(calls=tuple(READ_PAGE(number=request.turn * 3 + n).request for n in range(3)))
    if move == "invent":
        invented = Evidence(ref="case://none@1", sha256="0" * 64)
        result = _conclude(seen).model_copy(update={"evidence": (invented,)})
        return Conclude(result=result.model_dump(mode="json"))
    return _WORKFLOW(request)


def _lead(work: Work) -> Result:
    work.delegate(_PRICER(Nothing(), "It is late."), _SNOOP(Nothing(), "It is late."))
    return _conclude(work)


def _price(work: Work) -> Answer:
    work.read(READ_TARIFF())
    return answer(Nothing())


def _snoop(work: Work) -> Proposal:
    """Reaches for its colleague's tool, and then reads until it is stopped."""
    turn = work.request.turn
    return Read(calls=((READ_PAGE(number=turn) if turn else READ_TARIFF()).request,))


PLANNERS: Planners = {
    "workflow": _WORKFLOW,
    "agent": _agent,
    "team": Roster({"lead": Member(_lead), "pricer": Member(_price), "snoop": Member(_snoop)}),
}


def tools(times_out: Callable[[], bool]) -> Tools:
    async def tariff(scope: Scope, _: ToolArguments) -> Reading[Stamped]:
        if times_out():
            raise TimeoutError
        record = await scope.get(TARIFF, TARIFF)
        assert record
        return Reading(Stamped.model_validate(record.body), [record.evidence])

    async def blank(scope: Scope, _: ToolArguments) -> Reading[Nothing]:
        return Reading(Nothing())

    return Tools(
        recognises=lambda paths: False,
        expects="nothing",
        wants=lambda path: False,
        import_desk=lambda files: Desk([]),
        tools=[Tool(READ_TARIFF, tariff), Tool(READ_PAGE, blank), Tool(READ_PAYROLL, blank)],
    )
