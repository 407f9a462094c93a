"""All of the desk's pages as one router."""

from fastapi import APIRouter

from casewright_approval.console.desk import (
    case_actions,
    case_list,
    cases,
    closing,
    confirming,
    handling,
    importing,
    mail,
    overview,
    runs,
)
from casewright_approval.console.settings import routes as settings

router = APIRouter()
_OF_A_CASE = cases, case_actions, closing, confirming
for part in (importing, settings, case_list, *_OF_A_CASE, handling, mail, runs, overview):
    router.include_router(part.router)
