"""What a service's role and a caller's key can reach."""

from dataclasses import replace

import asyncpg
import httpx2
import pytest
from fastapi import FastAPI

from casewright_runtime.access import Access, Role
from casewright_runtime.database import Database
from casewright_runtime.failures import SetupError
from casewright_runtime.http.callers import Reader
from casewright_runtime.http.problems import answer_errors_as_problems
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.roles import DEV_KEY
from casewright_runtime.schema.provision import ServiceSchema, provision
from casewright_runtime.service import StatefulRuntime
from casewright_runtime.settings import ServiceSettings
from tests.runtime.support import NOTES
from tests.support.bench import TENANT, role_url


async def start(url):
    runtime = StatefulRuntime("test", ServiceSettings(), MemoryBus(), NOTES, url)
    try:
        await runtime.start()
    finally:
        await runtime.stop()


async def ask(access, key):
    app = FastAPI()
    app.state.access = access
    answer_errors_as_problems(app)

    @app.get("/")
    async def tenant(caller: Reader) -> dict[str, str]:
        return {"tenant": caller.tenant_id}

    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as http:
        response = await http.get("http://127.0.0.1/", headers={"X-API-Key": key})
    return response.status_code, response.json().get("code") or response.json()["tenant"]


async def test_a_role_reaches_only_its_own_rows(admin_url, url, admin):
    hooks_url = role_url(admin_url, "hooks")
    hooks = ServiceSchema(replace(NOTES, name="hooks"), hooks_url, reads_webhook_secrets=True)
    await provision(admin_url, [ServiceSchema(NOTES, url), hooks])
    await Access(admin).create_key(TENANT, "test", [Role.READ])
    plain, trusted = await asyncpg.connect(url), await asyncpg.connect(hooks_url)
    try:
        await plain.execute("INSERT INTO notes.notes VALUES ('mine')")
        assert await trusted.fetchval("SELECT webhook_secret FROM access.tenants")
        for connection, statement in [
            (plain, "SELECT * FROM hooks.notes"),
            (plain, "DELETE FROM hooks.outbox"),
            (plain, "SELECT webhook_secret FROM access.tenants"),
            (plain, "INSERT INTO access.api_keys SELECT * FROM access.api_keys"),
            (plain, "UPDATE access.api_keys SET revoked_at = NULL"),
            (plain, "DROP TABLE notes.notes"),
            (plain, "CREATE TABLE notes.more ()"),
            (trusted, "SELECT * FROM notes.notes"),
            (trusted, "UPDATE access.tenants SET webhook_secret = ''"),
        ]:
            with pytest.raises(asyncpg.InsufficientPrivilegeError):
                await connection.execute(statement)
    finally:
        await plain.close()
        await trusted.close()


async def test_a_schema_of_another_release_is_refused(admin_url, url, admin):
    await start(url)
    set_revision = "UPDATE alembic_version SET version_num = :revision RETURNING 1"
    await admin.rows(set_revision, revision="9999")
    with pytest.raises(SetupError, match="Upgrade casewright"):
        await start(url)
    with pytest.raises(SetupError, match="Upgrade casewright"):
        await provision(admin_url, [ServiceSchema(NOTES, url)])
    await admin.rows(set_revision, revision="0000")
    with pytest.raises(SetupError, match="casewright setup"):
        await start(url)


async def test_a_start_before_set_up_names_the_fix_and_no_password(admin_url):
    with pytest.raises(SetupError, match="casewright setup") as raised:
        await start(role_url(admin_url, "never_made"))
    assert "only-for-tests" not in str(raised.value)


async def test_set_up_takes_any_password(admin_url):
    url = role_url(admin_url, "odd").replace("only-for-tests", "a%27b%25s%3Ac%5C%241%40")
    await provision(admin_url, [ServiceSchema(NOTES, url)])
    database = Database(url, NOTES.name)
    assert await database.rows("SELECT * FROM notes") == []
    await database.close()


async def test_a_key_works_in_its_roles_until_it_is_revoked(database, admin):
    keys, access = Access(admin), Access(database)
    key_id, key = await keys.create_key(TENANT, "reader", [Role.READ])
    secret = await keys.webhook_secret(TENANT)
    _, importer = await keys.create_key(TENANT, "importer", [Role.IMPORT])
    assert await keys.webhook_secret(TENANT) == secret
    assert key not in str(await admin.rows("SELECT CAST(k AS text) FROM access.api_keys k"))
    assert await ask(access, key) == (200, TENANT)
    assert await ask(access, importer) == (403, "role_required")

    assert await keys.revoke_key(key_id)
    assert not await keys.revoke_key("key_unknown")
    for refused in (key, "", b"\xff\xfe", DEV_KEY):
        assert await ask(access, refused) == (401, "invalid_api_key")
