"""An ordinary Pydantic AI agent, and the one line that puts it under casewright."""

import json
from pathlib import Path

from pydantic_ai import Agent, ModelRetry

from casewright import govern

CUSTOMERS = {"ada@example.com": {"id": "C-1", "plan": "Pro", "monthly_fee": 40, "days_down": 3}}
CREDITS = Path("credits.jsonl")

agent = Agent(
    "anthropic:claude-sonnet-5-5",
    instructions="You work at a billing desk. Credit a tenth of the monthly fee for each day down.",
)


@agent.tool_plain
def find_customer(email: str) -> dict[str, str | int]:
    """The customer's account."""
    if email not in CUSTOMERS:
        raise ModelRetry("No customer has this address.")
    return CUSTOMERS[email]


@agent.tool_plain
def add_credit(customer_id: str, amount: int, reason: str) -> str:
    """Credit the account with this many dollars."""
    with CREDITS.open("a") as book:
        print(json.dumps({"customer": customer_id, "amount": amount, "reason": reason}), file=book)
    return f"{customer_id} has been credited with ${amount}."


RULES, PLANNERS, TOOLS = govern(agent, reads=["find_customer"])
