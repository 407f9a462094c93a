"""A queue of their own for runs that wait for models, and the database's size on each day."""

from casewright_runtime.schema.steps import execute

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    execute("""
        ALTER TABLE runs ADD lane text NOT NULL DEFAULT 'workflow';
        DROP INDEX runs_queued;
        CREATE INDEX runs_queued ON runs (lane, tenant_id, run_id) WHERE phase = 'queued';
        CREATE TABLE database_sizes (
            day date PRIMARY KEY, at timestamptz NOT NULL, bytes bigint NOT NULL
        );
    """)
