"""Statements from synchronous tests, and new databases."""

import asyncio
import os

import asyncpg
from sqlalchemy import make_url


def sql(url, statement, *, script=False):
    async def ask():
        connection = await asyncpg.connect(url)
        try:
            return await (connection.execute if script else connection.fetch)(statement)
        finally:
            await connection.close()

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(ask())


def new_database(postgres):
    """The administrator's URL of a new, empty database."""
    name = f"test_{os.urandom(6).hex()}"
    sql(postgres, f"CREATE DATABASE {name}")
    return make_url(postgres).set(database=name).render_as_string(hide_password=False)
