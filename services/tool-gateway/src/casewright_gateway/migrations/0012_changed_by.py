"""Who brought each version of a record, such as a file. It is not known of earlier ones."""

from casewright_runtime.schema.steps import execute

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    execute("""
        ALTER TABLE records ADD changed_by text;
        ALTER TABLE record_history ADD changed_by text;
    """)
