import asyncio
import secrets

import asyncpg
import pytest
from hypothesis import settings
from sqlalchemy import make_url

from tests.support.servers import kafka_server, postgres_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with postgres_server(tmp_path_factory.mktemp("postgres")) as url:
        yield url


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    with kafka_server(tmp_path_factory.mktemp("kafka")) as address:
        yield address


@pytest.fixture
def admin_url(postgres):
    """The administrator's URL of a new, empty database."""
    name = f"test_{secrets.token_hex(6)}"

    async def create():
        connection = await asyncpg.connect(postgres)
        await connection.execute(f"CREATE DATABASE {name}")
        await connection.close()

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(create())
    return make_url(postgres).set(database=name).render_as_string(hide_password=False)
