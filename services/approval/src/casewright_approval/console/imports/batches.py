"""An import that is made in the console, and the runs that were started for its cases."""

import json
import re
import time
import uuid
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from pydantic import BaseModel

from casewright_approval.console.desk.forms import InvestigateForm
from casewright_approval.console.visits import Visit
from casewright_contracts.imports import ChangeSet
from casewright_contracts.runs import Run, Status
from casewright_contracts.values import Json
from casewright_runtime.clock import now
from casewright_runtime.database import Rows
from casewright_runtime.http.pages import Page
from casewright_runtime.http.problems import not_found

KEPT = timedelta(days=30)
AT_ONCE = 250
SUBMIT_SECONDS_MAX = 60
LOOK_SECONDS = 2

_AT_REST = [status.value for status in Status if status is not Status.RUNNING]
_THIS = "tenant_id = :tenant AND import_id = :id"

_WAITS = """starts_with(summary, '{"listing":')"""
"""The summary is an `Upload` until the import is applied, and then its `ChangeSet`."""

_SAVE = f"UPDATE imports SET summary = :summary WHERE {_THIS}"
_RECENT = f"""
    SELECT import_id, imported_at, {_WAITS} AS waits FROM imports WHERE tenant_id = :tenant
    ORDER BY imported_at DESC LIMIT 5
"""
_ADD = """
    WITH old AS (DELETE FROM imports WHERE imported_at < :oldest)
    INSERT INTO imports (import_id, tenant_id, imported_at, summary)
    VALUES (:id, :tenant, :now, :summary)
"""
_CHOOSE = f"""
    UPDATE imports SET choice = :choice, run_ids = '{{}}', outcomes = '{{}}'
    WHERE {_THIS} AND choice IS DISTINCT FROM :choice
"""
# Of two clicks that start the same cases, only the first to get here adds them.
_STARTED = f"""
    UPDATE imports SET run_ids = run_ids || CAST(:runs AS text[])
    WHERE {_THIS} AND choice = :choice AND cardinality(run_ids) = :before
"""
_ENDED = (
    f"UPDATE imports SET outcomes = outcomes || CAST(CAST(:new AS text) AS jsonb) WHERE {_THIS}"
)


class Upload(BaseModel):
    """Files that the gateway has, and that wait to be imported."""

    listing: dict[str, str]
    """Each path's hash."""
    pack: str | None = None
    warnings: list[str] = []
    mapping: Json | None = None
    """The keys of desk.yaml that a person has set for this table."""
    own_desk_file: str | None = None
    """The text of a desk.yaml among the files."""
    sheet: str | None = None
    keeps_samples: bool = False

    @property
    def has_policies(self) -> bool:
        return any(re.fullmatch(r"(?i)(policies|requirements)\.ya?ml", p) for p in self.listing)


class _Started(BaseModel):
    items: list[Run]


@dataclass(frozen=True)
class ImportBatch:
    id: str
    changes: ChangeSet
    choice: InvestigateForm | None
    run_ids: list[str]
    outcomes: dict[str, list[str]]
    """By run: its status, and its decision or else its reason, when it first came to rest."""

    @property
    def counts(self) -> list[tuple[tuple[str, ...], int]]:
        ended = (self.outcomes[run_id] for run_id in self.run_ids if run_id in self.outcomes)
        return Counter(map(tuple, ended)).most_common()


async def add(visit: Visit, upload: Upload) -> str:
    import_id = uuid.uuid4().hex
    summary = upload.model_dump_json()
    await _change(visit, import_id, _ADD, summary=summary, now=now(), oldest=now() - KEPT)
    return import_id


async def save(visit: Visit, import_id: str, summary: Upload | ChangeSet) -> None:
    sql = _SAVE if isinstance(summary, ChangeSet) else f"{_SAVE} AND {_WAITS}"
    await _change(visit, import_id, sql, summary=summary.model_dump_json())


async def load(visit: Visit, import_id: str) -> Upload | ImportBatch:
    rows = await visit.console.database.rows(
        f"SELECT {_WAITS}, summary, choice, run_ids, CAST(outcomes AS text) FROM imports"
        f" WHERE {_THIS}",
        tenant=visit.account.tenant_id,
        id=import_id,
    )
    if not rows:
        raise not_found("import", import_id)
    waits, summary, choice, run_ids, outcomes = tuple(rows[0])
    if waits:
        return Upload.model_validate_json(summary)
    return ImportBatch(
        import_id,
        ChangeSet.model_validate_json(summary),
        InvestigateForm.model_validate_json(choice) if choice else None,
        run_ids,
        json.loads(outcomes),
    )


async def recent(visit: Visit) -> Rows:
    return await visit.console.database.rows(_RECENT, tenant=visit.account.tenant_id)


async def start(visit: Visit, import_id: str, how: InvestigateForm) -> None:
    """Safe to repeat: with the same choices, it only starts what is not started yet."""
    choice = how.model_dump_json()
    await _change(visit, import_id, _CHOOSE, choice=choice)
    batch = await load(visit, import_id)
    if isinstance(batch, Upload):
        return
    cases = batch.changes.cases
    for before in range(len(batch.run_ids), len(cases), AT_ONCE):
        versions = {each.case_id: each.version for each in cases[before : before + AT_ONCE]}
        started = await visit.console.clients.orchestrator.post(
            visit.caller,
            "/v1/investigations",
            _Started,
            json={"case_ids": list(versions), "unless_seen": versions, **how.model_dump()},
            headers={"Idempotency-Key": how.key(import_id)},
            timeout=SUBMIT_SECONDS_MAX,
        )
        runs = [run.run_id for run in started.items]
        await _change(visit, import_id, _STARTED, runs=runs, choice=choice, before=before)


async def catch_up(visit: Visit, batch: ImportBatch) -> None:
    """Outcomes are kept, so that each look asks only after the runs that were still at work."""
    waiting = [run_id for run_id in batch.run_ids if run_id not in batch.outcomes]
    ended, until = {}, time.monotonic() + LOOK_SECONDS
    for first in range(0, len(waiting), AT_ONCE):
        asked = {"run_id": waiting[first : first + AT_ONCE], "status": _AT_REST, "limit": AT_ONCE}
        found = await visit.console.clients.orchestrator.get(
            visit.caller, "/v1/runs", Page[Run], **asked
        )
        for run in found.items:
            what = run.result.decision.code if run.result else run.stop_reason or ""
            ended[run.run_id] = [run.status.value, what]
        if time.monotonic() > until:
            break
    if ended:
        batch.outcomes.update(ended)
        await _change(visit, batch.id, _ENDED, new=json.dumps(ended))


async def _change(visit: Visit, import_id: str, sql: str, **values: object) -> None:
    async with visit.console.database.transaction() as transaction:
        await transaction.execute(sql, tenant=visit.account.tenant_id, id=import_id, **values)
