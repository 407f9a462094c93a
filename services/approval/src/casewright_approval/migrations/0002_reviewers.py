"""Reviewers, their sessions, and the links that sign one in."""

from casewright_runtime.schema.steps import execute

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    execute("""
        CREATE TABLE reviewers (
            tenant_id text,
            login text,
            name text NOT NULL,
            roles text[] NOT NULL,
            clearance text[] NOT NULL,
            money_limit numeric,
            password_hash text,
            disabled boolean NOT NULL DEFAULT false,
            PRIMARY KEY (tenant_id, login)
        );
        CREATE TABLE sessions (
            sha256 text PRIMARY KEY,
            tenant_id text NOT NULL,
            login text NOT NULL,
            expires_at timestamptz NOT NULL,
            FOREIGN KEY (tenant_id, login) REFERENCES reviewers ON DELETE CASCADE
        );
    """)
