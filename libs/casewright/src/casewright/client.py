"""The clients of the HTTP API. Both have the same methods, which are written once."""

import time
import uuid
from collections.abc import AsyncGenerator, Mapping, Sequence
from datetime import date
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any, ClassVar, Literal, Self

from casewright._connection import (
    AsyncConnection,
    BlockingConnection,
    Connection,
    Service,
    segment,
    without_none,
)
from casewright._sync_async import listing, method
from casewright.errors import NotFound, StillWaiting
from casewright_contracts.approvals import ApprovalItem, ApprovalStatus
from casewright_contracts.case_files import Case, CaseFiles, Corrected, Uploaded
from casewright_contracts.contract import Mode
from casewright_contracts.follow_ups import Standing, State
from casewright_contracts.imports import ChangeSet
from casewright_contracts.own_actions import OfferedAction
from casewright_contracts.rulings import CaseRulings, Kind
from casewright_contracts.runs import NotificationAction, Run, Status
from casewright_contracts.state_changes import StateChange, StateWebhook
from casewright_contracts.values import Json, json_fields

__all__ = ["AsyncClient", "Client", "Service", "segment"]

LOOK_SECONDS = 0.2
SERVER_WAITS_SECONDS = 30
CASES_AT_ONCE = 250


class _Methods:
    _connection_type: ClassVar[type[Connection]]

    def __init__(
        self,
        url: str,
        api_key: str,
        *,
        approval_url: str | None = None,
        gateway_url: str | None = None,
        retry_seconds: float = 30,
        **http_options: Any,
    ) -> None:
        """`url` is the runs API, which is asked where the other two services are.

        A request that meets an outage or a rate limit is repeated for `retry_seconds`.
        `http_options`, such as `verify` or `timeout`, go to httpx2.
        """
        urls: dict[Service, str | None] = {"approval": approval_url, "gateway": gateway_url}
        self._to = self._connection_type({"api": url, **urls}, api_key, retry_seconds, http_options)

    # Cases

    @method
    async def put_case(
        self, case_id: str, fields: Mapping[str, object], *, pack: str, dry_run: bool = False
    ) -> ChangeSet:
        """Add or change one case. A field that is left out keeps its value, and None clears it."""
        body = {"pack": pack, "fields": json_fields(fields), "dry_run": dry_run}
        path = f"/v1/cases/{segment(case_id)}"
        return ChangeSet(**await self._to.call("PUT", "gateway", path, json=body))

    @method
    async def get_case(self, case_id: str) -> Case:
        """The case as it is stored, with its fields in `body`."""
        return Case(**await self._to.get("gateway", f"/v1/cases/{segment(case_id)}"))

    @method
    async def get_standing(self, case_id: str) -> Standing:
        """The case's state, and why it needs a person. A new case shows after a moment."""
        return Standing(**await self._to.get("api", f"/v1/follow-ups/{segment(case_id)}"))

    @listing
    async def list_cases(
        self,
        *,
        state: State | None = None,
        search: str | None = None,
        assignee: str | None = None,
        overdue: bool | None = None,
        team: str | None = None,
    ) -> AsyncGenerator[Standing]:
        """The cases with their states, oldest first.

        With a `team` and no `state`, those of its cases that need a person, the urgent first.
        """
        query: Json = {"state": state, "q": search, "assignee": assignee, "overdue": overdue}
        query |= {"team": team, "all": team is None}
        async for item in self._to.items("api", "/v1/follow-ups", **query):
            yield Standing(**item)

    @method
    async def assign(self, case_id: str, to: str | None) -> Standing:
        """Say whose case it is. None makes it nobody's."""
        path = f"/v1/follow-ups/{segment(case_id)}/assignee"
        return Standing(**await self._to.call("PUT", "api", path, json={"to": to}))

    @method
    async def set_deadline(self, case_id: str, on: date | None) -> Standing:
        """Give the case its own deadline. With None, the desk's default holds again."""
        path = f"/v1/follow-ups/{segment(case_id)}/deadline"
        return Standing(**await self._to.call("PUT", "api", path, json=json_fields({"on": on})))

    @listing
    async def state_changes(self, cursor: str | None = None) -> AsyncGenerator[StateChange]:
        """The changes of state after `cursor`, oldest first. Keep the last one's `cursor`."""
        async for item in self._to.items("api", "/v1/state-changes", cursor=cursor, limit=500):
            yield StateChange(**item)

    @method
    async def set_state_webhook(
        self, url: str | None, *, secret: str | None = None
    ) -> StateWebhook:
        """Have each later change of a case's state posted to `url`. None ends that.

        The calls are signed with the answer's `secret`. A new URL keeps the secret, and gets the
        changes that wait. To change the secret, first give `verify_webhook` both the old and the
        new one, and then pass the new one here.
        """
        body = {"url": url, "secret": secret}
        return StateWebhook(**await self._to.call("PUT", "api", "/v1/state-webhook", json=body))

    @method
    async def get_state_webhook(self) -> StateWebhook:
        """The web hook's URL, how many changes wait for it, and why the last call failed."""
        return StateWebhook(**await self._to.get("api", "/v1/state-webhook"))

    # Files

    @method
    async def add_file(
        self, case_id: str, file: str | PathLike[str] | bytes, *, name: str | None = None
    ) -> Uploaded:
        """Add a file, given as a path or as bytes. The same bytes again change nothing."""
        if not isinstance(file, bytes):
            name = name or Path(file).name
            file = Path(file).read_bytes()
        path, form = f"/v1/cases/{segment(case_id)}/documents", {"file": (name or "document", file)}
        return Uploaded(**await self._to.call("POST", "gateway", path, files=form))

    @method
    async def get_files(self, case_id: str) -> CaseFiles:
        """The case's files, and what each was taken for."""
        return CaseFiles(**await self._to.get("gateway", "/v1/case-files", case_id=case_id))

    @method
    async def read_file(self, case_id: str, sha256: str) -> bytes:
        """The bytes of one of the case's files."""
        path, content = f"/v1/case-files/{segment(sha256)}", BytesIO()
        await self._to.download("gateway", path, content, case_id=case_id)
        return content.getvalue()

    @method
    async def correct_file(
        self, case_id: str, sha256: str, types: Sequence[str], *, reason: str
    ) -> Corrected:
        """Say which types of document a file holds. A letter may give the reason."""
        body, query = {"sha256": sha256, "types": types, "reason": reason}, {"case_id": case_id}
        path = "/v1/case-files/corrections"
        return Corrected(**await self._to.call("POST", "gateway", path, params=query, json=body))

    @method
    async def export_case(self, case_id: str, file: IO[bytes]) -> None:
        """Write the case's whole file as a ZIP."""
        await self._to.download("approval", "/v1/exports", file, case_id=case_id)

    # Investigations

    @method
    async def investigate(
        self,
        case_id: str,
        *,
        notification_action: NotificationAction = "draft",
        mode: Mode | None = None,
        model: str | None = None,
        contract: Json | None = None,
        idempotency_key: str | None = None,
        wait: bool = True,
        timeout: float = 600,
    ) -> Run:
        """Start a run, and wait until it stops or waits for a person.

        After `timeout` seconds it raises `StillWaiting`, and the run goes on. Give an
        `idempotency_key` to get the same run also after a crash of your own.
        """
        body = _options(notification_action, mode, model, contract)
        path = f"/v1/cases/{segment(case_id)}/investigations"
        return await self._start(path, body, idempotency_key, timeout if wait else None)

    @method
    async def investigate_many(
        self,
        case_ids: Sequence[str],
        *,
        notification_action: NotificationAction = "draft",
        mode: Mode | None = None,
        model: str | None = None,
        contract: Json | None = None,
        idempotency_key: str | None = None,
    ) -> list[Run]:
        """Start a run for each case, and do not wait."""
        options, key = _options(notification_action, mode, model, contract), _key(idempotency_key)
        runs: list[Run] = []
        for first in range(0, len(case_ids), CASES_AT_ONCE):
            body = {"case_ids": case_ids[first : first + CASES_AT_ONCE], **options}
            made = await self._to.call("POST", "api", "/v1/investigations", json=body, headers=key)
            runs += map(Run.model_validate, made["items"])
        return runs

    @method
    async def write_letter(
        self, case_id: str, subject: str, body: str, *, idempotency_key: str | None = None
    ) -> Run:
        """Put a letter of your own to the case's customer forward for approval."""
        path, letter = f"/v1/cases/{segment(case_id)}/letters", {"subject": subject, "body": body}
        return await self._start(path, letter, idempotency_key, 600)

    @method
    async def list_actions(self, case_id: str) -> list[OfferedAction]:
        """The actions that a person may propose for the case, with their fields."""
        offered = await self._to.get("api", f"/v1/cases/{segment(case_id)}/actions")
        return [OfferedAction(**each) for each in offered["items"]]

    @method
    async def propose_action(
        self,
        case_id: str,
        action: str,
        fields: Mapping[str, object] | None = None,
        *,
        idempotency_key: str | None = None,
    ) -> Run:
        """Put an action of your own, such as a refund, forward for approval."""
        path = f"/v1/cases/{segment(case_id)}/actions"
        asked = {"action": action, "fields": json_fields(fields or {})}
        return await self._start(path, asked, idempotency_key, 600)

    @method
    async def get_run(self, run_id: str) -> Run:
        """One run, with its result and its effects."""
        return await self._run("GET", run_id)

    @listing
    async def list_runs(
        self, *, case_id: str | None = None, status: Status | None = None
    ) -> AsyncGenerator[Run]:
        """The tenant's runs, newest first."""
        async for item in self._to.items("api", "/v1/runs", case_id=case_id, status=status):
            yield Run(**item)

    @method
    async def wait_for_run(self, run_id: str, *, timeout: float = 600) -> Run:
        """Wait until the run has stopped, so also through its approvals and their delivery.

        After `timeout` seconds it raises `StillWaiting`, and the run goes on.
        """
        deadline = time.monotonic() + timeout
        while (run := await self._run("GET", run_id)).status in _NOT_STOPPED:
            await self._pause(run, deadline)
        return run

    @method
    async def cancel_run(self, run_id: str) -> Run:
        """Cancel the run, and stop each effect that has not passed its point of no return."""
        return await self._run("POST", run_id, "/cancel")

    @method
    async def resume_run(
        self,
        run_id: str,
        *,
        budgets: Json | None = None,
        outcome: Literal["delivered", "failed"] | None = None,
        approval_id: str | None = None,
    ) -> Run:
        """Go on after an error or a spent budget, or settle an unknown effect.

        If the request worked and only its answer was lost, the repeat raises `Conflict`.
        """
        body = json_fields({"budgets": budgets, "outcome": outcome, "approval_id": approval_id})
        return await self._run("POST", run_id, "/resume", json=body)

    # Approvals

    @method
    async def get_approval(self, approval_id: str) -> ApprovalItem:
        """One approval, with all that a reviewer needs to decide it."""
        return await self._approval("GET", approval_id)

    @listing
    async def list_approvals(
        self,
        *,
        status: ApprovalStatus | None = None,
        case_id: str | None = None,
        run_id: str | None = None,
    ) -> AsyncGenerator[ApprovalItem]:
        """The tenant's approvals, newest first."""
        query = {"status": status, "case_id": case_id, "run_id": run_id}
        async for item in self._to.items("approval", "/v1/approvals", **query):
            yield ApprovalItem(**item)

    @method
    async def approvals_of(self, run: Run, *, timeout: float = 30) -> list[ApprovalItem]:
        """The approvals that a run waits for. They can take a moment to arrive, so this waits."""
        deadline = time.monotonic() + timeout
        wanted = [each.approval_id for each in run.effects if each.status == "pending"]
        while True:
            try:
                return [await self._approval("GET", each) for each in wanted]
            except NotFound:
                await self._pause(run, deadline)

    @method
    async def approve(
        self, approval: ApprovalItem, *, reviewer: str, reason: str | None = None
    ) -> ApprovalItem:
        """Approve the action exactly as `approval` shows it."""
        return await self._decide(approval, "approve", reviewer, reason)

    @method
    async def reject(
        self, approval: ApprovalItem, *, reviewer: str, reason: str | None = None
    ) -> ApprovalItem:
        """Reject the action. Nothing is sent, and the run is escalated."""
        return await self._decide(approval, "reject", reviewer, reason)

    @method
    async def edit_and_approve(
        self, approval: ApprovalItem, subject: str, body: str, *, reviewer: str
    ) -> ApprovalItem:
        """Change a mail. The answer is the approval that takes its place."""
        edit = {"digest": approval.digest, "reviewer": reviewer, "subject": subject, "body": body}
        return await self._approval("POST", approval.approval_id, "/edit", json=edit)

    # Rulings

    @method
    async def rule(
        self,
        case_id: str,
        kind: Kind,
        *,
        reason: str,
        document: str | None = None,
        message: str | None = None,
        field: str | None = None,
        value: str | None = None,
        other_case: str | None = None,
        undoes: int | None = None,
    ) -> CaseRulings:
        """Rule on a case, which then goes on by itself."""
        body: Json = {"kind": kind, "reason": reason, "document": document, "message": message}
        body |= {"field": field, "value": value, "other_case": other_case, "undoes": undoes}
        query = {"case_id": case_id}
        made = await self._to.call("POST", "gateway", "/v1/rulings", params=query, json=body)
        return CaseRulings(**made)

    @method
    async def get_rulings(self, case_id: str) -> CaseRulings:
        """The case's rulings, and what a new one may name."""
        return CaseRulings(**await self._to.get("gateway", "/v1/rulings", case_id=case_id))

    # Any other route, as plain JSON

    @method
    async def call(self, verb: str, service: Service, path: str, /, **options: Any) -> Json:
        """Send any request. `options` are those of httpx2, such as `json` and `headers`."""
        return await self._to.call(verb, service, path, **options)

    @method
    async def get(self, service: Service, path: str, /, **query: object) -> Json:
        """Read any route. `service` is `api`, `approval` or `gateway`."""
        return await self._to.get(service, path, **query)

    @listing
    def items(self, service: Service, path: str, /, **query: object) -> AsyncGenerator[Json]:
        """All the items of a list, page after page."""
        return self._to.items(service, path, **query)

    @method
    async def download(
        self, service: Service, path: str, file: IO[bytes], /, **query: object
    ) -> None:
        """Write the body of a route's answer to `file`."""
        await self._to.download(service, path, file, **query)

    async def _start(self, path: str, body: Json, key: str | None, timeout: float | None) -> Run:
        """Asking again with the same key waits for the same run, and needs no role `read`."""
        headers, deadline = _key(key), time.monotonic() + (timeout or 0)
        while True:
            if deadline - time.monotonic() < SERVER_WAITS_SECONDS:
                headers["Prefer"] = "respond-async"
            run = Run(**await self._to.call("POST", "api", path, json=body, headers=headers))
            if timeout is None or run.status is not Status.RUNNING:
                return run
            await self._pause(run, deadline)

    async def _pause(self, run: Run, deadline: float) -> None:
        if time.monotonic() >= deadline:
            said = f"The run {run.run_id} is still {run.status}. It goes on: wait for it again."
            raise StillWaiting(said, run.run_id)
        await self._to.sleep(LOOK_SECONDS)

    async def _run(self, verb: str, run_id: str, then: str = "", **options: Any) -> Run:
        path = f"/v1/runs/{segment(run_id)}{then}"
        return Run(**await self._to.call(verb, "api", path, **options))

    async def _approval(
        self, verb: str, approval_id: str, then: str = "", **options: Any
    ) -> ApprovalItem:
        path = f"/v1/approvals/{segment(approval_id)}{then}"
        return ApprovalItem(**await self._to.call(verb, "approval", path, **options))

    async def _decide(
        self, approval: ApprovalItem, decision: str, reviewer: str, reason: str | None
    ) -> ApprovalItem:
        vote = {"decision": decision, "reviewer": reviewer, "reason": reason}
        body = {"digest": approval.digest, **vote}
        return await self._approval("POST", approval.approval_id, "/decision", json=body)


