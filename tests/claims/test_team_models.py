"""Each agent of the claims team, switched to a scripted model."""

import pytest

from casewright_claims.rules import RULES
from casewright_testing import UNAVAILABLE, ScriptedModel, call
from tests.claims.team_desk import calls_of, desk, outcome, result_of, switched, team, with_model
from tests.claims.test_agent import NOTE, TWINS
from tests.claims.test_files import asked  # noqa: F401

SPECIALISTS = ("case_facts", "policy", "evidence", "prior_decisions", "drafting", "validation")
DOUBTFUL = "PHOTOS doubtful\nThe kitchen, after the flood"


def report(**stated):
    return call("report", **{"summary": "All is plain.", **stated})


def judging(quote="The kitchen", type="PHOTOS"):
    return report(documents=[{"file": "scan0.txt", "pages": [1], "quote": quote, "type": type}])


@pytest.mark.parametrize("agent", SPECIALISTS)
def test_a_model_reports_once_and_its_words_are_marked(agent):
    played = switched(agent, report())
    assert outcome(played) == outcome(desk().investigate("H-1"))
    assert [each.name for each in played.run.agents if each.by == "model"] == [agent]
    [said] = [e for e in result_of(played).team.workspace if "All is plain." in e.content]
    assert (said.author_agent, said.entry_type) == (agent, "assumption")
    [prompt] = played.prompts
    own = {*RULES.team.named[agent].allowed_tools, "report"}
    assert {each.name for each in prompt.functions} <= own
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


def test_the_evidence_model_readies_a_doubtful_file_for_confirmation():
    played = switched("evidence", judging(), texts=[DOUBTFUL])
    result = result_of(played)
    assert (played.decision, result.if_confirmed) == ("INSUFFICIENT_EVIDENCE", "DOCUMENTS_COMPLETE")
    assert result.decision.explanation.startswith("Check the model's judgement")
    assert (len(played.prompts), played.refusals) == (1, [])


def test_a_judgement_that_does_not_hold_leaves_the_file_to_code():
    played = switched("evidence", judging("Words never written"), texts=[DOUBTFUL])
    assert result_of(played).judgements == ()
    assert calls_of(played, "evidence") == [("failed", "model"), ("success", "code")]


def test_what_is_judged_to_be_medical_is_kept_from_the_other_specialists():
    text = "INVOICE counts\nThe kitchen was flooded in the night and we have taken these for you"
    played = switched("evidence", judging(type="MEDICAL_REPORT"), texts=[text])
    about = [e for e in result_of(played).team.workspace if "scan0" in e.content]
    assert {each.restricted for each in about} == {("medical",)}


def test_why_a_medical_report_is_asked_for_again_is_kept_from_drafting():
    texts = ["MEDICAL_REPORT blank\nA fractured collarbone"]
    played = switched("drafting", report(), texts=texts, region="wards")
    assert outcome(played) == outcome(desk(*texts, region="wards").investigate("H-1"))
    assert "not filled in" in played.run.result.draft_notification.body
    assert "not filled in" not in played.prompts[0].content


def test_only_the_specialists_that_follow_up_get_the_desks_tools():
    def reply(prompt):
        if "crm" not in {each.name for each in prompt.functions}:
            return call("crm")
        stated = {"ruling": "close", "about": "H-2", "quote": "two losses", "why": "So it says."}
        return report(suggestion=stated) if NOTE in prompt.content else call("crm")

    rehearsal = desk(also=TWINS | with_model("case_facts: default, policy"))
    played = team(rehearsal, model=ScriptedModel(reply), declared={"crm": lambda arguments: NOTE})
    assert result_of(played).suggested_ruling.source == "crm"
    assert calls_of(played, "policy") == [("unsafe", "model"), ("success", "code")]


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
