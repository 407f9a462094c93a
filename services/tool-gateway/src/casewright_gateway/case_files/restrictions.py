"""The clearances that each file of a case needs now, whatever an earlier run took it for."""

from casewright_contracts.case_files import EVERY_CLEARANCE, Restrictions
from casewright_gateway.case_files.file_access import CaseFolders
from casewright_gateway.case_files.history import files_ever_held
from casewright_runtime.database import Database
from casewright_runtime.http.problems import HttpProblem


async def restrictions(
    database: Database, case_folders: CaseFolders, tenant_id: str, case_id: str
) -> Restrictions:
    files = await files_ever_held(database, tenant_id, case_id)
    if not files:
        return Restrictions(files={})
    try:
        async with case_folders.case_folder(tenant_id, case_id) as case_folder:
            labels = {file.sha256: (await case_folder.facts(file)).restricted for file in files}
    except HttpProblem:
        # The case or its pack is gone, so nothing can say that a file is open.
        labels = {file.sha256: (EVERY_CLEARANCE,) for file in files}
    return Restrictions(files=labels)
