"""Looks at a case's files as they are now, so that the upload page need not wait for a run."""

import asyncio

from casewright_claims.logic.checklist import document_statuses
from casewright_claims.logic.feedback import on_file, still_needed
from casewright_claims.logic.wording import Wording
from casewright_claims.tools.files import FILES_LISTED_MAX, Examiner
from casewright_claims.tools.misfiling import MisfilingCheck
from casewright_claims.types import records
from casewright_claims.types.files import Attachments
from casewright_contracts.feedback import Feedback, FileFeedback
from casewright_contracts.tools import FILE, CaseFile, Scope


async def feedback(scope: Scope) -> Feedback:
    examiner, misfiling, stored, log, desk = await asyncio.gather(
        Examiner.of(scope),
        MisfilingCheck.of(scope),
        scope.find(FILE, scope.case_id),
        scope.get(records.RECEIPTS, scope.case_id),
        scope.get(records.DESK, records.SETTINGS),
    )
    told, examined = {}, []
    for record in sorted(stored, key=lambda each: each.body["name"])[:FILES_LISTED_MAX]:
        file = CaseFile.model_validate(record.body)
        if text := await scope.text(file.sha256):
            examined.append(await examiner.examine(file, text, misfiling))
        else:
            told[file.sha256] = FileFeedback(outcome="reading")
    private = {file.sha256 for file, (labels, unreadable) in examined if labels and not unreadable}

    claim, policy, wanted, needed = examiner.claim, examiner.policy, None, None
    own = records.DeskSettings.model_validate(desk.body if desk else {})
    wording = Wording(claim, policy, own.wording, own.notice)
    if policy:
        attached = Attachments(files=tuple(file for file, _ in examined), not_listed=0)
        receipts = records.ReceiptLog.model_validate(log.body).entries if log else ()
        statuses = document_statuses(claim, policy, receipts, attached)
        wanted = [
            each
            for code, each in statuses.items()
            if any(entry.applies(claim) is not False for entry in policy.documents[code])
        ]
        needed = tuple(still_needed(wording, policy, statuses, private))
    for listed, restricted in examined:
        told[listed.sha256] = on_file(
            listed,
            wanted,
            wording,
            unreadable=restricted.unreadable,
            private=listed.sha256 in private,
        )
    return Feedback(case_noun=wording.noun, language=wording.language, files=told, needed=needed)
