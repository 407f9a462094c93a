"""What a service is given, and what it makes of it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from fastapi import APIRouter
from prometheus_client import CollectorRegistry
from starlette.types import ASGIApp

from casewright_contracts import topics
from casewright_runtime import outbox
from casewright_runtime.access import Access
from casewright_runtime.bus import Bus
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage, SetupError
from casewright_runtime.gauges import Gauges
from casewright_runtime.http.limits import BODY_BYTES_MAX, BodyLimit
from casewright_runtime.loops import Loop
from casewright_runtime.messaging import Decoder, Handler, Messenger
from casewright_runtime.schema import ACCESS, Schema
from casewright_runtime.settings import ServiceSettings
from casewright_runtime.tracing import Tracer, exporter_for
from casewright_runtime.wire import Wire

Job = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Service:
    """What a service's `build` returns."""

    handle: Handler
    """Takes the messages of every topic that the service receives."""
    routers: Sequence[APIRouter] = ()
    mounts: Mapping[str, ASGIApp] = field(default_factory=dict)
    """Applications by path, for pages that are no part of the API."""
    jobs: Sequence[Job] = ()
    """Each runs until it is cancelled."""
    effect_jobs: Sequence[Job] = ()
    """Jobs that carry out effects or take mail in. A command that sends nothing omits them."""
    drain: Job | None = None
    """Awaited before the jobs are cancelled, to finish what must not be cut off."""
    public_topics: Mapping[str, Decoder] = field(default_factory=dict)
    body_limit: BodyLimit = lambda path: BODY_BYTES_MAX


class Runtime:
    """The surroundings of a service that has no database."""

    def __init__(self, name: str, settings: ServiceSettings, bus: Bus) -> None:
        self.name = name
        self.settings = settings
        self.bus = bus
        self.metrics = CollectorRegistry()
        self.gauges = Gauges(self.metrics)
        self.gauges.show_keys(settings)
        self.tracer = Tracer(name, exporter_for(settings))
        keys = {
            topic.name: getattr(settings, topic.key_setting)
            for topic in topics.INTERNAL
            if name in (topic.sender, topic.receiver)
        }
        keys |= {topics.of_pool(pool): keys[topics.PLAN_REQUESTS.name] for pool in settings.pools}
        self.post = Messenger(name, bus, Wire(keys), self.metrics)

    def decoders(self, service: Service) -> dict[str, Decoder]:
        """Of each topic that the service consumes."""
        internal = [topic.name for topic in topics.INTERNAL if topic.receiver == self.name]
        if self.settings.pools and self.name == topics.PLAN_REQUESTS.receiver:
            internal = [topics.of_pool(pool) for pool in self.settings.pools]
        return {**dict.fromkeys(internal, self.post.wire.open), **service.public_topics}

    def jobs(self, service: Service) -> list[Job]:
        return [
            partial(self.post.receive, self.decoders(service), service.handle),
            *service.jobs,
            *service.effect_jobs,
        ]

    async def oldest_unsent_seconds(self) -> float:
        return 0.0

    async def start(self) -> None:
        await self.bus.start()

    async def stop(self) -> None:
        await self.bus.stop()
        self.tracer.close()


class StatefulRuntime(Runtime):
    """Adds the service's own schema, with its inbox and outbox, and the API keys."""

    def __init__(
        self,
        name: str,
        settings: ServiceSettings,
        bus: Bus,
        schema: Schema,
        database_url: str,
        *,
        accepts_dev_key: bool = False,
    ) -> None:
        super().__init__(name, settings, bus)
        self._schema = schema
        self.database = Database(database_url, schema.name)
        self.access = Access(self.database, accepts_dev_key=accepts_dev_key)
        self._relay = outbox.OutboxRelay(self.database, self.post)

    def jobs(self, service: Service) -> list[Job]:
        self.database.on_enqueued = self._relay.take
        upkeep = Loop("the inbox", partial(outbox.forget_old_messages, self.database), 3600)
        return [*super().jobs(service), *self._relay.jobs, upkeep.run]

    async def oldest_unsent_seconds(self) -> float:
        return await outbox.oldest_unsent_seconds(self.database)

    async def start(self) -> None:
        try:
            for schema in (ACCESS, self._schema):
                await schema.require_current(self.database)
        except Outage as outage:
            raise SetupError(
                f"{outage}. Check CASEWRIGHT_{self._schema.name.upper()}_DATABASE_URL, "
                "and that `casewright setup` has run."
            ) from outage
        await super().start()

    async def stop(self) -> None:
        await super().stop()
        with suppress(Outage, TimeoutError):
            await asyncio.wait_for(self._relay.clear(), 1)
        await self.database.close()
