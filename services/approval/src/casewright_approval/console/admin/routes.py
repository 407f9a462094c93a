"""All of the administrator's pages as one router."""

from fastapi import APIRouter

from casewright_approval.console.admin import controls, reviewers, rollouts, rules

router = APIRouter()
for part in (reviewers, rules, rollouts, controls):
    router.include_router(part.router)
