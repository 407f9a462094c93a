"""Each change of a case's state, beginning with how the cases stand now, and where to post them."""

from casewright_runtime.schema.steps import execute

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    execute("""
        CREATE TABLE state_changes (
            tenant_id text NOT NULL,
            case_id text NOT NULL,
            position bigint GENERATED ALWAYS AS IDENTITY,
            number bigint,
            at timestamptz NOT NULL,
            state text NOT NULL,
            previous_state text,
            version bigint NOT NULL,
            run_id text,
            decision text,
            reason text,
            removed boolean NOT NULL,
            PRIMARY KEY (tenant_id, case_id, position)
        );
        INSERT INTO state_changes (
                tenant_id, case_id, at, state, run_id, reason, removed, decision, version)
            SELECT tenant_id, case_id, state_since, state, run_id, reason, gone,
                nullif(CAST(progress AS json) -> 'conclusion' ->> 'decision', ''),
                coalesce(
                    CAST(CAST(chase AS json) ->> 'version' AS bigint),
                    CAST(CAST(progress AS json) ->> 'listed_version' AS bigint), 0)
            FROM cases WHERE pack IS NOT NULL OR run_id IS NOT NULL ORDER BY position;
        CREATE INDEX state_changes_unnumbered ON state_changes (position) WHERE number IS NULL;
        CREATE INDEX state_changes_in_order ON state_changes (tenant_id, number)
            WHERE number IS NOT NULL;

        CREATE TABLE state_webhooks (
            tenant_id text PRIMARY KEY,
            url text NOT NULL,
            secret text NOT NULL,
            taken bigint NOT NULL,
            turn text,
            due_at timestamptz NOT NULL,
            failures integer NOT NULL DEFAULT 0,
            fault text,
            failing_since timestamptz
        );
    """)
