"""Route parameters that name the caller and require a role: `def route(caller: Reader)`."""

import re
from typing import Annotated, Any

from fastapi import Request, Security
from fastapi.security import APIKeyHeader

from casewright_runtime.access import Access, Caller, Role
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import DEV_KEY
from casewright_runtime.settings import is_loopback

_OF_PROXIES = re.compile("forwarded|via|x-forwarded-|x-real-ip")
_HEADER = APIKeyHeader(name="X-API-Key", auto_error=False)


def require(caller: Caller, role: Role) -> None:
    if role not in caller.roles:
        raise HttpProblem(
            403,
            "role_required",
            f"This API key lacks the role '{role}'. Nothing was done. "
            f"Make one that has it: casewright keys create --role {role}",
        )


def _is_from_this_machine(request: Request) -> bool:
    """Neither through a proxy, nor by a web page whose host name was pointed at loopback."""
    host = re.sub(r":\d+$", "", request.headers.get("host", ""))
    proxied = any(_OF_PROXIES.match(name) for name in request.headers)
    return is_loopback(host) and not proxied


def _with_role(role: Role | None) -> Any:
    async def caller(request: Request, key: Annotated[str | None, Security(_HEADER)]) -> Caller:
        access: Access = request.app.state.access
        usable = key != DEV_KEY or _is_from_this_machine(request)
        found = await access.caller(key) if key and usable else None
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

    # The scope only names the role in the OpenAPI document.
    return Security(caller, scopes=[role.value] if role else [])


Anyone = Annotated[Caller, _with_role(None)]
Reader = Annotated[Caller, _with_role(Role.READ)]
Investigator = Annotated[Caller, _with_role(Role.INVESTIGATE)]
Importer = Annotated[Caller, _with_role(Role.IMPORT)]
Approver = Annotated[Caller, _with_role(Role.APPROVE)]
Administrator = Annotated[Caller, _with_role(Role.ADMIN)]
