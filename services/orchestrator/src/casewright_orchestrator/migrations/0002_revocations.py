"""Revocations, and the end of the ledger that records them."""

from casewright_runtime.schema.steps import execute

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    execute("""
        CREATE TABLE revocations (
            kind text NOT NULL,
            name text NOT NULL,
            tenant_id text NOT NULL,
            PRIMARY KEY (kind, name, tenant_id)
        );
        CREATE TABLE chains (
            name text PRIMARY KEY,
            length integer NOT NULL,
            head text NOT NULL,
            seal text
        );
        INSERT INTO chains VALUES ('controls', 0, '', NULL);
    """)
