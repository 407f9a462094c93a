"""What has been done to an order from this desk, by any ticket."""

from casewright_contracts.effects import Done
from casewright_contracts.tools import Scope
from casewright_intake.ids import canonical_id
from casewright_support.types.order import CHANGE_ORDER, ISSUE_REFUND, OrderHistory


async def histories(scope: Scope, *order_ids: str) -> dict[str, OrderHistory]:
    """Of those orders that have any."""
    found = {each: await _history(scope, each) for each in dict.fromkeys(order_ids)}
    return {order_id: each for order_id, each in found.items() if each != OrderHistory()}


async def _history(scope: Scope, order_id: str) -> OrderHistory:
    refunds: list[Done] = []
    key = None
    while refund := await scope.done(ISSUE_REFUND, key or order_id):
        refunds.append(refund)
        if refund.outcome != "delivered":
            break
        key = f"{canonical_id(order_id)} refund {len(refunds) + 1}"
    cancellation = await scope.done(CHANGE_ORDER, order_id)
    return OrderHistory(refunds=tuple(refunds), cancellation=cancellation, next_refund_key=key)
