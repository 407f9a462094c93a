"""The changed records that the orchestrator has not been told of. At first, that is every case."""

from casewright_runtime.schema.steps import execute

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    execute("""
        CREATE TABLE untold (
            position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            tenant_id text NOT NULL,
            kind text NOT NULL,
            id text NOT NULL,
            key_hashes bytea NOT NULL
        ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
        INSERT INTO untold (tenant_id, kind, id, key_hashes)
            SELECT tenant_id, kind, id, '' FROM records
            WHERE kind = 'case' AND body IS NOT NULL ORDER BY tenant_id, id;
    """)
