"""The log of changes to keys and secrets."""

from casewright_runtime.schema.steps import create_change_log

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    create_change_log()
