"""The schema of a service that exists only in these tests."""

from casewright_runtime.schema.steps import create_inbox_and_outbox, execute

revision = "0001"
down_revision = None


def upgrade():
    create_inbox_and_outbox()
    execute("CREATE TABLE notes (note text PRIMARY KEY)")
