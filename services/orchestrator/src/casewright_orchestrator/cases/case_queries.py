"""How cases stand: one, a list of them, or their counts. Also their deadlines and handlers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, cast, get_args

from casewright_contracts.contract import Mode
from casewright_contracts.follow_ups import (
    DeadlineHistory,
    NewDeadline,
    OpenItem,
    Standing,
    State,
)
from casewright_contracts.reasons import IN_WORDS
from casewright_contracts.rules import Rules
from casewright_contracts.run_counts import CaseTally, StateCount, TeamCount, TeamTally
from casewright_contracts.schedules import Period, Schedule, end_of
from casewright_orchestrator.cases.case_rows import CaseRow, searchable
from casewright_orchestrator.core import progress
from casewright_orchestrator.core.reminders import schedule_of
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.storage.store import read_state
from casewright_runtime.clock import now
from casewright_runtime.connections import Row
from casewright_runtime.database import Database

_DEADLINE = "coalesce(own_deadline, due, usual_deadline)"
_OVERDUE = f"coalesce({_DEADLINE} < :now AND state NOT IN ('complete', 'closed'), false)"
_RECEIVED = "coalesce(received_at, opened_at)"
_URGENT_FIRST = f"can_wait, {_RECEIVED}, position"
_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)

_STANDINGS = f"""
    SELECT c.tenant_id, c.case_id, c.run_id, position, chase, progress, c.wake_at, state_since,
        pack, name, assignee, deadline_set_by, deadline_set_at, deadline, overdue, latest.*,
        triage, can_wait, {_RECEIVED} AS received_at,
        (SELECT state FROM runs WHERE run_id = c.run_id) AS state
    FROM (
        SELECT *, {_DEADLINE} AS deadline, {_OVERDUE} AS overdue FROM cases
        WHERE {{where}} ORDER BY {{order}} LIMIT :limit) c
    LEFT JOIN LATERAL (
        SELECT run_id AS latest_run_id, status FROM runs
        WHERE (tenant_id, case_id) = (c.tenant_id, c.case_id) AND trial IS NULL
        ORDER BY run_id DESC LIMIT 1) latest ON true
    ORDER BY {{order}}
"""
_CONDITIONS = {
    "tenant_id": "tenant_id = :tenant_id",
    "case_ids": "case_id = ANY(:case_ids)",
    "state": "state = :state",
    "investigated": "(run_id IS NOT NULL OR state NOT IN ('new', 'closed')) = :investigated",
    "overdue": f"{_OVERDUE} = :overdue",
    "assignee": "coalesce(assignee, '') = :assignee",
    "words": "words LIKE ALL(:words)",
    "team": "team = :team",
}
_OF_CASE = "(tenant_id, case_id) = (:tenant_id, :case_id)"
_SET_DEADLINE = f"""
    UPDATE cases SET (own_deadline, deadline_set_by, deadline_set_at) = (:deadline, :by, :now),
        deadline_changes = deadline_changes || jsonb_build_object(
            'at', CAST(:now AS timestamptz), 'by', CAST(:by AS text),
            'deadline', CAST(:deadline AS timestamptz), 'before', {_DEADLINE})
    WHERE {_OF_CASE}
"""
_DEADLINE_HISTORY = f"""
    SELECT CAST(json_build_object('deadline', {_DEADLINE}, 'changes', deadline_changes) AS text)
    FROM cases WHERE {_OF_CASE}
"""

_COUNTS = f"""
    SELECT state, reason, count(*) AS cases, count(*) FILTER (WHERE {_OVERDUE}) AS overdue,
        width_bucket(
            CAST(:now AS timestamptz) - state_since, ARRAY[interval '1 day', '3 days', '7 days']
        ) AS age
    FROM cases WHERE tenant_id = :tenant_id GROUP BY state, reason, age
"""
_TEAMS = f"""
    SELECT team, count(*) AS cases, count(*) FILTER (WHERE NOT can_wait) AS urgent,
        min({_RECEIVED}) AS oldest
    FROM cases WHERE tenant_id = :tenant_id AND state = 'needs_person'
    GROUP BY team ORDER BY team = '', team
"""
_COMPLETED = """
    SELECT count(*), percentile_cont(0.5) WITHIN GROUP (
        ORDER BY CAST(extract(epoch FROM state_since - opened_at) AS float))
    FROM cases WHERE tenant_id = :tenant_id AND state = 'complete' AND state_since >= :since
"""


@dataclass(frozen=True)
class CaseFilter:
    tenant_id: str
    case_ids: Sequence[str] | None = None
    state: State | None = None
    investigated: bool | None = None
    overdue: bool | None = None
    assignee: str | None = None
    words: Sequence[str] | None = None
    team: str | None = None


class ListPosition(NamedTuple):
    """A case's in either order of the lists."""

    position: int
    can_wait: bool
    received_at: datetime

    @classmethod
    def after(cls, cursor: str) -> "ListPosition":
        """A cursor that is only a position comes from a list in the order of arrival."""
        position, can_wait, microseconds = (*map(int, cursor.split("_")), 0, 0)[:3]
        return cls(position, bool(can_wait), _EPOCH + microseconds * _MICROSECOND)


def cursor_of(row: Row) -> str:
    return f"{row.position}_{row.can_wait:d}_{(row.received_at - _EPOCH) // _MICROSECOND}"


def patterns_for(query: str) -> list[str] | None:
    """Each word must stand somewhere, so `smith jo` finds Jo Smith."""
    escaped = searchable([query]).replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
    return [f"%{word}%" for word in escaped.replace(",", " ").split()] or None


