"""Puts the revisions of an import into words and counts."""

import asyncio
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from casewright_contracts.imports import AttachedFile, CaseChange, ChangeSet, FileChanges
from casewright_contracts.rulings import RULINGS, RulingLog, is_closed
from casewright_contracts.tools import CASE, FILE
from casewright_contracts.values import clean, digest
from casewright_gateway.imports.folders import Folder
from casewright_gateway.records.lookups import FoundRecord, Lookup, find
from casewright_gateway.records.revisions import Revision
from casewright_gateway.records.store import CHUNK
from casewright_gateway.records.stored_records import SETTINGS
from casewright_runtime.database import Transaction


async def change_set(
    transaction: Transaction,
    tenant_id: str,
    pack: str,
    folder: Folder,
    revisions: Sequence[Revision],
) -> ChangeSet:
    """Before the revisions are written."""
    attached = [
        AttachedFile(case_id=after.case_id, name=json.loads(after.body)["name"])
        for before, after in revisions
        if after.kind == FILE and after.case_id and after.body and before is None
    ]
    gone = {after.id for _, after in revisions if after.kind == FILE and not after.exists}
    lookups = [Lookup(tenant_id, FILE, "key", case) for case in {a.case_id for a in attached}]
    earlier = {
        AttachedFile(case_id=lookup.value, name=json.loads(file.body)["name"])
        for lookup, files in (await _find_all(transaction, lookups)).items()
        for file in files
        if file.id not in gone
    }
    files = FileChanges(
        attached=tuple(attached),
        known=len(set(folder.files)) - len(attached),
        same_name=tuple(each for each in attached if each in earlier),
        unmatched=tuple(folder.desk.unmatched),
    )
    logs = [Lookup(tenant_id, RULINGS, "id", case_id) for case_id in folder.desk.absent]
    absent = [
        lookup.value
        for lookup, found in (await _find_all(transaction, logs)).items()
        if not any(map(_closes_its_case, found))
    ]
    described = await asyncio.to_thread(_described, pack, folder, revisions, files)
    return described.model_copy(update={"absent": tuple(absent)})


async def _find_all(
    transaction: Transaction, lookups: Sequence[Lookup]
) -> dict[Lookup, list[FoundRecord]]:
    found: dict[Lookup, list[FoundRecord]] = {}
    for start in range(0, len(lookups), CHUNK):
        found |= await find(transaction, lookups[start : start + CHUNK])
    return found


def _closes_its_case(log: FoundRecord) -> bool:
    return is_closed(RulingLog.model_validate_json(log.body).standing, by_its_fields=False)


def _described(
    pack: str, folder: Folder, revisions: Sequence[Revision], files: FileChanges
) -> ChangeSet:
    desk = folder.desk
    case_ids = [record_id for kind, record_id in folder.entries if kind == CASE]
    cases = list(_case_changes(folder, revisions))
    removed = [after.id for _, after in revisions if after.kind == CASE and not after.exists]
    warnings = list(desk.warnings)
    if same := [f"{each.case_id}/{each.name}" for each in files.same_name]:
        more = f" and {len(same) - 1:,} more" if same[1:] else ""
        warnings.append(
            f"Other content under an earlier file's name: {same[0]}{more}. The case keeps both, "
            "and the earlier one counts until you correct it: `casewright correct --nothing`."
        )
    return ChangeSet(
        pack=pack,
        case_ids=case_ids,
        created=sum(each.change == "new" for each in cases),
        changed=sum(each.change != "new" for each in cases),
        unchanged=len(set(case_ids) - {each.case_id for each in cases}),
        removed=len(removed),
        shared_records_changed=sum(
            after.kind not in (CASE, SETTINGS) and after.case_id is None for _, after in revisions
        ),
        warnings=clean(warnings),
        digest=digest(
            sorted((e.kind, e.id, e.sha256 or "") for _, e in revisions if e.kind != SETTINGS)
        ),
        cases=tuple(cases),
        removed_ids=tuple(removed),
        table=desk.table,
        files=files,
        settings_changed=tuple(folder.settings_changed),
    )


def _case_changes(folder: Folder, revisions: Sequence[Revision]) -> Iterator[CaseChange]:
    parts: dict[str, Counter[str]] = {}
    for before, after in revisions:
        if after.case_id:
            what = "removed" if not after.exists else "changed" if before else "added"
            kind = "files" if after.kind == FILE else after.kind
            parts.setdefault(after.case_id, Counter())[f"{kind} {what}"] += 1
    for before, after in revisions:
        if after.kind == CASE and after.exists:
            change: Literal["new", "changed", "closed"] = (
                "new"
                if before is None
                else "closed"
                if after.id in folder.desk.closed
                else "changed"
            )
            counted = (
                f"{what}: {count}" if what.startswith("files") else what
                for what, count in parts.get(after.id, Counter()).items()
            )
            differs = before is not None and before.sha256 != after.sha256
            told = folder.desk.differences.get(after.id, ["fields changed"] if differs else [])
            details = (*told, *counted)
            yield CaseChange(
                case_id=after.id, version=after.version, change=change, details=details
            )
