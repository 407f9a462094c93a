"""Locks, reads and writes the row of each case. Its state is stored only so that lists can use it.

Locks are taken in one order: runs, then turns at cases' effects, then cases' rows.
"""

import json
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from casewright_contracts.follow_ups import State, Triage
from casewright_contracts.messages import Listed
from casewright_contracts.schedules import end_of
from casewright_orchestrator.cases import state_changes
from casewright_orchestrator.core.chasing import Chase
from casewright_orchestrator.core.progress import Item, Progress, standing, with_urgent_mail
from casewright_runtime.connections import Row
from casewright_runtime.database import Transaction

CaseKey = tuple[str, str]

KEYS = "CAST(:tenants AS text[]), CAST(:cases AS text[])"
COLUMNS = "tenant_id, case_id, chase, progress, wake_at, triage"

_LOCK_OR_ADD = f"""
    INSERT INTO cases (tenant_id, case_id, opened_at, state_since)
    SELECT *, CAST(:now AS timestamptz), CAST(:now AS timestamptz) FROM unnest({KEYS}) ORDER BY 1, 2
    ON CONFLICT (tenant_id, case_id) DO UPDATE SET gone = cases.gone
    RETURNING {COLUMNS}
"""

# To be looked at again, and come back to the same state, does not make a case younger.
_SAVE = f"""
    UPDATE cases c SET
        (chase, progress, gone, wake_at, run_id, state, reason, open_runs) = (
            new.chase, new.progress, new.gone, new.wake_at, new.run_id, new.state, new.reason,
            string_to_array(new.open_runs, ' ')),
        triaged_run = CASE WHEN new.run_id = c.run_id THEN c.triaged_run ELSE new.run_id END,
        state_since = CASE WHEN new.state IN (c.rested_in, 'investigating')
            THEN c.state_since ELSE :now END,
        rested_in = coalesce(nullif(new.state, 'investigating'), c.rested_in),
        usual_deadline = coalesce(c.usual_deadline, new.deadline),
        rests_on = coalesce(CAST(new.rests_on AS jsonb), c.rests_on),
        (triage, team, can_wait, received_at, due) = (
            new.triage, new.team, new.can_wait, new.received_at, new.due),
        (pack, name, words) = (
            coalesce(new.pack, c.pack), CASE WHEN new.words IS NULL THEN c.name ELSE new.name END,
            coalesce(new.words, c.words))
    FROM unnest(
        {KEYS}, CAST(:chase AS text[]), CAST(:progress AS text[]), CAST(:gone AS boolean[]),
        CAST(:wake_at AS timestamptz[]), CAST(:run_id AS text[]), CAST(:state AS text[]),
        CAST(:reason AS text[]), CAST(:open_runs AS text[]), CAST(:deadline AS timestamptz[]),
        CAST(:rests_on AS text[]), CAST(:pack AS text[]), CAST(:name AS text[]),
        CAST(:words AS text[]), CAST(:triage AS text[]), CAST(:team AS text[]),
        CAST(:can_wait AS boolean[]), CAST(:received_at AS timestamptz[]),
        CAST(:due AS timestamptz[])
    ) AS new (
        tenant_id, case_id, chase, progress, gone, wake_at, run_id, state, reason, open_runs,
        deadline, rests_on, pack, name, words, triage, team, can_wait, received_at, due)
    WHERE c.case_id = ANY(CAST(:cases AS text[])) AND c.tenant_id = ANY(CAST(:tenants AS text[]))
        AND (c.tenant_id, c.case_id) = (new.tenant_id, new.case_id)
"""

_DROP = f"""
    DELETE FROM cases USING unnest({KEYS}) AS unwanted (tenant_id, case_id)
    WHERE (cases.tenant_id, cases.case_id) = (unwanted.tenant_id, unwanted.case_id)
"""
_RESTS_ON = f"""
    SELECT tenant_id, case_id, CAST(rests_on AS text) AS rests_on
    FROM cases JOIN unnest({KEYS}) AS wanted (tenant_id, case_id) USING (tenant_id, case_id)
"""


