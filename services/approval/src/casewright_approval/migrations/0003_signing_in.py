"""Sign-in links, identities at a provider, the history of accounts, and stored rate limits."""

from casewright_runtime.schema.steps import execute

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    execute("""
        ALTER TABLE reviewers ADD COLUMN oidc_issuer text, ADD COLUMN oidc_subject text;
        CREATE INDEX reviewers_by_login ON reviewers (login);
        CREATE INDEX reviewers_by_subject ON reviewers (oidc_subject);
        CREATE INDEX sessions_by_account ON sessions (tenant_id, login);
        CREATE TABLE sign_in_links (
            sha256 text PRIMARY KEY,
            tenant_id text NOT NULL,
            login text NOT NULL,
            expires_at timestamptz NOT NULL,
            FOREIGN KEY (tenant_id, login) REFERENCES reviewers ON DELETE CASCADE
        );
        CREATE TABLE reviewer_changes (
            number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            tenant_id text NOT NULL,
            login text NOT NULL,
            changed_by text NOT NULL,
            changed_at timestamptz NOT NULL,
            change text NOT NULL
        );
        CREATE INDEX reviewer_changes_by_account ON reviewer_changes (tenant_id, login, number);
        CREATE TABLE allowances (
            sha256 text PRIMARY KEY,
            used bigint NOT NULL,
            resets_at timestamptz NOT NULL
        );
        CREATE INDEX allowances_by_reset ON allowances (resets_at);
    """)
