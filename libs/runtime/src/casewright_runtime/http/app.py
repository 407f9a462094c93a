"""A service's HTTP application, with the routes that every service has."""

from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field

from casewright_runtime.failures import Outage
from casewright_runtime.http.error_codes import error_table
from casewright_runtime.http.limits import Limits, Rates
from casewright_runtime.http.problems import MEDIA_TYPE, ProblemDetails, answer_errors_as_problems
from casewright_runtime.service import Runtime, Service, StatefulRuntime


class Health(BaseModel):
    status: str = "ok"


class Readiness(Health):
    oldest_unsent_seconds: float = Field(description="The age of the oldest row in the outbox.")


def create_app(runtime: Runtime, service: Service) -> FastAPI:
    problem: dict[str, Any] = {
        "description": "RFC 9457 problem details, with a stable `code`.",
        "content": {MEDIA_TYPE: {"schema": ProblemDetails.model_json_schema()}},
    }
    app = FastAPI(
        title=f"casewright {runtime.name}",
        version=version("casewright"),
        description=f"casewright's error codes, over all its services:\n\n{error_table()}",
        responses={"4XX": problem, "5XX": problem},
        # These pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
    )
    answer_errors_as_problems(app)
    access = app.state.access = runtime.access if isinstance(runtime, StatefulRuntime) else None
    rates = Rates(runtime.settings.requests_per_second, access)
    app.add_middleware(Limits, rates=rates, body_limit=service.body_limit)
    for router in (*service.routers, _health_routes(runtime)):
        app.include_router(router)
    for path, pages in service.mounts.items():
        app.mount(path, pages)
    return app


def _health_routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(tags=["health"])
    runtime.gauges.watch(
        "casewright_outbox_oldest_unsent_seconds",
        "The age of the oldest message that Kafka has not taken; NaN while PostgreSQL is away.",
        runtime.oldest_unsent_seconds,
    )

    @router.get("/healthz")
    async def alive() -> Health:
        """The process answers."""
        return Health()

    @router.get("/readyz")
    async def ready() -> Readiness:
        """The service reaches its database and the bus. Otherwise 503."""
        age = await runtime.oldest_unsent_seconds()
        if not await runtime.bus.ready():
            raise Outage(f"Kafka is unavailable, and the oldest unsent message is {age:.0f} s old")
        return Readiness(oldest_unsent_seconds=age)

    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Prometheus metrics."""
        await runtime.gauges.refresh()
        return Response(generate_latest(runtime.metrics), media_type=CONTENT_TYPE_LATEST)

    return router
