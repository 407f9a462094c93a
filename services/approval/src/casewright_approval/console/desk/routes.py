"""All of the desk's pages as one router."""

from fastapi import APIRouter

from casewright_approval.console.desk import (
    case_actions,
    case_list,
    cases,
    close_ticket,
    confirm_judgement,
    mail,
    overview,
    run_actions,
    runs,
)
from casewright_approval.console.imports import routes
from casewright_approval.console.settings import routes as settings

router = APIRouter()
_OF_A_CASE = cases, case_actions, close_ticket, confirm_judgement
for part in (routes, settings, case_list, *_OF_A_CASE, run_actions, mail, runs, overview):
    router.include_router(part.router)
