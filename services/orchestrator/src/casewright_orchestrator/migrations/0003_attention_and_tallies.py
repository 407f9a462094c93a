"""What the queues for people and the overview need to know of a run, without opening its state."""

from casewright_runtime.schema.steps import execute

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    execute("""
        ALTER TABLE runs
            ADD created_at timestamptz, ADD decision text, ADD cost_usd numeric, ADD attention text;
        UPDATE runs SET (created_at, decision, cost_usd, attention) = (
            SELECT CAST(s ->> 'created_at' AS timestamptz),
                s -> 'result' -> 'decision' ->> 'code',
                CAST(s -> 'usage' ->> 'cost_usd' AS numeric),
                CASE
                    WHEN 'unknown' IN (
                        SELECT e ->> 'status' FROM json_array_elements(s -> 'effects') e)
                        THEN 'unknown'
                    WHEN status IN ('ESCALATED', 'INSUFFICIENT_EVIDENCE', 'RETRYABLE_ERROR')
                        THEN 'escalated'
                END
            FROM (SELECT CAST(replace(state, '\\u0000', '\\ufffd') AS json) AS s) parsed);
        CREATE INDEX runs_needing_attention ON runs (tenant_id, attention, run_id)
            WHERE attention IS NOT NULL;
    """)
