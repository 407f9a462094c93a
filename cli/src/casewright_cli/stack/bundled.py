"""The cases that come with casewright, and whether a home holds any others.

Three things that need no secret hang on that: the development key, Kafka without a login, and
`demo` in the home itself. It is read from the records each time, so it holds from the very commit
that stores a user's data, whichever way the data came.
"""

import os
from pathlib import Path

from casewright.client import Client
from casewright_cli import packs
from casewright_cli.desks.upload import upload_desk
from casewright_cli.stack.admin import ask
from casewright_cli.stack.home import Endpoints, Home
from casewright_runtime.database import Database
from casewright_runtime.roles import DEMO_TENANT, Role

SAMPLES_TENANT = "tenant-samples"
"""A copy of the bundled claims, where the development key acts once the default tenant holds a
user's data.
"""

# Homes of version 0.1.0 did not note which of their records were bundled.
_OF_FIRST_RELEASE = Path(__file__).with_name("bundled-0.1.0.sha256")

# Like all that is named `bundled-*`, this file of a home goes into its backups.
_NOTED = "bundled-records.sha256"

# The schema is the local stack's alone: no backup has it, so it never reaches production.
_SCHEMA = """
    CREATE SCHEMA IF NOT EXISTS local_stack;
    GRANT USAGE ON SCHEMA local_stack TO PUBLIC;
    CREATE TABLE IF NOT EXISTS local_stack.bundled (sha256 text PRIMARY KEY);

    -- In one tenant, or in any. Runs and Kafka still hold what was replaced, removed or erased.
    CREATE OR REPLACE FUNCTION local_stack.holds_own_data(tenant text) RETURNS boolean
    LANGUAGE sql STABLE AS $$
        SELECT EXISTS (
            SELECT FROM (
                SELECT tenant_id, sha256 FROM gateway.records WHERE sha256 IS NOT NULL
                UNION ALL SELECT tenant_id, sha256 FROM gateway.record_history
                UNION ALL SELECT tenant_id, sha256 FROM gateway.mails WHERE sha256 IS NOT NULL
                UNION ALL SELECT tenant_id, '' FROM gateway.erasures) AS held
            WHERE (tenant IS NULL OR tenant_id = tenant)
                AND sha256 NOT IN (SELECT sha256 FROM local_stack.bundled))
    $$;

    CREATE OR REPLACE FUNCTION local_stack.dev_key() RETURNS TABLE (tenant_id text, roles text[])
    LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog AS $$
        SELECT tenant, CAST('{{{roles}}}' AS text[])
        FROM unnest(ARRAY['{default}', '{samples}']) AS tenant
        WHERE NOT local_stack.holds_own_data(tenant) LIMIT 1
    $$
"""

_NOTE = (
    "INSERT INTO local_stack.bundled SELECT unnest(CAST(:hashes AS text[])) ON CONFLICT DO NOTHING"
)

_STORED = """
    SELECT sha256 FROM gateway.records
    WHERE tenant_id = :tenant AND pack = :pack AND sha256 IS NOT NULL
"""


def install(home: Home, url: str) -> None:
    """Give the database of a home that we hold the means to tell its bundled records."""
    # Never `import` or `admin`: an account or a rule made today would govern tomorrow's real cases.
    roles = [Role.READ, Role.INVESTIGATE]
    if not any(map(os.environ.get, ("CASEWRIGHT_SMTP_URL", "CASEWRIGHT_TOOLS_FILE"))):
        roles.append(Role.APPROVE)
    schema = _SCHEMA.format(roles=",".join(roles), default=DEMO_TENANT, samples=SAMPLES_TENANT)
    lists = [file for file in (_OF_FIRST_RELEASE, home.path / _NOTED) if file.exists()]

    async def create(database: Database) -> None:
        async with database.transaction() as transaction:
            for statement in schema.split(";\n"):
                await transaction.execute(statement)
            hashes = [each for file in lists for each in file.read_text().split()]
            await transaction.execute(_NOTE, hashes=hashes)

    ask(url, "access", create)


async def holds_own_data(database: Database, tenant: str | None = None) -> bool:
    rows = await database.rows("SELECT local_stack.holds_own_data(:tenant)", tenant=tenant)
    return bool(rows[0][0])


def is_all_bundled(url: str, tenant: str | None = None) -> bool:
    return not ask(url, "access", lambda database: holds_own_data(database, tenant))


def load(
    home: Home, stack: Endpoints, client: Client, pack: str, tenant: str = DEMO_TENANT
) -> None:
    """Once, and never into a tenant with a user's data, which equal ids would overwrite."""
    marker = _marker(home, pack, tenant)
    if marker.exists() or not is_all_bundled(stack.database, tenant):
        return
    imported = upload_desk(client, packs.demo_folder(pack), replace=False)
    rows = ask(stack.database, "access", lambda db: db.rows(_STORED, tenant=tenant, pack=pack))
    note(home, stack, [row.sha256 for row in rows])
    marker.write_text("\n".join(imported["case_ids"]))


def note(home: Home, stack: Endpoints, hashes: list[str]) -> None:
    """Of records and mails that are no user's data."""
    with (home.path / _NOTED).open("a") as noted:
        noted.writelines(f"{each}\n" for each in hashes)
    ask(stack.database, "access", lambda database: database.rows(_NOTE, hashes=hashes))


def forget(home: Home) -> None:
    """After the samples were removed, so that `load` brings them back."""
    for pack in packs.tools():
        _marker(home, pack, DEMO_TENANT).unlink(missing_ok=True)


def case_ids(home: Home, pack: str) -> list[str]:
    return _marker(home, pack, DEMO_TENANT).read_text().splitlines()


def _marker(home: Home, pack: str, tenant: str) -> Path:
    return home.path / (f"bundled-{pack}" if tenant == DEMO_TENANT else f"bundled-{pack}.{tenant}")
