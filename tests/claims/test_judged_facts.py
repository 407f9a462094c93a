"""The usual checks, on what a scripted model says of pages that the real reader has misread."""

import pytest

from casewright_testing import Rehearsal, ScriptedModel, call

COMPLETE, MISSING = "DOCUMENTS_COMPLETE", "MISSING_REQUIRED_DOCUMENTS"

WITNESSED = """Police accident report no. 5518
Date of accident: 4 March 2031
Driver: Ines Marlow, vehicle YH15 BBO
The car left the road at the bend and struck a wall. The driver was not hurt.
It was seen from a shop by Ada Quill, who was not involved.
Reporting officer: Sgt Prewitt"""
CARD = """Személyazonosító igazolvány
Név: {name}
Érvényes: {until}"""
SLIP = """Pay slip
Employer: Ottery Stores
Employee: Ada Quill
Pay period: 1 {month} 2031 to 28 {month} 2031
Gross pay 2,400.00
Tax 400.00
Net pay 2,000.00"""


def judge(required, text, *documents, mode="auto"):
    files = {
        "cases.csv": "case_id,policy_id,incident_date,claimant,claimant_email,insured_ref\n"
        "K-1,p,2031-03-04,Ada Quill,ada@example.com,RE21 PXA",
        "policies.yaml": "- {id: p, version: '1', effective_from: 2030-01-01,"
        f" required_documents: [{required}]}}",
        "documents/K-1/scan.txt": text,
    }
    rehearsal = Rehearsal("casewright_claims", files)
    said = [{"file": "scan.txt", "pages": [1], **each} for each in documents]
    played = rehearsal.investigate(
        "K-1", mode=mode, model=ScriptedModel(call("conclude", documents=said))
    )
    assert played.refusals == []
    return rehearsal.investigate("K-1").decision, played.run.result.model_dump()


def test_a_report_that_is_someone_elses_is_refused_on_its_quotation():
    before, result = judge(
        "{code: ACCIDENT_CERTIFICATE, name: Police report}",
        WITNESSED,
        {
            "type": "ACCIDENT_CERTIFICATE",
            "quote": "Police accident report",
            "whose": "other",
            "fields": [{"name": "name", "quote": "Driver: Ines Marlow", "value": "Ines Marlow"}],
        },
    )
    assert (before, result["decision"]["code"]) == (COMPLETE, MISSING)
    assert "someone else" in result["draft_notification"]["body"]
    assert "Marlow" not in result["draft_notification"]["body"]


@pytest.mark.parametrize(
    ("name", "whose", "until", "outcome"),
    [
        ("Quill Ada", None, "2035", COMPLETE),
        ("Quill Ada", "customer", "2029", MISSING),
        ("Kovács Adél", None, "2035", MISSING),
        ("Kovács Adél", "customer", "2035", COMPLETE),
    ],
)
def test_code_compares_the_names_and_dates_that_the_model_has_read(name, whose, until, outcome):
    written = f"{until}. május 2."
    fields = [
        {"name": "name", "quote": name},
        {"name": "expires", "quote": written, "value": f"{until}-05-02"},
    ]
    _, result = judge(
        "{code: IDENTITY_DOCUMENT, name: Photo ID}",
        CARD.format(name=name, until=written),
        {"type": "Photo ID", "quote": "igazolvány", "whose": whose, "fields": fields},
    )
    assert result["decision"]["code"] != COMPLETE
    assert result.get("if_confirmed", result["decision"]["code"]) == outcome


def test_one_of_several_documents_on_a_page_is_judged_and_the_others_stay():
    text = "\n\n".join([SLIP.format(month="February"), WITNESSED])
    required = "{code: PAY_SLIP, name: Pay slip}, {code: ACCIDENT_CERTIFICATE, name: Report}"
    before, result = judge(required, text, {"type": "OTHER", "quote": "Police accident report"})
    assert (before, [each["code"] for each in result["missing_documents"]]) == (
        COMPLETE,
        ["ACCIDENT_CERTIFICATE"],
    )


@pytest.mark.parametrize(("second", "outcome"), [("02", COMPLETE), ("01", MISSING)])
def test_a_page_that_is_split_in_two_is_counted_by_its_periods(second, outcome):
    def slip(number, month):
        end = {"name": "period_end", "quote": f"2031/{month}", "value": f"2031-{month}-28"}
        start = end | {"name": "period_start", "value": f"2031-{month}-01"}
        fields = [{"name": "name", "quote": "Quill Ada"}, start, end]
        return {"type": "PAY_SLIP", "quote": f"Bérjegyzék {number}", "fields": fields}

    text = f"Bérjegyzék 1\nQuill Ada 2031/01 412 000 Ft\nBérjegyzék 2\nQuill Ada 2031/{second}"
    required = "{code: PAY_SLIP, name: Pay slip, count: 2}"
    _, result = judge(required, text, slip(1, "01"), slip(2, second))
    assert result.get("if_confirmed", result["decision"]["code"]) == outcome
