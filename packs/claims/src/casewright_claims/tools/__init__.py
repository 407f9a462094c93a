"""The pack's part in the gateway.

Every look-up is repeated before a mail is sent, and a changed answer stops the mail. So each tool
looks up only what its answer depends on.
"""

from casewright_claims.logic import precedents
from casewright_claims.tools.applied_rulings import alike, claim_of, versions_of
from casewright_claims.tools.feedback import feedback
from casewright_claims.tools.files import (
    choices,
    describe,
    list_files,
    read_page,
    view_page,
)
from casewright_claims.tools.importer import (
    demo_files,
    folder,
    import_case,
    import_changes,
    import_desk,
)
from casewright_claims.tools.importer.setup import SETUP
from casewright_claims.tools.restrictions import restricted_words
from casewright_claims.tools.rulebook import RULEBOOK
from casewright_claims.tools.what_if import OtherPolicies
from casewright_claims.types import reads, records
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import MEDICAL
from casewright_contracts.tools import (
    Filing,
    Headline,
    Reading,
    Scope,
    Tool,
    ToolArguments,
    Tools,
)
from casewright_contracts.values import Json
from casewright_documents.reader import warm_up

DUPLICATES_LISTED_MAX = 10


async def _read_policy(scope: Scope, _: ToolArguments) -> Reading[reads.PolicyReading]:
    versions = await versions_of(scope, await claim_of(scope))
    evidence = [version.evidence for version in versions]

    desk = await scope.get(records.DESK, records.SETTINGS)
    own = records.DeskSettings.model_validate(desk.body if desk else {})
    if desk and (own.notice or own.wording.letters):
        evidence.append(desk.evidence)
    reading = reads.PolicyReading(
        versions=versions, notice=own.notice, follow_up=own.follow_up, wording=own.wording
    )
    return Reading(reading, evidence)


async def _read_receipts(scope: Scope, _: ToolArguments) -> Reading[reads.Receipts]:
    log = await scope.get(records.RECEIPTS, scope.case_id)
    entries = records.ReceiptLog.model_validate(log.body).entries if log else ()
    return Reading(reads.Receipts(entries=entries), [log.evidence] if log and entries else [])


async def _find_duplicates(scope: Scope, _: ToolArguments) -> Reading[reads.Duplicates]:
    others = await alike(scope, await claim_of(scope))
    listed = others[:DUPLICATES_LISTED_MAX]
    return Reading(
        reads.Duplicates(case_ids=tuple(case.id for case in listed), total=len(others)),
        [case.evidence for case in listed],
    )


async def _search_prior_decisions(scope: Scope, _: ToolArguments) -> Reading[reads.PriorDecisions]:
    claim = await claim_of(scope)
    recalled = await scope.recall(precedents.key_of(claim), precedents.SEARCHED_MAX)
    return precedents.most_alike(claim, recalled)


def _headline(body: Json) -> Headline:
    claim = Claim.model_validate(body)
    return Headline(claim.claimant, claim.is_closed, claim.claimant_email)


TOOLS = Tools(
    recognises=folder.recognises,
    expects=folder.EXPECTS,
    wants=folder.wants,
    import_desk=import_desk,
    import_changes=import_changes,
    import_case=import_case,
    setup=SETUP,
    demo=demo_files,
    tools=(
        Tool(reads.READ_POLICY, _read_policy),
        Tool(reads.READ_RECEIPTS, _read_receipts),
        Tool(reads.FIND_DUPLICATES, _find_duplicates),
        Tool(reads.LIST_DOCUMENTS, list_files),
        Tool(reads.READ_PAGE, read_page),
        Tool(reads.VIEW_PAGE, view_page),
        Tool(reads.SEARCH_PRIOR_DECISIONS, _search_prior_decisions),
    ),
    warm_up=warm_up,
    with_policies=lambda policies, desk: OtherPolicies(policies, desk).reads_instead,
    filing=Filing(
        describe,
        choices,
        until_read=(MEDICAL,),
        feedback=feedback,
        restricted_words=restricted_words,
    ),
    shown=lambda body: Claim.model_validate(body).in_desk_words(),
    headline=_headline,
    rulebook=RULEBOOK,
)
