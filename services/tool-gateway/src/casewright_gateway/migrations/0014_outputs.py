"""What the tool of a write in mid-run has answered, so that a repeated command gets it again."""

from casewright_runtime.schema.steps import execute

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    execute("ALTER TABLE intents ADD output text")
