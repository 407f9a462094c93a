"""The public Kafka topics and their typed messages, for FastStream or any other client.

@broker.subscriber(RESULTS)
async def on_result(event: ResultEvent) -> None: ...

await broker.publish(InvestigationRequest(request_id=…, tenant_id=…, case_id=…), REQUESTS)
"""

from casewright_contracts.events import DeadLetter, DeadLetterEvent, ResultEvent
from casewright_contracts.runs import InvestigationRequest, Run, Status
from casewright_contracts.topics import DEAD_LETTERS, REQUESTS, RESULTS

__all__ = [
    "DEAD_LETTERS",
    "REQUESTS",
    "RESULTS",
    "DeadLetter",
    "DeadLetterEvent",
    "InvestigationRequest",
    "ResultEvent",
    "Run",
    "Status",
]
