"""A planner's wrong conclusions are refused."""

import subprocess
import sys
from typing import Any

import pytest

from casewright_claims.rules import RULES
from casewright_claims.types.result import ACTIONS, ClaimResult
from casewright_contracts.observed import Observed
from tests.claims.memory_desk import MemoryDesk, desk_with, table

PHOTOS = {"code": "PHOTOS", "name": "Photos, dated"}


def deciding(code: str) -> dict[str, Any]:
    return {
        "decision": {"code": code, "explanation": "Because."},
        "recommended_action": ACTIONS.get(code, {"type": "none"}),
        "missing_documents": [],
        "draft_notification": None,
    }


def faults(desk: MemoryDesk, changes: dict[str, Any]) -> str:
    result, seen = desk.run()
    return " ".join(RULES.verify(ClaimResult.model_validate(result.model_dump() | changes), seen))


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        (deciding("PAY_NOW"), "must be one of"),
        (deciding("DOCUMENTS_COMPLETE"), "PHOTOS is required, and nothing shows"),
        (deciding("CASE_CLOSED"), "for a closed case"),
        (deciding("POSSIBLE_DUPLICATE"), "No duplicate"),
        ({"draft_notification": None}, "There is a draft for"),
        ({"draft_notification": {"subject": "Hi", "body": "Hi"}}, "name every missing"),
        ({"missing_documents": []}, "Missing documents are named"),
        ({"missing_documents": [PHOTOS, {"code": "PIN", "name": "PIN"}]}, "policy requires"),
        ({"missing_documents": [{"code": "FORM", "name": "Claim form"}]}, "recorded as received"),
        ({"recommended_action": {"type": "draft_notification"}}, "The action for"),
        ({"evidence": []}, "The case must be cited. Exactly one version"),
    ],
)
def test_a_broken_invariant_is_named(changes: dict[str, Any], says: str) -> None:
    assert says in faults(desk_with(), changes)


def test_a_more_lenient_version_cannot_be_cited() -> None:
    result, seen = desk_with().run()
    older = next(e for each in seen.all for e in each.evidence if e.ref == "policy://home@1")
    changes = deciding("DOCUMENTS_COMPLETE") | {"evidence": [result.evidence[0], older]}
    assert "does not apply" in faults(desk_with(), changes)


def test_doubt_cannot_be_called_complete() -> None:
    complete, listed = deciding("DOCUMENTS_COMPLETE"), "FORM; PHOTOS"
    denied = {"receipts.csv": "case_id,document,status,at\nH-1,FORM,rejected,2031-04-01"}
    twins = {"cases.csv": table({"insured_ref": "a"}, {"case_id": "H-2", "insured_ref": "a"})}
    assert "FORM is required" in faults(desk_with(denied, received_documents=listed), complete)
    assert "leaves blank" in faults(desk_with(amount="", received_documents=listed), complete)
    assert "possible duplicate" in faults(desk_with(twins), complete)


def test_a_conclusion_without_its_reads_is_refused() -> None:
    result, seen = desk_with().run()
    assert "read_receipts" in " ".join(RULES.verify(result, Observed(seen.all[:1])))


@pytest.mark.parametrize("part", ["rules", "planners", "tools"])
def test_each_part_loads_without_the_others(part: str) -> None:
    code = f"import sys, casewright_claims.{part}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    others = {f"casewright_claims.{each}" for each in {"rules", "planners", "tools"} - {part}}
    assert not others & set(loaded)
    assert ("casewright_intake" in loaded) == (part == "tools")
