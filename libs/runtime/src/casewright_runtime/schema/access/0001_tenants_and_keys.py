"""Tenants, their web hook secrets, and API keys."""

from casewright_runtime.schema.steps import execute

revision = "0001"
down_revision = None


def upgrade() -> None:
    execute("""
        CREATE TABLE tenants (
            tenant_id text PRIMARY KEY,
            webhook_secret text NOT NULL,
            created_at timestamptz NOT NULL DEFAULT now()
        );
        CREATE TABLE api_keys (
            key_id text PRIMARY KEY,
            sha256 text NOT NULL UNIQUE,
            tenant_id text NOT NULL REFERENCES tenants,
            name text NOT NULL,
            roles text[] NOT NULL,
            created_at timestamptz NOT NULL DEFAULT now(),
            revoked_at timestamptz
        );
    """)
