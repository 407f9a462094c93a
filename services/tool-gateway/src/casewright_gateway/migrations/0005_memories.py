"""What concluded runs leave for later ones."""

from casewright_runtime.schema.steps import execute

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    execute("""
        CREATE TABLE memories (
            tenant_id text COLLATE "C",
            case_id text COLLATE "C",
            pack text COLLATE "C",
            key text COLLATE "C",
            scope text,
            run_id text NOT NULL,
            at timestamptz NOT NULL,
            items text NOT NULL,
            PRIMARY KEY (tenant_id, case_id, pack, key, scope)
        );
        CREATE INDEX memories_by_key ON memories (tenant_id, pack, key, at DESC)
            WHERE scope = 'tenant';
    """)
