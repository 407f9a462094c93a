"""What was sent through each letter's link. It goes with the letter's approval."""

from casewright_runtime.schema.steps import execute

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    execute("""
        CREATE TABLE uploads (
            approval_id text REFERENCES approvals ON DELETE CASCADE,
            sha256 text,
            name text NOT NULL,
            recipient text NOT NULL,
            sent_at timestamptz NOT NULL,
            PRIMARY KEY (approval_id, sha256)
        );
    """)
