"""Each stored ticket is found by its sender's address, as those of a new import are.

Its version stays, so that no waiting approval is withdrawn, now or by the next import.
"""

from casewright_runtime.schema.steps import execute

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    execute("""
        WITH added AS (
            INSERT INTO record_keys (tenant_id, kind, key_hash, id)
            SELECT tenant_id, kind, sha256(convert_to('email:' || address, 'UTF8')), id
            FROM (
                SELECT *, CAST(body AS json) ->> 'from_email' AS address FROM records
                WHERE pack = 'support' AND kind = 'case') tickets
            WHERE address <> '' ON CONFLICT DO NOTHING RETURNING *)
        UPDATE records r SET key_hashes = (
            SELECT string_agg(hash, '' ORDER BY hash) FROM (
                SELECT substring(r.key_hashes FROM start FOR 32)
                FROM generate_series(1, length(r.key_hashes), 32) start
                UNION SELECT added.key_hash) hashes (hash))
        FROM added WHERE (r.tenant_id, r.kind, r.id) = (added.tenant_id, added.kind, added.id);
    """)
