"""A standing approval is given for the exact bytes, with the usual proof, and the ledger names who
granted it.

No approval rule that applies may ask for two people, a role or an account. The granter must be able
to approve in person: a disabled account, its money limit and `never_the_requester` all count. The
day's cap (UTC) must have room. Replicas share it, and a new grant does not reset it. Anything else
stays pending, for a person.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from casewright_approval import rate_limits
from casewright_approval.approvals.lifecycle import Approval, ReviewerDecision, transition
from casewright_approval.rules import rule_store
from casewright_contracts.messages import RequestApproval
from casewright_runtime.database import Transaction


async def approve_covered(
    transaction: Transaction, requests: Sequence[tuple[Approval, RequestApproval]], now: datetime
) -> list[Approval]:
    """Takes new approvals, locked, with their requests. Returns those that it has approved."""
    # In one order, so that two replicas cannot deadlock over their caps.
    offered = sorted(
        ((a, request, request.standing) for a, request in requests if request.standing),
        key=lambda each: (each[0].tenant_id, each[2].scope),
    )
    approved = []
    for approval, request, standing in offered:
        if approval.status != "pending" or approval.matter is None or request.replaces:
            continue
        if not standing.covers(request.action.open(), request.result):
            continue
        terms = await rule_store.terms_for(
            transaction, approval.tenant_id, [approval], standing.granted_by
        )
        if terms.asks_for_people(approval.matter):
            continue
        # It can do no more than its granter could by a vote of their own.
        reason = f"Standing approval {standing.id}, granted by {standing.granted_by}."
        vote = ReviewerDecision(
            "approved", request.action.digest, standing.granted_by, reason, standing.id
        )
        decided = transition(approval, vote, now, terms).approval
        whose = f"standing approvals\n{approval.tenant_id}\n{standing.scope}"
        if decided.status == "approved" and await rate_limits.take_for_today(
            transaction, whose, standing.daily_cap, now
        ):
            reviewer = f"the standing approval of {standing.granted_by}"
            approved.append(replace(decided, reviewer=reviewer, votes=()))
    return approved
