"""What a claim still awaits after a conclusion, and what is at stake in it."""

import re
from decimal import Decimal

from casewright_claims.claim import Claim
from casewright_claims.letter import as_reminder
from casewright_claims.reads import READ_POLICY
from casewright_claims.result import ClaimResult, Code
from casewright_contracts.effects import Money
from casewright_contracts.follow_ups import FollowUp
from casewright_contracts.observed import NotObserved, Observed, ToolFailed

# An amount that no policy tests is stored as it was typed, so `1.800` could be either of two.
_PLAIN_AMOUNT = re.compile(
    r"[$€£]? ?([0-9]{1,15}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4})(\.[0-9]{1,2})?"
)


def follow_up(result: ClaimResult, seen: Observed) -> FollowUp:
    try:
        schedule = seen.read(READ_POLICY()).follow_up
    except (NotObserved, ToolFailed):
        schedule = None
    draft = result.draft_notification
    return FollowUp(
        finished=result.decision.code in (Code.DOCUMENTS_COMPLETE, Code.CASE_CLOSED),
        awaited=tuple(document.name for document in result.missing_documents),
        invites_uploads=draft is not None,
        schedule=schedule,
        reminder=as_reminder(draft) if draft else None,
    )


def at_stake(claim: Claim) -> Money | None:
    found = _PLAIN_AMOUNT.fullmatch(claim.fact("amount") or "")
    return Money(amount=Decimal(found[1].replace(",", "") + (found[2] or ""))) if found else None
