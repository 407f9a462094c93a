"""The overview tells what reviewers decided from what a standing approval did."""

from casewright_runtime.schema.steps import execute

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    execute("""
        DROP INDEX approvals_by_decision;
        CREATE INDEX approvals_by_decision ON approvals (tenant_id, decided_at)
            INCLUDE (status, edited_by, vouched_by) WHERE decided_at IS NOT NULL;
    """)
