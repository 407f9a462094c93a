"""Route parameters that name the caller and require a role: `def route(caller: Reader)`."""

from typing import Annotated, Any

from fastapi import Depends, Request, Security
from fastapi.security import APIKeyHeader

from casewright_runtime.access import Access, Caller, Role
from casewright_runtime.http.problems import HttpProblem

_HEADER = APIKeyHeader(name="X-API-Key", auto_error=False)


def require(caller: Caller, role: Role) -> None:
    if role not in caller.roles:
        raise HttpProblem(
            403,
            "role_required",
            f"This API key lacks the role '{role}'. Nothing was done. "
            f"Make one that has it: casewright keys create --role {role}",
        )


def _with_role(role: Role | None) -> Any:
    async def caller(request: Request, key: Annotated[str | None, Security(_HEADER)]) -> Caller:
        access: Access = request.app.state.access
        found = await access.caller(key) if key else None
        if found is None:
            raise HttpProblem(
                401,
                "invalid_api_key",
                "The X-API-Key header is missing, unknown or revoked. "
                "Make a key with: casewright keys create",
                {"WWW-Authenticate": "APIKey"},
            )
        if role:
            require(found, role)
        return found

    return Depends(caller)


Anyone = Annotated[Caller, _with_role(None)]
Reader = Annotated[Caller, _with_role(Role.READ)]
Investigator = Annotated[Caller, _with_role(Role.INVESTIGATE)]
Importer = Annotated[Caller, _with_role(Role.IMPORT)]
Approver = Annotated[Caller, _with_role(Role.APPROVE)]
Administrator = Annotated[Caller, _with_role(Role.ADMIN)]
