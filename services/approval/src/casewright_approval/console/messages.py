"""What a case's sender wrote, in whichever pack the case is a message, such as a ticket."""

import asyncio

from pydantic import BaseModel, ValidationError

from casewright_approval.console.visits import Visit
from casewright_approval.peers import segment
from casewright_runtime.http.problems import HttpProblem

SECONDS_MAX = 3


class Message(BaseModel):
    from_email: str | None = None
    subject: str
    body: str
    quoted: str = ""


class Written(BaseModel):
    version: int
    body: Message


async def of_case(visit: Visit, case_id: str) -> Written | None:
    """None also without the gateway, since reviewing must go on while that is down."""
    path = f"/v1/cases/{segment(case_id)}"
    try:
        async with asyncio.timeout(SECONDS_MAX):
            return await visit.console.peers.gateway.get(visit.caller, path, Written)
    except (HttpProblem, TimeoutError, ValidationError):
        return None
