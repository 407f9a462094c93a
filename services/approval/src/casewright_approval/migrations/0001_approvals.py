"""Approvals, with the inbox and the outbox."""

from casewright_runtime.schema.steps import create_inbox_and_outbox, execute

revision = "0001"
down_revision = None


def upgrade() -> None:
    create_inbox_and_outbox()
    execute("""
        CREATE TABLE approvals (
            approval_id text COLLATE "C" PRIMARY KEY,
            tenant_id text NOT NULL,
            run_id text NOT NULL,
            status text NOT NULL,

            -- The request. All null while only a withdrawal that overtook it has arrived.
            case_id text,
            digest text,
            action text,
            result text,
            requested_by text,
            requested_at timestamptz,
            expires_at timestamptz,
            traceparent text,

            -- The decision of a person.
            reviewer text,
            reason text,
            vouched_by text,
            decided_at timestamptz,

            -- When the web hook is next due. Null once it has been taken.
            announce_at timestamptz,
            announce_attempts integer NOT NULL DEFAULT 0
        );
        CREATE INDEX approvals_by_tenant ON approvals (tenant_id, approval_id);
        CREATE INDEX approvals_by_status ON approvals (tenant_id, status, approval_id);
        CREATE INDEX approvals_by_case ON approvals (tenant_id, case_id, approval_id);
        CREATE INDEX approvals_by_run ON approvals (tenant_id, run_id, approval_id);
        CREATE INDEX approvals_by_deadline ON approvals (tenant_id, expires_at)
            WHERE status = 'pending';
        CREATE INDEX approvals_to_announce ON approvals (announce_at)
            WHERE status = 'pending' AND announce_at IS NOT NULL;
    """)
