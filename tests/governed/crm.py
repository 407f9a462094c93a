"""An agent with a test double for its model: the prompt lists the calls of each reply.

After those it answers with all that its tools have returned.
"""

import asyncio
import json
import threading

from pydantic_ai import Agent, BinaryContent, ModelRetry, RunContext, ToolReturn
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from casewright import govern

done, asked = [], []
may_answer = threading.Event()


def scripted(messages, info):
    asked.append(messages)
    replies = json.loads(messages[0].parts[-1].content)
    if (turn := len(messages) // 2) < len(replies):
        calls = (ToolCallPart(name, arguments, "same-id") for name, arguments in replies[turn])
        return ModelResponse([TextPart("I will see to <b>it</b>."), *calls])
    parts = (part for each in messages for part in each.parts)
    heard = [part.model_response_str() for part in parts if isinstance(part, ToolReturnPart)]
    return ModelResponse([TextPart(" | ".join(heard))])


agent = Agent(FunctionModel(scripted, model_name="double"), instructions="Help.", retries=3)


@agent.tool_plain
def balance(customer: str) -> int:
    if customer == "nobody":
        raise ModelRetry("There is no such customer.")
    return 100 - sum(amount for who, amount in done if who == customer)


@agent.tool_plain
def photo() -> ToolReturn:
    return ToolReturn("Attached.", content=[BinaryContent(b"\x89PNG\xff", media_type="image/png")])


def not_twice(ctx, customer, amount):
    if (customer, amount) in done and customer == "once":
        raise ModelRetry("Refunded already.")


@agent.tool(args_validator=not_twice)
async def refund(ctx: RunContext, customer: str, amount: int) -> str:
    if amount > 100:
        raise ModelRetry("That is more than was paid.")
    done.append((customer, amount))
    while customer == "slow" and not may_answer.is_set():
        await asyncio.sleep(0.02)
    if customer == "broken":
        raise OSError("A secret of the shop's.")
    return f"Refunded {amount}."


@agent.tool_plain
def waive(customer: str, months: int = 1) -> str:
    done.append((customer, months))
    return "Waived."


RULES, PLANNERS, TOOLS = govern(agent, reads=["balance", "photo"], table="crm.csv")
