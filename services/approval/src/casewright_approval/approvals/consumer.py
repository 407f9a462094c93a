"""Handles the orchestrator's requests and withdrawals: lock, transition, commit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import ValidationError

from casewright_approval.approvals import standing, store
from casewright_approval.approvals.answers import answer_for
from casewright_approval.approvals.erasure import not_buried
from casewright_approval.approvals.lifecycle import Approval, taking_over, transition
from casewright_approval.rules import rule_store
from casewright_approval.rules.terms import ApprovalTerms
from casewright_contracts.errors import describe
from casewright_contracts.messages import RequestApproval, WithdrawApproval
from casewright_runtime import clock
from casewright_runtime.database import Database, Transaction
from casewright_runtime.failures import Unhandleable
from casewright_runtime.signing import KeyRing
from casewright_runtime.tracing import Tracer
from casewright_runtime.wire import Received

Command = Received[RequestApproval | WithdrawApproval]


@dataclass(frozen=True)
class ApprovalConsumer:
    database: Database
    tracer: Tracer
    proof_key: KeyRing
    after_commit: Callable[[], None]

    async def handle(self, batch: Sequence[Command]) -> None:
        async with self.database.transaction() as transaction:
            if commands := await transaction.unseen(batch):
                await self._apply_all(transaction, commands)
        self.after_commit()

    async def _apply_all(self, transaction: Transaction, commands: Sequence[Command]) -> None:
        tenants = {each.message.tenant_id for each in commands}
        await rule_store.hold(transaction, tenants)
        commands = await not_buried(transaction, commands)
        terms = {
            each: ApprovalTerms((await rule_store.find(transaction, each)).rules)
            for each in tenants
        }
        approvals = await store.lock_or_create(transaction, [each.message for each in commands])
        now = clock.now()
        requests, changes = [], []
        for command in commands:
            message = command.message
            before = approvals[message.approval_id]
            after = self._apply(transaction, before, command, now, terms[message.tenant_id])
            if isinstance(message, RequestApproval) and before.digest is None:
                if message.replaces:
                    old = approvals.get(message.replaces) or await store.find(
                        transaction, message.tenant_id, message.replaces
                    )
                    after = taking_over(old, after, now, terms[message.tenant_id])
                requests.append((after, message))
            # An expiry that nobody was told of stays unsaved, for `Expiry` to find and tell.
            elif after != before and isinstance(message, WithdrawApproval):
                changes.append(after)
            approvals[message.approval_id] = after
        await store.save_requests(transaction, requests)
        # As they stand now: a withdrawal may have come in the same batch.
        offered = [(approvals[request.approval_id], request) for _, request in requests]
        for approved in await standing.approve_covered(transaction, offered, now):
            transaction.send(answer_for(approved, self.proof_key), approved.traceparent)
            changes.append(approved)
        await store.save_statuses(transaction, changes)

    def _apply(
        self,
        transaction: Transaction,
        approval: Approval,
        command: Command,
        now: datetime,
        terms: ApprovalTerms,
    ) -> Approval:
        message = command.message
        with self.tracer.span(
            "approval.request" if isinstance(message, RequestApproval) else "approval.withdraw",
            command.traceparent or approval.traceparent,
            run_id=message.run_id,
            approval_id=message.approval_id,
        ) as span:
            _check(approval, message)
            step = transition(approval, message, now, terms)
            span.set(status=step.approval.status)
            if step.answer:
                transaction.send(answer_for(step.approval, self.proof_key), span.traceparent)
        return replace(step.approval, traceparent=approval.traceparent or span.traceparent)


def _check(approval: Approval, message: RequestApproval | WithdrawApproval) -> None:
    if (approval.tenant_id, approval.run_id) != (message.tenant_id, message.run_id):
        raise Unhandleable("approval_id_reused", "Another run has an approval with this id.")
    if isinstance(message, WithdrawApproval):
        return
    try:
        action = message.action.open()
    except ValidationError as error:
        # Once stored, it would break every list that it appears in.
        raise Unhandleable("invalid_action", describe(error)) from None
    if (action.tenant_id, action.case_id) != (message.tenant_id, message.case_id):
        raise Unhandleable("invalid_action", "The action is for another tenant or case.")
