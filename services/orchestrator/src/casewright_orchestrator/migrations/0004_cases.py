"""One row for each investigated case."""

from casewright_runtime.schema.steps import execute

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    execute("""
        CREATE TABLE cases (
            tenant_id text NOT NULL,
            case_id text NOT NULL,
            first_run_id text COLLATE "C" NOT NULL,
            run_id text COLLATE "C" NOT NULL,
            finished boolean NOT NULL DEFAULT false,
            gone boolean NOT NULL DEFAULT false,
            usual_deadline timestamptz,
            own_deadline timestamptz,
            deadline_set_by text,
            deadline_set_at timestamptz,
            wake_at timestamptz,
            chase text NOT NULL DEFAULT '{}',
            PRIMARY KEY (tenant_id, case_id)
        ) WITH (fillfactor = 80);
        INSERT INTO cases (tenant_id, case_id, first_run_id, run_id, finished)
            SELECT DISTINCT ON (tenant_id, case_id) tenant_id, case_id,
                min(run_id) OVER (PARTITION BY tenant_id, case_id), run_id,
                status = 'SUCCEEDED'
                    AND strpos(state, '"draft_notification"' || ':' || 'null') > 0
            FROM runs WHERE decision IS NOT NULL ORDER BY tenant_id, case_id, run_id DESC;
        CREATE INDEX cases_in_order ON cases (tenant_id, first_run_id);
        CREATE INDEX cases_due ON cases (wake_at) WHERE wake_at IS NOT NULL;
    """)
