"""Handoff: reception looks in the diary, and hands to the warden if the day is free."""

from hall import Booking, Check, booking_of, check_diary, check_seats, hall, ruling, show

from casewright_contracts.specialists import Specialist
from casewright_planning.teams import Member, Relay, Task

RECEPTION = Specialist.of(
    "reception",
    "Decline a booking for a day that is taken.",
    Booking,
    Check,
    allowed_tools=["read_diary"],
    can_handoff_to=["warden"],
)
WARDEN = Specialist.of(
    "warden", "Does this party fit?", Booking, Check, allowed_tools=["read_room"]
)


def receive(work):
    said = check_diary(work)
    return said.model_copy(update={"hand_to": ("warden",)}) if said.output["passed"] else said


def conclude(work, found):
    return ruling(found, *filter(None, [found.get(RECEPTION), found.get(WARDEN)]))


CLERK = Relay([Task(RECEPTION, booking_of), Task(WARDEN, booking_of)], conclude=conclude)
PLANNERS = {"reception": Member(receive), "warden": Member(check_seats)}
DESK = hall(CLERK, [RECEPTION, WARDEN], PLANNERS)

if __name__ == "__main__":
    show(DESK)
