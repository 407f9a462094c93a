"""What a reader with no clearance gets of a run that cites a restricted file."""

import json

import pytest

from casewright_contracts.case_files import RESTRICTED_NAME, WITHHELD
from casewright_contracts.redaction import without_restricted
from casewright_contracts.runs import Result, Run
from tests.console.test_findings import RESULT, SECRET

pytestmark = pytest.mark.quick

FILE = f"{SECRET}.pdf"


def shown(name, reason):
    fields = json.loads(json.dumps(RESULT).replace(f'"{FILE}"', json.dumps(name)))
    fields["checklist"][0]["reason"] = reason
    result = Result.model_validate(fields)
    run = Run.model_construct(result=result, models=(), agents=(), stop_detail=None)
    return without_restricted(run).result.model_dump(mode="json")


def words_in(value):
    if isinstance(value, str):
        return {value}
    parts = value.values() if isinstance(value, dict) else value if type(value) is list else ()
    return set().union(*map(words_in, parts))


def test_a_file_of_any_name_leaves_the_codes_whole():
    for name in {"n", "a", *words_in(Result.model_validate(RESULT).model_dump(mode="json"))}:
        result = shown(name, f"Not counted: {name}.")
        assert result["decision"]["code"] == "MISSING"
        assert result["checklist"][0]["state"] == "missing"
        assert result["checklist"][0]["reason"] == WITHHELD
        assert result["files"][1]["name"] == RESTRICTED_NAME


@pytest.mark.parametrize(
    ("name", "reason", "is_withheld"),
    [("n", "It is unsigned.", False), ("诊断书.pdf", "未计入诊断书.pdf文件", True)],
)
def test_a_name_is_not_found_inside_a_word(name, reason, is_withheld):
    assert shown(name, reason)["checklist"][0]["reason"] == (WITHHELD if is_withheld else reason)
