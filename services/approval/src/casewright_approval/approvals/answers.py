"""What the orchestrator is told of a settled approval."""

from casewright_approval.approvals.lifecycle import Approval
from casewright_contracts.effects import proof_subject
from casewright_contracts.messages import ApprovalDecided
from casewright_contracts.standing_approvals import STANDING
from casewright_runtime.signing import KeyRing


def answer_for(approval: Approval, proof_key: KeyRing) -> ApprovalDecided:
    lapsed = ApprovalDecided(
        tenant_id=approval.tenant_id,
        run_id=approval.run_id,
        approval_id=approval.approval_id,
        outcome="expired",
        digest=approval.digest,
    )
    # A stale approval gets no proof, even if it was once approved.
    if approval.digest is None or approval.status not in ("approved", "rejected"):
        return lapsed
    subject = proof_subject(approval.tenant_id, approval.approval_id, approval.digest)
    by_standing = (approval.vouched_by or "").startswith(STANDING)
    return lapsed.model_copy(
        update={
            "outcome": approval.status,
            "reviewer": approval.reviewer,
            "reason": approval.reason,
            "approvers": tuple(
                vote.reviewer
                for vote in approval.votes
                if vote.counts and vote.outcome == "approved"
            ),
            "standing": approval.vouched_by if by_standing else None,
            "proof": proof_key.sign(subject) if approval.status == "approved" else None,
        }
    )
