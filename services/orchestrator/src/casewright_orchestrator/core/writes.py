"""A write in mid-run is an effect like any other, whose outcome the planner is told.

The run pauses for it, gives up its place, and its clock stops. Writes are handled one at a time, in
the model's order. For approval rules, a write has the risk `medium` and its tool's name as its
type. No standing approval covers it. The reviewer sees its arguments with the defaults that are not
`None`, and is told if the same call was asked for before.

- `delivered`: the tool has returned, and the agent gets its answer.
- `rejected`, `expired`: a reviewer said no, or nobody decided in time. The case needs a person,
  unless a later call of that tool goes through.
- `failed`: the tool raised `ModelRetry` or `ToolFailed`. The case fares as for `rejected`.
- `unknown`: the tool raised anything else, timed out or took over ten minutes, an MCP tool reported
  an error, or the gateway died. The run ends as `effect_unknown`, and the same call is declined for
  this case until a person settles it.
- `declined`: the run is a `draft` or a trial, or its rollout only reads, and then the case needs a
  person. Or the case is closed, is ruled "do not contact", or has changed since this same call was
  carried out.
- `stale`: the case has changed meanwhile, and the agent starts again from the new prompt.
"""

from collections.abc import Iterator, Sequence

from casewright_contracts.effects import TOOL, Effect, EffectStatus
from casewright_contracts.messages import ROOT_AGENT, EffectFinished
from casewright_contracts.observations import Evidence, Fault, Observation, ToolCall
from casewright_contracts.runs import Status
from casewright_contracts.values import Json
from casewright_orchestrator.core import (
    duplicate_effects,
    effects,
    events,
    gate,
    rollout_policy,
    spending,
    tool_results,
)
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.state_parts import EffectState
from casewright_orchestrator.core.turn import Stop, Turn

_TO_THE_PLANNER: dict[EffectStatus, str] = {
    "rejected": "A reviewer rejected this call, so it was not carried out.",
    "expired": "Nobody decided on this call in time, so it was not carried out.",
    "stale": "The case has changed, so this call was not carried out.",
    "failed": "This call was approved, but failed.",
    "unknown": "This call may or may not have taken effect. Do not repeat it: a person will check.",
}
_TO_THE_REVIEWER: dict[EffectStatus, str] = {
    "pending": "already waits for approval",
    "approved": "is already approved",
    "delivered": "has already been carried out",
    "unknown": "may already have been carried out",
    "failed": "has failed before, and may have done part of its work",
}


def begin(turn: Turn, call: ToolCall, bounds: gate.Bounds) -> Stop | None:
    explain = bounds.rules.explain_write
    assert explain
    if stop := spending.reserve_tool_call(turn, ROOT_AGENT):
        return stop
    effect = Effect(type=call.tool, channel=TOOL, arguments=call.arguments, risk="medium")
    earlier = _call_not_to_repeat(turn, effect, bounds.record.case_evidence)
    if why := _why_not(turn, effect, earlier):
        turn.record("write_declined", type=call.tool, detail=why)
        answer(turn, call, Fault(code="declined", message=f"The call was declined. {why}"))
        return tool_results.plan_again(turn, ROOT_AGENT)
    try:
        grounds = explain(call, bounds.record)
    except Exception as error:
        return turn.pack_failed(error)
    explanation = " ".join([*_warnings(turn, effect), grounds.decision.explanation])
    decision = grounds.decision.model_copy(update={"explanation": explanation})
    grounds = grounds.model_copy(update={"decision": decision})
    effects.put_write_forward(turn, effect, call.slot, grounds, bounds.record)
    turn.enter(Phase.PAUSED, Status.WAITING_APPROVAL, "awaiting_approval")
    return None


