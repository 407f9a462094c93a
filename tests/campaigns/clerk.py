"""A governed agent that asks the register, and then pays at the shop with no idempotency key."""

import os
import uuid

import httpx2
from pydantic_ai import Agent

from casewright import govern

agent = Agent("openai-chat:clerk")


async def _ask(method: str, path: str, body: object = None) -> None:
    headers = {"Idempotency-Key": uuid.uuid4().hex}
    async with httpx2.AsyncClient(trust_env=False, timeout=None) as http:
        await http.request(method, os.environ["CAMPAIGN_URL"] + path, json=body, headers=headers)


@agent.tool_plain
async def look_up(case_id: str) -> str:
    await _ask("GET", f"/register/{case_id}")
    return "Registered."


@agent.tool_plain
async def pay(case_id: str, amount: int) -> str:
    await _ask("POST", "/payments", {"case_id": case_id, "amount": amount})
    return "Paid."


RULES, PLANNERS, TOOLS = govern(agent, reads=["look_up"], read_seconds=10)
