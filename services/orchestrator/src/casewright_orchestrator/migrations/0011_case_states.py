"""One state for each case, with its open items, worked out from the runs that it has had."""

import json
from itertools import groupby

from alembic import op
from pydantic import ValidationError
from sqlalchemy import text

from casewright_orchestrator.core.chasing import Chase
from casewright_orchestrator.core.progress import Conclusion, Progress, after_run, standing
from casewright_orchestrator.core.state import RunState
from casewright_runtime.schema.steps import execute

revision = "0011"
down_revision = "0010"

_PAGE = """
    SELECT c.position, c.chase, c.finished, r.state
    FROM (SELECT * FROM cases WHERE position > :after ORDER BY position LIMIT 500) c
    LEFT JOIN runs r ON (r.tenant_id, r.case_id) = (c.tenant_id, c.case_id) AND r.trial IS NULL
    ORDER BY c.position, r.run_id
"""
_SAVE = """
    UPDATE cases
    SET (progress, state, rested_in, reason, open_runs, state_since, pack, rests_on) = (
        :progress, :state, :state, :reason, :open_runs, coalesce(:since, state_since), :pack,
        CAST(:rests_on AS jsonb))
    WHERE position = :position
"""


def upgrade() -> None:
    execute("""
        ALTER TABLE cases
            ALTER run_id DROP NOT NULL,
            ADD position bigint,
            ADD opened_at timestamptz NOT NULL DEFAULT now(),
            ADD state_since timestamptz NOT NULL DEFAULT now(),
            ADD progress text NOT NULL DEFAULT '{}',
            ADD state text NOT NULL DEFAULT 'new',
            ADD rested_in text NOT NULL DEFAULT 'new',
            ADD reason text,
            ADD open_runs text[] NOT NULL DEFAULT '{}',
            ADD rests_on jsonb NOT NULL DEFAULT '{}',
            ADD pack text,
            ADD name text,
            ADD words text NOT NULL DEFAULT '',
            ADD assignee text;
        INSERT INTO cases (tenant_id, case_id, first_run_id)
            SELECT tenant_id, case_id, min(run_id) FROM runs
            WHERE trial IS NULL AND (phase <> 'stopped' OR attention IS NOT NULL)
            GROUP BY 1, 2 ON CONFLICT DO NOTHING;
        UPDATE cases c SET (position, opened_at) = (n.position, coalesce(n.created_at, now()))
            FROM (
                SELECT c.tenant_id, c.case_id, r.created_at,
                    row_number() OVER (ORDER BY first_run_id) AS position
                FROM cases c LEFT JOIN runs r ON r.run_id = c.first_run_id) n
            WHERE (c.tenant_id, c.case_id) = (n.tenant_id, n.case_id);
        CREATE INDEX cases_while_migrating ON cases (position);
    """)
    after: int | None = 0
    while after is not None:
        after = _work_out_page(after)
    execute("""
        DROP INDEX cases_while_migrating;
        ALTER TABLE cases DROP first_run_id, DROP finished, ALTER position SET NOT NULL;
        ALTER TABLE cases ALTER position ADD GENERATED ALWAYS AS IDENTITY;
        SELECT setval(pg_get_serial_sequence('cases', 'position'), max(position)) FROM cases;
        CREATE INDEX cases_in_order ON cases (tenant_id, position);
        CREATE INDEX cases_by_state ON cases (tenant_id, state, position);
        CREATE INDEX cases_resting_on ON cases USING gin (rests_on) WHERE rests_on <> '{}';
    """)


def _work_out_page(after: int) -> int | None:
    connection, saved = op.get_bind(), []
    rows = connection.execute(text(_PAGE), {"after": after}).all()
    for position, of_case in groupby(rows, key=lambda row: row.position):
        progress, run = Progress(), None
        for row in of_case:
            chase = Chase.model_validate_json(row.chase)
            try:
                run = RunState.model_validate_json(row.state or "")
            except ValidationError:
                continue  # A damaged run is reported when it is read.
            if not run.removed:
                progress = after_run(progress, run, chase.version)
            elif row.finished:
                progress = progress.but(conclusion=_retired(run), items=())
        state, items = standing(progress, chase)
        saved.append(
            {
                "position": position,
                "progress": progress.model_dump_json(exclude_defaults=True),
                "state": state,
                "reason": items[0].reason if items else None,
                "open_runs": [each.run_id for each in progress.items],
                "since": run and run.updated_at,
                "pack": run and run.pack,
                "rests_on": json.dumps(_rests_on(run) if run and state != "complete" else {}),
            }
        )
    if not saved:
        return None
    connection.execute(text(_SAVE), saved)
    return int(rows[-1].position)


def _rests_on(run: RunState) -> dict[str, str]:
    """As far as its actions say, so that a changed policy withdraws a letter that waits."""
    actions = () if run.removed else (effect.action.open() for effect in run.effects)
    looked_up = (basis for action in actions for basis in action.basis)
    return {b.address: b.fingerprint for b in looked_up if b.value != run.request.case_id}


def _retired(run: RunState) -> Conclusion:
    version = run.case_version or 0
    return Conclusion(
        run_id=run.run_id, at=run.updated_at, version=version, decision="", finished=True
    )
