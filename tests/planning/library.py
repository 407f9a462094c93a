"""The toy pack, with a brief for a model."""

from dataclasses import replace

from casewright_contracts.contract import Budgets, RunContract, Termination
from casewright_contracts.observations import OPEN_CASE, DeclaredTool, Fault, Observation
from casewright_contracts.planners import Workflow
from casewright_contracts.runs import Result
from casewright_contracts.values import Frozen
from casewright_planning import Brief, Conclusion
from tests.planning.scripted import Scripted, call
from tests.support.toy_pack import CONTRACT, LOOK, PRY, RULES, START, case_evidence, conclusion

BROKEN_SHELF = 13
CATALOGUE = DeclaredTool(
    name="catalogue",
    description="The town's catalogue.",
    input_schema={
        "type": "object",
        "properties": {"risk": {"$ref": "#/$defs/level"}},
        "additionalProperties": False,
        "$defs": {"level": {"type": "integer"}},
    },
    side_effect="read",
    seconds=1,
)
SHREDDER = CATALOGUE.model_copy(update={"name": "shred", "side_effect": "destructive"})
DONE = call("conclude", code="OVERDUE")


class Verdict(Frozen):
    code: str


def result(code):
    return Result.model_validate(conclusion(code, draft=False).result)


def deciding(code):
    return Workflow(lambda seen: result(code))


BRIEF = Brief(
    instructions="Find the book.",
    tools=(LOOK, PRY),
    conclusion=Conclusion("Say where it is.", Verdict, lambda said, seen: result(said.code)),
    workflow=deciding("BY_WORKFLOW"),
)


def look(number, **remarks):
    return call(LOOK.name, number=number, **remarks)


def contract(context_tokens=12_000, **termination):
    return RunContract(
        goal=CONTRACT.goal,
        authority=CONTRACT.authority,
        budgets=Budgets(context_tokens=context_tokens),
        termination=Termination(**termination),
    )


def read(asked):
    if asked.tool == OPEN_CASE:
        case = {"pack": "toy", "case_id": "L-1", "version": 1, "body": {"readers": []}}
        tools = [each.model_dump() for each in (CATALOGUE, SHREDDER)]
        fields = {"output": case | {"tools": tools}, "evidence": [case_evidence()]}
    elif asked.tool == CATALOGUE.name:
        fields = {"output": {"result": None}}
    elif asked.arguments["number"] == BROKEN_SHELF:
        fields = {"error": Fault(code="jammed", message="The shelf is jammed.")}
    else:
        fields = {"output": {"titles": [f"Volume {asked.arguments['number']}"]}}
    return Observation(call=asked, observed_at=START, **fields)


def play(planner, *replies, **limits):
    rules = replace(RULES, contracts={"agent": contract(**limits)})
    return Scripted(rules, planner, read, replies, mode="agent")
