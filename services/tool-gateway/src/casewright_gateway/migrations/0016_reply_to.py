"""The address at which a mail's writer awaits the answer, where that is not its sender."""

from casewright_runtime.schema.steps import execute

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    execute("""
        ALTER TABLE mails ADD reply_to text;
        CREATE INDEX mails_by_reply_to ON mails (tenant_id, reply_to, received_at)
            WHERE reply_to IS NOT NULL;
    """)
