"""The demo desk, with its files really read and recognised."""

from importlib.resources import files
from pathlib import Path

import pytest

from casewright_intake.documents.read import read_file
from casewright_testing import Rehearsal
from tests.claims.memory_desk import MemoryDesk
from tests.claims.team_desk import outcome, result_of, team

DEMO = Path(str(files("casewright_claims") / "demo"))


@pytest.fixture(scope="module")
def desk() -> MemoryDesk:
    paths = [path for path in DEMO.rglob("*") if path.is_file()]
    return MemoryDesk({p.relative_to(DEMO).as_posix(): p.read_bytes() for p in paths}, read_file)


def test_the_demo_shows_every_decision(desk: MemoryDesk) -> None:
    assert not desk.imported.warnings
    results = {i: desk.result(i) for kind, i in desk.records if kind == "case"}
    assert len({each.decision.code for each in results.values()}) == 7
    assert next(i for i, each in results.items() if each.draft_notification) == "C-102"


def test_c_102_lacks_its_proof_of_accident(desk: MemoryDesk) -> None:
    result = desk.result("C-102").model_dump(mode="json")
    assert desk.refs("C-102") == ["case://C-102@7", "policy://motor-claim-standard@2026.1"]
    assert result["missing_documents"] == [
        {"code": "ACCIDENT_CERTIFICATE", "name": "Proof of accident"}
    ]
    assert result["recommended_action"] == {
        "type": "draft_notification",
        "execution_policy": "human_approval_required",
        "side_effect": "none",
    }


def test_a_scan_counts_but_a_promise_and_a_blank_form_do_not(desk: MemoryDesk) -> None:
    assert desk.outcome("C-110") == "DOCUMENTS_COMPLETE"
    for case_id in ("C-111", "C-112"):
        assert desk.outcome(case_id) == "MISSING_REQUIRED_DOCUMENTS ACCIDENT_CERTIFICATE"


def test_the_team_decides_every_case_as_the_workflow_does() -> None:
    demo = Rehearsal("casewright_claims")
    played = {case_id: team(demo, case_id) for case_id in demo.case_ids}
    for case_id, each in played.items():
        assert outcome(each) == outcome(demo.investigate(case_id))
    assert [i for i, each in played.items() if result_of(each).must_escalate] == ["C-103"]
