import csv
from html.parser import HTMLParser

import openpyxl
import pytest

from casewright_cli import reports
from casewright_cli.failure import BadUsage
from casewright_cli.views.runs import show_result

pytestmark = pytest.mark.quick

FORMULA = '=HYPERLINK("x","Zoë 事故")'
MARKUP = '"><script>alert(1)</script><img src=x>'


def run(case_id, text="Still missing."):
    document = {"type": "INVOICE", "counts": False, "pages": [1], "reason": text}
    result = {
        "decision": {"code": "MISSING_REQUIRED_DOCUMENTS", "explanation": text},
        "missing_documents": [
            {"code": "INVOICE", "name": text},
            {"code": "PHOTO", "name": "Photo"},
        ],
        "recommended_action": {"type": "draft_notification"},
        "draft_notification": {"subject": text, "body": f"{text}\nSecond line"},
        "evidence": [{"ref": "file://a.pdf", "sha256": "f" * 64, "page": 2, "quote": text}],
        "checklist": [{"name": text, "state": "missing", "reason": text}],
        "files": [{"name": text, "sha256": "e" * 64, "documents": [document]}],
    }
    return {
        "run_id": "run_1",
        "agents": [],
        "case_id": case_id,
        "mode": "workflow",
        "status": "SUCCEEDED",
        "result": result,
    }


FAILED = {**run("C-9"), "status": "RETRYABLE_ERROR", "stop_detail": "No answer.", "result": None}


def test_csv_keeps_every_case_and_no_cell_starts_a_formula(tmp_path):
    reports.write(tmp_path / "r.csv", [run("007"), run("-1+1", FORMULA), FAILED], "desk")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        plain, hostile, failed = csv.DictReader(file)

    assert (plain["case_id"], plain["missing_documents"]) == ("007", "INVOICE; PHOTO")
    assert plain["evidence"] == 'file://a.pdf, page 2: "Still missing."'
    assert (hostile["case_id"], hostile["explanation"]) == ("'-1+1", f"'{FORMULA}")
    assert (failed["status"], failed["explanation"]) == ("RETRYABLE_ERROR", "No answer.")


def test_a_packs_own_fields_become_columns(tmp_path):
    ticket = run("T-1")
    ticket["result"] |= {"route": "order", "refund": {"amount": "12.50", "currency": "EUR"}}
    reports.write(tmp_path / "r.csv", [ticket], "desk")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["route"], row["refund"], "checklist" in row) == ("order", "12.50 EUR", False)


def test_a_field_gets_a_layout_only_if_it_has_its_shape(tmp_path, capsys):
    fitting, other = run("C-1"), run("T-1")
    other["result"] |= {"checklist": ["sign", "post"], "files": 3, "cautions": "None"}
    show_result(other["result"])
    for name in ("r.csv", "r.html"):
        reports.write(tmp_path / name, [fitting, other], "desk")

    page = (tmp_path / "r.html").read_text()
    assert [page.count(each) for each in (">Checklist<", ">Files<", "Caution:")] == [1, 1, 0]
    assert "Still missing." in capsys.readouterr().out


def test_every_cell_of_a_workbook_is_text(tmp_path):
    reports.write(tmp_path / "r.xlsx", [run("007", FORMULA), FAILED], "desk")
    sheet = openpyxl.load_workbook(tmp_path / "r.xlsx").active

    assert (sheet["A2"].value, sheet["D2"].value) == ("007", FORMULA)
    assert {cell.data_type for row in sheet.rows for cell in row if cell.value} == {"s"}


def test_the_page_shows_users_text_as_text_and_loads_nothing(tmp_path):
    reports.write(tmp_path / "new" / "r.html", [run(MARKUP, MARKUP), FAILED], MARKUP)
    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = words.append
    parser.feed((tmp_path / "new" / "r.html").read_text(encoding="utf-8"))

    assert not {"script", "img", "link"} & {tag for tag, _ in tags}
    assert all(attributes.get("href", "#").startswith("#") for _, attributes in tags)
    text = "".join(words)
    assert text.count(MARKUP) == 11
    assert text.index("No answer.") < text.index("Checklist")


@pytest.mark.parametrize("name", ["report.pdf", "cases.csv", "cases.csv/report.html"])
def test_a_report_that_cannot_be_written_is_refused_beforehand(tmp_path, name):
    (tmp_path / "cases.csv").write_text("case_id\n")
    with pytest.raises(BadUsage, match="--out"):
        reports.check_target(tmp_path / name, [tmp_path / "cases.csv"])
