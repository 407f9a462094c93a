"""Notes which runs an `investigate` made, and finds them again while nothing has changed.

A note holds only ids and digests. The results stay in the database, where erasure reaches them.
"""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path

from asyncpg import PostgresError
from pydantic import BaseModel

from casewright_cli import packs
from casewright_cli.reuse import fingerprints
from casewright_cli.servers.postgres import Postgres
from casewright_cli.stack.admin import ask, derived_secret
from casewright_cli.stack.home import Home, write_privately
from casewright_cli.views.output import note
from casewright_contracts.runs import Status
from casewright_contracts.values import Json, sha256
from casewright_runtime.database import Database

NOTES_MAX = 50
"""For how many tenants `reuse/` keeps a file. It holds run ids and digests, and no text."""

_CONCLUDED = (Status.SUCCEEDED, Status.INSUFFICIENT_EVIDENCE, Status.ESCALATED)
# What runs read, and what governs them. Rulings and corrections are records too.
_INPUTS = """
    SELECT
        (SELECT ROW(count(*), sum(version), max(changed_at))::text
            FROM gateway.records WHERE tenant_id = :tenant),
        (SELECT count(*) FROM gateway.erasures WHERE tenant_id = :tenant),
        (SELECT count(*) FROM orchestrator.changes WHERE tenant_id = :tenant),
        (SELECT string_agg(r::text, '' ORDER BY r::text) FROM access.revocations r),
        (SELECT string_agg(r::text, '' ORDER BY r::text) FROM orchestrator.revocations r)
"""
_RUNS = "SELECT count(*), sum(ledger_length) FROM orchestrator.runs WHERE tenant_id = :tenant"
_READER_FAILED = "SELECT 1 FROM gateway.texts WHERE tenant_id = :tenant AND expires_at IS NOT NULL"


class _Note(BaseModel):
    request: str
    inputs: str
    runs: str
    run_ids: list[str]
    warned: bool


class LastRuns:
    """A second `investigate` of a folder shows the same runs again, and calls no model.

    It starts new runs after any ruling, correction, upload, erasure, rollout, stop or other run in
    the tenant, after `up` is started or stopped, and when the embedding model changes. It cannot
    tell that a server has put another model behind the same name: use `--fresh` then.
    """

    def __init__(
        self, home: Home, tenant_id: str, folder: Path, options: Json, report: Path | None
    ) -> None:
        self._home = home
        self._tenant_id = tenant_id
        self._file = home.path / "reuse" / f"{sha256(tenant_id)[:32]}.json"
        self._fingerprint = partial(fingerprints.of_request, folder, options, report)
        self._inputs = ""

    @cached_property
    def _at_start(self) -> str:
        return self._fingerprint()

    def before_import(self) -> None:
        """Looks at the folder now, so that a change from here on is noticed."""
        _ = self._at_start

    def whole(self) -> list[Json] | None:
        """Every case's run, if that leaves nothing to import, to warn of or to try again."""
        if not (noted := self._noted()) or noted.warned:
            return None
        # The services take seconds to start. If the tables need setting up, they will do that.
        with self._home.held() as up, ExitStack() as own, suppress(PostgresError):
            store = up or own.enter_context(Postgres(self._home.path / "postgres"))
            runs = self.find(store.url if isinstance(store, Postgres) else store.database)
            return runs if len(runs) == len(noted.run_ids) else None
        return None

    def find(self, url: str) -> list[Json]:
        """The runs that still stand, in their order. Call it before any new run starts."""
        from casewright_orchestrator.storage import queries

        noted = self._noted()

        async def standing(database: Database) -> list[Json]:
            self._inputs = await self._digest(database, _INPUTS)
            if not noted or noted.inputs != self._inputs:
                return []
            wanted = queries.RunFilter(self._tenant_id, noted.run_ids)
            runs = {r.run_id: r for r in await queries.runs(database, wanted, len(noted.run_ids))}
            if noted.runs != await self._digest(database, _RUNS):
                return []
            return [runs[each].model_dump(mode="json") for each in noted.run_ids if each in runs]

        return list(filter(is_reusable, ask(url, "orchestrator", standing)))

    def keep(self, url: str, imported: Json, runs: Sequence[Json]) -> None:
        """Nothing is kept for reuse after a file reader or the embedding model has failed.

        Nor is it if tools might read other systems: with a pack that is not bundled, with
        `CASEWRIGHT_TOOLS_FILE`, or under an `up` whose settings name a model or another system.
        """
        from casewright_intake import embeddings

        async def state(database: Database) -> str | None:
            if await database.rows(_READER_FAILED, tenant=self._tenant_id):
                return None
            return await self._digest(database, _RUNS)

        request, of_runs = self._request(), ask(url, "orchestrator", state)
        sound = (
            runs
            and reads_only_the_home(imported["pack"])
            and not embeddings.has_failed()
            and self._fingerprint() == self._at_start
        )
        if request and of_runs and sound:
            ids = [run["run_id"] for run in runs]
            warned = bool(imported["warnings"])
            self._write(
                _Note(
                    request=request, inputs=self._inputs, runs=of_runs, run_ids=ids, warned=warned
                )
            )

    def _request(self) -> str | None:
        # An `up` works with the code and the settings that it started with.
        up = self._home.endpoints()
        if not self._home.used or (up and up.calls_other_systems):
            return None
        # Keyed, as the settings hold passwords.
        return derived_secret(
            self._home, f"reuse {self._at_start} {fingerprints.of_embedding_model()} {up!r}"
        )

    def _noted(self) -> _Note | None:
        try:
            noted = _Note.model_validate_json(self._file.read_bytes())
        except (OSError, ValueError):
            return None
        return noted if noted.request == self._request() else None

    def _write(self, noted: _Note) -> None:
        try:
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            write_privately(self._file, noted.model_dump_json())
        except OSError as error:
            note(f"Warning: cannot write {self._file}: {error.strerror}. Nothing will be reused.")
        with suppress(OSError):  # Another command may be doing the same.
            by_age = sorted(self._file.parent.iterdir(), key=lambda file: file.stat().st_mtime)
            for file in by_age[:-NOTES_MAX]:
                file.unlink()

    async def _digest(self, database: Database, query: str) -> str:
        return sha256(ascii(tuple((await database.rows(query, tenant=self._tenant_id))[0])))


def reads_only_the_home(pack: str) -> bool:
    """Other packs' tools and declared ones may read systems whose changes nobody tells us of."""
    ours = {each.name for each in packs.installed() if each.distribution == "casewright"}
    return pack in ours and not os.environ.get("CASEWRIGHT_TOOLS_FILE")


def is_reusable(run: Json) -> bool:
    """A run is reused only if it came to a conclusion, with no failure on the way and no effect."""
    failed = run["fallback"] or any(agent["errors"] for agent in run["agents"])
    return bool(run["status"] in _CONCLUDED and run["result"] and not (failed or run["effects"]))
