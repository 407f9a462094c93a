"""Records a person's decision. Every way of deciding comes through here."""

from dataclasses import dataclass
from datetime import UTC
from typing import Annotated, Literal, assert_never

from pydantic import BeforeValidator, Field, StringConstraints

from casewright_approval import items, store
from casewright_approval.answers import answer_for
from casewright_approval.items import ApprovalItem
from casewright_approval.lifecycle import Approval, Refusal, Verdict, transition
from casewright_contracts.values import Frozen, Id, clean, digest
from casewright_runtime import clock
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import HttpProblem, not_found
from casewright_runtime.signing import KeyRing
from casewright_runtime.tracing import Tracer
from casewright_runtime.wire import Received

REASON_LENGTH_MAX = 2000


def _tidy(value: object) -> object:
    return clean(value).strip() if isinstance(value, str) else value


Reviewer = Annotated[Id, BeforeValidator(_tidy)]
Reason = Annotated[str, StringConstraints(max_length=REASON_LENGTH_MAX), BeforeValidator(_tidy)]


class DecisionBody(Frozen):
    digest: str = Field(description="The `digest` of the approval, as the reviewer saw it.")
    decision: Literal["approve", "reject"]
    reviewer: Reviewer = Field(description="Who decided. The key or signature vouches for it.")
    reason: Reason | None = None

    def verdict(self, vouched_by: str) -> Verdict:
        return Verdict(
            "approved" if self.decision == "approve" else "rejected",
            self.digest,
            self.reviewer,
            self.reason or None,
            vouched_by,
        )


@dataclass(frozen=True)
class Decisions:
    database: Database
    tracer: Tracer
    proof_key: KeyRing

    async def record(
        self, tenant_id: str, approval_id: str, verdict: Verdict, webhook_id: str | None = None
    ) -> ApprovalItem:
        """Raises `HttpProblem`, with nothing stored, unless the verdict is new or a repeat."""
        async with self.database.transaction() as transaction:
            approval = await store.lock(transaction, tenant_id, approval_id)
            if approval is None:
                raise not_found("approval", approval_id)
            await self._apply(transaction, approval, verdict, webhook_id)
        return (await items.by_ids(self.database, [approval_id], clock.now()))[0]

    async def _apply(
        self, transaction: Transaction, approval: Approval, verdict: Verdict, webhook_id: str | None
    ) -> None:
        with self.tracer.span(
            "approval.decide",
            approval.traceparent,
            run_id=approval.run_id,
            approval_id=approval.approval_id,
        ) as span:
            # The clock is read under the lock: waiting for it must not outlast the deadline.
            step = transition(approval, verdict, clock.now())
            span.set(status=step.approval.status, refusal=step.refusal)
            if step.refusal:
                raise HttpProblem(409, step.refusal, _explain(step.refusal, step.approval))
            replayed = webhook_id and await _seen(transaction, approval.tenant_id, webhook_id)
            if not step.answer:
                return
            if replayed:
                raise HttpProblem(
                    409,
                    "webhook_id_reused",
                    "This webhook-id has already brought another decision. Nothing was changed. "
                    "Give each decision an id of its own.",
                )
            await store.save_statuses(transaction, [step.approval])
            transaction.send(answer_for(step.approval, self.proof_key), span.traceparent)


async def _seen(transaction: Transaction, tenant_id: str, webhook_id: str) -> bool:
    message_id = f"webhook:{digest([tenant_id, webhook_id])}"
    return not await transaction.unseen([Received(message_id, None, None)])


def _explain(refusal: Refusal, approval: Approval) -> str:
    name = f"Approval '{approval.approval_id}'"
    again = "Its action was not carried out. Investigate the case again for a new approval."
    match refusal:
        case "approval_expired":
            deadline = approval.expires_at
            when = f" at {deadline.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if deadline else ""
            return f"{name} expired{when}, before this decision arrived. {again}"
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
