"""The cases that requests have carried, until they are stored."""

from casewright_runtime.schema.steps import execute

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    execute("""
        CREATE TABLE carried_cases (
            tenant_id text NOT NULL,
            position bigint GENERATED ALWAYS AS IDENTITY,
            case_id text NOT NULL,
            request text NOT NULL,
            traceparent text,
            PRIMARY KEY (tenant_id, position)
        );
    """)
