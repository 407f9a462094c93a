"""A person's own letter is a run with no planner. From there it goes the way of any letter."""

from casewright_contracts.runs import OWN_LETTER, Decision, RecommendedAction, Result, Status
from casewright_orchestrator.core import effects, repeats
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.teams.record import Record
from casewright_orchestrator.core.turn import Stop, Turn


def put_forward(turn: Turn) -> None:
    """Once the case is open."""
    run, seen, address = turn.run, Record(turn.run), turn.rules.letter
    assert run.letter
    if address is None:
        detail = f"The {run.pack} pack takes no letters. Write from your own mail program."
        raise Stop(Status.INVALID_INPUT, "letters_not_available", detail)
    if run.no_contact:
        detail = "A ruling says not to contact this customer. Undo it first."
        raise Stop(Status.INVALID_INPUT, "contact_forbidden", detail)
    run.result = Result(
        decision=Decision(code=OWN_LETTER, explanation=f"{run.requested_by} wrote this letter."),
        recommended_action=RecommendedAction(
            type="send_letter", execution_policy="human_approval_required"
        ),
        draft_notification=run.letter,
        evidence=seen.case_evidence,
    )
    run.concluded_as = Status.SUCCEEDED
    with turn.our_code():
        letter = address(run.letter, seen)
    effects.put_forward(turn, [letter], run.result, seen)
    if not run.effects:
        turn.enter(Phase.STOPPED, Status.SUCCEEDED, "already_queued", repeats.in_words(run.repeats))
