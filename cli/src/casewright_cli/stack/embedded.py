"""The four services in this process, on a thread of their own, with no Kafka."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import replace

from anyio.from_thread import start_blocking_portal

from casewright_cli.stack import dead_letters
from casewright_cli.stack.home import Endpoints
from casewright_cli.stack.provisioning import ProvisionedHome
from casewright_cli.wiring import Wiring
from casewright_contracts import topics
from casewright_runtime import logs
from casewright_runtime.bus import Packet
from casewright_runtime.host import calm_the_collector, running
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.settings import ServiceSettings


@contextmanager
def embedded(
    provisioned: ProvisionedHome,
    more_settings: Mapping[str, str] | None = None,
    *,
    at_work: bool = True,
    sends: bool = True,
) -> Iterator[Endpoints]:
    """Unless it `sends`, approved effects wait for a stack that does."""
    members = provisioned.members(**(more_settings or {}))
    settings = [(member.wiring, member.read()) for member in members.values()]
    logs.configure("WARNING")
    endpoints = provisioned.endpoints(dict.fromkeys(members, os.getpid()))
    with (
        start_blocking_portal(backend_options={"use_uvloop": True}) as portal,
        portal.wrap_async_context_manager(_services(provisioned, settings, at_work, sends)),
    ):
        calm_the_collector()
        yield endpoints


@asynccontextmanager
async def _services(
    provisioned: ProvisionedHome,
    settings: Sequence[tuple[Wiring, ServiceSettings]],
    at_work: bool,
    sends: bool,
) -> AsyncIterator[None]:
    bus = MemoryBus(unheard=[topics.RESULTS])

    async def keep_dead_letters(packets: Sequence[Packet]) -> None:
        with dead_letters.file_of(provisioned.home).open("ab") as file:
            os.fchmod(file.fileno(), 0o600)
            file.writelines(packet.value + b"\n" for packet in packets)

    async with AsyncExitStack() as stack:
        keeper = asyncio.create_task(bus.consume([topics.DEAD_LETTERS], keep_dead_letters))
        stack.callback(keeper.cancel)
        for wiring, its_own in settings:
            runtime, service = wiring.assemble(its_own, bus, accepts_dev_key=True)
            if not sends:
                service = replace(service, effect_jobs=())
            await stack.enter_async_context(running(runtime, service, at_work=at_work))
        if at_work:
            stack.callback(
                asyncio.create_task(dead_letters.deliver_queued(provisioned.home, bus)).cancel
            )
        yield
