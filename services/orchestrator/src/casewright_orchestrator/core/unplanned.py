"""Runs with no planner: a person's own letter or action, and what follows a delivered effect.

From there each goes the way of any effect.
"""

from collections.abc import Sequence

from pydantic import ValidationError

from casewright_contracts.effects import MAIL, Effect, FollowingEffect
from casewright_contracts.errors import describe
from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.observations import Evidence, ToolCall
from casewright_contracts.observed import NotObserved, ToolFailed
from casewright_contracts.own_actions import AskedAction
from casewright_contracts.rules import CannotAct
from casewright_contracts.runs import (
    FOLLOWS_EFFECT,
    OWN_ACTION,
    OWN_LETTER,
    Decision,
    Draft,
    RecommendedAction,
    Result,
    Status,
)
from casewright_orchestrator.core import duplicate_effects, edits, effects, steps
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.teams.combined_reads import CombinedReads
from casewright_orchestrator.core.turn import Stop, Turn

_NO_CONTACT = "A ruling says not to contact this customer."


def go_on(turn: Turn) -> Stop | None:
    """Once the case is open, and whenever an action's reads have been answered."""
    run = turn.run
    if run.origin.letter:
        return _letter(turn, run.origin.letter)
    if run.origin.action:
        return _action(turn, run.origin.action)
    return _following(turn, run.origin.follows) if run.origin.follows else None


def _letter(turn: Turn, letter: Draft) -> Stop | None:
    run, address = turn.run, turn.rules.letter
    if address is None:
        detail = f"The {run.pack} pack takes no letters. Write from your own mail program."
        return Stop(Status.INVALID_INPUT, "letters_not_available", detail)
    if run.opening.no_contact:
        return Stop(Status.INVALID_INPUT, "contact_forbidden", f"{_NO_CONTACT} Undo it first.")
    try:
        untrue = next(iter(turn.rules.check_claims(letter, edits.known_effects(turn))), None)
    except Exception as error:
        return turn.pack_failed(error)
    if untrue:
        return Stop(Status.INVALID_INPUT, "letter_refused", untrue)
    decision = Decision(
        code=OWN_LETTER, explanation=f"{run.origin.requested_by} wrote this letter."
    )
    _conclude(turn, decision, "send_letter", letter)
    try:
        mail = address(letter, CombinedReads(run))
    except Exception as error:
        return turn.pack_failed(error)
    _put_forward(turn, [mail])
    return None


def _action(turn: Turn, asked: AskedAction) -> Stop | None:
    offered = {each.name: each for each in turn.rules.actions}
    if (action := offered.get(asked.action)) is None:
        detail = f"This case has no such action. It has: {', '.join(offered) or 'none'}."
        return Stop(Status.INVALID_INPUT, "unknown_action", detail)
    try:
        fields = action.fields.model_validate(asked.fields)
    except ValidationError as error:
        return Stop(Status.INVALID_INPUT, "invalid_fields", describe(error))
    try:
        plan = action.plan(fields, CombinedReads(turn.run))
    except NotObserved as wanted:
        return _read(turn, wanted.calls)
    except ToolFailed as failure:
        return Stop(Status.ESCALATED, "cannot_act", f"{failure} Nothing was put forward.", "tool")
    except CannotAct as refusal:
        return Stop(Status.INVALID_INPUT, "action_refused", str(refusal))
    except Exception as error:
        return turn.pack_failed(error)
    if turn.run.opening.no_contact and any(each.channel == MAIL for each in plan.effects):
        return Stop(Status.INVALID_INPUT, "contact_forbidden", f"{_NO_CONTACT} Undo it first.")
    decision = Decision(code=OWN_ACTION, explanation=plan.explanation)
    _conclude(turn, decision, action.name, None, plan.evidence)
    _put_forward(turn, plan.effects)
    return None


def _read(turn: Turn, calls: Sequence[ToolCall]) -> Stop | None:
    allowed = set(turn.run.contract.authority.allowed_tools) - set(turn.revoked("tool"))
    if denied := next((call.tool for call in calls if call.tool not in allowed), None):
        detail = f"This action needs {denied}, which is revoked or not in the desk's contract."
        return Stop(Status.PERMISSION_DENIED, "tool_denied", detail, "boundary")
    for call in calls:
        if stop := steps.begin_read(turn, ROOT_AGENT, call):
            return stop
    return None


def _following(turn: Turn, follows: FollowingEffect) -> Stop | None:
    effect, draft = follows.effect, None
    if effect.channel == MAIL:
        if turn.run.opening.no_contact:
            return Stop(Status.SUCCEEDED, "do_not_contact", f"{_NO_CONTACT} Nothing was sent.")
        try:
            draft = Draft(subject=effect.arguments["subject"], body=effect.arguments["body"])
        except Exception as error:
            return turn.pack_failed(error)
    earlier = follows.after_type.replace("_", " ")
    why = f"It is put forward because the action “{earlier}” has been carried out."
    _conclude(turn, Decision(code=FOLLOWS_EFFECT, explanation=why), effect.type, draft)
    _put_forward(turn, [effect])
    return None


def _conclude(
    turn: Turn, decision: Decision, kind: str, draft: Draft | None, cited: Sequence[Evidence] = ()
) -> None:
    turn.run.result = Result(
        decision=decision,
        recommended_action=RecommendedAction(type=kind, execution_policy="human_approval_required"),
        draft_notification=draft,
        evidence=(*CombinedReads(turn.run).case_evidence, *cited),
    )
    turn.run.ending.concluded_as = Status.SUCCEEDED


def _put_forward(turn: Turn, wanted: Sequence[Effect]) -> None:
    run = turn.run
    assert run.result
    effects.put_forward(turn, wanted, run.result, CombinedReads(run))
    if not run.effects:
        turn.enter(
            Phase.STOPPED,
            Status.SUCCEEDED,
            "already_queued",
            duplicate_effects.in_words(run.ending.repeats),
        )
