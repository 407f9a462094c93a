"""Every call is counted before it is dispatched, so an unanswered one is still paid for."""

from decimal import Decimal

from casewright_contracts.messages import PlanAnswer
from casewright_contracts.models import Grant
from casewright_contracts.runs import Status
from casewright_orchestrator.core.turn import Stop, Turn

HOW_TO_RAISE = "`runs resume --budget NAME=TOTAL`, or `budgets` over HTTP."


def budget_spent(budget: str) -> Stop:
    detail = f"The budget {budget} is spent. The work is kept. Resume with more: {HOW_TO_RAISE}"
    return Stop(Status.ESCALATED, "budget_spent", detail, "loop")


def reserve_tool_call(turn: Turn) -> None:
    if turn.run.usage.tool_calls >= turn.run.contract.budgets.tool_calls:
        raise budget_spent("tool_calls")
    _add(turn, tool_calls=1)


def reserve_model_call(turn: Turn, step_id: str, grant: Grant) -> None:
    usage, budgets = turn.run.usage, turn.run.contract.budgets
    if usage.model_calls >= budgets.model_calls:
        raise budget_spent("model_calls")
    if usage.cost_usd + grant.cost_usd > budgets.cost_usd:
        raise budget_spent("cost_usd")
    _add(turn, model_calls=1, cost_usd=grant.cost_usd)
    turn.run.reserved = {**turn.run.reserved, step_id: grant}
    turn.record("model_reserved", step_id=step_id, model=grant.model, cost_usd=grant.cost_usd)


def settle(turn: Turn, answer: PlanAnswer) -> None:
    """Replace a reservation by what was spent, however late the answer. The inbox drops repeats."""
    if (spent := answer.spent) is None:
        return
    reserved = dict(turn.run.reserved)
    if grant := reserved.pop(answer.step_id, None):
        turn.run.reserved = reserved
        _add(turn, model_calls=-1, cost_usd=-grant.cost_usd)
    _add(
        turn,
        model_calls=spent.calls,
        cost_usd=spent.cost_usd,
        input_tokens=spent.input_tokens,
        output_tokens=spent.output_tokens,
    )
    turn.record("model_charged", step_id=answer.step_id, spent=spent)


def _add(turn: Turn, **amounts: int | Decimal) -> None:
    usage = turn.run.usage
    totals = {name: getattr(usage, name) + amount for name, amount in amounts.items()}
    if "cost_usd" in totals:
        totals["cost_usd"] = Decimal(f"{totals['cost_usd'].normalize():f}")
    turn.run.usage = usage.model_copy(update=totals)
