"""Hierarchy: the clerk asks the warden, who is a supervisor too and asks the two checkers."""

from hall import (
    CHECKERS,
    CHECKS,
    DIARY,
    READS,
    SEATS,
    Booking,
    Check,
    booking_of,
    hall,
    ruling,
    show,
    together,
)

from casewright_contracts.handoffs import Slice
from casewright_contracts.specialists import Specialist
from casewright_planning.teams import Supervisor, Task, answer

WARDEN = Specialist.of(
    "warden",
    "Can the room be had?",
    Booking,
    Check,
    supervises=True,
    can_handoff_to=["seats", "diary"],
    delegable_tools=READS,
    budget=Slice(tool_calls=24),  # Its two children each take a slice of 12 out of this.
)
OVERSEE = Supervisor(
    CHECKS, conclude=lambda work, found: answer(together(found[SEATS], found[DIARY]))
)
CLERK = Supervisor(
    [Task(WARDEN, booking_of)], conclude=lambda work, found: ruling(found, found[WARDEN])
)
DESK = hall(CLERK, [WARDEN, SEATS, DIARY], {**CHECKERS, "warden": OVERSEE}, reports=[WARDEN])

if __name__ == "__main__":
    show(DESK)
