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
from casewright_contracts.own_actions import ActionPlan, AskedAction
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
from casewright_orchestrator.core import edits, effects, repeats, steps
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.teams.record import Record
from casewright_orchestrator.core.turn import Stop, Turn

_NO_CONTACT = "A ruling says not to contact this customer."


def go_on(turn: Turn) -> None:
    """Once the case is open, and whenever an action's reads have been answered."""
    run = turn.run
    if run.letter:
        _letter(turn, run.letter)
    elif run.action:
        _action(turn, run.action)
    elif run.follows:
        _following(turn, run.follows)


def _letter(turn: Turn, letter: Draft) -> None:
    run, address = turn.run, turn.rules.letter
    if address is None:
        detail = f"The {run.pack} pack takes no letters. Write from your own mail program."
        raise Stop(Status.INVALID_INPUT, "letters_not_available", detail)
    if run.no_contact:
        raise Stop(Status.INVALID_INPUT, "contact_forbidden", f"{_NO_CONTACT} Undo it first.")
    with turn.our_code():
        untrue = next(iter(turn.rules.check_claims(letter, edits.known_effects(turn))), None)
    if untrue:
        raise Stop(Status.INVALID_INPUT, "letter_refused", untrue)
    decision = Decision(code=OWN_LETTER, explanation=f"{run.requested_by} wrote this letter.")
    _conclude(turn, decision, "send_letter", letter)
    with turn.our_code():
        mail = address(letter, Record(run))
    _put_forward(turn, [mail])


def _action(turn: Turn, asked: AskedAction) -> None:
    offered = {each.name: each for each in turn.rules.actions}
    if (action := offered.get(asked.action)) is None:
        detail = f"This case has no such action. It has: {', '.join(offered) or 'none'}."
        raise Stop(Status.INVALID_INPUT, "unknown_action", detail)
    try:
        fields = action.fields.model_validate(asked.fields)
    except ValidationError as error:
        raise Stop(Status.INVALID_INPUT, "invalid_fields", describe(error)) from None
    plan: ActionPlan | NotObserved | ToolFailed | CannotAct
    with turn.our_code():
        try:
            plan = action.plan(fields, Record(turn.run))
        except (NotObserved, ToolFailed, CannotAct) as error:
            plan = error
    if isinstance(plan, NotObserved):
        _read(turn, plan.calls)
    elif isinstance(plan, ToolFailed):
        raise Stop(Status.ESCALATED, "cannot_act", f"{plan} Nothing was put forward.", "tool")
    elif isinstance(plan, CannotAct):
        raise Stop(Status.INVALID_INPUT, "action_refused", str(plan))
    else:
        decision = Decision(code=OWN_ACTION, explanation=plan.explanation)
        if turn.run.no_contact and any(each.channel == MAIL for each in plan.effects):
            raise Stop(Status.INVALID_INPUT, "contact_forbidden", f"{_NO_CONTACT} Undo it first.")
        _conclude(turn, decision, action.name, None, plan.evidence)
        _put_forward(turn, plan.effects)


def _read(turn: Turn, calls: Sequence[ToolCall]) -> None:
    allowed = set(turn.run.contract.authority.allowed_tools) - set(turn.revoked("tool"))
    if denied := next((call.tool for call in calls if call.tool not in allowed), None):
        detail = f"This action needs {denied}, which is revoked or not in the desk's contract."
        raise Stop(Status.PERMISSION_DENIED, "tool_denied", detail, "boundary")
    for call in calls:
        steps.begin_read(turn, ROOT_AGENT, call)


def _following(turn: Turn, follows: FollowingEffect) -> None:
    effect, draft = follows.effect, None
    if effect.channel == MAIL:
        if turn.run.no_contact:
            raise Stop(Status.SUCCEEDED, "do_not_contact", f"{_NO_CONTACT} Nothing was sent.")
        with turn.our_code():
            draft = Draft(subject=effect.arguments["subject"], body=effect.arguments["body"])
    why = f"This follows {follows.after_type} ({follows.after_approval_id}), which was delivered."
    _conclude(turn, Decision(code=FOLLOWS_EFFECT, explanation=why), effect.type, draft)
    _put_forward(turn, [effect])


def _conclude(
    turn: Turn, decision: Decision, kind: str, draft: Draft | None, cited: Sequence[Evidence] = ()
) -> None:
    turn.run.result = Result(
        decision=decision,
        recommended_action=RecommendedAction(type=kind, execution_policy="human_approval_required"),
        draft_notification=draft,
        evidence=(*Record(turn.run).case_evidence, *cited),
    )
    turn.run.concluded_as = Status.SUCCEEDED


def _put_forward(turn: Turn, wanted: Sequence[Effect]) -> None:
    run = turn.run
    assert run.result
    effects.put_forward(turn, wanted, run.result, Record(run))
    if not run.effects:
        turn.enter(Phase.STOPPED, Status.SUCCEEDED, "already_queued", repeats.in_words(run.repeats))
