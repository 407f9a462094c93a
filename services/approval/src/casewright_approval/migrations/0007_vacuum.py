"""Keeps the queue's searches within their index."""

from casewright_runtime.schema.steps import execute

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    # An index answers alone only for rows that a vacuum has seen. By default one waits until a
    # fifth of the table is new, and after years of decisions that is more than the whole queue.
    execute("""
        ALTER TABLE approvals SET (
            autovacuum_vacuum_insert_scale_factor = 0,
            autovacuum_vacuum_insert_threshold = 5000,
            autovacuum_vacuum_scale_factor = 0.01
        );
    """)
