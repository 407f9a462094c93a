"""The pack's part in the gateway.

Every look-up is repeated before a mail is sent, and a changed answer stops the mail. So each tool
looks up only what its answer depends on.
"""

from casewright_claims import reads, records
from casewright_claims.claim import Claim
from casewright_claims.importer import folder
from casewright_claims.importer.desk import import_desk
from casewright_contracts.tools import (
    CASE,
    FILE,
    CaseFile,
    Reading,
    Scope,
    Tool,
    ToolArguments,
    Tools,
)

DUPLICATES_LISTED_MAX = 10
FILES_LISTED_MAX = 50


async def _read_policy(scope: Scope, _: ToolArguments) -> Reading[reads.PolicyReading]:
    policy_id = (await _claim(scope)).policy_id
    found = await scope.get(records.POLICY, policy_id.casefold()) if policy_id else None
    versions = records.Policy.model_validate(found.body).versions if found else ()
    evidence = [version.evidence for version in versions]

    desk = await scope.get(records.DESK, records.SETTINGS)
    notice = records.DeskSettings.model_validate(desk.body).notice if desk else None
    if desk and notice:
        evidence.append(desk.evidence)
    return Reading(reads.PolicyReading(versions=versions, notice=notice), evidence)


async def _read_receipts(scope: Scope, _: ToolArguments) -> Reading[reads.Receipts]:
    log = await scope.get(records.RECEIPTS, scope.case_id)
    entries = records.ReceiptLog.model_validate(log.body).entries if log else ()
    return Reading(reads.Receipts(entries=entries), [log.evidence] if log and entries else [])


async def _find_duplicates(scope: Scope, _: ToolArguments) -> Reading[reads.Duplicates]:
    key = (await _claim(scope)).duplicate_key
    alike = await scope.find(CASE, key) if key else ()
    others = [case for case in alike if case.id != scope.case_id]
    listed = others[:DUPLICATES_LISTED_MAX]
    return Reading(
        reads.Duplicates(case_ids=tuple(case.id for case in listed), total=len(others)),
        [case.evidence for case in listed],
    )


async def _list_documents(scope: Scope, _: ToolArguments) -> Reading[reads.Attachments]:
    found = await scope.find(FILE, scope.case_id)
    listed = found[:FILES_LISTED_MAX]
    files = tuple(CaseFile.model_validate(record.body) for record in listed)
    return Reading(
        reads.Attachments(files=files, total=len(found)), [record.evidence for record in listed]
    )


async def _claim(scope: Scope) -> Claim:
    record = await scope.get(CASE, scope.case_id)
    if record is None:
        raise LookupError("the case is no longer stored")
    return Claim.model_validate(record.body)


TOOLS = Tools(
    recognises=folder.recognises,
    expects=folder.EXPECTS,
    wants=folder.wants,
    import_desk=import_desk,
    tools=(
        Tool(reads.READ_POLICY, _read_policy),
        Tool(reads.READ_RECEIPTS, _read_receipts),
        Tool(reads.FIND_DUPLICATES, _find_duplicates),
        Tool(reads.LIST_DOCUMENTS, _list_documents),
    ),
)
