"""Why a decision was not recorded, in words."""

from datetime import UTC
from typing import assert_never

from casewright_approval.approvals.lifecycle import Approval, Refusal
from casewright_approval.rules.terms import Objection
from casewright_runtime.http.problems import HttpProblem


def problem_for(refusal: Refusal | Objection, approval: Approval) -> HttpProblem:
    if isinstance(refusal, Objection):
        return HttpProblem(403, refusal.code, f"{refusal.detail} Nothing was changed.")
    return HttpProblem(409, refusal, _explain(refusal, approval))


def _explain(refusal: Refusal, approval: Approval) -> str:
    name = f"Approval '{approval.approval_id}'"
    again = "Its action was not carried out. Investigate the case again for a new approval."
    match refusal:
        case "approval_expired":
            deadline = approval.expires_at
            when = f" at {deadline.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if deadline else ""
            return f"{name} expired{when}, before this decision arrived. {again}"
        case "approval_stale" if approval.withdrawn_for == "edited":
            return f"{name} was replaced by its edit. Nothing was changed. Review the edit instead."
        case "approval_stale":
            return f"{name} was withdrawn: its run was cancelled or its evidence changed. {again}"
        case "approval_already_decided":
            return (
                f"{name} is already {approval.status}, and a decision is final. Nothing was "
                f"changed. See who decided: GET /v1/approvals/{approval.approval_id}"
            )
        case "digest_mismatch":
            return (
                f"{name} is for an action with another digest. Nothing was changed. Review it, "
                f"and send its digest: GET /v1/approvals/{approval.approval_id}"
            )
        case _:
            assert_never(refusal)
