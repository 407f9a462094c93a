"""What both kinds of replay share: the installed code, a run's start, and a planner's turn."""

import asyncio
import inspect
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from casewright_contracts.effects import FollowingEffect
from casewright_contracts.messages import RequestPlan, StepMessage
from casewright_contracts.models import Prompt
from casewright_contracts.observations import Fault, Observation
from casewright_contracts.observed import NotAsked
from casewright_contracts.own_actions import AskedAction
from casewright_contracts.planners import OwnAgent, Planners
from casewright_contracts.proposals import Proposal
from casewright_contracts.rules import Rules
from casewright_contracts.runs import Draft, InvestigationRequest
from casewright_contracts.values import clean
from casewright_orchestrator.core.decide import new_run
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.replay.histories import History
from casewright_runtime.logs import explain

_PROPOSAL: TypeAdapter[Proposal] = TypeAdapter(Proposal)
_NO_TRACE = f"00-{'0' * 32}-{'0' * 16}-00"


class CannotTell(Exception):
    """The ledger does not hold what is needed. The message says what that is."""


@dataclass(frozen=True)
class InstalledPacks:
    """The installed packs."""

    rules: Mapping[str, Rules[Any]]
    planners: Mapping[str, Planners]

    def plan(
        self, request: RequestPlan, answers: Sequence[Observation]
    ) -> Proposal | Prompt | Fault:
        """What the planner makes of a request, once a model has given these answers."""
        planner = self.planners.get(request.pack, {}).get(request.mode)
        if planner is None:
            raise CannotTell(f"The {request.pack} pack has no {request.mode} planner now.")
        if inspect.iscoroutinefunction(planner):
            raise CannotTell("Its planner is an `async def`, which may call out, so it is not run.")
        heard = {each.output.get("model") for each in answers if each.output}
        known = {
            "observations": (*request.observations, *answers),
            "model_failures": tuple(f for f in request.model_failures if f.model not in heard),
        }
        try:
            proposal: Any = planner(request.model_copy(update=known))
            if isinstance(planner, OwnAgent):
                # In a thread, since the caller may have an event loop running.
                with ThreadPoolExecutor(1) as thread:
                    proposal = thread.submit(asyncio.run, proposal).result()
            return _PROPOSAL.validate_json(
                _PROPOSAL.dump_json(_PROPOSAL.validate_python(clean(proposal.model_dump())))
            )
        except NotAsked as wanted:
            return wanted.prompt
        except Exception as error:
            return Fault(code="planner_error", message=f"Planning failed: {explain(error)}")


def first_state(history: History, code: InstalledPacks) -> RunState:
    if history.broken:
        raise CannotTell(f"Its ledger does not verify: {history.broken}.")
    if history.obstacle:
        raise CannotTell(history.obstacle)
    if history.pack and history.pack not in code.rules:
        raise CannotTell(f"The pack '{history.pack}' is not installed.")
    first = history.entries[0]
    request = InvestigationRequest.model_validate(first.payload["request"])
    run = new_run(history.run_id, request, first.payload["by"], _NO_TRACE, first.at, history.roles)
    run.origin.automatic = first.payload.get("automatic")
    if refusal := first.payload.get("case_refusal"):
        run.origin.case_refusal = Fault.model_validate(refusal)
    if letter := first.payload.get("letter"):
        run.origin.letter = Draft.model_validate(letter)
    if action := first.payload.get("action"):
        run.origin.action = AskedAction.model_validate(action)
    if follows := first.payload.get("follows"):
        run.origin.follows = FollowingEffect.model_validate(follows)
    run.origin.reminder, run.origin.unanswered = history.reminder, history.unanswered
    return run


def ids_of(command: StepMessage) -> dict[str, Any]:
    """Those that its answer repeats."""
    return {name: getattr(command, name) for name in StepMessage.model_fields}
