"""A session begun by a link may set a new password, and the queue leaves out one's own votes."""

from casewright_runtime.schema.steps import execute

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    execute("""
        ALTER TABLE sessions ADD may_reset_until timestamptz;
        CREATE INDEX approvals_partly_approved ON approvals (tenant_id, expires_at)
            WHERE status = 'pending' AND votes <> '[]';
    """)
