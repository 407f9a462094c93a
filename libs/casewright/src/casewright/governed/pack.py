"""Puts a governed agent's rules, planner and tools together."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

import pydantic_ai
from pydantic_ai import Agent

from casewright.governed import planning, prompts, results, startup_checks, tool_calls
from casewright.governed.runner import Governed
from casewright.governed.types import Answer, Arguments, Case, Returned
from casewright_contracts.contract import (
    ANY_WRITE,
    Authority,
    Budgets,
    Goal,
    RunContract,
    Termination,
)
from casewright_contracts.plain_cases import plain_case
from casewright_contracts.planners import OwnAgent, Planners
from casewright_contracts.rules import Rules
from casewright_contracts.tools import CASE, Desk, NewRecord, Tool, Tools, ToolSpec

_BUDGETS = Budgets(
    wall_clock_seconds=900,
    model_calls=25,
    tool_calls=50,
    cost_usd=Decimal(5),
    context_tokens=200_000,
)
# Ten look-ups in a row may rightly find nothing, so only the budgets end a loop.
_TERMINATION = Termination(
    no_progress_steps=100,
    step_seconds=15,
    step_attempts=20,
    model_seconds=120,
    on_model_failure="escalate",
)


def govern(
    agent: Agent[Any, Any],
    *,
    reads: Collection[str] = (),
    deps: object = None,
    read_seconds: float = 30,
    table: str = "prompts.csv",
) -> tuple[Rules[Answer], Planners, Tools]:
    """The `RULES`, `PLANNERS` and `TOOLS` of a pack that runs this agent. Raises `Ungovernable`.

    - `reads` names the tools that change nothing, as the model sees them, an MCP server's included.
      Each call of any other tool waits for a person.
    - `deps` is the agent's dependencies, or a function that makes them from the case. That may be
      async, or an `@asynccontextmanager`. The worker calls it for each plan, and the gateway for
      each call.
    - `read_seconds` is how long a read may take.
    - `table` is the file of prompts that a folder may bring. Give each of several agents its own.

    The pack's one mode is `agent`, which also takes requests for `workflow`. The `instructions` of
    a `contract.yaml` are added to the agent's own.
    """
    startup_checks.check(agent, reads, deps)
    # It would greet the user from a service's log, or from the middle of a command's output.
    pydantic_ai.BANNER_ENABLED = False
    governed = Governed(agent, frozenset(reads), deps)
    specs = [
        ToolSpec(name, "A tool of the agent's.", Arguments, Returned, seconds=read_seconds)
        for name in sorted(governed.reads)
    ]
    contract = RunContract(
        goal=Goal(type="answer_prompt", success="the agent has given its output"),
        authority=Authority(allowed_tools=(*sorted(governed.reads), ANY_WRITE)),
        budgets=_BUDGETS,
        termination=_TERMINATION,
    )
    rules = Rules(
        version="1",
        case=Case,
        result=Answer,
        tools=specs,
        contracts={"agent": contract},
        escalating=frozenset(),
        verify=lambda answer, seen: (),
        effects=lambda answer, seen: (),
        default_mode="agent",
        explain_write=results.explain_write,
    )
    planner = OwnAgent(
        plan=partial(planning.plan, governed),
        models=tuple(prompts.models_of(agent.model)),
        made_of=tuple(tool.function for tool in startup_checks.tools_of(agent).values() if tool),
    )
    tools = Tools(
        recognises=lambda paths: table in paths,
        expects=f"{table}, with the columns case_id and prompt",
        wants=lambda path: path == table,
        import_desk=partial(_import_prompts, table),
        case=Case,
        tools=[Tool(spec, partial(tool_calls.read, governed, spec.name)) for spec in specs],
        write=partial(tool_calls.write, governed),
    )
    return rules, {"agent": planner}, tools


def _import_prompts(table: str, files: Mapping[str, bytes]) -> Desk:
    from casewright_intake.columns import Column
    from casewright_intake.tables import read_table

    columns = [Column("case_id", "id", filled=True, unique=True), Column("prompt", filled=True)]
    rows = read_table(table, files[table], columns)
    cases = ({**row.others, **row.values} for row in rows)
    bodies = (plain_case(Case, str(case["case_id"]), case, {}) for case in cases)
    return Desk([NewRecord(kind=CASE, id=body["case_id"], body=body) for body in bodies])