@dataclass
class CaseRow:
    key: CaseKey
    chase: Chase
    progress: Progress
    wake_at: datetime | None
    triage: Triage | None = None
    """By its latest conclusion, without what its mail adds."""

    # These are written only if they are given.
    usual_deadline: datetime | None = None
    rests_on: dict[str, str] | None = None
    """The fingerprint of each look-up beyond the case itself, by its address."""
    listed: Listed | None = None
    pack: str | None = None
    """As a run has found it, which may be before the gateway has listed the case."""

    @classmethod
    def of(cls, row: Row) -> "CaseRow":
        chase = Chase.model_validate_json(row.chase)
        progress = Progress.model_validate_json(row.progress)
        triage = Triage.model_validate_json(row.triage) if row.triage else None
        return cls((row.tenant_id, row.case_id), chase, progress, row.wake_at, triage)

    @property
    def is_empty(self) -> bool:
        """No such case is known, or it is gone, and no run has left anything of it."""
        of = self.progress
        exists = of.listed_version and not self.chase.gone
        return not (exists or of.conclusion or of.items or of.mail or of.at_work or of.waiting)


async def lock(transaction: Transaction, keys: Collection[CaseKey], now: datetime) -> list[CaseRow]:
    rows = await transaction.rows(_LOCK_OR_ADD, **naming(keys), now=now)
    return [CaseRow.of(row) for row in rows]


def save_later(transaction: Transaction, cases: Collection[CaseRow], now: datetime) -> None:
    stands = {case.key: standing(case.progress, case.chase) for case in cases}
    noted = (_as_it_stands(case, *stands[case.key]) for case in cases)
    state_changes.note_later(transaction, noted, now)
    if empty := [case.key for case in cases if case.is_empty]:
        transaction.defer(_DROP, **naming(empty))
    if kept := [case for case in cases if not case.is_empty]:
        rows = [_columns(case, *stands[case.key]) for case in kept]
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        transaction.defer(_SAVE, **naming([case.key for case in kept]), **columns, now=now)


def naming(keys: Collection[CaseKey]) -> dict[str, Any]:
    return {"tenants": [key[0] for key in keys], "cases": [key[1] for key in keys]}


def searchable(parts: Iterable[str]) -> str:
    """So that `muller` finds Müller."""
    letters = unicodedata.normalize("NFKD", " ".join(parts).casefold())
    return "".join(each for each in letters if not unicodedata.combining(each))


def _columns(case: CaseRow, state: State, items: Sequence[Item]) -> dict[str, object]:
    last, listed = case.progress.conclusion, case.listed
    triage = with_urgent_mail(case.triage, case.progress)
    rests_on = {} if state in ("complete", "closed") else case.rests_on
    return {
        "chase": case.chase.model_dump_json(exclude_defaults=True),
        "progress": case.progress.model_dump_json(exclude_defaults=True),
        "gone": case.chase.gone,
        "wake_at": case.wake_at if last else None,
        "run_id": last and last.run_id,
        "state": state,
        "reason": items[0].reason if items else None,
        "open_runs": " ".join(each.run_id for each in case.progress.items),
        "deadline": case.usual_deadline,
        "rests_on": None if rests_on is None else json.dumps(rests_on),
        "pack": listed.pack if listed else case.pack,
        "name": listed and listed.name,
        "words": listed and _words(listed),
        "triage": case.triage and case.triage.model_dump_json(exclude_defaults=True),
        "team": triage.team.casefold() if triage else "",
        "can_wait": not (triage and triage.urgent),
        "received_at": triage and triage.received_at,
        "due": triage and triage.due and end_of(triage.due),
    }


def _as_it_stands(case: CaseRow, state: State, items: Sequence[Item]) -> state_changes.CurrentState:
    last = case.progress.conclusion
    return state_changes.CurrentState(
        *case.key,
        state=state,
        version=max(case.chase.version, case.progress.listed_version, last.version if last else 0),
        run_id=last.run_id if last else None,
        decision=last.decision or None if last else None,
        reason=items[0].reason if state == "needs_person" else None,
        removed=case.chase.gone,
        known=bool(last or case.progress.listed_version),
    )


async def load_rests_on(transaction: Transaction, cases: Collection[CaseRow]) -> None:
    """Of locked rows. Most batches have no use for it, so `lock` leaves it out."""
    if by_key := {case.key: case for case in cases}:
        for row in await transaction.rows(_RESTS_ON, **naming(by_key)):
            by_key[row.tenant_id, row.case_id].rests_on = json.loads(row.rests_on)


def _words(listed: Listed) -> str:
    """Each value also without its spaces and signs, so that `obrien` finds O'Brien."""
    values = [listed.case_id, listed.name or "", *listed.words.splitlines()]
    squeezed = ("".join(filter(str.isalnum, value)) for value in values)
    return searchable(dict.fromkeys([*values, *squeezed]))
