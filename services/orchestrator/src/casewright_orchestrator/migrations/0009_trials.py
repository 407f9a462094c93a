"""Which runs are trials, so that lists and tallies can leave them out."""

from casewright_runtime.schema.steps import execute

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    execute("ALTER TABLE runs ADD trial text")
