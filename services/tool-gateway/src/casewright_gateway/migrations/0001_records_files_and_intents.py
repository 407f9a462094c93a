"""Records with their keys and history, files, and the intents of effects."""

from casewright_runtime.schema.steps import create_inbox_and_outbox, execute

revision = "0001"
down_revision = None


def upgrade() -> None:
    create_inbox_and_outbox()
    # Each table of records has one index, so stale statistics cannot make a look-up choose a worse
    # one. A removed record stays as a row with no body, so that its version never goes back. Keys
    # are indexed by hash, because a B-tree entry holds 2,704 bytes at most.
    execute("""
        CREATE TABLE records (
            tenant_id text COLLATE "C",
            kind text COLLATE "C",
            id text COLLATE "C",
            version bigint NOT NULL,
            body text,
            sha256 text,
            key_hashes bytea NOT NULL,
            case_id text,
            pack text NOT NULL,
            uploaded boolean NOT NULL,
            changed_at timestamptz NOT NULL,
            PRIMARY KEY (tenant_id, kind, id)
        );
        CREATE TABLE record_keys (
            tenant_id text COLLATE "C",
            kind text COLLATE "C",
            key_hash bytea,
            id text COLLATE "C",
            PRIMARY KEY (tenant_id, kind, key_hash, id)
        );
        CREATE TABLE record_history (
            tenant_id text COLLATE "C",
            kind text COLLATE "C",
            id text COLLATE "C",
            version bigint,
            body text NOT NULL,
            sha256 text NOT NULL,
            case_id text,
            valid_from timestamptz NOT NULL,
            valid_until timestamptz NOT NULL,
            PRIMARY KEY (tenant_id, kind, id, version)
        );
        CREATE TABLE files (
            tenant_id text COLLATE "C",
            sha256 text COLLATE "C",
            content bytea NOT NULL,
            created_at timestamptz NOT NULL,
            PRIMARY KEY (tenant_id, sha256)
        );
        ALTER TABLE files ALTER content SET STORAGE EXTERNAL;
        CREATE TABLE intents (
            approval_id text COLLATE "C" PRIMARY KEY,
            tenant_id text NOT NULL,
            run_id text NOT NULL,
            action text NOT NULL,
            traceparent text,
            created_at timestamptz NOT NULL,
            attempt integer NOT NULL DEFAULT 0,
            leased boolean NOT NULL DEFAULT false,
            due_at timestamptz NOT NULL,
            committed_to text,
            outcome text CHECK (outcome IN ('delivered', 'failed', 'unknown', 'stale')),
            detail text,
            finished_at timestamptz
        );
        CREATE INDEX intents_due ON intents (due_at) WHERE outcome IS NULL;
    """)
