"""Creates a role and a schema for each service, and brings the schemas up to date."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, make_url, text
from sqlalchemy.ext.asyncio import create_async_engine

from casewright_runtime.connections import connect
from casewright_runtime.database import Database
from casewright_runtime.failures import SetupError
from casewright_runtime.schema import ACCESS, Schema

_LOCK = 0x63617365


@dataclass(frozen=True)
class ServiceSchema:
    """A service's place in the database. Its role and password are those in `url`."""

    schema: Schema
    url: str
    reads_webhook_secrets: bool = False


async def provision(admin_url: str, tenancies: Sequence[ServiceSchema]) -> None:
    """Safe to repeat, and all or nothing."""
    database = Database(admin_url, ACCESS.name)
    try:
        schemas = [ACCESS, *(tenancy.schema for tenancy in tenancies)]
        behind = [each for each in schemas if await each.revision(database) != each.head]
    finally:
        await database.close()
    engine = create_async_engine(
        "postgresql+asyncpg://",
        async_creator=lambda: connect(admin_url, ACCESS.name),
        hide_parameters=True,
    )
    try:
        async with engine.begin() as connection:
            await connection.run_sync(_provision, tenancies, behind)
    finally:
        await engine.dispose()


def _provision(
    db: Connection, tenancies: Sequence[ServiceSchema], behind: Sequence[Schema]
) -> None:
    db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
    db.exec_driver_sql("SET LOCAL statement_timeout = 0")
    for schema in behind:
        _migrate(db, schema)
    for tenancy in tenancies:
        _grant(db, tenancy)


def _migrate(db: Connection, schema: Schema) -> None:
    # Alembic takes a second to import, which a start with nothing to migrate need not pay.
    from alembic import command
    from alembic.config import Config

    db.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {schema.name}")
    db.exec_driver_sql(f"SET LOCAL search_path = {schema.name}")
    config = Config(attributes={"connection": db})
    for option, value in {
        "script_location": Path(__file__).with_name("alembic"),
        "version_locations": schema.migrations,
        "path_separator": "newline",
    }.items():
        config.set_main_option(option, str(value).replace("%", "%%"))
    command.upgrade(config, "head")


def _grant(db: Connection, tenancy: ServiceSchema) -> None:
    """The role may use its own schema's rows, and look up API keys. It can alter no table."""
    url, schema = make_url(tenancy.url), tenancy.schema.name
    if not (url.username and url.password):
        raise SetupError(f"The database URL of the {schema} schema needs a user and a password.")
    role, password, exists = db.execute(
        text(
            "SELECT quote_ident(:role), quote_literal(CAST(:password AS text)),"
            " EXISTS (SELECT FROM pg_roles WHERE rolname = CAST(:role AS text))"
        ),
        {"role": url.username, "password": url.password},
    ).one()
    statements = [
        f"{'ALTER' if exists else 'CREATE'} ROLE {role} LOGIN PASSWORD {password}",
        f"GRANT USAGE ON SCHEMA {schema}, access TO {role}",
        f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {schema} TO {role}",
        f"GRANT SELECT ON access.api_keys, access.alembic_version TO {role}",
        f"GRANT SELECT ON access.changes, access.change_seals TO {role}",
        f"GRANT SELECT ON access.revocations, access.cancellations TO {role}",
    ]
    if tenancy.reads_webhook_secrets:
        statements.append(f"GRANT SELECT ON access.tenants TO {role}")
    for statement in statements:
        db.exec_driver_sql(statement)
