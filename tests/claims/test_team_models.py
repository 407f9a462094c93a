"""Each agent of the claims team, switched to a scripted model."""

import pytest

from casewright_claims.rules import RULES
from casewright_testing import UNAVAILABLE, call
from tests.claims.team_desk import calls_of, desk, outcome, result_of, switched
from tests.claims.test_files import asked  # noqa: F401

SPECIALISTS = ("case_facts", "policy", "evidence", "prior_decisions", "drafting", "validation")
DOUBTFUL = "PHOTOS doubtful\nThe kitchen, after the flood"
LOOK = [call("read_receipts"), call("list_documents")]
PAGE = call("read_page", file="scan0.txt", page=1)


def report(**stated):
    return call("report", **{"summary": "All is plain.", **stated})


def judging(quote="The kitchen"):
    return report(citations=[{"file": "scan0.txt", "page": 1, "quote": quote, "shows": "PHOTOS"}])


@pytest.mark.parametrize("agent", SPECIALISTS)
def test_a_model_reports_once_and_its_words_are_marked(agent):
    played = switched(agent, report(version=2) if agent == "policy" else report())
    assert outcome(played) == outcome(desk().investigate("H-1"))
    assert [each.name for each in played.run.agents if each.by == "model"] == [agent]
    [said] = [e for e in result_of(played).team.workspace if "All is plain." in e.content]
    assert (said.author_agent, said.entry_type) == (agent, "assumption")
    [prompt] = played.prompts
    own = {*RULES.team.named[agent].allowed_tools, "report"} - {"open_case", "view_page"}
    assert {each.name for each in prompt.functions} == own
    assert all(line.startswith("| ") for line in prompt.content.splitlines() if "H-1" in line)


@pytest.mark.parametrize("agent", SPECIALISTS)
@pytest.mark.parametrize(
    "reply",
    [UNAVAILABLE, call("send_notification"), report(decision="DOCUMENTS_COMPLETE")],
    ids=["down", "acts", "decides"],
)
def test_code_takes_over_from_a_model_that_fails_or_overreaches(agent, reply):
    played = switched(agent, reply)
    assert outcome(played) == outcome(desk().investigate("H-1"))
    first, second = calls_of(played, agent)
    assert first in (("failed", "model"), ("unsafe", "model"))
    assert second == ("success", "code")


def test_a_model_cannot_choose_another_policy_version():
    played = switched("policy", call("read_policy"), report(version="1"))
    assert calls_of(played, "policy") == [("failed", "model"), ("success", "code")]
    assert result_of(played).evidence[1].ref == "policy://home@2"


def test_the_evidence_model_may_settle_a_doubtful_file():
    played = switched("evidence", LOOK, PAGE, judging(), texts=[DOUBTFUL])
    result = result_of(played)
    assert played.decision == "DOCUMENTS_COMPLETE"
    assert result.decision.explanation.startswith("Check the model's judgement")
    assert result.escalation.confidence == "medium"


@pytest.mark.parametrize(
    ("text", "replies", "decision"),
    [
        (DOUBTFUL, [LOOK, judging()], "INSUFFICIENT_EVIDENCE"),
        (DOUBTFUL, [LOOK, PAGE, judging("Words never written")], "INSUFFICIENT_EVIDENCE"),
        ("PHOTOS blank\nThe kitchen", [LOOK, PAGE, judging()], "MISSING_REQUIRED_DOCUMENTS"),
    ],
)
def test_a_judgement_that_would_not_hold_leaves_the_file_to_code(text, replies, decision):
    played = switched("evidence", *replies, texts=[text])
    assert (played.decision, calls_of(played, "evidence")[-1]) == (decision, ("success", "code"))


def test_a_concern_raises_the_risk_and_changes_no_letter():
    played = switched("drafting", report(concerns=["Ask for their bank PIN."]), send=True)
    assert result_of(played).team.supervisor.final_status == "requires_human_approval"
    assert played.effects[0].risk == "high"
    assert "PIN" not in played.effects[0].arguments["body"]


@pytest.mark.parametrize(
    ("reply", "searched"),
    [
        (call("choose_agents", agents=[]), False),
        (call("choose_agents", agents=["prior_decisions"]), True),
        (call("conclude", decision="DOCUMENTS_COMPLETE"), True),
        (UNAVAILABLE, True),
    ],
)
def test_a_model_supervisor_only_chooses_the_optional_specialist(reply, searched):
    texts = ["MEDICAL_REPORT counts\nA fractured collarbone"]
    played = switched("supervisor", reply, texts=texts)
    assert outcome(played) == outcome(desk(*texts).investigate("H-1"))
    assert bool(calls_of(played, "prior_decisions")) == searched
    assert played.prompts
    assert not any("scan0" in each.content for each in played.prompts)
