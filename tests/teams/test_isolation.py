"""Whatever becomes of a child, the run stays whole and a person is told."""

from dataclasses import replace
from decimal import Decimal

import pytest

from casewright_contracts import messages as m
from casewright_contracts.handoffs import Slice
from casewright_contracts.memory import Memory
from casewright_contracts.observations import Fault
from casewright_contracts.revocations import Revocation
from casewright_orchestrator.core import events
from casewright_orchestrator.core.teams.combined_reads import CombinedReads
from tests.support.toy_pack import LOOK, PRY, ids, opened, read
from tests.teams import crew as c
from tests.teams.crew import ask, conclusion, hand, report, said, stand, started

pytestmark = pytest.mark.quick

TWO = read(LOOK(number=1), LOOK(number=2))


def crash(crew, name):
    crew.apply(m.PlanFailed(**ids(crew.last(name)), fault=Fault(code="bug", message="Oh.")))


@pytest.mark.parametrize(
    ("mishap", "status", "error"),
    [
        (lambda crew: crew.wait(121), "failed", "timeout"),
        (lambda crew: crash(crew, "finder"), "failed", "bug"),
        (lambda crew: crew.say("finder", TWO), "failed", "slice_spent"),
        (lambda crew: [crew.say("finder", read(PRY())) for _ in "123"], "unsafe", "outside"),
    ],
)
def test_a_mishap_ends_only_its_child_and_reaches_the_reviewer(mishap, status, error):
    crew = started(ask("finder", budget=Slice(tool_calls=1)))
    mishap(crew)
    assert crew.statuses == {"finder": status}
    crew.say("root", conclusion())
    assert error in crew.sent[0].result.team.missing_evidence[0]


def test_timeouts_in_one_tick_wake_the_supervisor_once():
    crew = started("deputy", "nurse")
    crew.say("deputy", hand("finder"))
    crew.wait(121)
    assert crew.statuses == {"deputy": "failed", "nurse": "failed", "finder": "cancelled"}
    assert [each.agent for each in crew.sent] == ["root"]


def test_a_supervisors_last_step_stops_the_run_and_not_its_child_again():
    crew = started("finder", team=c.team({"max_steps": 1}))
    crew.say("finder", report())
    assert (crew.outcome, crew.statuses) == (("ESCALATED", "step_limit"), {"finder": "success"})


def test_a_failed_deputy_can_be_tried_again():
    crew = started("deputy")
    crew.say("deputy", hand("finder"))
    crew.say("finder", report())
    crash(crew, "deputy")
    crew.say("root", hand(ask("deputy", attempt=2)))
    assert crew.say("deputy#2", hand("finder")) is None


def test_after_a_cancel_a_late_answer_changes_only_the_cost():
    crew = started("finder", models=["finder"])
    granted = crew.reserve("finder")
    crew.apply(events.Cancelled("ada"))
    crew.apply(said(granted, report([stand("yes")]), "0.02"))
    assert crew.statuses == {"finder": "cancelled"}
    assert (crew.run.usage.cost_usd, crew.run.work.workspace, crew.sent) == (
        Decimal("0.02"),
        (),
        [],
    )
    assert crew.run.wake_at is None


def test_a_changed_case_drops_the_teams_work():
    crew = started("finder", "nurse")
    crew.say("finder", report([stand("yes")]))
    crew.apply(m.CaseChanged(tenant_id="library", case_id="L-1", version=2))
    crew.apply(opened(crew.sent[0], version=2))
    assert (crew.statuses["nurse"], crew.run.work.workspace, crew.results()) == (
        "cancelled",
        (),
        [],
    )
    assert crew.say("root", hand(ask("finder", evidence_refs=["case://L-1@2"]))) is None


