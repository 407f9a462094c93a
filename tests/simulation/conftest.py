import asyncio
import secrets

import asyncpg
import pytest
from sqlalchemy import make_url

from simulation.seeds import simulator


@pytest.fixture(scope="module")
def play(postgres):
    name = f"test_{secrets.token_hex(6)}"

    async def create():
        connection = await asyncpg.connect(postgres)
        await connection.execute(f"CREATE DATABASE {name}")
        await connection.close()

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(create())
    url = make_url(postgres).set(database=name).render_as_string(hide_password=False)
    with simulator(url) as play:
        yield play
