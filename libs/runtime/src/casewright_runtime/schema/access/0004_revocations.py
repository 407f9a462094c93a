"""Stops, revocations and cancellations, where the gateway can read them before each effect."""

from casewright_runtime.schema.steps import execute

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    execute("""
        CREATE TABLE revocations (
            kind text NOT NULL,
            name text NOT NULL,
            tenant_id text NOT NULL,
            PRIMARY KEY (kind, name, tenant_id)
        );
        CREATE TABLE cancellations (run_id text PRIMARY KEY);
    """)
