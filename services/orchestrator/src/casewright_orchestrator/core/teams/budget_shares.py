"""Shares what a parent has left of its budget among the children that it starts together."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_DOWN, Decimal

from casewright_contracts.handoffs import Assignment, Slice
from casewright_contracts.teams import Team

_LEAST_COST = Decimal("0.000001")


def wanted(team: Team, assignment: Assignment, model: str | None) -> Slice:
    terms = team.named[assignment.to_agent]
    asked = assignment.budget or terms.budget
    least = Slice(**{name: min(most, getattr(asked, name)) for name, most in terms.budget})
    if model is None and not any(map(terms.may_start, team.specialists)):
        return Slice(tool_calls=least.tool_calls, model_calls=0, cost_usd=Decimal(0))
    return least


def shared(left: Slice, wishes: Sequence[Slice]) -> Iterator[Slice]:
    """Each child gets a slice of what its parent has left. Where there is too little for all that
    start together, each is cut in proportion, so the last is not starved."""
    for index, wish in enumerate(wishes):
        share = {}
        for name, amount in wish:
            have, total = getattr(left, name), sum(getattr(w, name) for w in wishes[index:])
            if total <= have:
                share[name] = amount
            elif isinstance(amount, Decimal):
                share[name] = (have * amount / total).quantize(_LEAST_COST, ROUND_DOWN)
            else:
                share[name] = -(-have * amount // total)
        left = Slice(**{name: amount - share[name] for name, amount in left})
        yield Slice(**share)
