"""A handler's correction, in each mode, through the real gate."""

import pytest

from casewright_claims.rules import RULES
from casewright_contracts.case_files import Correction
from casewright_contracts.tools import CORRECTION, NewRecord
from casewright_contracts.values import sha256
from casewright_runtime.clock import now
from casewright_testing import Rehearsal, ScriptedModel, call
from tests.claims.memory_desk import POLICIES, table
from tests.claims.test_files import GOOD, asked, holding  # noqa: F401

pytestmark = pytest.mark.quick

COMPLETE, MISSING = "DOCUMENTS_COMPLETE", "MISSING_REQUIRED_DOCUMENTS"
BROKEN = b"%PDF-1.7 cut off"


def desk(content, types=None):
    files = {"cases.csv": table({}), "policies.yaml": POLICIES, "documents/H-1/scan": content}
    rehearsal = Rehearsal("casewright_claims", files)
    if types is not None:
        rehearsal.correct("H-1", "scan", types)
    return rehearsal


def cited(played, kind):
    return [each for each in played.run.result.evidence if each.ref.startswith(f"{kind}://")]


@pytest.mark.parametrize("mode", ["workflow", "team"])
@pytest.mark.parametrize(
    ("content", "types", "decision"),
    [
        (BROKEN, ["PHOTOS"], COMPLETE),
        (BROKEN, [], MISSING),
        ("PHOTOS doubtful", ["PHOTOS"], COMPLETE),
        ("PHOTOS doubtful", [], MISSING),
        ("PHOTOS blank", ["PHOTOS"], COMPLETE),
        ("INVOICE counts", ["INVOICE", "PHOTOS"], COMPLETE),
        (GOOD, ["INVOICE"], MISSING),
        (GOOD, [], MISSING),
    ],
)
def test_a_correction_decides_and_is_cited(mode, content, types, decision):
    assert desk(content).investigate("H-1").decision != decision
    played = desk(content, types).investigate("H-1", mode=mode)
    assert (played.decision, played.refusals) == (decision, [])
    assert len(cited(played, "correction")) == 1
    result = played.run.result.model_dump()
    documents = result["files"][0]["documents"]
    assert [each["type"] for each in documents if each["counts"]] == types
    assert all("handler's correction" in each["reason"] for each in documents)
    if decision == COMPLETE or content == GOOD:
        assert "handler's correction" in result["checklist"][1]["reason"]


def test_an_agent_needs_no_quote_from_a_corrected_file():
    model = ScriptedModel(call("conclude"))
    played = desk(BROKEN, ["PHOTOS"]).investigate("H-1", mode="agent", model=model)
    assert (played.decision, played.refusals, played.run.fallback) == (COMPLETE, [], None)
    assert cited(played, "correction")
    assert "a handler has settled" in played.prompts[-1].model_dump_json()


@pytest.mark.parametrize(
    ("content", "types", "labels"),
    [
        ("MEDICAL_REPORT counts", ["PHOTOS"], ("medical",)),
        (GOOD, ["MEDICAL_REPORT"], ("medical",)),
        (GOOD, ["INVOICE"], ()),
    ],
)
def test_a_correction_can_restrict_a_file_but_never_opens_one(content, types, labels):
    played = desk(content, types).investigate("H-1")
    assert {e.restricted for e in (*cited(played, "file"), *cited(played, "correction"))} == {
        labels
    }


def test_a_result_that_leaves_out_the_correction_is_refused():
    held = holding("PHOTOS blank")
    made = Correction(
        sha256=sha256("PHOTOS blank"), types=["PHOTOS"], reason="So", by="k", at=now()
    )
    body = made.model_dump(mode="json")
    held._store(NewRecord(kind=CORRECTION, id=f"H-1/{made.sha256}", body=body, keys=("H-1",)))
    result, seen = held.run()
    kept = tuple(each for each in result.evidence if not each.ref.startswith("correction"))
    (fault,) = RULES.verify(result.model_copy(update={"evidence": kept}), seen)
    assert "Cite correction://H-1/" in fault
