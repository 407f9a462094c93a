"""Blackboard: nobody calls the caterer. It joins in once two findings say yes."""

from hall import CHECKERS, CHECKS, DIARY, SEATS, Booking, Check, booking_of, hall, ruling, show

from casewright_contracts.specialists import Specialist
from casewright_planning.teams import Blackboard, Member, Task, answer

CATERER = Specialist.of("caterer", "Plan the tea.", Booking, Check)


def both_say_yes(work, found):
    return sum(e.entry_type == "finding" and e.stance == "yes" for e in work.entries) == 2


def cater(work):
    plan = f"Tea for {work.given(Booking).guests}."
    work.write(plan, entry_type="assumption")
    return answer(Check(passed=True, why=plan))


def conclude(work, found):
    return ruling(found, *filter(None, map(found.get, [SEATS, DIARY, CATERER])))


TEA = Task(CATERER, booking_of, when=both_say_yes, required=False)
CLERK = Blackboard([*CHECKS, TEA], conclude=conclude)
DESK = hall(CLERK, [SEATS, DIARY, CATERER], {**CHECKERS, "caterer": Member(cater)})

if __name__ == "__main__":
    show(DESK)
