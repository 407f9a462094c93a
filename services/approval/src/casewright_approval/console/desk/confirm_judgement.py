"""A handler confirms, in one step, what a model has judged. It becomes her correction."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from casewright_approval.console.desk.case_actions import CaseId, back_to
from casewright_approval.console.desk.cases import is_about_version
from casewright_approval.console.views import findings
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.service_clients import segment
from casewright_contracts.case_files import Case, CaseFiles, Corrected
from casewright_contracts.judgements import JudgedDocument
from casewright_contracts.runs import Run
from casewright_contracts.values import Id
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role

router = APIRouter(prefix="/case")


@router.post("/confirmation")
async def confirm(visit: Visiting, case_id: CaseId, run_id: Annotated[Id, Form()]) -> Response:
    """The form names only the run that was shown, so it confirms nothing that was not."""
    visit.require(Role.IMPORT)
    clients, who = visit.console.clients, visit.caller
    run = await clients.orchestrator.get(who, f"/v1/runs/{segment(run_id)}", Run)
    case = await clients.gateway.get(who, f"/v1/cases/{segment(case_id)}", Case)
    by_file = await _judged_files(visit, run, case_id)
    listed = await clients.gateway.get(who, "/v1/case-files", CaseFiles, case_id=case_id)
    standing = {f.sha256: list(f.correction.documents) for f in listed.files if f.correction}
    # A second click, or one after a failure half-way, finds its own corrections.
    left = {sha256: said for sha256, said in by_file.items() if standing.get(sha256) != said}
    version = case.version
    if left and not is_about_version(run, version - (len(by_file) - len(left))):
        detail = "The case has changed since the model read it. Nothing was stored. Look again."
        raise HttpProblem(409, "case_changed", detail)
    for sha256, said in left.items():
        body = {
            "sha256": sha256,
            "types": [],
            "documents": [each.model_dump(mode="json") for each in said],
            "reason": "The model's judgement is confirmed.",
            "tell_customer": False,
        }
        made = await clients.gateway.post(
            who, "/v1/case-files/corrections", Corrected, params={"case_id": case_id}, json=body
        )
        version = made.version
    return await back_to(visit, case_id, "confirmed", version)


async def _judged_files(visit: Visit, run: Run, case_id: str) -> dict[str, list[JudgedDocument]]:
    judgements = []
    if run.result and run.case_id == case_id:
        restricted = await findings.restrictions_now(visit, case_id)
        view = findings.prepare(run.result, case_id, visit.account, restricted)
        judgements = view.advice.judgements
    by_file: dict[str, list[JudgedDocument]] = {}
    for each in judgements:
        if each is None:
            detail = "A judged file is restricted. Ask someone who has the clearance."
            raise HttpProblem(403, "clearance_required", detail)
        if each.quote:
            by_file.setdefault(each.sha256, []).append(each.document)
    if not by_file:
        detail = "That run has no judgement on this case to confirm. Nothing was stored."
        raise HttpProblem(422, "correction_refused", detail)
    return by_file
