"""Schemas and their Alembic migrations. `casewright setup` changes them; a service only checks."""

from dataclasses import dataclass
from pathlib import Path

from casewright_runtime.database import Database
from casewright_runtime.failures import SetupError


@dataclass(frozen=True)
class Schema:
    """`migrations` holds Alembic revisions named `0001_what.py`, whose id is that number."""

    name: str
    migrations: Path

    @property
    def head(self) -> str:
        return max(path.name[:4] for path in self.migrations.glob("[0-9][0-9][0-9][0-9]_*.py"))

    async def revision(self, database: Database) -> str | None:
        table = f"{self.name}.alembic_version"
        if not (await database.rows("SELECT to_regclass(:table) IS NOT NULL", table=table))[0][0]:
            return None
        rows = await database.rows(f"SELECT version_num FROM {table}")
        revision: str | None = rows[0].version_num if rows else None
        if revision and revision > self.head:
            raise SetupError(
                f"The {self.name} schema is at revision {revision}, and this release knows only "
                f"{self.head}. Nothing was changed. Upgrade casewright."
            )
        return revision

    async def require_current(self, database: Database) -> None:
        if await self.revision(database) != self.head:
            raise SetupError(f"The {self.name} schema is out of date. Run `casewright setup`.")


ACCESS = Schema("access", Path(__file__).with_name("access"))
"""Tenants and API keys. It is no service's own: they read it, and only an administrator writes."""
