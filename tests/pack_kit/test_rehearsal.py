import traceback
from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

import pytest

from casewright_contracts.errors import BadInput
from casewright_contracts.models import Prompt
from casewright_contracts.planners import Workflow
from casewright_contracts.tools import FILE, Derived, Tool
from casewright_planning import Loop
from casewright_testing import UNAVAILABLE, Rehearsal, ScriptedModel, call
from tests.pack_kit.author import RELEASED, code_files

pytestmark = pytest.mark.quick

FILES = {
    path.rpartition("/")[2]: text for path, text in code_files(RELEASED).items() if "demo" in path
}
_names = {"__name__": __name__}
exec(code_files(RELEASED)["src/expenses/__init__.py"], _names)
P = SimpleNamespace(**_names)

TRAVEL = call("read_limits"), call("conclude", category="travel")


def desk(rules=P.RULES, planners=P.PLANNERS, tools=P.TOOLS, files=FILES):
    return Rehearsal((rules, planners, tools), files)


def test_timeouts_are_retried_on_the_virtual_clock_until_the_step_is_given_up():
    played = desk().investigate("E-1", timeouts={"read_limits": 2})
    assert (played.decision, played.run.usage.tool_calls) == ("REPAY", 3)
    assert played.seconds == 5 + 1 + 5 + 2
    stuck = desk().investigate("E-1", timeouts={"read_limits": 99}).run
    assert (stuck.status, stuck.stop_reason) == ("RETRYABLE_ERROR", "tool_timeout")
    with pytest.raises(ValueError, match="no tool read_limit "):
        desk().investigate("E-1", timeouts={"read_limit": 1})


def test_messages_that_come_twice_change_nothing():
    asked = {"mode": "agent", "model": ScriptedModel(*TRAVEL, cost_usd="0.01"), "send": True}
    once, twice = desk().investigate("E-3", **asked), desk().investigate("E-3", twice=True, **asked)
    assert (len(once.reads), len(twice.reads), len(twice.effects)) == (1, 2, 1)
    assert (twice.run, twice.ledger) == (once.run, once.ledger)
    assert twice.run.usage.cost_usd == Decimal("0.02")


def test_a_model_that_fails_once_is_asked_again():
    played = desk().investigate("E-3", mode="agent", model=ScriptedModel(UNAVAILABLE, *TRAVEL))
    assert (played.decision, played.run.fallback, len(played.prompts)) == ("REPAY", None, 3)


@pytest.mark.parametrize("model", [ScriptedModel(UNAVAILABLE), ScriptedModel(*TRAVEL, seconds=150)])
def test_the_workflow_takes_over_from_a_model_that_is_down_or_slow(model):
    played = desk().investigate("E-1", mode="agent", model=model)
    assert (played.decision, played.run.planner) == ("REPAY", "workflow")
    assert played.run.fallback


def test_without_a_model():
    assert desk().investigate("E-1", mode="agent").run.stop_reason == "model_not_configured"
    prompt = Prompt(slot="draft", instructions="", content="", functions=())
    played = desk(planners={"workflow": Workflow(lambda seen: seen.ask(prompt))}).investigate("E-1")
    observed = [e["payload"]["observation"] for e in played.ledger if e["kind"] == "observed"]
    assert observed[-1]["error"]["code"] == "no_model"


def test_the_gate_and_both_kinds_of_contract_change_hold():
    played = desk().investigate("E-1", mode="agent", model=ScriptedModel(call("confirm")))
    assert (played.run.status, played.reads) == ("PERMISSION_DENIED", [])
    narrowed = desk().investigate("E-1", contract={"budgets": {"tool_calls": 0}})
    frugal = desk(files={**FILES, "contract.yaml": "budgets: {model_calls: 1}"})
    limited = frugal.investigate("E-3", mode="agent", model=ScriptedModel(*TRAVEL))
    assert narrowed.run.stop_reason == limited.run.stop_reason == "budget_spent"


def faulty(*_):
    raise KeyError("mine")


async def faulty_read(*_):
    faulty()


_CONCLUSION = replace(P.BRIEF.conclusion, build=faulty)


@pytest.mark.parametrize(
    "parts",
    [
        {"rules": replace(P.RULES, verify=faulty)},
        {"rules": replace(P.RULES, effects=faulty)},
        {"planners": {"agent": Workflow(faulty)}},
        {"planners": {"agent": Loop(replace(P.BRIEF, conclusion=_CONCLUSION))}},
        {"tools": replace(P.TOOLS, tools=[Tool(P.READ_LIMITS, faulty_read)])},
    ],
)
def test_a_packs_exception_comes_with_its_traceback(parts):
    with pytest.raises(KeyError, match="mine") as raised:
        desk(**parts).investigate("E-3", mode="agent", model=ScriptedModel(*TRAVEL), send=True)
    assert traceback.extract_tb(raised.tb)[-1].name == "faulty"


def test_bad_input():
    with pytest.raises(BadInput, match=r"expenses\.csv and limits\.csv"):
        desk(files={})
    with pytest.raises(BadInput, match="line 2, column limit"):
        desk(files={**FILES, "limits.csv": "category,limit\nmeals,lots\n"})
    assert desk().investigate("E-9").run.stop_reason == "case_not_found"


async def test_tools_reach_files_and_derived_data_even_in_an_async_test():
    made, got = [], []

    def import_desk(files):
        index = Derived("index", lambda: made.append(1) or b"costly")
        return replace(P.import_desk(files), files=[("E-1", "files/E-1/bill.txt")], derived=[index])

    async def read(scope, arguments):
        (file,) = await scope.find(FILE, scope.case_id)
        text = await scope.text(file.body["sha256"])
        got.append((file.body["name"], text.pages[0].text, await scope.derived("index")))
        assert await scope.image(file.body["sha256"], 1) is None
        assert (await scope.text("none"), await scope.derived("none")) == (None, None)
        return await P.read_limits(scope, arguments)

    tools = replace(
        P.TOOLS, wants=lambda _: True, import_desk=import_desk, tools=[Tool(P.READ_LIMITS, read)]
    )
    files = {**FILES, "files/E-1/bill.txt": b"Two soups"}
    desk(tools=tools, files=files).investigate("E-1", twice=True)
    assert (got, made) == ([("bill.txt", "Two soups", b"costly")] * 2, [1])
