"""Every call is counted before it is dispatched, so an unanswered one is still paid for.

A child's call is counted against its own slice, each slice above it, and the run's one budget.
"""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from casewright_contracts.handoffs import Slice
from casewright_contracts.messages import ROOT_AGENT, PlanAnswer
from casewright_contracts.models import Grant
from casewright_contracts.runs import Status
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.turn import Stop, StopWholeRun, Turn

HOW_TO_RAISE = "`runs resume --budget NAME=TOTAL`, or `budgets` over HTTP."


def budget_spent(budget: str, how: str = "is spent") -> Stop:
    detail = f"The budget {budget} {how}. The work is kept. Resume with more: {HOW_TO_RAISE}"
    return StopWholeRun(Status.ESCALATED, "budget_spent", detail, "loop")


def out_of_time(turn: Turn) -> Stop | None:
    deadline = turn.run.deadline
    return budget_spent("wall_clock_seconds") if deadline and deadline <= turn.world.now else None


def tool_calls_left(run: RunState, agent: str) -> int:
    return max(0, min(int(_left(run, name, "tool_calls")) for name in run.lineage(agent)))


def left_to(run: RunState, agent: str) -> Slice:
    lineage = run.lineage(agent)
    return Slice(
        **{b: max(0, min(_left(run, name, b) for name in lineage)) for b in Slice.model_fields}
    )


def require(run: RunState, agent: str, budget: str, amount: int | Decimal) -> Stop | None:
    """A child that spends its slice ends alone. If the run's own budget is spent, or was why the
    slice was cut, the run stops and can be resumed with more."""
    for name in reversed(run.lineage(agent)):
        if amount > _left(run, name, budget):
            if name == ROOT_AGENT:
                return budget_spent(budget)
            if budget in run.work.agents[name].cut_short:
                return budget_spent(budget, f"leaves too little for {run.work.agents[name].name}")
            return Stop(Status.ESCALATED, "slice_spent", f"Its share of {budget} is spent.", "loop")
    return None


def reserve_tool_call(turn: Turn, agent: str) -> Stop | None:
    if stop := require(turn.run, agent, "tool_calls", 1):
        return stop
    _add(turn, agent, tool_calls=1)
    return None


def reserve_model_call(turn: Turn, agent: str, step_id: str, grant: Grant) -> Stop | None:
    run = turn.run
    for budget, amount in (("model_calls", Decimal(1)), ("cost_usd", grant.cost_usd)):
        if stop := require(run, agent, budget, amount):
            return stop
    _add(turn, agent, model_calls=1, cost_usd=grant.cost_usd)
    run.work.reserved = {**run.work.reserved, step_id: grant}
    turn.update_agent(agent, by="model")
    if agent != ROOT_AGENT:
        run.work.reserved_for = {**run.work.reserved_for, step_id: agent}
    turn.record("model_reserved", step_id=step_id, model=grant.model, cost_usd=grant.cost_usd)
    return None


def settle(turn: Turn, answer: object) -> bool:
    """Replace a reservation by what was spent, however late the answer. The inbox drops repeats."""
    if not isinstance(answer, PlanAnswer) or (spent := answer.spent) is None:
        return False
    agent = turn.run.work.reserved_for.get(answer.step_id, ROOT_AGENT)
    reserved = dict(turn.run.work.reserved)
    if grant := reserved.pop(answer.step_id, None):
        turn.run.work.reserved = reserved
        _add(turn, agent, model_calls=-1, cost_usd=-grant.cost_usd)
    _add(
        turn,
        agent,
        model_calls=spent.calls,
        cost_usd=spent.cost_usd,
        input_tokens=spent.input_tokens,
        output_tokens=spent.output_tokens,
    )
    turn.record("model_charged", step_id=answer.step_id, spent=spent)
    if spent.waited_seconds:
        excuse_wait(turn, turn.world.now - timedelta(seconds=spent.waited_seconds), turn.world.now)
    return True


def excuse_wait(turn: Turn, since: datetime, until: datetime) -> None:
    """Waiting for a provider's limit uses none of a run's calls, money or time.

    The clocks get the wait back once, however many agents share it. A run moves to the next model
    when it has waited ten times its `wall_clock_seconds`, or the provider has accepted no call for
    five minutes.
    """
    run = turn.run
    wait = until - max(since, run.work.waited_until or since)
    if run.work.clock_started is None or wait <= timedelta():
        return
    run.work.seconds_spent -= wait.total_seconds()
    run.work.seconds_waited += wait.total_seconds()
    run.work.waited_until = until
    for name, agent in run.work.agents.items():
        if agent.deadline:
            turn.update_agent(name, deadline=agent.deadline + wait)


def _left(run: RunState, agent: str, budget: str) -> Any:
    limit = getattr(run.work.agents[agent].contract.budgets, budget)
    return limit - getattr(run.usage_of(agent), budget)


def _add(turn: Turn, agent: str, **amounts: int | Decimal) -> None:
    for name in turn.run.lineage(agent):
        usage = turn.run.usage_of(name)
        totals = {budget: getattr(usage, budget) + amount for budget, amount in amounts.items()}
        if "cost_usd" in totals:
            totals["cost_usd"] = Decimal(f"{totals['cost_usd'].normalize():f}")
        if name == ROOT_AGENT:
            turn.run.usage = usage.model_copy(update=totals)
        else:
            turn.update_agent(name, usage=usage.model_copy(update=totals))
