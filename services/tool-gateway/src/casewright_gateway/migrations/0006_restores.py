"""Each restore from a backup, and the runs whose effects it leaves in doubt."""

from casewright_runtime.schema.steps import execute

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    execute("""
        CREATE TABLE restores (
            runs_before text COLLATE "C" PRIMARY KEY,
            doubt text NOT NULL,
            restored_at timestamptz NOT NULL DEFAULT now()
        );
    """)
