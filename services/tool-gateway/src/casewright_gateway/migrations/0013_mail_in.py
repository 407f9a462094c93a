"""Mail that has come in, how far each mailbox has been read, and the ids of our own letters."""

from casewright_runtime.schema.steps import execute

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    execute("""
        CREATE TABLE mails (
            tenant_id text NOT NULL,
            mail_id text NOT NULL,
            position bigint GENERATED ALWAYS AS IDENTITY,
            received_at timestamptz NOT NULL,
            state text NOT NULL,
            case_id text,
            sender text,
            message_id text,
            sha256 text,
            body text,
            match_again boolean NOT NULL DEFAULT false,
            PRIMARY KEY (tenant_id, mail_id)
        );
        CREATE INDEX mails_by_state ON mails (tenant_id, state, position);
        CREATE INDEX mails_by_case ON mails (tenant_id, case_id, position);
        CREATE INDEX mails_by_sender ON mails (tenant_id, sender, received_at);
        CREATE INDEX mails_to_match_again ON mails (position) WHERE match_again;
        CREATE TABLE mailboxes (
            tenant_id text NOT NULL,
            name text NOT NULL,
            due_at timestamptz NOT NULL,
            since date NOT NULL,
            uid_validity bigint,
            first_new_uid bigint NOT NULL DEFAULT 0,
            last_uid bigint NOT NULL DEFAULT 0,
            left_out integer NOT NULL DEFAULT 0,
            checked_at timestamptz,
            fault text,
            PRIMARY KEY (tenant_id, name)
        );
        ALTER TABLE intents ADD COLUMN case_id text, ADD COLUMN message_id text;
        CREATE INDEX intents_by_case ON intents (tenant_id, case_id) WHERE case_id IS NOT NULL;
    """)