def _call_not_to_repeat(turn: Turn, effect: Effect, case: Sequence[Evidence]) -> EffectState | None:
    """The same call, if it is in doubt, or if the planner has begun again and cannot know of it.

    Whoever starts a run by hand may want a call again, so then it is the reviewer who decides.
    """
    run, same = turn.run, duplicate_effects.identity(effect)
    for other in (run, *turn.world.runs_of_case):
        for each in (each for each in other.effects if each.identity == same):
            is_own = other is run
            forgotten = (
                not set(case) <= set(each.action.open().evidence)
                if is_own
                else run.origin.automatic
            )
            if each.status == "unknown" or (forgotten and each.status in ("approved", "delivered")):
                if not is_own:
                    said = each.view().model_dump(exclude={"detail", "replaces"})
                    turn.record("not_repeated", run_id=other.run_id, **said)
                return each
    return None


def _why_not(turn: Turn, effect: Effect, earlier: EffectState | None) -> str | None:
    run = turn.run
    if earlier:
        return f"The same call {_TO_THE_REVIEWER[earlier.status]}, so it is not made again."
    if run.opening.closed:
        return "The case is closed."
    if run.opening.no_contact:
        return "A ruling says not to contact this customer, and any write might."
    drafting = run.request.trial or run.request.notification_action != "send_after_approval"
    why = "This run is only a draft, so nothing is changed." if drafting else None
    why = why or rollout_policy.withholding(turn)
    run.ending.declined |= why is not None
    return why


def _warnings(turn: Turn, effect: Effect) -> Iterator[str]:
    """To want the same twice can be right, so it is the reviewer who decides."""
    same = duplicate_effects.identity(effect)
    alike = (
        each
        for run in (turn.run, *turn.world.runs_of_case)
        for each in run.effects
        if each.identity == same and each.status in _TO_THE_REVIEWER
    )
    for status, approval_id in {each.status: each.approval_id for each in alike}.items():
        yield f"The same call {_TO_THE_REVIEWER[status]} ({approval_id})."


def follow(turn: Turn, event: events.RunEvent) -> None:
    """After an event that may have changed a write: the run's status follows from it."""
    run = turn.run
    if run.phase is Phase.PAUSED:
        write = run.effects[-1]
        if write.status == "approved":
            turn.enter(Phase.PAUSED, Status.RUNNING)
        elif write.status != "pending":
            _go_on(turn, write, event.output if isinstance(event, EffectFinished) else None)
    elif run.writes_in_mid_run and run.stop_reason == "effect_unknown" and not _in_doubt(turn):
        end(turn)


def _go_on(turn: Turn, write: EffectState, output: Json | None) -> None:
    if by := turn.run.ending.cancelled_by:
        too_late = f" It came too late for {write.type}." if write.status != "stale" else ""
        turn.enter(Phase.STOPPED, Status.CANCELLED, "cancelled", f"Cancelled by {by}.{too_late}")
        return
    call = ToolCall(tool=write.type, arguments=write.action.open().arguments, slot=write.slot)
    if output is not None or write.status == "delivered":
        answer(turn, call, output or {})
    else:
        words = f"{_TO_THE_PLANNER[write.status]} {write.detail or ''}".strip()
        answer(turn, call, Fault(code=write.status, message=words))
    # It opens its case again, so a change that came meanwhile is seen.
    turn.enter(Phase.QUEUED, Status.RUNNING)


def answer(turn: Turn, call: ToolCall, said: Json | Fault) -> None:
    output, error = (None, said) if isinstance(said, Fault) else (said, None)
    observation = Observation(call=call, observed_at=turn.world.now, output=output, error=error)
    step_id = f"w{turn.run.work.agents[ROOT_AGENT].turn}"
    turn.update_agent(ROOT_AGENT, plans_without_progress=0)
    tool_results.keep(turn, ROOT_AGENT, step_id, observation, blames_tool=False)


def end(turn: Turn) -> None:
    """The planner has heard of each outcome. Only one that nobody knows overrules its word."""
    if unknown := _in_doubt(turn):
        detail = (
            f"{unknown} may or may not have taken effect. Find out, then resume with the outcome."
        )
        turn.enter(Phase.STOPPED, Status.ESCALATED, "effect_unknown", detail)
    else:
        turn.enter(Phase.STOPPED, turn.run.ending.concluded_as or Status.SUCCEEDED, "concluded")


def _in_doubt(turn: Turn) -> str:
    return ", ".join(each.type for each in turn.run.effects if each.status == "unknown")
