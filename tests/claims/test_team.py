"""The claims team as code, against the real gate and verifier."""

import random

import pytest

from casewright_claims.planners import PLANNERS, supervisor
from casewright_claims.rules import RULES
from casewright_contracts.errors import BadInput
from casewright_contracts.runs import Draft
from casewright_contracts.values import canonical
from tests.claims.memory_desk import POLICIES, desk_with, table
from tests.claims.team_desk import CRITERIA, calls_of, desk, outcome, result_of, team
from tests.claims.test_files import GOOD, asked  # noqa: F401

MEDICAL = "MEDICAL_REPORT counts\nThe patient has a fractured collarbone"


def log(*rows):
    return {"receipts.csv": "\n".join(["case_id,document,status,at", *rows])}


def test_generated_cases_end_as_in_the_workflow():
    pick = random.Random(6).choice
    rows = [
        {
            "case_id": f"G-{n}",
            "status": pick(["open"] * 9 + ["closed"]),
            "incident_date": pick(["2031-03-04"] * 8 + ["", "2029-01-01"]),
            "insured_ref": "twin" if n < 4 else "",
            "region": pick(["mainland", "wards"]),
            "amount": pick(["200", "200", "2000", "60000", ""]),
            "cause": pick(["flood", "arson", ""]),
            "received_documents": pick(["", "FORM; 照片", "FORM; PHOTOS; QUOTE"]),
        }
        for n in range(36)
    ]
    rows.append({"case_id": "complete", "received_documents": "FORM; PHOTOS"})
    texts = [GOOD, MEDICAL, "PHOTOS doubtful\nA kitchen", "QUOTE blank\nSum: ___", "FORM counts\nx"]
    files = {f"documents/G-{n}/a.txt": pick(texts) for n in range(0, 36, 2)}
    denials = log(*(f"G-{n},{pick(['PHOTOS', 'QUOTE'])},rejected," for n in range(1, 36, 2)))
    rehearsal = desk(also={"cases.csv": table(*rows), **files, **denials})
    decisions = set()
    for case_id in rehearsal.case_ids:
        played = team(rehearsal, case_id)
        assert outcome(played) == outcome(rehearsal.investigate(case_id))
        assert not played.refusals
        decisions.add(played.decision)
    assert len(decisions) == 7


def test_each_specialist_uses_only_its_own_tools_and_the_first_three_start_together():
    played = team(desk(GOOD, amount="2000"))
    used = {}
    for entry in played.ledger:
        if entry["kind"] == "observed":
            tool = entry["payload"]["observation"]["call"]["tool"]
            used.setdefault(entry["payload"]["agent"], set()).add(tool)
    assert used == {
        "root": {"open_case", "delegate"},
        "case_facts": {"find_duplicates"},
        "policy": {"read_policy"},
        "prior_decisions": {"search_prior_decisions"},
        "evidence": {"read_receipts", "list_documents", "read_page"},
        "validation": {"read_page"},
    }
    kinds = [e["kind"] for e in played.ledger if e["kind"].startswith("agent_")]
    assert kinds[:4] == ["agent_invoked"] * 3 + ["agent_completed"]
    assert calls_of(played, "drafting") == [("success", "code")]


@pytest.mark.parametrize(
    ("changes", "status", "final", "risk"),
    [
        ({}, "not_required", "needs_more_evidence", "low"),
        ({"amount": "50001"}, "escalation_required", "requires_human_approval", "high"),
        ({"amount": "600", "cause": ""}, "insufficient_evidence", "needs_more_evidence", "low"),
        ({"amount": "200", "cause": ""}, "not_required", "needs_more_evidence", "low"),
    ],
)
def test_escalation_follows_the_criteria_and_never_the_decision(changes, status, final, risk):
    played = team(desk(**changes), send=True)
    result = result_of(played)
    assert (result.escalation.status, result.team.supervisor.final_status) == (status, final)
    assert (played.decision, played.effects[0].risk) == ("MISSING_REQUIRED_DOCUMENTS", risk)
    assert result.escalation.citations == ("case://H-1@1", "policy://home@2")
    assert "Photos, dated (missing)." in result.escalation.missing_information
    assert "Photos, dated (missing)." in result.team.missing_evidence


def test_the_verifier_refuses_an_assessment_that_the_criteria_do_not_give(monkeypatch):
    assess = supervisor.assess
    calm = {"status": "not_required"}
    monkeypatch.setattr(supervisor, "assess", lambda *a: assess(*a).model_copy(update=calm))
    played = team(desk(amount="50001"), send=True)
    assert (played.run.status, played.effects) == ("ESCALATED", [])
    assert "escalation assessment" in played.run.stop_detail


def test_validation_stops_a_letter_that_does_not_ask_for_what_is_missing(monkeypatch):
    letter = Draft(subject="Hello", body="Nothing.")
    monkeypatch.setattr("casewright_claims.planners.specialists.write_letter", lambda *_: letter)
    assert "Validation refused" in team(desk()).run.stop_detail


@pytest.mark.parametrize(
    ("criterion", "says"),
    [
        ("{name: Big}", "needs `when`"),
        ("{name: Big, when: {}}", "tests no field"),
        ("{name: Big, when: {amount: {over: 5}}}", "is not an operator"),
        ("{name: Big, when: {amount: {gt: lots}}}", "`amount`"),
        ("Big", "write each criterion like"),
    ],
)
def test_a_bad_criterion_is_refused_at_import(criterion, says):
    with pytest.raises(BadInput, match=says):
        desk_with({"policies.yaml": f"{POLICIES}  escalate_when: [{criterion}]\n"})


