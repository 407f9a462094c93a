"""Imports that were made in the console, and what its overview counts by."""

from casewright_runtime.schema.steps import execute

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    execute("""
        CREATE TABLE imports (
            import_id text PRIMARY KEY,
            tenant_id text NOT NULL,
            imported_at timestamptz NOT NULL,
            summary text NOT NULL,

            -- Null until its cases are investigated.
            choice text,
            run_ids text[] NOT NULL DEFAULT '{}',
            outcomes jsonb NOT NULL DEFAULT '{}'
        );
        CREATE INDEX approvals_by_age ON approvals (tenant_id, requested_at) INCLUDE (expires_at)
            WHERE status = 'pending';
        CREATE INDEX approvals_by_decision ON approvals (tenant_id, decided_at)
            INCLUDE (status, edited_by) WHERE decided_at IS NOT NULL;
    """)
