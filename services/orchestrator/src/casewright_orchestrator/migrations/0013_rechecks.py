"""Changes that concern more cases than one transaction should take, and how far each has come."""

from casewright_runtime.schema.steps import execute

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    execute("""
        CREATE TABLE rechecks (
            id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            tenant_id text NOT NULL,
            fingerprints text NOT NULL,
            after bigint NOT NULL
        );
    """)
