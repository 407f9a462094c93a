"""Each planner's stage, gates and disagreements, and the review of sampled actions."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from casewright_approval.console.rendering import see_other
from casewright_approval.console.visits import Visiting
from casewright_approval.peers import segment
from casewright_contracts.contract import Mode
from casewright_contracts.rollouts import RolloutViews
from casewright_contracts.values import Id
from casewright_runtime.roles import Role

router = APIRouter()


@router.get("/rollouts")
async def rollouts(visit: Visiting) -> Response:
    found = await visit.console.peers.orchestrator.get(visit.caller, "/v1/rollouts", RolloutViews)
    return visit.page("desk/rollouts.html", rollouts=found.items)


@router.post("/rollouts/{pack}/{planner}/reviews")
async def review(
    visit: Visiting,
    pack: Id,
    planner: Mode,
    approval_id: Annotated[Id, Form()],
    verdict: Annotated[Literal["passed", "failed"], Form()],
) -> Response:
    visit.require(Role.APPROVE)
    body = {"approval_id": approval_id, "verdict": verdict, "by": visit.account.login}
    path = f"/v1/rollouts/{segment(pack)}/{planner}/reviews"
    await visit.console.peers.orchestrator.call(visit.caller, "POST", path, json=body)
    return see_other("/console/rollouts")
