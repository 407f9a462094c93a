"""The desks in `examples/`: their decisions, their letters, and pages without insurance words."""

import io
import re
from pathlib import Path

from PIL import Image

from casewright.client import Client
from casewright_cli import reports
from tests.console.seeds import path
from tests.end_to_end.outside import COMPLETE, MISSING, decision

EXAMPLES = Path(__file__).parents[2] / "examples"
INSURANCE = re.compile(r".{0,40}(claim|incident|insured).{0,40}", re.IGNORECASE)


def letter(run):
    return run["result"]["draft_notification"]["body"]


def highlighted(jpeg):
    colours = Image.open(io.BytesIO(jpeg)).getcolors(1 << 24)
    return sum(n for n, (red, green, blue) in colours if red > 230 and green > 200 and blue < 130)


def test_the_mortgage_desk_says_what_is_wrong_in_letter_and_report(desk, tmp_path):
    imported = desk.import_folder(EXAMPLES / "mortgage")
    runs = {case: desk.investigate(case) for case in imported["case_ids"]}
    with Client(desk.stack.urls["api"], desk.api_key) as client:
        reports.write(tmp_path / "r.html", [runs["M-203"]], "desk", client)
    report = (tmp_path / "r.html").read_text()

    assert imported["warnings"] == []
    assert [decision(run) for run in runs.values()] == [COMPLETE, *[MISSING] * 4, COMPLETE]
    assert "The pay slip for October 2026 is still missing." in letter(runs["M-202"])
    assert "The passport that you sent expired on 2 May 2021." in letter(runs["M-203"])
    assert "The bank statement for September 2026 is still missing." in letter(runs["M-204"])
    assert "someone else" in letter(runs["M-205"]) and "Marsh" not in letter(runs["M-205"])
    assert ">2 May 2021</td><td>Valid on 12 November 2026<" in report
    assert '<details class="picture" open>' in report
    assert INSURANCE.findall(re.sub('"data:.*?"', "", report)) == []


def test_the_onboarding_desk_reads_a_type_of_its_own(desk):
    imported = desk.import_folder(EXAMPLES / "onboarding")
    runs = [desk.investigate(case) for case in imported["case_ids"]]

    assert [decision(run) for run in runs] == [COMPLETE, MISSING, COMPLETE, MISSING]
    assert "dated 20 February 2026, which is too old" in letter(runs[1])
    checks = runs[2]["result"]["checklist"][1]["checks"]
    assert {check["label"]: check["document_says"] for check in checks}["Company number"] == (
        "14820377"
    )


def test_a_reviewer_sees_each_value_marked_on_its_page_and_no_word_of_insurance(desk, page):
    desk.import_folder(EXAMPLES / "mortgage")
    item = desk.waiting("M-203")
    console = desk.stack.urls["approval"]
    desk.open_console(page).goto(console + path(item))

    row = page.get_by_role("row").filter(has_text="Expires")
    assert row.all_inner_texts()[0].split("\t")[1:3] == ["2 May 2021", "Valid on 12 November 2026"]
    picture = page.get_by_alt_text("Page 1 of id.pdf, with these values marked")
    assert picture.is_visible()
    address = console + picture.get_attribute("src")
    assert highlighted(page.request.get(address).body()) > 1000
    assert highlighted(page.request.get(address.partition("&mark")[0]).body()) == 0

    pages = ("case?id=M-203", f"runs/{item['run_id']}", "cases", "queue", "overview", "import")
    for each in (path(item), *(f"/console/{name}" for name in pages)):
        assert page.goto(console + each).ok
        assert [found[0] for found in INSURANCE.finditer(page.text_content("body"))] == [], each
