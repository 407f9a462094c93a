"""Lets a client that knows only the runs API find the rest."""

from fastapi import APIRouter
from pydantic import BaseModel

from casewright_orchestrator.settings import Settings
from casewright_runtime.http.callers import Anyone


class Directory(BaseModel):
    approval: str | None
    gateway: str | None
    jaeger: str | None


def routes(settings: Settings) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["directory"])

    @router.get("/services")
    async def services(caller: Anyone) -> Directory:
        """Where the other services are, as far as the settings say."""
        return Directory(
            approval=settings.approval_url, gateway=settings.gateway_url, jaeger=settings.jaeger_url
        )

    return router
