"""Random teams, with hostile planners and a careless bus."""

from decimal import Decimal
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casewright_contracts import messages as m
from casewright_contracts.handoffs import Slice
from casewright_contracts.models import Grant
from casewright_contracts.observations import Fault
from casewright_contracts.proposals import AskModel
from casewright_contracts.teams import Team
from casewright_contracts.workspace import is_wider
from casewright_orchestrator.core import spending
from casewright_orchestrator.core.teams import budget_shares, children, members
from tests.support.toy_pack import LOOK, PRY, answer, ids, read
from tests.teams import crew as c


def some(dice, items):
    return tuple(each for each in items if dice.random() < 0.75)


def a_slice(dice):
    calls = {"tool_calls": dice.randint(0, 8), "model_calls": dice.randint(0, 3)}
    return Slice(**calls, cost_usd=Decimal(dice.randint(0, 30)) / 100)


def a_team(dice):
    agents = []

    def grow(name, reach, clearance, scope):
        aides = [f"{name}{n}" for n in range(dice.randint(1, 2) if len(name) < 4 else 0)]
        terms = {"delegable_tools": reach, "clearance": clearance, "memory_scope": scope}
        terms |= {"allowed_tools": some(dice, reach), "budget": a_slice(dice)}
        terms |= {"max_steps": dice.randint(2, 8), "timeout_seconds": dice.choice((15, 200))}
        agents.append(c.agent(name, supervises=True, can_handoff_to=aides, **terms))
        for aide in aides:
            narrower = dice.choice((scope, "run"))
            grow(aide, some(dice, reach), dice.choice((clearance, ())), narrower)

    grow("a", c.TOOLS, ("medical",), "tenant")
    return Team(agents[0], agents[1:])


def a_proposal(dice, team, plan):
    """It repeats the secret only if it has been shown it."""
    words = dice.choice((c.SECRET, "Hm.")) if c.SECRET in plan.model_dump_json() else "Hm."
    notes = [c.stand(dice.choice("yn"), content=words, entry_type="risk", evidence_refs=())]
    names = some(dice, team.named[plan.seat.name].can_handoff_to) or [dice.choice([*team.named])]
    asked = [
        c.ask(
            name,
            f"{words} {dice.randint(0, 9)}",
            evidence_refs=(),
            tools=dice.choice((None, None, None, some(dice, c.TOOLS))),
            budget=dice.choice((None, a_slice(dice))),
        )
        for name in names
    ]
    proposals = {
        "hand": (8, c.hand(*asked, notes=some(dice, notes))),
        "look": (3, read(*(LOOK(number=dice.randint(1, 99)) for _ in range(dice.randint(1, 4))))),
        "pry": (3, read(PRY())),
        "think": (2, AskModel(grant=Grant(model=c.MODEL, cost_usd="0.05"))),
        "report": (3, c.report(some(dice, notes), output={"why": words})),
        "conclude": (0.5, c.conclusion()),
    }
    weights, choices = zip(*proposals.values(), strict=True)
    return dice.choices(choices, weights)[0]


def an_answer(dice, team, command):
    if isinstance(command, m.CallTool):
        if command.call.tool == PRY.name:
            return answer(command, output={"titles": [c.SECRET]}, evidence=[c.DIARY])
        return answer(command, output={"titles": [command.step_id]})
    if dice.random() < 0.05:
        fault = Fault(code="bug", message="Oh.", retryable=dice.random() < 0.5)
        return m.PlanFailed(**ids(command), fault=fault)
    proposal = a_proposal(dice, team, command)
    if command.grant:
        return c.said(command, proposal, dice.choice(("0.01", "0.05")))
    return m.PlanProposed(**ids(command), proposal=proposal)


def inspect(crew, team):
    run = crew.run
    for name, agent in run.work.agents.items():
        terms, tools = team.named[agent.name], set(agent.contract.authority.allowed_tools)
        for budget in Slice.model_fields:
            limit = getattr(agent.contract.budgets, budget)
            assert getattr(run.usage_of(name), budget) <= limit, "overspent"
            above = run.work.agents[agent.parent or name].contract.budgets
            assert limit <= getattr(above, budget), "slice widened"
        if agent.parent:
            parent = run.work.agents[agent.parent]
            assert tools <= set(parent.contract.authority.allowed_tools) & terms.reach, "widened"
            assert set(terms.clearance) <= set(team.named[parent.name].clearance)
            assert not is_wider(terms.memory_scope, team.named[parent.name].memory_scope)
        if agent.status == "running" and run.phase == "working":
            waits = any(
                a.parent == name and a.status == "running" for a in run.work.agents.values()
            )
            assert waits != any(step.agent == name for step in run.work.steps), "adrift"
    for sent in crew.sent:
        if isinstance(sent, m.StepCommand):
            agent = run.work.agents[sent.agent]
            terms = team.named[agent.name]
            assert terms.clearance or c.SECRET not in sent.model_dump_json(), "leaked"
            if isinstance(sent, m.CallTool):
                assert sent.call.tool in terms.allowed_tools
                assert sent.call.tool in agent.contract.authority.allowed_tools


def play(seed):
    dice = Random(seed)
    team = a_team(dice)
    budgets = {"tool_calls": dice.choice((4, 40)), "model_calls": dice.choice((2, 20))}
    crew = c.Crew(team, some(dice, team.named), **budgets).open()
    waiting = list(crew.sent)
    for _ in range(1000):
        if crew.run.phase != "working":
            return
        if not waiting or dice.random() < 0.05:
            crew.wait()
        else:
            command = waiting.pop(dice.randrange(len(waiting)))
            if dice.random() < 0.05:
                continue
            # A grant is answered once here: its repeats are for the inbox to drop.
            if dice.random() < 0.1 and not getattr(command, "grant", None):
                waiting.append(command)
            crew.apply(an_answer(dice, team, command))
        inspect(crew, team)
        waiting += [each for each in crew.sent if isinstance(each, m.StepCommand)]
    raise AssertionError("never ended")


@settings(max_examples=120)
@given(st.integers(0, 2**32))
def test_no_tree_widens_leaks_overspends_or_hangs(seed):
    play(seed)


@pytest.mark.parametrize(
    ("owner", "name", "fault", "found"),
    [
        (children, "_narrowed", lambda parent, *_: parent, "widened"),
        (budget_shares, "shared", lambda left, wishes: wishes, "slice widened"),
        (spending, "require", lambda *_: None, "overspent"),
        (members, "withhold", lambda *_: None, "leaked"),
    ],
)
def test_it_finds_a_planted_fault(owner, name, fault, found, monkeypatch):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(AssertionError, match=found):
        list(map(play, range(300)))
