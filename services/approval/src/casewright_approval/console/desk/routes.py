"""All of the desk's pages as one router."""

from fastapi import APIRouter

from casewright_approval.console.desk import (
    case_actions,
    cases,
    handling,
    importing,
    overview,
    runs,
)

router = APIRouter()
for part in (importing, cases, case_actions, handling, runs, overview):
    router.include_router(part.router)
