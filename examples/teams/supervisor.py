"""Supervisor: both checks side by side, and a partial result if one has no answer."""

from hall import CHECKERS, CHECKS, DIARY, SEATS, Booking, hall, ruling, show

from casewright_contracts.runs import Decision, RecommendedAction, Result
from casewright_planning.teams import Supervisor


def undecided(work, found):
    return Result(
        decision=Decision(code="INSUFFICIENT_EVIDENCE", explanation=work.supervision.rationale),
        recommended_action=RecommendedAction(type="review"),
        evidence=found.evidence,
    )


CLERK = Supervisor(
    CHECKS,
    conclude=lambda work, found: ruling(found, found[SEATS], found[DIARY]),
    partial=undecided,
    high_risk=lambda work: work.case(Booking).guests > 40,
)
DESK = hall(CLERK, [SEATS, DIARY], CHECKERS)

if __name__ == "__main__":
    show(DESK)
