"""What packs derive from a desk's files, such as a trained model."""

from casewright_runtime.schema.steps import execute

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # A row with no content is a lease: some import is making it.
    execute("""
        CREATE TABLE derived (
            tenant_id text COLLATE "C",
            key_hash bytea,
            key_in_json text NOT NULL,
            pack text NOT NULL,
            content bytea,
            maker text NOT NULL,
            leased_until timestamptz NOT NULL,
            named_at timestamptz NOT NULL,
            PRIMARY KEY (tenant_id, key_hash)
        );
        ALTER TABLE derived ALTER content SET STORAGE EXTERNAL;
    """)
