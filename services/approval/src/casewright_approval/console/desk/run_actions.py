"""What a person can do about a run."""

from decimal import Decimal
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from casewright_approval.console.desk.case_actions import back_to
from casewright_approval.console.desk.forms import Note
from casewright_approval.console.rendering import see_other
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.service_clients import segment
from casewright_contracts.runs import Run
from casewright_contracts.values import Id, Json
from casewright_runtime.roles import Role

Budget = Literal["tool_calls", "model_calls", "cost_usd", "wall_clock_seconds"]
Back = Annotated[Literal["run", "attention", "case"], Form()]

router = APIRouter()


@router.post("/runs/{run_id}/send")
async def send(visit: Visiting, run_id: Id, back: Back = "run") -> Response:
    return await _act(visit, run_id, "send", back)


@router.post("/runs/{run_id}/cancel")
async def cancel(visit: Visiting, run_id: Id, back: Back = "run") -> Response:
    return await _act(visit, run_id, "cancel", back)


@router.post("/runs/{run_id}/settle")
async def settle(visit: Visiting, run_id: Id, note: Note, back: Back = "run") -> Response:
    return await _act(visit, run_id, "settle", back, {"note": note})


@router.post("/runs/{run_id}/outcome")
async def tell_outcome(
    visit: Visiting,
    run_id: Id,
    approval_id: Annotated[Id, Form()],
    outcome: Annotated[Literal["delivered", "failed"], Form()],
    back: Back = "run",
) -> Response:
    body = {"outcome": outcome, "approval_id": approval_id}
    return await _act(visit, run_id, "resume", back, body)


@router.post("/runs/{run_id}/resume")
async def resume(
    visit: Visiting,
    run_id: Id,
    budget: Annotated[Budget, Form()] = "tool_calls",
    total: Annotated[Decimal | None, Form(gt=0, le=1_000_000)] = None,
    back: Back = "run",
) -> Response:
    body = {} if total is None else {"budgets": {budget: f"{total:f}"}}
    return await _act(visit, run_id, "resume", back, body)


async def _act(
    visit: Visit, run_id: str, verb: str, back: str, body: Json | None = None
) -> Response:
    visit.require(Role.INVESTIGATE)
    path = f"/runs/{segment(run_id)}"
    run = await visit.console.clients.orchestrator.post(
        visit.caller, f"/v1{path}/{verb}", Run, json=body
    )
    if back == "case":
        return await back_to(visit, run.case_id, "noted")
    return see_other("/console/attention" if back == "attention" else f"/console{path}")
