"""Tells what kinds of folder can be imported."""

from collections.abc import Mapping

from fastapi import APIRouter

from casewright_contracts.tools import Tools
from casewright_runtime.http.callers import Reader


def pack_routes(packs: Mapping[str, Tools]) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["imports"])

    @router.get("/packs")
    async def list_packs(caller: Reader) -> dict[str, str]:
        """By the name of each installed pack: what its folder must hold."""
        return {name: tools.expects for name, tools in packs.items()}

    return router
