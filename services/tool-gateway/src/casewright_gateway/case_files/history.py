"""Every version of a case and its parts, and the versions of other records that runs relied on."""

import re

from casewright_contracts import values
from casewright_contracts.case_files import Arrival, CaseHistory, RecordVersion, ReliedOn
from casewright_contracts.rulings import RULINGS
from casewright_contracts.tools import CASE, CORRECTION, FILE, CaseFile
from casewright_contracts.values import canonical, clean_text
from casewright_gateway.case_files.file_access import CaseFolder, no_such_file, require_clearance
from casewright_gateway.records.lookups import FoundRecord, fingerprint
from casewright_gateway.records.revisions import file_id
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Rows, Transaction

MOVED_FILE = "moved_file"
"""All that is left of a file that was not the case's: enough to restrict what runs have quoted."""

_REF = re.compile(r"(?P<kind>[^:]+)://(?P<id>.+)@\d+")

_VERSIONS = """
    SELECT * FROM (
        SELECT tenant_id, kind, id, version, body, sha256, case_id, changed_at AS valid_from,
            NULL AS valid_until, changed_by FROM records WHERE body IS NOT NULL
        UNION ALL
        SELECT tenant_id, kind, id, version, body, sha256, case_id, valid_from, valid_until,
            changed_by FROM record_history
    ) AS versions WHERE tenant_id = :tenant
"""

_OWN = f"{_VERSIONS} AND (case_id = :case OR kind = '{CASE}' AND id = :case)"

_NAMED = f"""
    SELECT record.* FROM unnest(CAST(:kinds AS text[]), CAST(:ids AS text[])) AS named (k, i),
    LATERAL ({_VERSIONS} AND kind = k AND id = i OFFSET 0) AS record
"""

_LEAVE_TRACE = f"""
    INSERT INTO record_history
        (tenant_id, kind, id, version, body, sha256, case_id, valid_from, valid_until)
    VALUES (:tenant, '{MOVED_FILE}', :id, 1, :body, :sha256, :case, :now, :now)
    ON CONFLICT DO NOTHING
"""


async def history(
    database: Database, case_folder: CaseFolder, caller: Caller, relied_on: ReliedOn
) -> CaseHistory:
    case_id = case_folder.scope.case_id
    own = await database.rows(_OWN, tenant=caller.tenant_id, case=case_id)
    others = await _relied_on(database, caller.tenant_id, relied_on)
    rows = {(row.kind, row.id, row.version): row for row in (*own, *others)}
    records = [
        RecordVersion.model_validate({**row._asdict(), "text": row.body})
        for _, row in sorted(rows.items())
    ]
    latest = {each.id: each for each in records if each.kind == FILE}
    facts = {
        each.id: await case_folder.facts(CaseFile.model_validate_json(each.text))
        for each in latest.values()
    }
    require_clearance(caller, list(facts.values()))
    return CaseHistory(
        case_id=case_id,
        pack=case_folder.pack,
        records=tuple(records),
        files=tuple(file for key, file in facts.items() if not latest[key].valid_until),
        former_files=tuple(file for key, file in facts.items() if latest[key].valid_until),
    )


async def file_ever_held(database: Database, tenant_id: str, case_id: str, sha256: str) -> CaseFile:
    rows = await database.rows(
        _NAMED, tenant=tenant_id, kinds=[FILE], ids=[file_id(case_id, sha256)]
    )
    if not rows:
        raise no_such_file(case_id, sha256)
    return CaseFile.model_validate_json(max(rows, key=lambda row: row.version).body)


async def files_ever_held(database: Database, tenant_id: str, case_id: str) -> list[CaseFile]:
    query = f"{_OWN} AND kind IN ('{FILE}', '{MOVED_FILE}')"
    rows = await database.rows(query, tenant=tenant_id, case=case_id)
    latest = {
        row.id: row.body for row in sorted(rows, key=lambda row: (row.kind == FILE, row.version))
    }
    return [CaseFile.model_validate_json(body) for body in latest.values()]


async def disown(
    transaction: Transaction, tenant_id: str, case_id: str, content_hash: str, size: int
) -> None:
    """A removed file was another case's, so this one neither exports it nor keeps it stored."""
    this = {"tenant": tenant_id, "id": file_id(case_id, content_hash)}
    for table in ("records", "record_history"):
        await transaction.execute(
            f"DELETE FROM {table} WHERE tenant_id = :tenant AND kind = '{FILE}' AND id = :id",
            **this,
        )
    body = canonical(CaseFile(name="moved", sha256=content_hash, size=size))
    await transaction.execute(
        _LEAVE_TRACE, **this, case=case_id, body=body, sha256=values.sha256(body), now=now()
    )


async def arrivals(database: Database, tenant_id: str, case_id: str) -> dict[str, Arrival]:
    """A later version of a file's record only renames it."""
    rows = await database.rows(f"{_OWN} AND kind = '{FILE}'", tenant=tenant_id, case=case_id)
    return {
        row.id.rpartition("/")[2]: Arrival(at=row.valid_from, by=row.changed_by)
        for row in sorted(rows, key=lambda row: -row.version)
    }


async def _relied_on(database: Database, tenant_id: str, relied_on: ReliedOn) -> Rows:
    refs, fingerprints = set(relied_on.refs), {found for _, _, found in relied_on.lookups}
    named = {(match["kind"], match["id"]) for ref in refs if (match := _REF.fullmatch(ref))}
    named |= {(kind, name) for kind, name, _ in relied_on.lookups}
    # Another case's files, corrections and rulings may be restricted, and are not ours to give.
    wanted = [(kind, name) for kind, name in named if kind not in (FILE, CORRECTION, RULINGS)]
    rows = await database.rows(
        _NAMED,
        tenant=tenant_id,
        kinds=[clean_text(kind) for kind, _ in wanted],
        ids=[clean_text(name) for _, name in wanted],
    )
    return [
        row
        for row in rows
        if f"{row.kind}://{row.id}@{row.version}" in refs
        or fingerprint([FoundRecord(row.kind, row.id, row.version, "", row.sha256, "")])
        in fingerprints
    ]
