"""The pack's part in the gateway.

Every look-up is repeated before a mail is sent, and a changed answer stops the mail. So each tool
looks up only what its answer depends on.
"""

from casewright_claims.logic import precedents
from casewright_claims.logic.policy_choice import choose_version
from casewright_claims.recognition import warm_up
from casewright_claims.tools.files import choices, describe, list_files, read_page, view_page
from casewright_claims.tools.importer import folder, import_desk
from casewright_claims.types import reads, records
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import MEDICAL, Attachments
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.records import DeskType, types_of
from casewright_contracts.case_files import DocumentType
from casewright_contracts.documents import FileText
from casewright_contracts.tools import (
    CASE,
    FILE,
    CaseFile,
    Filing,
    Opinion,
    Reading,
    Scope,
    Tool,
    ToolArguments,
    Tools,
)

DUPLICATES_LISTED_MAX = 10


async def _read_policy(scope: Scope, _: ToolArguments) -> Reading[reads.PolicyReading]:
    versions = await _versions(scope, await _claim(scope))
    evidence = [version.evidence for version in versions]

    desk = await scope.get(records.DESK, records.SETTINGS)
    own = records.DeskSettings.model_validate(desk.body if desk else {})
    if desk and own.notice:
        evidence.append(desk.evidence)
    reading = reads.PolicyReading(versions=versions, notice=own.notice, follow_up=own.follow_up)
    return Reading(reading, evidence)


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


async def _list_documents(scope: Scope, _: ToolArguments) -> Reading[Attachments]:
    found = await scope.find(FILE, scope.case_id)
    if not found:
        return Reading(Attachments(files=(), not_listed=0))
    return await list_files(scope, found, await _document_types(scope))


async def _read_page(scope: Scope, wanted: reads.PageArguments) -> Reading[reads.PageText]:
    return await read_page(scope, wanted, await _document_types(scope))


async def _view_page(scope: Scope, wanted: reads.PageArguments) -> Reading[reads.PageView]:
    return await view_page(scope, wanted, await _document_types(scope))


async def _search_prior_decisions(scope: Scope, _: ToolArguments) -> Reading[reads.PriorDecisions]:
    claim = await _claim(scope)
    recalled = await scope.recall(precedents.key_of(claim), precedents.SEARCHED_MAX)
    return precedents.most_alike(claim, recalled)


async def _describe(scope: Scope, file: CaseFile, text: FileText) -> Opinion:
    return await describe(scope, file, text, await _document_types(scope))


async def _choices(scope: Scope) -> list[DocumentType]:
    return choices(await _document_types(scope))


async def _document_types(scope: Scope) -> tuple[DeskType, ...]:
    """Those of the version that governs the case, or of all if none does; and the desk's own."""
    claim = await _claim(scope)
    versions = await _versions(scope, claim)
    chosen = choose_version(claim, claim.incident_date, versions) if claim.incident_date else None
    if isinstance(chosen, PolicyVersion):
        versions = (chosen,)
    desk = await scope.get(records.DESK, records.SETTINGS)
    own = records.DeskSettings.model_validate(desk.body).types if desk else ()
    return types_of((each for version in versions for each in version.required_documents), own)


async def _versions(scope: Scope, claim: Claim) -> tuple[PolicyVersion, ...]:
    found = await scope.get(records.POLICY, claim.policy_id.casefold()) if claim.policy_id else None
    return records.Policy.model_validate(found.body).versions if found else ()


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
        Tool(reads.READ_PAGE, _read_page),
        Tool(reads.VIEW_PAGE, _view_page),
        Tool(reads.SEARCH_PRIOR_DECISIONS, _search_prior_decisions),
    ),
    warm_up=warm_up,
    filing=Filing(_describe, _choices, until_read=(MEDICAL,)),
)
