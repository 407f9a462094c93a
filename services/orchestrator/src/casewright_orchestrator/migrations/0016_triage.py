"""Each case's team and its place in that team's list. Only packs know them, so a job fills them."""

from casewright_runtime.schema.steps import execute

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    execute("""
        ALTER TABLE cases
            ADD triage text,
            ADD triaged_run text,
            ADD team text NOT NULL DEFAULT '',
            ADD can_wait boolean NOT NULL DEFAULT true,
            ADD received_at timestamptz,
            ADD due timestamptz;
        CREATE INDEX cases_by_urgency
            ON cases (tenant_id, can_wait, coalesce(received_at, opened_at), position)
            WHERE state = 'needs_person';
        CREATE INDEX cases_by_team
            ON cases (tenant_id, team, can_wait, coalesce(received_at, opened_at), position)
            INCLUDE (received_at, opened_at) WHERE state = 'needs_person';
        CREATE INDEX cases_to_triage ON cases (position) WHERE run_id IS DISTINCT FROM triaged_run;
    """)
