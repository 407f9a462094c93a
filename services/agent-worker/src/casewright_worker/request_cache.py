"""Each run's last plan request, so that the next need bring only what is new.

A request is named by the id of its envelope, which no other content ever has. So a restart, another
replica or a restored database can cost a round trip, and never gives a planner the wrong context.
"""

from cachetools import TTLCache

from casewright_contracts.messages import ContinuePlan, RequestPlan
from casewright_runtime.wire import Received

BYTES_MAX = 16 * 2**20
"""As JSON. As objects they take about four times as much."""
SECONDS_MAX = 60


class RequestCache:
    def __init__(self) -> None:
        self._by_run: TTLCache[str, Received[RequestPlan]] = TTLCache(
            BYTES_MAX, SECONDS_MAX, getsizeof=lambda kept: kept.size
        )

    def keep(self, received: Received[RequestPlan]) -> str | None:
        """Returns its name. When there is no room, those that were promised stay."""
        if received.message.seat or self._by_run.currsize + received.size > BYTES_MAX:
            return None
        self._by_run[received.message.run_id] = received
        return received.id

    def in_full(
        self, received: Received[RequestPlan | ContinuePlan]
    ) -> Received[RequestPlan] | None:
        message, size = received.message, received.size
        kept = self._by_run.pop(message.run_id, None)
        if isinstance(message, ContinuePlan):
            if kept is None or kept.id != message.kept_as:
                return None
            message, size = message.in_full(kept.message), kept.size + size
        return Received(received.id, received.traceparent, message, size)

    async def forget_old(self) -> bool:
        """They hold cases' contents, which must not stay in an idle worker."""
        self._by_run.expire()
        return False
