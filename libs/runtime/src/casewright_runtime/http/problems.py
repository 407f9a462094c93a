"""Errors as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from casewright_contracts.errors import BadInput
from casewright_contracts.values import clean
from casewright_runtime.failures import Outage

MEDIA_TYPE = "application/problem+json"


class ProblemDetails(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str
    title: str
    status: int
    code: str
    detail: str


class HttpProblem(HTTPException):
    """`code` is stable. `detail` says what happened, what was left untouched and what to do."""

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        headers: Mapping[str, str] | None = None,
        **extra: object,
    ) -> None:
        super().__init__(status, detail, headers)
        self.code = code
        self.extra = extra

    def response(self) -> JSONResponse:
        body = ProblemDetails(
            type=f"urn:casewright:problem:{self.code}",
            title=HTTPStatus(self.status_code).phrase,
            status=self.status_code,
            code=self.code,
            detail=clean(self.detail),
            **clean(self.extra),
        )
        return JSONResponse(
            body.model_dump(mode="json"), self.status_code, self.headers, MEDIA_TYPE
        )


def not_found(what: str, identifier: str) -> HttpProblem:
    """Also the answer for another tenant's things, so that it tells nothing about them."""
    detail = f"This API key's tenant has no {what} '{identifier}'. Check the id and the key."
    return HttpProblem(404, f"{what}_not_found", detail)


def answer_errors_as_problems(app: FastAPI) -> None:
    async def answer(_: Request, error: Exception) -> JSONResponse:
        return as_problem(error).response()

    for kind in (HTTPException, RequestValidationError, BadInput, Outage):
        app.add_exception_handler(kind, answer)


def as_problem(error: Exception) -> HttpProblem:
    match error:
        case HttpProblem():
            return error
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            detail = f"{error.detail}. The routes and their bodies are listed at /openapi.json."
            return HttpProblem(error.status_code, code, detail, error.headers)
        case RequestValidationError():
            return HttpProblem(422, "invalid_request", _faults(error))
        case BadInput():
            problems = [problem.model_dump() for problem in error.problems]
            return HttpProblem(422, "bad_input", str(error), problems=problems)
    detail = f"{error}. Repeat the request in a moment."
    return HttpProblem(503, "unavailable", detail, {"Retry-After": "2"})


def _faults(error: RequestValidationError) -> str:
    if isinstance(error.body, bytes):
        return "Send the body as JSON, with the header Content-Type: application/json."
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))[:100]}: {fault['msg']}" for fault in error.errors()[:5]
    )
