"""The log of changes, and when each erased case was erased."""

from casewright_runtime.schema.steps import create_change_log, execute

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    create_change_log()
    execute("""
        CREATE TABLE erasures (
            tenant_id text COLLATE "C",
            case_id text COLLATE "C",
            at timestamptz NOT NULL,
            PRIMARY KEY (tenant_id, case_id)
        );
    """)
