"""Runs one service on Kafka until it is told to stop.

`serve` calls this for production. `up` runs this module as its child processes, which differ only
in accepting the well-known development key.
"""

import asyncio
import logging
import signal
import sys
from functools import partial

import uvloop

from casewright_cli import packs
from casewright_cli.wiring import SERVICES, read_settings
from casewright_runtime import logs
from casewright_runtime.host import calm_the_collector, running
from casewright_runtime.kafka.bus import KafkaBus
from casewright_runtime.kafka.connection import Brokers
from casewright_runtime.kafka.inspection import lag


def serve(name: str, *, accepts_dev_key: bool) -> None:
    calm_the_collector()  # Before the service and its packs are imported, and again after.
    wiring = SERVICES[name]
    settings = read_settings(wiring.settings_type)
    logs.configure(settings.log_level)
    if wiring.pack_part and name != "agent-worker":
        packs.import_without_keys()

    async def until_stopped() -> None:
        stopping = asyncio.Event()
        pool = getattr(settings, "pool", None)
        brokers = Brokers.from_settings(settings)
        member = f"{name}.{pool}" if pool else name
        # The orchestrator decides its next batch while the last commits.
        bus = KafkaBus(brokers, member, settings.pools, overlapping=name == "orchestrator")
        runtime, service = wiring.assemble(settings, bus, accepts_dev_key=accepts_dev_key)
        topics = list(runtime.decoders(service))
        runtime.gauges.watch_lag(topics, partial(lag, brokers, bus.group, topics))
        async with running(runtime, service):
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stopping.set)
            calm_the_collector()
            logging.getLogger("casewright").info("%s is up on port %d", name, settings.port)
            await stopping.wait()

    uvloop.run(until_stopped())


if __name__ == "__main__":
    serve(sys.argv[1], accepts_dev_key=True)
