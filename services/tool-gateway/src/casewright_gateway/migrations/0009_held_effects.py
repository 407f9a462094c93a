"""What an intent waits for, its queue by tenant and type, and the gap that a restore leaves."""

import json

from alembic import op
from sqlalchemy import text

from casewright_runtime.schema.steps import execute

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    # A restore of an older backup has added the columns of `restores` already.
    execute("""
        ALTER TABLE intents ADD type text NOT NULL DEFAULT '', ADD waits_for text,
            ADD retry_from timestamptz;
        DROP INDEX intents_due;
        CREATE INDEX intents_due ON intents (tenant_id, type, due_at) WHERE outcome IS NULL;
        ALTER TABLE restores ADD IF NOT EXISTS held boolean NOT NULL DEFAULT false,
            ADD IF NOT EXISTS backup_at timestamptz, ADD IF NOT EXISTS last_run text,
            ADD IF NOT EXISTS approved text[], ADD IF NOT EXISTS sent text[];
    """)
    database = op.get_bind()
    waiting = text("SELECT approval_id, action FROM intents WHERE outcome IS NULL")
    for approval_id, action in database.execute(waiting).all():
        database.execute(
            text("UPDATE intents SET type = :type WHERE approval_id = :id"),
            {"type": json.loads(action)["type"], "id": approval_id},
        )
