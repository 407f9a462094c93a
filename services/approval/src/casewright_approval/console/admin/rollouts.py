"""Each planner's stage, gates and disagreements, their controls, and the review of samples."""

from decimal import Decimal, DecimalException
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from casewright_approval.console.admin.forms import Administering, FormError, Sent, SubmittedForm
from casewright_approval.console.rendering import see_other
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.service_clients import segment
from casewright_contracts.contract import Mode
from casewright_contracts.rollouts import STAGES, Gates, PackChoices, RolloutViews
from casewright_contracts.values import Id, Json
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role

_COUNTS = ("cases", "window", "reviews_waiting")
"""The other gates are shares, which the form has in per cent."""

_LABELS = {"types": "Mails that it may send", "daily_cap": "Most in a day"}

router = APIRouter()


@router.get("/rollouts")
async def rollouts(visit: Visiting) -> Response:
    return await _page(visit)


@router.post("/rollouts")
async def start(visit: Administering, typed: Sent) -> Response:
    pack, _, planner = typed.text("planner").rpartition("/")
    body = {"incumbent": typed.text("incumbent"), "model": typed.text("model") or None}
    return await _change(visit, typed, pack, planner, "start", body)


@router.post("/rollouts/{pack}/{planner}/promote")
async def promote(visit: Administering, typed: Sent, pack: Id, planner: Mode) -> Response:
    body: Json = {"to": typed.text("to")}
    if body["to"] == STAGES[-1]:
        body["standing"] = {
            "types": typed.names("types"),
            "daily_cap": typed.text("daily_cap"),
            "sample": _share(typed.text("sample")),
        }
    return await _change(visit, typed, pack, planner, "promote", body)


@router.post("/rollouts/{pack}/{planner}/demote")
async def demote(visit: Administering, typed: Sent, pack: Id, planner: Mode) -> Response:
    return await _change(visit, typed, pack, planner, "demote", {"to": typed.text("to")})


@router.post("/rollouts/{pack}/{planner}/end")
async def end(visit: Administering, typed: Sent, pack: Id, planner: Mode) -> Response:
    return await _change(visit, typed, pack, planner, "end", {})


@router.post("/rollouts/{pack}/{planner}/gates")
async def set_gates(visit: Administering, typed: Sent, pack: Id, planner: Mode) -> Response:
    body = {"gates": _gates(typed, Gates().model_dump())}
    return await _change(visit, typed, pack, planner, "gates", body)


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
    await visit.console.clients.orchestrator.call(visit.caller, "POST", path, json=body)
    return see_other("/console/rollouts")


def _gates(typed: SubmittedForm, shape: Json, prefix: str = "") -> Json:
    """The form names each gate by its path, such as `rollback.window`."""
    gates: Json = {}
    for name, inner in shape.items():
        if isinstance(inner, dict):
            gates[name] = _gates(typed, inner, f"{prefix}{name}.")
        else:
            text = typed.text(prefix + name)
            gates[name] = text if name in _COUNTS else _share(text)
    return gates


def _share(per_cent: str) -> str:
    """What is no number is passed on, for the orchestrator to refuse by its field's name."""
    try:
        return str(Decimal(per_cent) / 100)
    except DecimalException:
        return per_cent


async def _change(
    visit: Visit, typed: SubmittedForm, pack: str, planner: str, verb: str, body: Json
) -> Response:
    path = f"/v1/rollouts/{segment(pack)}/{segment(planner)}/{verb}"
    signed = {"by": visit.account.login, "reason": typed.text("reason") or None}
    method = "PUT" if verb == "gates" else "POST"
    try:
        await visit.console.clients.orchestrator.call(
            visit.caller, method, path, json=body | signed
        )
    except HttpProblem as problem:
        if problem.status_code == 404:
            raise
        form = verb if verb == "start" else f"{pack}/{planner}/{verb}"
        return await _page(visit, FormError.of(form, problem, typed, _LABELS))
    return see_other("/console/rollouts")


async def _page(visit: Visit, refusal: FormError | None = None) -> Response:
    orchestrator = visit.console.clients.orchestrator
    found = await orchestrator.get(visit.caller, "/v1/rollouts", RolloutViews)
    packs = await orchestrator.get(visit.caller, "/v1/rollouts/packs", PackChoices)
    return visit.page(
        "admin/rollouts.html",
        refusal.status if refusal else 200,
        rollouts=found.items,
        packs={each.pack: each for each in packs.items},
        stages=STAGES,
        counts=_COUNTS,
        refusal=refusal,
    )
