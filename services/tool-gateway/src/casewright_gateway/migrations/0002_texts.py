"""What files say, and the queue of those that are still to be read."""

from casewright_runtime.schema.steps import execute

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    execute("""
        CREATE TABLE texts (
            tenant_id text COLLATE "C",
            sha256 text COLLATE "C",
            reader_version integer NOT NULL,
            expires_at timestamptz,
            content text NOT NULL,
            PRIMARY KEY (tenant_id, sha256)
        );
        CREATE TABLE unread (
            tenant_id text COLLATE "C",
            sha256 text COLLATE "C",
            case_id text COLLATE "C",
            position bigint GENERATED ALWAYS AS IDENTITY,
            leased_until timestamptz NOT NULL DEFAULT '-infinity',
            PRIMARY KEY (tenant_id, sha256, case_id)
        );
        CREATE INDEX unread_of_case ON unread (tenant_id, case_id);
        CREATE INDEX unread_in_order ON unread (tenant_id, position);
    """)
