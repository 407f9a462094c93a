"""All of the desk's pages as one router."""

from fastapi import APIRouter

from casewright_approval.console.desk import (
    case_actions,
    case_list,
    cases,
    handling,
    importing,
    overview,
    runs,
)
from casewright_approval.console.settings import routes as settings

router = APIRouter()
for part in (importing, settings, case_list, cases, case_actions, handling, runs, overview):
    router.include_router(part.router)
