"""The made-up pack that the examples share: a village hall takes bookings for its rooms."""

from casewright_contracts.contract import Authority, Goal, team_contract
from casewright_contracts.rules import Rules
from casewright_contracts.runs import Decision, RecommendedAction, Result
from casewright_contracts.specialists import Specialist
from casewright_contracts.teams import AgentContract, Team
from casewright_contracts.tools import (
    CASE,
    Desk,
    NewRecord,
    Reading,
    Tool,
    ToolArguments,
    Tools,
    ToolSpec,
)
from casewright_contracts.values import Frozen
from casewright_planning.teams import Member, Roster, Task, answer
from casewright_testing import Rehearsal


class Booking(Frozen):
    room: str
    day: str
    guests: int


class WhichRoom(ToolArguments):
    room: str


class Room(Frozen):
    seats: int | None = None


class Diary(Frozen):
    taken: tuple[str, ...] = ()


class Check(Frozen):
    passed: bool
    why: str


RECORDS = [
    NewRecord(kind=CASE, id="B-1", body={"room": "loft", "day": "Monday", "guests": 12}),
    NewRecord(kind=CASE, id="B-2", body={"room": "loft", "day": "Friday", "guests": 45}),
    NewRecord(kind=CASE, id="B-3", body={"room": "cellar", "day": "Monday", "guests": 5}),
    NewRecord(kind="room", id="loft", body={"seats": 30}),
    NewRecord(kind="diary", id="loft", body={"taken": ["Friday"]}),
]
READ_ROOM = ToolSpec("read_room", "A room's seats.", WhichRoom, Room)
READ_DIARY = ToolSpec("read_diary", "The days on which a room is taken.", WhichRoom, Diary)
READS = (READ_ROOM.name, READ_DIARY.name)


def tool(spec, kind):
    async def read(scope, which):
        record = await scope.get(kind, which.room)
        if record is None:
            return Reading(spec.output())
        return Reading(spec.output(**record.body), [record.evidence])

    return Tool(spec, read)


TOOLS = Tools(
    recognises=lambda paths: True,
    expects="nothing",
    wants=lambda path: False,
    import_desk=lambda files: Desk(RECORDS),
    tools=[tool(READ_ROOM, "room"), tool(READ_DIARY, "diary")],
)

SEATS = Specialist.of("seats", "Do the guests fit?", Booking, Check, allowed_tools=["read_room"])
DIARY = Specialist.of("diary", "Is the room free?", Booking, Check, allowed_tools=["read_diary"])


def check_seats(work):
    booking = work.given(Booking)
    lookup = READ_ROOM(room=booking.room)
    if (seats := work.read(lookup).seats) is None:
        missing = f"The hall has no room '{booking.room}'."
        return answer(None, status="insufficient", missing_information=[missing])
    why = f"{booking.guests} guests for {seats} seats."
    return checked(work, lookup, Check(passed=booking.guests <= seats, why=why))


def check_diary(work):
    booking = work.given(Booking)
    lookup = READ_DIARY(room=booking.room)
    free = booking.day not in work.read(lookup).taken
    why = f"{booking.day} is {'free' if free else 'taken'}."
    return checked(work, lookup, Check(passed=free, why=why))


def checked(work, lookup, check):
    refs = [each.ref for each in work.evidence(lookup)]
    kind, stance = "finding" if refs else "assumption", "yes" if check.passed else "no"
    work.write(
        check.why, entry_type=kind, evidence_refs=refs, subject=work.seat.name, stance=stance
    )
    return answer(check, evidence_refs=refs)


def booking_of(work, found):
    """The top of the team has the case. Below it, an agent has what it was given."""
    return work.given(Booking) if work.seat.handoff else work.case(Booking)


CHECKERS = {"seats": Member(check_seats), "diary": Member(check_diary)}
CHECKS = [Task(SEATS, booking_of), Task(DIARY, booking_of)]


def together(*checks):
    return Check(passed=all(c.passed for c in checks), why=" ".join(c.why for c in checks))


def ruling(found, *checks):
    check = together(*checks)
    return Result(
        decision=Decision(code="BOOK" if check.passed else "DECLINE", explanation=check.why),
        recommended_action=RecommendedAction(type="reply"),
        evidence=found.evidence,
    )


def hall(lead, specialists, planners, reports=None):
    """The pack with this team. `reports` are those whom the clerk hands to; by default, all."""
    clerk = AgentContract(
        name="clerk",
        purpose="Answer a booking.",
        supervises=True,
        delegable_tools=READS,
        clearance=[label for each in specialists for label in each.contract.clearance],
        can_handoff_to=[each.name for each in reports or specialists],
    )
    goal = Goal(type="answer_booking", success="the booking is accepted or declined")
    rules = Rules(
        version="1",
        case=Booking,
        result=Result,
        tools=[READ_ROOM, READ_DIARY],
        contracts={"team": team_contract(goal, Authority(allowed_tools=READS))},
        escalating=frozenset(),
        verify=lambda result, seen: (),
        effects=lambda result, seen: (),
        team=Team(clerk, [each.contract for each in specialists]),
    )
    return Rehearsal((rules, {"team": Roster({"clerk": lead, **planners})}, TOOLS), {})


def show(desk):
    for case_id in desk.case_ids:
        run = desk.investigate(case_id, mode="team").run
        decision = run.result and run.result.decision
        said = f"{decision.code}. {decision.explanation}" if decision else run.stop_detail
        print(f"{case_id} {run.status}: {' '.join(said.split())}")
        show_agents(run.agents, None, "  ")


def show_agents(agents, parent, indent):
    for agent in agents:
        if agent.parent == parent:
            print(f"{indent}{agent.name} ({agent.by}): {agent.status}")
            show_agents(agents, agent.id, indent + "  ")
