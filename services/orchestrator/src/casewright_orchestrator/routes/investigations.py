"""Routes that start runs."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Header, Response
from pydantic import BaseModel, Field

from casewright_contracts.contract import Mode
from casewright_contracts.contract_changes import ContractChanges
from casewright_contracts.models import ModelName
from casewright_contracts.own_actions import AskedAction
from casewright_contracts.runs import (
    Draft,
    Faults,
    InvestigationRequest,
    NotificationAction,
    Run,
    Status,
    Trial,
)
from casewright_contracts.values import Id, clean, sha256
from casewright_orchestrator.core.edits import BODY_LENGTH_MAX
from casewright_orchestrator.routes.handler_actions import Text
from casewright_orchestrator.runs.engine import Engine, RequestReused, Submission
from casewright_orchestrator.runs.import_runs import submit_unless_seen
from casewright_orchestrator.storage import queries
from casewright_runtime.access import Caller
from casewright_runtime.clock import new_id
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage
from casewright_runtime.http.callers import Investigator
from casewright_runtime.http.problems import HttpProblem

CASES_AT_ONCE_MAX = 250

IdempotencyKey = Annotated[Id, Header(description="The same key and body give the same run.")]

# A request that could never have run is answered as the error that it is.
_REFUSALS = {
    "approval_required": (403, "PERMISSION_DENIED"),
    "contract_widened": (403, "PERMISSION_DENIED"),
    "role_required": (403, "PERMISSION_DENIED"),
    "unknown_agent": (422, "unknown_agent"),
    "model_not_configured": (422, "model_not_configured"),
    "letters_not_available": (422, "letters_not_available"),
    "contact_forbidden": (409, "contact_forbidden"),
    "letter_refused": (422, "letter_refused"),
    "unknown_action": (422, "unknown_action"),
    "invalid_fields": (422, "invalid_fields"),
    "action_refused": (409, "action_refused"),
    "case_not_found": (404, "case_not_found"),
    "mode_not_available": (422, "mode_not_available"),
}


class Evaluation(BaseModel, extra="forbid", frozen=True):
    kind: Literal["evaluation"]
    faults: Faults | None = None


class Options(BaseModel, extra="forbid", frozen=True):
    notification_action: NotificationAction = "draft"
    """`draft` sends nothing. `send_after_approval` submits the effects for approval."""
    mode: Mode = "workflow"
    """The planner: `workflow`, `agent`, `auto` or `team`."""
    model: ModelName | None = None
    """The model to use in place of the worker's default."""
    contract: ContractChanges | None = Field(default=None, description="Can only narrow.")
    """Changes to the run's contract. They can only narrow it."""
    trial: Evaluation | None = Field(default=None, description="Only reads and concludes.")
    """With `{"kind": "evaluation"}`, the run only reads and concludes. You find it only by its id,
    or with `?trial=evaluation`.
    """


class ManyCases(Options):
    case_ids: list[Id] = Field(min_length=1, max_length=CASES_AT_ONCE_MAX)
    unless_seen: dict[Id, int] = Field(
        default={},
        description="A version for each case. If its latest run has seen that, it is answered "
        "with that run, and gets no other.",
    )


class Letter(BaseModel, extra="forbid", str_strip_whitespace=True):
    subject: Text = Field(max_length=500, pattern=r"^[^\x00-\x1f\x85\u2028\u2029]+$")
    body: Text = Field(min_length=1, max_length=BODY_LENGTH_MAX)


class ActionRequest(AskedAction, extra="forbid"):
    request_id: Id | None = Field(
        default=None, description="In place of the header `Idempotency-Key`."
    )


class Runs(BaseModel):
    items: list[Run]


