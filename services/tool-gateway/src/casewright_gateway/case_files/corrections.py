"""Records a handler's word on what a file is, as a part of its case."""

from casewright_contracts.case_files import Corrected, Correction, NewCorrection
from casewright_contracts.tools import CASE, CORRECTION, FILE, NewRecord
from casewright_contracts.values import clean_text
from casewright_gateway.case_files.file_access import (
    CaseFolder,
    CaseFolders,
    no_such_file,
    require_clearance,
)
from casewright_gateway.records.locks import WriteLocks
from casewright_gateway.records.lookups import Lookup, find
from casewright_gateway.records.revisions import file_id, record_entry, revise
from casewright_gateway.records.store import RecordStore
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.http.problems import HttpProblem

_NO_TYPE = "OTHER"


async def correct(
    case_folders: CaseFolders, writers: WriteLocks, caller: Caller, case_id: str, new: NewCorrection
) -> Corrected:
    tenant_id, record_id = caller.tenant_id, file_id(case_id, new.sha256)
    async with case_folders.case_folder(tenant_id, case_id) as case_folder:
        file = await case_folder.file(new.sha256)
        if caller.clearance is not None:
            facts = await case_folder.facts(file)
            if new.types or new.documents or not facts.may_be_asked_for_again:
                require_clearance(caller, [facts])
        types = await _checked_types(case_folder, new)
    reason = clean_text(new.reason).strip()
    if not reason:
        raise _refused("Say why: the reason is blank.")

    async with writers.changing(tenant_id) as transaction:
        store = RecordStore(transaction, tenant_id)
        stored = await store.load((CASE, case_id), (FILE, record_id), (CORRECTION, record_id))
        case = stored[CASE, case_id]
        if not (case.exists and stored[FILE, record_id].exists):
            raise no_such_file(case_id, new.sha256)
        lookup = Lookup(tenant_id, CORRECTION, "id", record_id)
        for found in (await find(transaction, [lookup]))[lookup]:
            old = Correction.model_validate_json(found.body)
            said = types, new.documents, reason, new.tell_customer
            if (old.types, old.documents, old.reason, old.tell_customer) == said:
                return Corrected(**dict(old), case_id=case_id, version=case.version, changed=False)

        made = Correction(
            sha256=new.sha256,
            types=types,
            documents=new.documents,
            reason=reason,
            tell_customer=new.tell_customer,
            by=caller.key_id,
            at=now(),
        )
        body = made.model_dump(mode="json")
        record = NewRecord(
            kind=CORRECTION, id=record_id, body=body, keys=(case_id,), case_id=case_id
        )
        # Marked as an upload, no import can change or remove it. A later correction can.
        entry = record_entry(record, case.pack)._replace(uploaded=True)
        if entry.address in stored:
            stored[entry.address] = stored[entry.address]._replace(uploaded=False)
        await store.write(revise(stored, {entry.address: entry}), made.at)
    return Corrected(**dict(made), case_id=case_id, version=case.version + 1, changed=True)


async def _checked_types(case_folder: CaseFolder, new: NewCorrection) -> tuple[str, ...]:
    if case_folder.filing is None:
        raise _refused(f"The pack '{case_folder.pack}' does not say what files are.")
    known = [each.code for each in await case_folder.types()]
    if new.types and new.documents:
        raise _refused("Give `types` for the whole file or `documents` for pages, not both.")
    named = [*new.types, *(each.type for each in new.documents if each.type != _NO_TYPE)]
    if unknown := [code for code in named if code not in known]:
        raise _refused(f"This case has no type '{unknown[0]}'. Choose from {', '.join(known)}.")
    text = await case_folder.scope.text(new.sha256) if new.documents else None
    pages = {page.number: page.text for page in text.pages} if text else {}
    for fault in (fault for each in new.documents for fault in each.misquotations(pages)):
        raise _refused(fault)
    filled = (each.type for each in new.documents if each.state == "filled")
    return tuple(sorted({*new.types, *filled} - {_NO_TYPE}))


def _refused(why: str) -> HttpProblem:
    return HttpProblem(422, "correction_refused", f"{why} Nothing was stored.")
