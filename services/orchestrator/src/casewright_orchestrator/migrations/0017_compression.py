"""Compresses long ledger entries and finished runs, but not the state of a run at work."""

from casewright_runtime.schema.steps import execute

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    execute("""
        ALTER TABLE runs SET (toast_tuple_target = 2900);
        ALTER TABLE runs ALTER state SET STORAGE MAIN;
        ALTER TABLE ledger RESET (toast_tuple_target);
        ALTER TABLE ledger ALTER payload SET STORAGE MAIN;
    """)
