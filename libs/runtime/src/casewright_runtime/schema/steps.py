"""What migrations share. Released migrations call these, so they never change."""

from alembic import op


def execute(script: str) -> None:
    """Run statements that each end a line with a semicolon."""
    for statement in script.split(";\n"):
        if statement.strip():
            op.execute(statement)


def create_inbox_and_outbox() -> None:
    execute("""
        CREATE TABLE inbox (
            message_id text COLLATE "C" PRIMARY KEY,
            received_at timestamptz NOT NULL DEFAULT now()
        );
        CREATE INDEX inbox_by_age ON inbox USING brin (received_at);
        CREATE TABLE outbox (
            id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            topic text NOT NULL,
            key bytea,
            value bytea NOT NULL,
            created_at timestamptz NOT NULL DEFAULT now()
        ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
    """)


def create_change_log() -> None:
    execute("""
        CREATE TABLE changes (
            tenant_id text,
            seq integer,
            at timestamptz NOT NULL,
            kind text NOT NULL,
            name text NOT NULL,
            changed_by text NOT NULL,
            detail text NOT NULL,
            hash text NOT NULL,
            PRIMARY KEY (tenant_id, seq)
        );
        CREATE TABLE change_seals (tenant_id text PRIMARY KEY, length integer NOT NULL, seal text);
    """)
