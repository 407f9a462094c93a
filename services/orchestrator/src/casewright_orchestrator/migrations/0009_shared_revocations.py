"""Revocations move to the schema `access`. Only these views let the orchestrator write there."""

from casewright_runtime.schema.steps import execute

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    execute("""
        INSERT INTO access.revocations SELECT kind, name, tenant_id FROM revocations;
        DROP TABLE revocations;
        CREATE VIEW revocations AS SELECT kind, name, tenant_id FROM access.revocations;
        CREATE VIEW cancellations AS SELECT run_id FROM access.cancellations;
    """)
