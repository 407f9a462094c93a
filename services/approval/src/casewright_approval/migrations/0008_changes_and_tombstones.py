"""The log of changes, and the ids of erased runs and retired approvals."""

from casewright_runtime.schema.steps import create_change_log, execute

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    create_change_log()
    execute("""
        CREATE TABLE tombstones (
            tenant_id text COLLATE "C",
            id text COLLATE "C",
            PRIMARY KEY (tenant_id, id)
        );
    """)
