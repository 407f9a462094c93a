"""The second web hook secret that a tenant has during a rotation."""

from casewright_runtime.schema.steps import execute

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    execute("ALTER TABLE tenants ADD next_webhook_secret text, ADD old_webhook_secret text")
