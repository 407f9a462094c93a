"""Critic: a reviewer holds a proposal to a rubric. What still stands goes to a person."""

from hall import READ_DIARY, READ_ROOM, READS, Booking, Check, booking_of, hall, ruling, show

from casewright_contracts.specialists import Specialist
from casewright_planning.teams import Critic, Member, Rubric, Task, answer


class Review(Rubric):
    room_is_large_enough: str | None
    day_is_free: str | None


PLANNER = Specialist.of("planner", "Propose a booking.", Booking, Booking)
REVIEWER = Specialist.of("reviewer", "Review a proposal.", Booking, Review, allowed_tools=READS)


def propose(work):
    """It can move the day and send guests away, but it cannot build a room."""
    booking, objections = work.given(Booking), " ".join(work.handoff.constraints)
    changes = {"day": "Saturday"} if "day_is_free" in objections else {}
    if "room_is_large_enough" in objections:
        changes["guests"] = (booking.guests + 1) // 2
    return answer(booking.model_copy(update=changes))


def review(work):
    booking = work.given(Booking)
    room, diary = READ_ROOM(room=booking.room), READ_DIARY(room=booking.room)
    work.together(room, diary)
    seats, taken = work.read(room).seats or 0, work.read(diary).taken
    verdict = Review(
        room_is_large_enough=f"It has {seats} seats." if booking.guests > seats else None,
        day_is_free=f"{booking.day} is taken." if booking.day in taken else None,
    )
    cited = (*work.evidence(room), *work.evidence(diary))
    return answer(verdict, evidence_refs=[each.ref for each in cited])


def conclude(work, found):
    offer = found[PLANNER]
    return ruling(found, Check(passed=True, why=f"{offer.guests} guests on {offer.day}."))


CLERK = Critic(
    author=Task(PLANNER, booking_of),
    critic=Task(REVIEWER, lambda work, found: found[PLANNER]),
    rounds=2,
    conclude=conclude,
)
DESK = hall(CLERK, [PLANNER, REVIEWER], {"planner": Member(propose), "reviewer": Member(review)})

if __name__ == "__main__":
    show(DESK)
