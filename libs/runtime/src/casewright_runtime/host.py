"""Runs a service: its consumer, its background jobs and its HTTP server."""

import asyncio
import gc
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress

import uvicorn

from casewright_runtime.failures import SetupError
from casewright_runtime.http.app import create_app
from casewright_runtime.service import Job, Runtime, Service


def calm_the_collector() -> None:
    """A batch makes many objects and few cycles, and the imported modules never go away."""
    gc.freeze()
    gc.set_threshold(100_000, 20, 20)


@asynccontextmanager
async def running(
    runtime: Runtime, service: Service, *, at_work: bool = True
) -> AsyncIterator[None]:
    """Unless `at_work`, it only answers HTTP: nothing is consumed, relayed or sent."""
    async with AsyncExitStack() as stack:
        stack.push_async_callback(runtime.stop)
        await runtime.start()
        if at_work:
            await stack.enter_async_context(_in_background(runtime.jobs(service)))
            if service.drain:
                stack.push_async_callback(service.drain)
        await stack.enter_async_context(_serving_http(runtime, service))
        yield


@asynccontextmanager
async def _in_background(jobs: Sequence[Job]) -> AsyncIterator[None]:
    tasks = [asyncio.ensure_future(job()) for job in jobs]
    try:
        yield
    finally:
        # A library may swallow a cancellation that meets one of its own time-outs.
        for _ in range(5):
            if waiting := [task for task in tasks if task.cancel()]:
                await asyncio.wait(waiting, timeout=1)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping = asyncio.Event()

    async def main_loop(self) -> None:
        """Renews the Date header. Uvicorn's own wakes an idle service ten times a second."""
        while not (await self.on_tick(0) or self.stopping.is_set()):
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), 1)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the command, which may be running four servers."""
        yield


@asynccontextmanager
async def _serving_http(runtime: Runtime, service: Service) -> AsyncIterator[None]:
    host, port = runtime.settings.host, runtime.settings.port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(
            f"{runtime.name} cannot listen on {host}:{port}: {error.strerror}. Choose another port."
        ) from None
    # Connections inherit this. Without it each small answer waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        create_app(runtime, service),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        forwarded_allow_ips=runtime.settings.trusted_proxies,
        timeout_keep_alive=30,
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.stopping.set()
        await serving
