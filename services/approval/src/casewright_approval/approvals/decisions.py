"""Records a person's decision. Every way of deciding comes through here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from casewright_approval.approvals import edits, queries, store
from casewright_approval.approvals.answers import answer_for
from casewright_approval.approvals.lifecycle import (
    Approval,
    ReviewerDecision,
    Status,
    Transition,
    transition,
)
from casewright_approval.approvals.refusals import problem_for
from casewright_approval.reviewers.accounts import Account
from casewright_approval.rules import rule_store
from casewright_approval.rules.terms import CONSOLE, Objection
from casewright_approval.service_clients import ServiceClients
from casewright_contracts.approvals import REVIEWER, ApprovalItem, Outcome
from casewright_contracts.effects import MAIL
from casewright_contracts.values import Frozen, Id, clean, digest
from casewright_runtime import clock
from casewright_runtime.access import Caller
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import HttpProblem, not_found
from casewright_runtime.signing import KeyRing
from casewright_runtime.tracing import Tracer
from casewright_runtime.wire import Received

REASON_LENGTH_MAX = 2000
BULK_MAX = 100

_VOTED = "You have approved this. It waits for someone else to approve it too."


def _tidy(value: object) -> object:
    return clean(value).strip() if isinstance(value, str) else value


Reviewer = Annotated[Id, BeforeValidator(_tidy)]
Reason = Annotated[str, StringConstraints(max_length=REASON_LENGTH_MAX), BeforeValidator(_tidy)]


class DecisionBody(Frozen):
    """A reviewer's vote. Repeating one changes nothing, not even the reviewer's name.

    NUL and lone surrogates in `reviewer` and `reason` become U+FFFD.
    """

    digest: str = Field(description="The `digest` of the approval, as the reviewer saw it.")
    decision: Literal["approve", "reject"]
    """`approve` or `reject`."""
    reviewer: Reviewer = Field(description="Who decided. The key or signature vouches for it.")
    """Who decided, in 1 to 200 characters with no control characters. The key or the signature
    vouches for the name.
    """
    reason: Reason | None = None
    """An optional comment of up to 2,000 characters."""

    def verdict(self, vouched_by: str) -> ReviewerDecision:
        return ReviewerDecision(
            "approved" if self.decision == "approve" else "rejected",
            self.digest,
            self.reviewer,
            self.reason or None,
            vouched_by,
        )


class BulkOutcome(Frozen):
    approval_id: str
    status: Status | None = Field(default=None, description="Null if the vote was refused.")
    code: str | None = Field(default=None, description="Why, as a single decision would say.")
    detail: str | None = None


@dataclass(frozen=True)
class Decisions:
    database: Database
    tracer: Tracer
    proof_key: KeyRing

    async def record(
        self,
        tenant_id: str,
        approval_id: str,
        verdict: ReviewerDecision,
        webhook_id: str | None = None,
    ) -> ApprovalItem:
        """Raises `HttpProblem`, with nothing stored, unless the verdict is new or a repeat."""
        async with self.database.transaction() as transaction:
            await rule_store.hold(transaction, [tenant_id])
            approval = await store.lock(transaction, tenant_id, approval_id)
            if approval is None:
                raise not_found("approval", approval_id)
            await self._apply(transaction, approval, verdict, webhook_id)
        return await queries.one(self.database, tenant_id, approval_id)

    async def record_many(
        self, tenant_id: str, verdicts: Iterable[tuple[str, ReviewerDecision]]
    ) -> list[BulkOutcome]:
        """Takes approval ids with their verdicts. Each stands or falls by itself."""
        verdicts = list(verdicts)
        if len(verdicts) > BULK_MAX:
            detail = f"At most {BULK_MAX} can be approved at once. Nothing was changed."
            raise HttpProblem(422, "invalid_request", detail)
        outcomes = []
        for approval_id, verdict in verdicts:
            try:
                if not fit_for_bulk(await queries.one(self.database, tenant_id, approval_id)):
                    detail = "Only low-risk mail is approved in bulk. Review this one by itself."
                    raise HttpProblem(403, "not_for_bulk", detail)
                item = await self.record(tenant_id, approval_id, verdict)
                outcome = BulkOutcome(approval_id=approval_id, status=item.status)
            except HttpProblem as error:
                outcome = BulkOutcome(approval_id=approval_id, code=error.code, detail=error.detail)
            outcomes.append(outcome)
        return outcomes

    async def edit(
        self,
        clients: ServiceClients,
        caller: Caller,
        reviewer: str,
        approval_id: str,
        digest: str,
        subject: str,
        body: str,
    ) -> ApprovalItem:
        """The approval that takes its place, with the editor's vote and no earlier one."""
        tenant_id, letter = caller.tenant_id, {"subject": clean(subject), "body": clean(body)}
        vouched_by = CONSOLE if caller.key_id.startswith(REVIEWER) else caller.key_id
        old = await queries.one(self.database, tenant_id, approval_id)
        new = await edits.made_before(self.database, old, digest, letter)
        if new is None:
            step = await self._rehearse(
                old, ReviewerDecision("approved", digest, reviewer, None, vouched_by)
            )
            if step.refusal or old.status != "pending":
                raise problem_for(step.refusal or "approval_already_decided", step.approval)
            new = await edits.make(self.database, clients, caller, old, letter)
        if (await queries.one(self.database, tenant_id, approval_id)).status == "rejected":
            # Someone rejected it while the edit was on its way. That must be seen, not outrun.
            return new
        verdict = ReviewerDecision("approved", new.digest, reviewer, None, vouched_by)
        try:
            return await self.record(tenant_id, new.approval_id, verdict)
        except HttpProblem as problem:
            detail = f"The edit was made, as '{new.approval_id}', but your vote on it was refused."
            raise HttpProblem(
                problem.status_code, problem.code, detail, approval_id=new.approval_id
            ) from None

    async def objections(
        self, among: Sequence[ApprovalItem], account: Account, outcome: Outcome = "approved"
    ) -> dict[str, str]:
        """Why this person, in the console, may not vote so, for each one that they may not."""
        ids = [item.approval_id for item in among if item.status == "pending"]
        if not ids:
            return {}
        approvals = await store.find_many(self.database, account.tenant_id, ids)
        terms = await rule_store.terms_for(
            self.database, account.tenant_id, approvals, account.login
        )
        found = {}
        for each in approvals:
            verdict = ReviewerDecision(outcome, each.digest or "", account.login, None, CONSOLE)
            step = transition(each, verdict, clock.now(), terms)
            if isinstance(step.refusal, Objection):
                found[each.approval_id] = step.refusal.detail
            elif step.approval.status == "pending" and len(step.approval.votes) == len(each.votes):
                found[each.approval_id] = _VOTED
        return found

    async def _rehearse(self, item: ApprovalItem, verdict: ReviewerDecision) -> Transition:
        approval = await store.find(self.database, item.tenant_id, item.approval_id)
        if approval is None:
            raise not_found("approval", item.approval_id)
        return await _step(self.database, approval, verdict)

    async def _apply(
        self,
        transaction: Transaction,
        approval: Approval,
        verdict: ReviewerDecision,
        webhook_id: str | None,
    ) -> None:
        with self.tracer.span(
            "approval.decide",
            approval.traceparent,
            run_id=approval.run_id,
            approval_id=approval.approval_id,
        ) as span:
            step = await _step(transaction, approval, verdict)
            refusal = step.refusal
            code = refusal.code if isinstance(refusal, Objection) else refusal
            span.set(status=step.approval.status, refusal=code)
            if refusal:
                raise problem_for(refusal, step.approval)
            replayed = webhook_id and await _seen(transaction, approval.tenant_id, webhook_id)
            if replayed and len(step.approval.votes) > len(approval.votes):
                raise HttpProblem(
                    409,
                    "webhook_id_reused",
                    "This webhook-id has already brought another decision. Nothing was changed. "
                    "Give each decision an id of its own.",
                )
            if step.approval != approval:
                await store.save_statuses(transaction, [step.approval])
            if step.answer:
                transaction.send(answer_for(step.approval, self.proof_key), span.traceparent)


def fit_for_bulk(item: ApprovalItem) -> bool:
    return item.action["channel"] == MAIL and item.risk in ("read_only", "low")


async def _step(
    source: Database | Transaction, approval: Approval, verdict: ReviewerDecision
) -> Transition:
    terms = await rule_store.terms_for(source, approval.tenant_id, [approval], verdict.reviewer)
    # The clock is read under the lock: waiting for it must not outlast the deadline.
    return transition(approval, verdict, clock.now(), terms)


async def _seen(transaction: Transaction, tenant_id: str, webhook_id: str) -> bool:
    message_id = f"webhook:{digest([tenant_id, webhook_id])}"
    return not await transaction.unseen([Received(message_id, None, None)])
