"""Publishes a request that carries its case, and prints the result."""

import asyncio
import os
import sys
import uuid

from faststream import FastStream
from faststream.kafka import KafkaBroker
from faststream.security import SASLPlaintext

from casewright.events import REQUESTS, RESULTS, InvestigationRequest, ResultEvent

user, password = os.environ.get("KAFKA_USERNAME"), os.environ.get("KAFKA_PASSWORD", "")
broker = KafkaBroker(
    os.environ.get("KAFKA", "127.0.0.1:9092"),
    security=SASLPlaintext(user, password, use_ssl=False) if user else None,
    logger=None,
)
app = FastStream(broker, logger=None)
request = InvestigationRequest(request_id=uuid.uuid4().hex, tenant_id=sys.argv[1], case_id="K-1")


@broker.subscriber(RESULTS, group_id="my-system", auto_offset_reset="earliest")
async def on_result(event: ResultEvent) -> None:
    run = event.data
    if run.request_id == request.request_id:
        print(run.case_id, run.status, run.result.decision.code if run.result else run.stop_detail)
        app.exit()


@app.after_startup
async def ask() -> None:
    fields = {"policy_id": "motor", "incident_date": "2026-04-01", "claimant": "Jo March"}
    signed = request.with_case(fields, pack="claims", api_key=os.environ["CASEWRIGHT_API_KEY"])
    await broker.publish(signed, REQUESTS, key=request.case_id.encode())


if __name__ == "__main__":
    asyncio.run(app.run())
