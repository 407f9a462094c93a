"""Room in each page for a run's next state, and no compression of rows that live for moments."""

from casewright_runtime.schema.steps import execute

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    execute("""
        ALTER TABLE runs SET (fillfactor = 45);
        ALTER TABLE outbox SET (toast_tuple_target = 8160);
        ALTER TABLE outbox ALTER value SET STORAGE EXTERNAL;
    """)
