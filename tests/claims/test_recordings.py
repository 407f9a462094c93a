"""Recordings of a real model's replies on benchmarks/hard_claims/first, played back in `auto`.

They show that code still accepts what a model once said, and nothing of what one would say today.
Each `prompt` is what the model was shown then, for the reader.
"""

import csv
import json
from pathlib import Path

import pytest

from casewright_testing import Rehearsal, ScriptedModel, call

DESK = Path(__file__).parents[2] / "benchmarks" / "hard_claims" / "first"
RECORDED = json.loads(Path(__file__).with_name("recordings.json").read_text("utf-8"))


@pytest.mark.parametrize("recording", RECORDED, ids=lambda each: each["case_id"])
def test_a_recorded_reply_leads_to_the_answer_that_was_fixed_beforehand(recording):
    case_id = recording["case_id"]
    paths = [DESK / name for name in ("cases.csv", "desk.yaml", "policies.yaml")]
    paths += (DESK / "documents" / case_id).iterdir()
    desk = Rehearsal(
        "casewright_claims", {p.relative_to(DESK).as_posix(): p.read_bytes() for p in paths}
    )
    model = ScriptedModel([call(each["name"], **each["arguments"]) for each in recording["reply"]])
    played = desk.investigate(case_id, mode="auto", model=model)

    rows = csv.DictReader((DESK / "expected.csv").read_text("utf-8").splitlines())
    (expected,) = (row for row in rows if row["case_id"] == case_id)
    result = played.run.result.model_dump()
    assert (played.refusals, len(played.prompts)) == ([], 1)
    assert played.decision != "DOCUMENTS_COMPLETE"
    assert result.get("if_confirmed", played.decision) == expected["decision"]
    assert [each["code"] for each in result["missing_documents"]] == expected["missing"].split()
