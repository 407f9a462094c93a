"""What a pack shows beside a case."""

from fastapi import APIRouter

from casewright_contracts.panels import Panels
from casewright_contracts.values import Id
from casewright_gateway.case_files.file_access import CaseFolders
from casewright_runtime.http.callers import Reader


def panel_routes(case_folders: CaseFolders) -> APIRouter:
    router = APIRouter(prefix="/v1/case-panels", tags=["cases"])

    @router.get("")
    async def list_panels(caller: Reader, case_id: Id) -> Panels:
        """What the case's pack shows beside it, such as a ticket's order, as the records stand."""
        async with case_folders.case_folder(caller.tenant_id, case_id) as case_folder:
            ask = case_folder.tools.panels
            return Panels(panels=tuple(await ask(case_folder.scope)) if ask else ())

    return router
