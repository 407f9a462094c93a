"""Rollouts, their decision records, and their evidence."""

from casewright_runtime.schema.steps import execute

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    execute("""
        CREATE TABLE rollouts (
            tenant_id text,
            name text,
            state text NOT NULL,
            gates text NOT NULL,
            PRIMARY KEY (tenant_id, name)
        );
        CREATE TABLE rollout_records (
            tenant_id text,
            name text,
            record text NOT NULL,
            PRIMARY KEY (tenant_id, name)
        );
        CREATE TABLE rollout_facts (
            run_id text,
            epoch text,
            measure text,
            case_id text NOT NULL,
            bad boolean NOT NULL,
            at timestamptz NOT NULL,
            PRIMARY KEY (run_id, epoch, measure)
        );
        CREATE INDEX rollout_facts_by_time ON rollout_facts (epoch, measure, at);

        -- A live run and its twin. Once they are compared, the row stays only if they disagree.
        CREATE TABLE rollout_pairs (
            run_id text,
            epoch text,
            tenant_id text NOT NULL,
            rollout text NOT NULL,
            case_id text NOT NULL,
            at timestamptz NOT NULL,
            candidate_is_live boolean NOT NULL,
            state text NOT NULL DEFAULT 'due',
            twin_id text,
            candidate text,
            incumbent text,
            PRIMARY KEY (run_id, epoch)
        );
        CREATE INDEX rollout_pairs_by_state ON rollout_pairs (state, at);

        CREATE TABLE rollout_samples (
            approval_id text PRIMARY KEY,
            run_id text NOT NULL,
            tenant_id text NOT NULL,
            rollout text NOT NULL,
            case_id text NOT NULL,
            at timestamptz NOT NULL,
            verdict text
        );
        CREATE INDEX rollout_samples_of_runs ON rollout_samples (run_id);
        CREATE INDEX rollout_samples_waiting ON rollout_samples (tenant_id, rollout, at)
            WHERE verdict IS NULL;
    """)
