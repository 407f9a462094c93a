"""What the console's queue is ordered and searched by."""

from casewright_runtime.schema.steps import execute

revision = "0005"
down_revision = "0004"

# PostgreSQL refuses to read any field of a document that holds an escaped NUL.
_ACTION = r"CAST(replace(action, '\u0000', '\u0020') AS json)"

# In the C locale `lower` knows only ASCII. These are the other Latin, Greek and Cyrillic capitals.
_LETTERS = map(chr, (*range(0xC0, 0x180), *range(0x386, 0x3AC), *range(0x400, 0x430)))
_CAPITALS = "".join(each for each in _LETTERS if each.isupper() and len(each.lower()) == 1)
_SMALL = "".join(each.lower() for each in _CAPITALS)


def upgrade() -> None:
    # A row is kilobytes wide, so the indexes hold all that a filter reads. 550 characters are as
    # many as are sure to fit in one.
    execute(f"""
        CREATE FUNCTION in_small_letters(text) RETURNS text IMMUTABLE LANGUAGE sql
            AS $$ SELECT translate(lower($1), '{_CAPITALS}', '{_SMALL}') $$;
        ALTER TABLE approvals
            ADD risk_rank integer GENERATED ALWAYS AS (
                CASE {_ACTION} ->> 'risk'
                    WHEN 'high' THEN 0 WHEN 'medium' THEN 1 WHEN 'read_only' THEN 3 ELSE 2
                END) STORED,
            ADD searched text GENERATED ALWAYS AS (
                left(in_small_letters(case_id
                    || chr(10) || coalesce({_ACTION} -> 'arguments' ->> 'to', '')
                    || chr(10) || coalesce({_ACTION} -> 'arguments' ->> 'subject', '')
                ), 550)) STORED;
        CREATE INDEX approvals_queue_by_deadline
            ON approvals (tenant_id, status, expires_at, risk_rank, approval_id)
            INCLUDE (searched, type, escalates_at) WHERE digest IS NOT NULL;
        CREATE INDEX approvals_queue_by_risk
            ON approvals (tenant_id, status, risk_rank, expires_at, approval_id)
            INCLUDE (searched, type, escalates_at) WHERE digest IS NOT NULL;
        CREATE INDEX approvals_by_type ON approvals (tenant_id, type);
    """)
