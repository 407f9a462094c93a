"""What a standing approval can cover, and the arithmetic of the gates. No servers."""

import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from casewright_contracts import messages as m
from casewright_contracts.effects import HTTP, MAIL, Effect
from casewright_contracts.memory import Memory
from casewright_contracts.rollouts import Gates, Rollout
from casewright_contracts.standing_approvals import Fingerprint, StandingApproval
from casewright_orchestrator.rollouts import facts, gates
from casewright_orchestrator.rollouts.gates import Count
from tests.support.toy_pack import RULES, START, Play, conclusion, ids

pytestmark = pytest.mark.quick

KNOWN = Fingerprint(models=("openai:one",), prompt="p")
STANDING = StandingApproval(
    id="std_1", scope="toy/workflow", granted_by="kim", types=("remind",), daily_cap=5, sample=0.1
)
ROLLOUT = Rollout(
    pack="toy",
    planner="workflow",
    model=None,
    incumbent="agent",
    stage="narrow_autonomous",
    since=START,
    epoch="e",
    fingerprint=KNOWN,
    standing=STANDING,
)
LETTER = Effect(type="remind", channel=MAIL, arguments={"to": "ada@example.com"})


def offered(*wanted, fingerprint=KNOWN, tenant="library", **proposed):
    play = Play(
        replace(RULES, effects=lambda *_: wanted), notification_action="send_after_approval"
    )
    play.world = {"rollouts": {tenant: [ROLLOUT]}}
    (request,) = play.open().sent
    proposal = conclusion().model_copy(update=proposed)
    play.apply(m.PlanProposed(**ids(request), proposal=proposal, fingerprint=fingerprint))
    return [each.standing for each in play.sent]


@pytest.mark.parametrize(
    "change", [{"channel": HTTP}, {"risk": "medium"}, {"once": "O-1"}, {"type": "refund"}]
)
def test_only_a_plain_mail_is_covered_and_not_beside_anything_else(change):
    other = LETTER.model_copy(update=change)

    assert offered(LETTER) == [STANDING]
    assert offered(other) == [None]
    assert offered(LETTER, other) == [None, None]


@pytest.mark.parametrize(
    "how",
    [
        {"fingerprint": Fingerprint(models=("openai:two",), prompt="p")},
        {"fingerprint": None},
        {"tenant": "another"},
        {"risk": "high"},
    ],
)
def test_another_model_an_old_worker_another_tenant_or_a_doubt_gets_none(how):
    assert offered(LETTER, **how) == [None]


@pytest.mark.parametrize(("status", "covered"), [("resolved", True), ("unresolved", False)])
def test_a_divided_team_is_not_covered(status, covered):
    team = SimpleNamespace(conflicts=[SimpleNamespace(resolution_status=status)])

    assert STANDING.covers(LETTER, SimpleNamespace(team=team)) == covered


@pytest.mark.parametrize(("trial", "sent"), [(None, 2), ({"kind": "shadow"}, 0)])
def test_a_trial_asks_for_no_approval_and_leaves_no_memory(trial, sent):
    rules = replace(RULES, remember=lambda *_: [Memory(key="note", scope="case", body={})])
    play = Play(rules, notification_action="send_after_approval", trial=trial).open()

    play.propose(conclusion())

    assert play.run.result and len(play.sent) == sent


@pytest.mark.parametrize(("bad", "met"), [(29, True), (30, False)])
def test_a_share_is_exact(bad, met):
    limits = Gates(promotion={"read_only": {"failures": Decimal("0.29")}})
    shadow = ROLLOUT.model_copy(update={"stage": "shadow"})

    failures, *_ = gates.promotion(shadow, limits, {"failures": Count(100, bad)})

    assert (failures.gate, failures.met) == ("failures", met)


def test_too_many_samples_without_a_review_are_a_breach():
    assert gates.unmet(gates.rollback(ROLLOUT, Gates(), {}, waiting=20)) == ""
    assert "21 waiting" in gates.unmet(gates.rollback(ROLLOUT, Gates(), {}, waiting=21))


def test_about_the_stated_share_is_drawn():
    assert 160 < sum(facts.is_drawn(f"apr_{number}_1", 0.1) for number in range(2000)) < 240


def test_the_page_states_the_default_gates():
    page = (Path(__file__).parents[2] / "docs/evaluation.md").read_text()

    assert yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.S)[1]) == Gates().model_dump()