def test_revocations_reach_children():
    crew = started("finder", models=["finder"])
    crew.revocations = [Revocation(kind="tool", name=LOOK.name)]
    assert crew.say("finder", TWO) == "authority"
    crew.revocations = [Revocation(kind="model", name=c.MODEL)]
    assert crew.reserve("finder").grant is None
    crew.revocations = [Revocation(kind="stop")]
    crew.say("finder", report())
    assert (crew.run.stop_reason, crew.statuses) == ("emergency_stop", {"finder": "cancelled"})


def test_a_slice_that_the_runs_budget_has_cut_is_resumed_with_a_fresh_deadline():
    crew = started("finder", "ping", tool_calls=2)
    assert crew.last("ping").contract.budgets.tool_calls == 1
    crew.say("ping", TWO)
    assert crew.outcome == ("ESCALATED", "budget_spent")
    crew.wait(3600)
    crew.apply(events.Resumed("ada", {"tool_calls": 50}))
    crew.open().say("root", hand("finder", "ping"))
    crew.wait(1)
    assert crew.say("ping#2", TWO) is None


def test_agents_that_hand_to_each_other_meet_the_limit():
    crew = started("ping", team=c.team(max_handoffs=3))
    assert crew.say("ping", report(hand_to=["pong", "ping"])) == "next_agent"
    for name, other in (("ping", "pong"), ("pong", "ping"), ("ping#2", "pong")):
        crew.say(name, hand(other))
    assert crew.outcome == ("ESCALATED", "handoff_limit")


def test_one_budget_covers_every_agent_and_an_unanswered_call():
    crew = started("finder", models=["finder", "nurse"], cost_usd=Decimal("0.15"))
    crew.reserve("finder", "0.09")
    crew.wait(121)
    crew.say("root", hand("nurse"))
    assert crew.reserve("nurse", "0.09").grant is None
    assert (crew.run.stop_reason, crew.run.usage.cost_usd) == ("budget_spent", Decimal("0.09"))


def test_a_planner_can_neither_forge_the_report_nor_strip_a_label():
    crew = started("nurse", "ping")
    crew.pry("nurse")
    crew.pry("ping")  # Withheld, which must not hide what the nurse has read.
    crew.say("nurse", report([stand("no")], missing_information=["A note."]))
    crew.say("ping", report([stand("yes")]))
    forged = dict.fromkeys(("agents", "workspace", "conflicts", "dissent", "missing_evidence"), ())
    bare = c.DIARY.model_dump(exclude={"restricted"})
    lie = {"team": forged | {"supervisor": None}, "evidence": [bare]}
    crew.say("root", conclusion("conflict_detected", ["conflict:late"], **lie))
    result = crew.sent[0].result
    assert (result.team.dissent, result.team.missing_evidence) == (("w1", "w2"), ("A note.",))
    assert result.evidence == (c.DIARY,)


def test_a_memory_too_large_to_send_stops_the_run_with_a_reason():
    huge = Memory(key="all", scope="case", body={"text": "x" * m.MESSAGE_BYTES_MAX})
    crew = c.Crew(rules=replace(c.rules_for(c.TEAM), remember=lambda *_: [huge])).open()
    crew.say("root", conclusion())
    assert (crew.run.stop_reason, crew.sent) == ("result_too_large", [])


def test_a_silent_worker_ends_in_a_stop_that_can_be_resumed():
    crew = started("finder")
    while crew.run.wake_at:
        crew.wait()
    assert (crew.outcome, crew.statuses) == (("RETRYABLE_ERROR", "no_answer"), {"finder": "failed"})
    crew.apply(events.Resumed("ada", {}))
    crew.open().say("root", hand(ask("finder", attempt=2)))
    crew.say("finder#2", report())
    crew.say("root", conclusion())
    assert crew.sent[0].result.team.missing_evidence == ()


def test_a_childs_model_answer_is_not_taken_for_the_supervisors():
    crew = started("finder", models=["finder"])
    crew.apply(said(crew.reserve("finder"), report(), "0.02"))
    assert "ask_model" not in [each.call.tool for each in CombinedReads(crew.run).all]
