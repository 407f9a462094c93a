"""Every change of a case's own deadline. Of earlier ones, only the last is known."""

from casewright_runtime.schema.steps import execute

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    execute("""
        ALTER TABLE cases ADD deadline_changes jsonb NOT NULL DEFAULT '[]';
        UPDATE cases SET deadline_changes = jsonb_build_array(jsonb_build_object(
            'at', deadline_set_at, 'by', deadline_set_by, 'deadline', own_deadline))
        WHERE deadline_set_at IS NOT NULL;
    """)
