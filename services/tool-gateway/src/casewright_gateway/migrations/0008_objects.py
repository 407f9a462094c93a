"""A file's bytes may be an object in a bucket."""

from casewright_runtime.schema.steps import execute

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    execute("""
        ALTER TABLE files
            ALTER content DROP NOT NULL,
            ADD object_key text,
            ADD object_size bigint,
            ADD damaged boolean NOT NULL DEFAULT false,
            ADD CHECK (num_nonnulls(content, object_key) = 1);
        CREATE TABLE loose_objects (
            object_key text COLLATE "C" PRIMARY KEY,
            tenant_id text COLLATE "C" NOT NULL,
            spared_until timestamptz
        );
    """)
