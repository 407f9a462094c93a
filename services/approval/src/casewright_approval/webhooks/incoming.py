"""The web hook by which another system decides. A signature takes the place of an API key."""

import json
from typing import Any, Literal

from fastapi import APIRouter, Request
from pydantic import TypeAdapter, ValidationError

from casewright_approval.approvals.decisions import DecisionBody, Decisions
from casewright_approval.webhooks.signers import Signers
from casewright_contracts.approvals import ApprovalItem
from casewright_contracts.errors import describe
from casewright_contracts.values import Frozen, Id
from casewright_runtime.http.problems import HttpProblem

_ID: TypeAdapter[str] = TypeAdapter(Id)

_HEADERS = {
    "webhook-id": "Unique for each decision, and the same when one is sent again.",
    "webhook-timestamp": "Unix seconds, within five minutes of the server's clock.",
    "webhook-signature": "`v1,` and the base64 HMAC-SHA256 of `id.timestamp.body`.",
}


class DecisionData(DecisionBody):
    approval_id: Id


class DecisionEvent(Frozen):
    type: Literal["approval.decided"]
    data: DecisionData


def webhook_routes(signers: Signers, decisions: Decisions) -> APIRouter:
    router = APIRouter(tags=["web hooks"])

    @router.post("/v1/webhooks/approvals", openapi_extra=_documentation())
    async def decide_by_webhook(request: Request) -> ApprovalItem:
        """Approve or reject, signed per Standard Webhooks with the tenant's secret.

        200 means recorded, not yet carried out, also for a repeat. 401 for a bad or old signature.
        It stays `pending` while the rules ask for another vote. 403 if they forbid this one.
        409 for a wrong digest, or an approval that is decided otherwise, expired or stale.
        """
        body = await request.body()
        document = _json_object(body)
        tenant_id = await signers.tenant_of(body, request.headers, _approval_named(document))
        data = _event(document).data
        return await decisions.record(
            tenant_id, data.approval_id, data.verdict("webhook"), request.headers["webhook-id"]
        )

    return router


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def _approval_named(document: Any) -> str | None:
    """All that is read from a body before its signature is checked."""
    try:
        return _ID.validate_python(document["data"]["approval_id"])
    except (TypeError, KeyError, ValidationError):
        return None


def _event(document: dict[str, Any] | None) -> DecisionEvent:
    try:
        return DecisionEvent.model_validate(document)
    except ValidationError as error:
        fault = "The body is not a JSON object" if document is None else describe(error)
        detail = f"{fault}. Nothing was changed. The body is described at /openapi.json."
        raise HttpProblem(422, "invalid_request", detail) from None


def _documentation() -> dict[str, Any]:
    """The route takes raw bytes, which the signature covers, so FastAPI cannot describe it."""
    schema = DecisionEvent.model_json_schema()
    schema["properties"]["data"] = schema.pop("$defs")[DecisionData.__name__]
    header = {"in": "header", "required": True, "schema": {"type": "string"}}
    return {
        "parameters": [{"name": n, "description": d, **header} for n, d in _HEADERS.items()],
        "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}},
    }