async def rows(
    database: Database, wanted: CaseFilter, limit: int = 1, after: ListPosition | None = None
) -> Sequence[Row]:
    """In the order in which they came in. Of those that need a person, the urgent come first."""
    given = {name: value for name, value in vars(wanted).items() if value is not None}
    where, order, start = [_CONDITIONS[name] for name in given], "position", ":position"
    if wanted.state == "needs_person":
        where.append("state = 'needs_person'")  # A parameter would not match the partial indexes.
        order, start = _URGENT_FIRST, ":can_wait, :received_at, :position"
    if after:
        where.append(f"({order}) > ({start})")
        given |= after._asdict()
    sql = _STANDINGS.format(where=" AND ".join(where), order=order)
    return await database.rows(sql, **given, now=now(), limit=limit)


def rules_of(row: Row, packs: Mapping[str, Rules[Any]]) -> Rules[Any] | None:
    return packs.get(row.pack or ((last := _last(row)) and last.pack) or "")


def standing(row: Row, packs: Mapping[str, Rules[Any]]) -> Standing:
    case, last = CaseRow.of(row), _last(row)
    state, items = progress.standing(case.progress, case.chase)
    rules = rules_of(row, packs)
    is_open = state not in ("complete", "closed")
    chased = last if is_open and last and last.asks_for and not last.opening.no_contact else None
    reminds = chased and case.chase.reminders_made < len(schedule_of(chased).remind_after)
    checking = bool(last and case.chase.will_check(last.case_version or 0))
    return Standing(
        case_id=row.case_id,
        name=row.name,
        version=case.chase.version or case.progress.listed_version,
        state=state,
        state_since=row.state_since,
        open_items=tuple(_in_words(item, for_a_team=bool(case.triage)) for item in items),
        triage=progress.with_urgent_mail(case.triage, case.progress),
        assignee=row.assignee,
        modes=cast(tuple[Mode, ...], tuple(rules.contracts)) if rules else (),
        followed=bool(last and last.ending.follow_up),
        no_contact=bool(last and last.opening.no_contact),
        takes_letters=bool(rules and rules.letter),
        run_id=row.latest_run_id,
        status=row.status,
        concluded_in=row.run_id,
        decision=last.result.decision.code if last and last.result else None,
        awaited=last.ending.follow_up.awaited if last and last.ending.follow_up and is_open else (),
        checking=checking or case.progress.is_looked_at,
        reminders_sent=case.chase.reminders_sent,
        next_reminder_at=case.chase.remind_at if reminds and not case.progress.mail else None,
        deadline=row.deadline,
        deadline_set_by=row.deadline_set_by,
        deadline_set_at=row.deadline_set_at,
        overdue=row.overdue,
    )


async def tally(database: Database, tenant_id: str, since: datetime) -> CaseTally:
    counts = await database.rows(_COUNTS, tenant_id=tenant_id, now=now())
    ((completed, median),) = await database.rows(_COMPLETED, tenant_id=tenant_id, since=since)
    ages = {state: [0, 0, 0, 0] for state in get_args(State)}
    reasons: dict[str, int] = {}
    for row in counts:
        ages[row.state][row.age] += row.cases
        if row.state == "needs_person":
            reasons[row.reason] = reasons.get(row.reason, 0) + row.cases
    return CaseTally(
        states=tuple(StateCount(state=state, by_age=by_age) for state, by_age in ages.items()),
        overdue=sum(row.overdue for row in counts),
        reasons=reasons,
        completed=completed,
        median_seconds_to_complete=median,
    )


async def team_tally(database: Database, tenant_id: str) -> TeamTally:
    found = await database.rows(_TEAMS, tenant_id=tenant_id)
    return TeamTally(teams=tuple(TeamCount(**row._asdict()) for row in found))


async def assign(database: Database, row: Row, assignee: str | None) -> None:
    async with database.transaction() as transaction:
        await transaction.execute(
            f"UPDATE cases SET assignee = :assignee WHERE {_OF_CASE}",
            tenant_id=row.tenant_id,
            case_id=row.case_id,
            assignee=assignee,
        )


async def set_deadline(database: Database, row: Row, new: NewDeadline, by: str) -> None:
    deadline: datetime | None = end_of(new.on) if new.on else None
    if new.days is not None:
        period = Period(count=new.days, unit="working days" if new.working_days else "days")
        last = _last(row)
        deadline = (schedule_of(last) if last else Schedule()).until(now(), period)
    case = {"tenant_id": row.tenant_id, "case_id": row.case_id}
    async with database.transaction() as transaction:
        await transaction.execute(_SET_DEADLINE, **case, deadline=deadline, by=by, now=now())


async def deadline_history(database: Database, tenant_id: str, case_id: str) -> DeadlineHistory:
    found = await database.rows(_DEADLINE_HISTORY, tenant_id=tenant_id, case_id=case_id)
    return DeadlineHistory.model_validate_json(found[0][0]) if found else DeadlineHistory()


def _last(row: Row) -> RunState | None:
    return read_state(row) if row.state else None


def _in_words(item: progress.Item, *, for_a_team: bool) -> OpenItem:
    text = IN_WORDS.get(item.reason, "The investigation could not be finished.")
    if for_a_team and item.reason in ("concluded", "undecided"):
        text = IN_WORDS["handed_on"]
    elif item.reason == "concluded":
        text = "The investigation has found something that a person must settle."
    said = item.model_dump(exclude={"kind", "action", "run_id", "urgency"})
    return OpenItem(**said, run_id=item.run_id or None, text=text)
