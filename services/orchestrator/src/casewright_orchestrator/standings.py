"""How cases stand, and their deadlines."""

from collections.abc import Sequence
from datetime import datetime

from casewright_contracts.follow_ups import NewDeadline, Standing
from casewright_contracts.schedules import Period, end_of
from casewright_orchestrator.core.chasing import Chase, schedule_of
from casewright_orchestrator.store import read_state
from casewright_runtime.clock import now
from casewright_runtime.connections import Row
from casewright_runtime.database import Database

_DEADLINE = "coalesce(own_deadline, usual_deadline)"
_OVERDUE = f"coalesce({_DEADLINE} < :now AND NOT finished AND NOT gone, false)"
_OF_CASE = "(tenant_id, case_id) = (c.tenant_id, c.case_id) AND trial IS NULL"

_STANDINGS = f"""
    SELECT c.*, {_DEADLINE} AS deadline, {_OVERDUE} AS overdue, latest.*,
        (SELECT state FROM runs WHERE run_id = c.run_id) AS state,
        EXISTS (SELECT FROM runs WHERE {_OF_CASE} AND phase IN ('queued', 'working')) AS at_work
    FROM cases c, LATERAL (
        SELECT run_id AS latest_run_id, status FROM runs WHERE {_OF_CASE}
        ORDER BY run_id DESC LIMIT 1) latest
    WHERE tenant_id = :tenant_id
"""
_CONDITIONS = {
    "case_ids": "case_id = ANY(:case_ids)",
    "overdue": f"{_OVERDUE} = :overdue",
    "after": "first_run_id > :after",
}
_SET_DEADLINE = """
    UPDATE cases SET (own_deadline, deadline_set_by, deadline_set_at) = (:deadline, :by, :now)
    WHERE (tenant_id, case_id) = (:tenant_id, :case_id)
"""


async def rows(
    database: Database,
    tenant_id: str,
    case_ids: Sequence[str] | None,
    limit: int = 1,
    *,
    overdue: bool | None = None,
    after: str | None = None,
) -> Sequence[Row]:
    """In the order of their first investigation."""
    wanted = {"case_ids": case_ids, "overdue": overdue, "after": after}
    given = {name: value for name, value in wanted.items() if value is not None}
    where = " AND ".join([_STANDINGS, *(_CONDITIONS[name] for name in given)])
    sql = f"{where} ORDER BY first_run_id LIMIT :limit"
    return await database.rows(sql, **given, tenant_id=tenant_id, now=now(), limit=limit)


def standing(row: Row) -> Standing:
    last, chase = read_state(row), Chase.model_validate_json(row.chase)
    reminds = not row.finished and chase.reminders_made < len(schedule_of(last).remind_after)
    changed = chase.stale or (last.case_version or 0) < chase.version
    return Standing(
        case_id=row.case_id,
        run_id=row.latest_run_id,
        status=row.status,
        decision=last.result.decision.code if last.result else None,
        awaited=last.follow_up.awaited if last.follow_up and not row.gone else (),
        checking=row.at_work or (changed and chase.check_at is not None),
        reminders_sent=chase.reminders_sent,
        next_reminder_at=chase.remind_at if reminds else None,
        deadline=row.deadline,
        deadline_set_by=row.deadline_set_by,
        deadline_set_at=row.deadline_set_at,
        overdue=row.overdue,
    )


async def set_deadline(database: Database, row: Row, new: NewDeadline, by: str) -> None:
    deadline: datetime | None = end_of(new.on) if new.on else None
    if new.days is not None:
        period = Period(count=new.days, unit="working days" if new.working_days else "days")
        deadline = schedule_of(read_state(row)).until(now(), period)
    case = {"tenant_id": row.tenant_id, "case_id": row.case_id}
    async with database.transaction() as transaction:
        await transaction.execute(_SET_DEADLINE, **case, deadline=deadline, by=by, now=now())