def routes(engine: Engine, database: Database, wait_seconds: float) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["investigations"])

    async def submit(
        caller: Caller,
        options: Options,
        cases: Sequence[tuple[str, str]],
        traceparent: str | None,
        letter: Draft | None = None,
        action: AskedAction | None = None,
    ) -> list[Run]:
        requests = [
            InvestigationRequest(
                request_id=request_id,
                tenant_id=caller.tenant_id,
                case_id=case_id,
                notification_action=options.notification_action,
                mode=options.mode,
                model=options.model,
                contract=options.contract,
                trial=Trial(faults=options.trial.faults) if options.trial else None,
            )
            for request_id, case_id in cases
        ]
        submissions = [
            Submission(r, caller.key_id, traceparent, caller.roles, letter=letter, action=action)
            for r in requests
        ]
        try:
            if isinstance(options, ManyCases) and options.unless_seen:
                runs = await submit_unless_seen(engine, submissions, options.unless_seen)
            else:
                runs = await engine.submit(submissions)
        except RequestReused as reused:
            raise HttpProblem(409, reused.code, reused.reason) from None
        return [run.view() for run in runs]

    async def at_rest(run: Run) -> Run:
        """The run once it stops or waits, or as it stands when our patience or database ends."""
        with engine.waiters.watching(run.run_id) as changed, suppress(TimeoutError, Outage):
            async with asyncio.timeout(wait_seconds):
                while run.status is Status.RUNNING:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(changed.wait(), 0.5)
                    changed.clear()
                    run = await queries.run(database, run.tenant_id, run.run_id) or run
        return run

    async def answer(run: Run, response: Response, *, waits: bool) -> Run:
        if waits:
            run = await at_rest(run)
        if refusal := _REFUSALS.get(run.stop_reason or ""):
            raise HttpProblem(*refusal, run.stop_detail or "", run_id=run.run_id)
        response.headers["Location"] = f"/v1/runs/{run.run_id}"
        if not waits or run.status is Status.RUNNING:
            response.status_code = 202
        return run

    @router.post(
        "/cases/{case_id:path}/investigations",
        status_code=201,
        responses={202: {"model": Run, "description": "Still running: follow `Location`."}},
    )
    async def investigate(
        case_id: Id,
        caller: Investigator,
        idempotency_key: IdempotencyKey,
        response: Response,
        options: Annotated[Options | None, Body()] = None,
        prefer: Annotated[str, Header(description="`respond-async` does not wait.")] = "",
        traceparent: Annotated[str | None, Header()] = None,
    ) -> Run:
        """Investigate a case, and answer once the run stops or waits for a person.

        The answer is 201, or 202 with a `Location` if the run takes longer than
        `CASEWRIGHT_WAIT_SECONDS`. `Prefer: respond-async` gives 202 at once. An unknown case then
        gives no 404: its run ends as `INVALID_INPUT`. The `Idempotency-Key` becomes the run's
        `request_id`, so it must not clash with that of a Kafka request.
        """
        (run,) = await submit(
            caller, options or Options(), [(idempotency_key, case_id)], traceparent
        )
        return await answer(run, response, waits="respond-async" not in prefer.lower())

    @router.post(
        "/cases/{case_id:path}/letters",
        status_code=201,
        responses={202: {"model": Run, "description": "Still running: follow `Location`."}},
    )
    async def write(
        case_id: Id,
        caller: Investigator,
        idempotency_key: IdempotencyKey,
        response: Response,
        letter: Letter,
    ) -> Run:
        """Put a letter of your own forward for approval. Its address is the case's."""
        options, draft = Options(notification_action="send_after_approval"), Draft(**dict(letter))
        (run,) = await submit(caller, options, [(idempotency_key, case_id)], None, draft)
        return await answer(run, response, waits=True)

    @router.post(
        "/cases/{case_id:path}/actions",
        status_code=201,
        responses={202: {"model": Run, "description": "Still running: follow `Location`."}},
    )
    async def propose_action(
        case_id: Id,
        caller: Investigator,
        response: Response,
        asked: ActionRequest,
        idempotency_key: Annotated[Id | None, Header()] = None,
    ) -> Run:
        """Put an action that the case's pack offers forward for approval.

        409 `action_refused` says why the records do not allow it.

        The answer is a run without a planner, with the decision `HANDLERS_ACTION`. If the action is
        rejected, expires, fails or is withdrawn by a change, the case has an open item until a
        person settles it.
        """
        options = Options(notification_action="send_after_approval")
        action = AskedAction(action=asked.action, fields=clean(asked.fields))
        key = asked.request_id or idempotency_key or new_id()
        (run,) = await submit(caller, options, [(key, case_id)], None, action=action)
        return await answer(run, response, waits=True)

    @router.post("/investigations", status_code=202)
    async def investigate_many(
        caller: Investigator, idempotency_key: IdempotencyKey, many: ManyCases
    ) -> Runs:
        """Start a run for each of up to 250 cases, and do not wait.

        Any refusal, even of `send`, shows in each run. A run's `request_id` is made of the key and
        its case, so a repeat with more cases starts only the new ones.
        """
        cases = [(sha256(f"{idempotency_key}\n{case_id}"), case_id) for case_id in many.case_ids]
        return Runs(items=await submit(caller, many, cases, None))

    return router