def test_a_policy_without_criteria_is_stored_without_the_key():
    assert "escalate_when" not in canonical(desk_with().records["policy", "home"])
    assert "escalate_when" in canonical(desk_with({"policies.yaml": CRITERIA}).imported.records[1])


def test_a_dispute_reaches_the_result_with_both_sides():
    rehearsal = desk(also=log("H-1,PHOTOS,rejected,"), received_documents="FORM; Sheet P-2")
    result = result_of(team(rehearsal))
    [conflict] = result.team.conflicts
    assert conflict.agents_involved == ("case_facts", "evidence")
    assert (conflict.resolution_status, len(result.team.dissent)) == ("unresolved", 2)
    assert result.team.supervisor.final_status == "conflict_detected"
    assert result.escalation.status == "conflicting"


def test_a_dispute_that_decides_nothing_is_ruled_on_and_keeps_its_dissent():
    played = team(desk(also=log("H-1,QUOTE,rejected,"), received_documents="FORM; QUOTE"))
    report = result_of(played).team
    assert (played.run.status, report.conflicts[0].resolution_status) == ("SUCCEEDED", "resolved")
    assert [e.author_agent for e in report.workspace if e.entry_id in report.dissent] == [
        "case_facts"
    ]


def test_nothing_medical_reaches_an_agent_without_the_clearance():
    requests = []

    def watched(request):
        requests.append(request)
        return PLANNERS["team"](request)

    also = {"documents/H-1/orthopaedics.txt": MEDICAL}
    result = result_of(
        team(desk(also=also, planners={"team": watched}, region="wards", claimant=""))
    )
    for secret in ("collarbone", "orthopaedics"):
        told = {each.seat.name for each in requests if secret in canonical(each)}
        assert "evidence" in told
        assert told <= {"evidence", "validation", "supervisor"}
    assert "drafting" in {each.seat.name for each in requests}
    about = [e for e in result.team.workspace if "file://" in "".join(e.evidence_refs)]
    assert {each.restricted for each in about} == {("medical",)}


@pytest.mark.parametrize(
    ("text", "restricted"),
    [(MEDICAL, ("medical",)), ("PHOTOS doubtful\nA kitchen", ("medical",)), (GOOD, ())],
)
def test_every_tool_marks_a_file_that_may_be_medical(text, restricted):
    held = desk_with({"documents/H-1/a": text})
    page = {"file": "a", "page": 1}
    for name, arguments in (("list_documents", {}), ("read_page", page), ("view_page", page)):
        read = held.read("H-1", RULES.tool_named[name](**arguments).request)
        assert [each.restricted for each in read.evidence] == [restricted]


def test_prior_decisions_are_other_cases_from_any_mode_and_bind_nobody():
    cases = table({"region": "wards"}, {"case_id": "H-2", "received_documents": "FORM; PHOTOS"})
    rehearsal = desk(also={"cases.csv": cases}, remember=True)
    rehearsal.investigate("H-1")
    alone = rehearsal.investigate("H-2")
    played = team(rehearsal, "H-2")
    report = result_of(played).team
    [precedent] = [e for e in report.workspace if e.author_agent == "prior_decisions"]
    assert "H-1 was decided as MISSING_REQUIRED_DOCUMENTS" in precedent.content
    assert outcome(played) == outcome(alone)
    assert (report.conflicts, report.supervisor.final_status) == ((), "ready_to_answer")


def test_what_is_remembered_names_no_person_and_no_document():
    held = desk_with({"policies.yaml": CRITERIA}, region="wards")
    [memory] = RULES.remember(*held.run())
    assert memory.body == {
        "decision": "MISSING_REQUIRED_DOCUMENTS",
        "policy": "policy://home@2",
        "documents_listed": 1,
        "documents_missing": 2,
    }


def test_the_team_goes_on_without_prior_decisions_but_not_without_a_policy():
    played = team(desk(), timeouts={"search_prior_decisions": 1000})
    assert played.decision == "MISSING_REQUIRED_DOCUMENTS"
    assert any("prior_decisions" in each for each in result_of(played).team.missing_evidence)
    stopped = team(desk(), timeouts={"read_policy": 1000})
    assert (stopped.run.status, stopped.decision) == ("ESCALATED", None)
    assert "policy has failed" in stopped.run.stop_detail


def test_a_case_with_too_many_files_stays_within_the_limits():
    names = [f"D{n}" for n in range(40)]
    required = ", ".join(f"{{code: {name}, name: Paper {name}}}" for name in names)
    policy = (
        f"- {{id: home, version: 1, effective_from: 2030-01-01, required_documents: [{required}]}}"
    )
    files = {f"documents/H-1/{'文' * 60}{n}.txt": f"D{n % 50} counts\nno. {n}" for n in range(230)}
    rehearsal = desk(also={"policies.yaml": policy, **files})
    assert outcome(team(rehearsal)) == outcome(rehearsal.investigate("H-1"))


def test_a_quote_that_the_policy_also_holds_does_not_stop_the_letter(monkeypatch):
    title = "Certificate of the attending doctor"
    policy = CRITERIA.replace("name: Claim form", f"name: {title} in full")
    monkeypatch.setattr("casewright_claims.tools.documents._quotation", lambda *_: (1, title))
    rehearsal = desk(f"{MEDICAL}\n{title}", also={"policies.yaml": policy}, received_documents="")
    assert team(rehearsal).decision == "MISSING_REQUIRED_DOCUMENTS"