class Client(_Methods):
    """The client for blocking code. Threads may share one.

    `Client(url, api_key)` takes the orchestrator's URL, and asks it where the other services are.
    Pass `approval_url` and `gateway_url` if your program reaches them elsewhere.

    A request is repeated after a lost connection, a 429, a 503, or a proxy's 502 or 504. The client
    keeps trying for `retry_seconds` (30) and obeys `Retry-After`, but gives an address that has
    never answered only one second. A repeat never starts a second run.
    """

    _connection_type = BlockingConnection
    _to: BlockingConnection

    def close(self) -> None:
        self._to.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Methods):
    """The same client for async code. Await its methods, and read its lists with `async for`."""

    _connection_type = AsyncConnection
    _to: AsyncConnection

    async def aclose(self) -> None:
        await self._to.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


_NOT_STOPPED = (Status.RUNNING, Status.WAITING_APPROVAL)


def _options(action: str, mode: str | None, model: str | None, contract: Json | None) -> Json:
    given = {"notification_action": action, "mode": mode, "model": model, "contract": contract}
    return json_fields(without_none(given))


def _key(given: str | None) -> dict[str, str]:
    key = uuid.uuid4().hex if given is None else given
    if not (key.isascii() and key.isprintable() and key == key.strip()):
        raise ValueError("An idempotency key travels in a header: use plain ASCII, and trim it.")
    return {"Idempotency-Key": key}
