"""What the runtime's tests share."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

from prometheus_client import CollectorRegistry

from casewright_contracts.messages import CaseChanged
from casewright_contracts.topics import TOPIC_OF
from casewright_runtime.messaging import Messenger
from casewright_runtime.schema import Schema
from tests.support.bench import TENANT, WIRE

NOTES = Schema("notes", Path(__file__).with_name("migrations"))
TOPIC = TOPIC_OF[CaseChanged].name


def changed(case_id):
    return CaseChanged(tenant_id=TENANT, case_id=case_id, version=1)


def post_on(bus, wire=WIRE):
    return Messenger("test", bus, wire, CollectorRegistry())


@asynccontextmanager
async def in_background(work):
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


class OneBatchBus:
    """Hands over one batch, and keeps what is published unless `refuses` it."""

    def __init__(self, *batch):
        self.batch = batch
        self.published = []
        self.refuses = lambda packet: False

    async def publish(self, packets):
        self.published += [packet for packet in packets if not self.refuses(packet)]
        return [not self.refuses(packet) for packet in packets]

    async def consume(self, topics, handler):
        await handler(self.batch)
