"""Which runs are only trials, and of what kind."""

from casewright_runtime.schema.steps import execute

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    execute("ALTER TABLE runs ADD trial text;")
