"""Runs and their ledgers."""

from casewright_runtime.schema.steps import create_inbox_and_outbox, execute

revision = "0001"
down_revision = None


def upgrade() -> None:
    create_inbox_and_outbox()
    execute("""
        CREATE TABLE runs (
            run_id text COLLATE "C" PRIMARY KEY,
            tenant_id text NOT NULL,
            request_id text NOT NULL,
            case_id text NOT NULL,
            status text NOT NULL,
            phase text NOT NULL,
            wake_at timestamptz,
            ledger_length integer NOT NULL,
            ledger_head text NOT NULL,
            ledger_seal text NOT NULL,
            state text NOT NULL,
            UNIQUE (tenant_id, request_id)
        ) WITH (toast_tuple_target = 8160);
        CREATE INDEX runs_of_tenant ON runs (tenant_id, run_id);
        CREATE INDEX runs_of_case ON runs (tenant_id, case_id, run_id);
        CREATE INDEX runs_by_status ON runs (tenant_id, status, run_id);
        CREATE INDEX runs_queued ON runs (tenant_id, run_id) WHERE phase = 'queued';
        CREATE INDEX runs_working ON runs (tenant_id) WHERE phase = 'working';
        CREATE INDEX runs_due ON runs (wake_at) WHERE wake_at IS NOT NULL;
        CREATE TABLE ledger (
            run_id text COLLATE "C" NOT NULL,
            seq integer NOT NULL,
            at timestamptz NOT NULL,
            kind text NOT NULL,
            digest text NOT NULL,
            hash text NOT NULL,
            salt bytea,
            payload text,
            PRIMARY KEY (run_id, seq)
        ) WITH (toast_tuple_target = 8160);
    """)
