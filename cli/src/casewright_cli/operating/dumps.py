"""casewright's schemas as a dump, made and loaded by PostgreSQL's own programs."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from casewright_cli.servers.postgres_programs import find_programs
from casewright_cli.servers.server import run_tool
from casewright_cli.stack.admin import ask
from casewright_cli.wiring import SERVICES
from casewright_runtime.database_urls import for_asyncpg
from casewright_runtime.schema import ACCESS, Schema


def schemas() -> list[Schema]:
    return [ACCESS, *(schema for wiring in SERVICES.values() if (schema := wiring.schema))]


def major_of(url: str) -> int:
    ((number,),) = ask(url, "access", lambda database: database.rows("SHOW server_version_num"))
    return int(number) // 10_000


def dump(url: str, file: Path) -> None:
    """One snapshot of all schemas, so it is consistent while the services work."""
    chosen = [f"--schema={schema.name}" for schema in schemas()]
    _run(url, "pg_dump", ["--format=custom", f"--file={file}", *chosen], "The backup failed.")


def load(url: str, file: Path, before: str, afterwards: str) -> None:
    """Replace the schemas between two scripts, in one transaction. No role is granted anything."""
    failure = "The restore failed, and the database is as it was."
    script = file.with_suffix(".sql")
    program = find_programs(major_of(url), public=False) / "pg_restore"
    run_tool([program, "--no-owner", "--no-acl", f"--file={script}", file], failure=failure)
    names = ", ".join(schema.name for schema in schemas())
    steps = [f"--command=DROP SCHEMA IF EXISTS {names} CASCADE", f"--file={script}"]
    _psql(url, [f"--command={before}", *steps, f"--command={afterwards}"], failure)


def execute(url: str, sql: str, failure: str) -> None:
    _psql(url, [f"--command={sql}"], failure)


def _psql(url: str, steps: Sequence[str], failure: str) -> None:
    # Terse errors do not quote the row that failed.
    options = ["--no-psqlrc", "--quiet", "--single-transaction", f"--output={os.devnull}"]
    options += ["--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    _run(url, "psql", [*options, *steps], failure)


def _run(url: str, program: str, arguments: Sequence[str], failure: str) -> None:
    """The password goes by the environment: every user can read a command line."""
    url, _ = for_asyncpg(url)
    parts, env = urlsplit(url), dict(os.environ)
    public = url
    if parts.password is not None:
        env["PGPASSWORD"] = unquote(parts.password)
        public = url.replace(f":{parts.password}@", "@", 1)
    path = find_programs(major_of(url), public=False) / program
    run_tool([path, "--no-password", f"--dbname={public}", *arguments], failure=failure, env=env)
