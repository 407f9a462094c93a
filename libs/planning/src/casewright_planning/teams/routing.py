"""A model picks among assignments that code has prepared. It writes no word of any of them."""

from collections.abc import Sequence

from pydantic import Field, ValidationError

from casewright_contracts.handoffs import Assignment
from casewright_contracts.models import ModelAnswer, Prompt
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.observed import ToolFailed
from casewright_contracts.values import Frozen, digest
from casewright_planning.context import NoRoom, build_context
from casewright_planning.offers import Offer
from casewright_planning.teams.work import Work

CHOOSE_AGENTS = "choose_agents"


class _Choice(Frozen):
    agents: list[str] = Field(description="Those to ask now. Empty if none of them is needed.")


def choose_agents(
    work: Work, instructions: str, candidates: Sequence[Assignment]
) -> list[Assignment]:
    """Those that the agent's model picks, which may be none. It is asked once about each set.

    All of them if the agent has no model or no case in hand, no model answers, or
    the answer is unusable.
    """
    has_case = any(seen.call.tool == OPEN_CASE for seen in work.all)
    if not (candidates and work.seat.uses_model and has_case):
        return list(candidates)
    try:
        prompt = _prompt(work, instructions, candidates)
        if work.unanswered([prompt.call]) and not _can_pay(work):
            return list(candidates)
        names = _names_in(work.ask(prompt))
    except (NoRoom, ToolFailed):
        return list(candidates)
    if names is None or not names <= {each.to_agent for each in candidates}:
        return list(candidates)
    return [each for each in candidates if each.to_agent in names]


def _prompt(work: Work, instructions: str, candidates: Sequence[Assignment]) -> Prompt:
    offer = Offer.of(CHOOSE_AGENTS, "Choose the specialists that this case needs next.", _Choice)
    names = list(dict.fromkeys(each.to_agent for each in candidates))
    offer.schema["properties"]["agents"]["items"]["enum"] = names
    # A task may quote the case, so it is marked like the case.
    tasks = "\n".join(f"{each.to_agent}: {each.task}" for each in candidates)
    slot = f"agents-{digest([instructions, *(each.question for each in candidates)])[:24]}"
    notes = [("The specialists to choose from", tasks)]
    return build_context(work.request, slot, instructions, [offer.function], {}, notes).prompt


def _can_pay(work: Work) -> bool:
    """Asking past the budget would stop the agent. A granted call is already counted."""
    request = work.request
    return bool(request.grant) or request.usage.model_calls < request.contract.budgets.model_calls


def _names_in(answer: ModelAnswer) -> set[str] | None:
    if [call.tool for call in answer.calls] != [CHOOSE_AGENTS]:
        return None
    try:
        return set(_Choice.model_validate(answer.calls[0].arguments).agents)
    except ValidationError:
        return None
