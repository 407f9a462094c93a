"""The log of changes."""

from casewright_runtime.schema.steps import create_change_log

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    create_change_log()
