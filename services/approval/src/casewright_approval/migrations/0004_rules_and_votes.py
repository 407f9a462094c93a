"""Each tenant's rules, the votes on an approval, and what the rules go by."""

from casewright_runtime.schema.steps import execute

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    execute(r"""
        CREATE TABLE approval_rules (
            tenant_id text,
            version integer,
            rules text NOT NULL,
            set_by text NOT NULL,
            set_at timestamptz NOT NULL,
            PRIMARY KEY (tenant_id, version)
        );
        ALTER TABLE approvals
            -- Copied from the action.
            ADD type text,
            ADD channel text,
            ADD risk text,
            ADD amount numeric,
            ADD currency text,

            -- The orchestrator's deadline. The rules may bring expires_at forward from it.
            ADD asked_until timestamptz,
            ADD escalates_at timestamptz,
            ADD votes_needed integer NOT NULL DEFAULT 1,
            ADD votes text NOT NULL DEFAULT '[]',

            ADD withdrawn_for text,
            ADD replaces text,
            ADD edited_by text,
            ADD upload_until timestamptz,

            -- The type of the last web hook that was taken.
            ADD announced text;

        -- PostgreSQL refuses to read any field of a document that holds an escaped NUL.
        UPDATE approvals SET
            (type, channel, risk) = (
                SELECT sealed ->> 'type', sealed ->> 'channel', coalesce(sealed ->> 'risk', 'low')
                FROM CAST(replace(action, '\u0000', '\u0020') AS json) sealed),
            asked_until = expires_at,
            announced = CASE WHEN announce_at IS NULL THEN 'approval.requested' END,
            votes = CASE WHEN reviewer IS NULL THEN '[]' ELSE CAST(json_build_array(
                json_build_object(
                    'outcome', CASE status WHEN 'rejected' THEN status ELSE 'approved' END,
                    'digest', digest, 'reviewer', reviewer, 'reason', reason,
                    'vouched_by', vouched_by, 'at', decided_at)) AS text) END
        WHERE digest IS NOT NULL;
        CREATE INDEX approvals_to_expire ON approvals (expires_at)
            WHERE status = 'pending' AND expires_at < asked_until;
    """)
