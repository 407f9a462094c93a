"""Which approval holds each key of the effects that may happen only once."""

from casewright_runtime.schema.steps import execute

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    execute("""
        CREATE TABLE once_keys (
            tenant_id text COLLATE "C",
            key_hash bytea,
            approval_id text COLLATE "C" NOT NULL UNIQUE REFERENCES intents,
            PRIMARY KEY (tenant_id, key_hash)
        );
    """)
