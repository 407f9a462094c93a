"""Scenarios of README.md that `decide` settles. `Play` reloads the state at every event."""

from decimal import Decimal

import pytest

from casewright_contracts import messages as m
from tests.orchestrator.test_effects import decided, finished, waiting
from tests.support.toy_pack import LOOK, Play, answer, read
from tests.teams.crew import hand, report, said, started

pytestmark = pytest.mark.quick


def test_three_agents_that_each_want_most_of_the_budget_share_one():
    agents = ["finder", "nurse", "ping"]
    crew = started("finder", models=agents, cost_usd=Decimal("0.15"))
    lost = crew.reserve("finder", "0.09")
    crew.wait(121)
    assert crew.run.usage.cost_usd == Decimal("0.09")

    crew.apply(said(lost, report(), "0.05"))
    assert (crew.run.usage.cost_usd, crew.run.usage.model_calls) == (Decimal("0.05"), 1)

    crew.say("root", hand("nurse"))
    crew.apply(said(crew.reserve("nurse", "0.09"), report(), "0.09"))
    crew.say("root", hand("ping"))
    assert crew.reserve("ping", "0.09").grant is None
    assert (crew.run.stop_reason, crew.run.usage.cost_usd) == ("budget_spent", Decimal("0.14"))


def test_a_run_that_outgrows_a_message_stops_with_a_reason_and_sends_nothing_oversized():
    play = Play().open()
    for number in range(1, 30):
        play.propose(read(LOOK(number=number)))
        play.apply(answer(play.sent[0], output={"titles": [str(number) * 250_000]}))
        assert all(len(each.model_dump_json()) < m.MESSAGE_BYTES_MAX for each in play.sent)
        if play.run.stop_reason:
            break
    assert (play.outcome, play.sent) == (("ESCALATED", "context_too_large"), [])


def test_an_approval_holds_for_its_sealed_bytes_whatever_an_upgrade_did_to_the_pack():
    play, request = waiting()
    play.packs = {}
    play.apply(decided(request))
    assert [command.action for command in play.sent] == [request.action]
    play.apply(finished(request, "delivered"))
    assert play.outcome == ("SUCCEEDED", "effects_delivered")
