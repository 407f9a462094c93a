"""Sends the case that a request carries to the gateway. Its run begins when the answer is here."""

from collections.abc import Sequence

from casewright_contracts.messages import StoreCase
from casewright_contracts.runs import InvestigationRequest
from casewright_contracts.values import digest
from casewright_runtime.database import Transaction
from casewright_runtime.wire import Received


async def send_once(
    transaction: Transaction, request: InvestigationRequest, traceparent: str | None
) -> bool:
    """A repeat must not undo what a later request has changed. False if its id is another's."""
    names = request.tenant_id, request.request_id
    marks: Sequence[Received[None]] = [
        Received(f"carried-{digest(each)}", None, None)
        for each in (names, request.without_fields())
    ]
    new = await transaction.unseen(marks)
    if len(new) == len(marks):
        transaction.send(StoreCase(tenant_id=request.tenant_id, request=request), traceparent)
    return len(new) != 1
