"""Setting a desk up from a spreadsheet, and the mornings after, in the browser."""

import io
from pathlib import Path

from openpyxl import load_workbook
from playwright.sync_api import expect

from casewright_cli.packs import demo_folder
from tests.console import importing
from tests.console.importing import spreadsheet, zipped
from tests.end_to_end.outside import until

POLICE = b"""Police Accident Report
Report number: 26-88412
Date of collision: 14 March 2026, Mill Lane
Driver: Zoe Adler. A van ran into the back of her car.
Reporting officer: Sgt. Amadi, badge 2210
"""


def row(number, name, **changes):
    return {
        "Our ref": f"2026/04{number}",
        "Claim Status": "Open",
        "Date of loss": "14/03/2026",
        "Name": name,
        "Contact": f"{name.split()[0].lower()}@example.com",
        "Registration": "TBC",
        "Amount claimed": "1,850.00",
        "Injured": "No",
        "Docs in": "Claim form; Photo ID",
        "Branch": "Leeds",
    } | {key.replace("_", " "): value for key, value in changes.items()}


ROWS = [row(17, "Zoe Adler"), row(18, "Tom Becker"), row(19, "Ida Cole", Claim_Status="Settled")]
SCANS = zipped({"Scans/2026-0417/scan1.txt": POLICE, "Scans/misc/lunch.txt": b"Soup"})
COLUMNS = {"Our ref": "Case id"}


def decisions(desk):
    runs = sorted(desk.items("api", "/v1/runs"), key=lambda run: run["run_id"])
    return [(run["case_id"][-2:], run["result"]["decision"]["code"]) for run in runs]


def settings(desk):
    return desk.call("GET", "gateway", "/v1/settings").json()


def test_from_nothing_and_the_next_mornings(desk, page):
    desk.open_console(page)
    importing.drop(page, spreadsheet(ROWS), SCANS)
    importing.choose_template(page, "Motor claim")
    expect(page.get_by_label("Contact is")).to_have_value("claimant_email")
    expect(page.get_by_role("row", name="Contact")).to_contain_text("zoe@example.com")
    importing.confirm_columns(page, COLUMNS)
    for text in (
        "14/03/2026 is read as 14 March 2026",
        "Scans/misc/lunch.txt",
        "no reference: 'TBC'",
    ):
        expect(page.get_by_role("main")).to_contain_text(text)
    assert desk.items("gateway", "/v1/cases") == []
    assert importing.apply(page) == {"New": 3, "Files attached": 1, "Files unmatched": 1}
    assert sorted(decisions(desk)) == [
        ("17", "DOCUMENTS_COMPLETE"),
        ("18", "MISSING_REQUIRED_DOCUMENTS"),
        ("19", "CASE_CLOSED"),
    ]

    assert importing.import_next_day(page, spreadsheet(ROWS, "Tuesday.csv")) == {"Unchanged": 3}
    # No date in this one shows that the day comes first.
    later = {"Date of loss": "03/04/2026"}
    rows = [ROWS[1] | later | {"Claim Status": "Withdrawn"}, row(20, "Kai Dunn") | later]
    shown = importing.import_next_day(page, spreadsheet(rows))
    assert shown == {"New": 1, "Closed": 1, "Absent": 1}
    expect(page.get_by_role("main")).to_contain_text("status: Open → Withdrawn")
    assert sorted(decisions(desk)[3:]) == [
        ("18", "CASE_CLOSED"),
        ("20", "MISSING_REQUIRED_DOCUMENTS"),
    ]
    case = desk.call("GET", "gateway", "/v1/cases/2026/0420").json()
    assert case["body"]["incident_date"] == "2026-04-03"

    importing.close_absent(page, "2026/0417")
    closed = "/v1/follow-ups/2026/0417"
    until(
        lambda: desk.call("GET", "api", closed).json()["state"] == "closed",
        "the absent case to close",
    )
    assert importing.import_next_day(page, spreadsheet(rows)) == {"Unchanged": 2}

    one_folder = zipped({"note.eml": b"Subject: Hello\n\nIt follows."}, "2026_0420.zip")
    assert importing.import_next_day(page, one_folder) == {"Changed": 1, "Files attached": 1}


def test_an_unclear_status_and_unclear_dates_are_asked_about(desk, page):
    desk.open_console(page)
    unclear = row(17, "Zoe Adler", Claim_Status="Denied - appeal", Date_of_loss="03/04/2026")
    importing.drop(page, spreadsheet([unclear]))
    importing.choose_template(page, "Motor claim")
    importing.confirm_columns(page, COLUMNS | {"Branch": "Case id"})
    expect(page.get_by_role("alert")).to_contain_text("Only one column can be “Case id”")
    importing.confirm_columns(page, {"Branch": "Other information"})
    expect(page.get_by_role("main")).to_contain_text("can be read in two ways")
    expect(page.get_by_role("main")).not_to_contain_text("yaml")
    page.get_by_label("03/04/2026 means").select_option("mdy")
    page.get_by_label("Status Denied - appeal").select_option("closed")
    importing.confirm_columns(page)
    importing.apply(page)
    body = desk.call("GET", "gateway", "/v1/cases/2026/0417").json()["body"]
    assert (body["status"], body["incident_date"]) == ("closed", "2026-03-04")


def test_nothing_is_applied_that_was_not_shown(desk, page):
    desk.open_console(page)
    importing.set_up_desk(page, spreadsheet(ROWS), columns=COLUMNS)
    importing.drop(page, spreadsheet(ROWS))
    fields = {"pack": "claims", "fields": {"claimant": "Tom Baker"}}
    desk.call("PUT", "gateway", "/v1/cases/2026/0418", json=fields).raise_for_status()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was applied")
    expect(page.get_by_role("main")).to_contain_text("Tom Baker → Tom Becker")


def test_settings_are_edited_in_forms_and_downloaded_as_a_desk(desk, page, stack, tmp_path):
    desk.open_console(page)
    importing.set_up_desk(page, spreadsheet(ROWS), SCANS, columns=COLUMNS)
    importing.change_requirement(page, "Repair estimate", when=("Amount", "is at least", "1000"))
    importing.change_requirement(page, "Police report", remove=True)
    letter = {"Description": "A branch confirms the claim.", "No_older_than": "3 months"}
    importing.add_requirement(page, "Branch note", when=("Branch", "is", "Leeds; York"), **letter)
    importing.set_reminders(page, "3 working days", then="2 weeks")

    page.get_by_role("link", name="Edit the letter").click()
    text = page.get_by_role("textbox", name="Text")
    text.fill("Hello {nmae} <q>,\n{missing_documents}")
    expect(page.locator("#preview")).to_contain_text("'{nmae}' is not a placeholder")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
    text.fill(text.input_value().replace("nmae", "name"))
    expect(page.locator("#preview")).to_contain_text("Hello Alex Morgan <q>,")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("After 3 working days.")).to_be_visible()

    importing.import_next_day(page, spreadsheet([*ROWS, row(20, "Kai Dunn")]))
    asked = "Hello Kai Dunn <q>,\n- Repair estimate\n- Branch note\n"
    asked += "  It must be no older than 3 months.\n"
    assert desk.investigate("2026/0420")["result"]["draft_notification"]["body"] == asked

    page.goto(f"{stack.urls['approval']}/console/settings")
    for name in ("policies.yaml", "desk.yaml", "notice.txt"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        download.value.save_as(tmp_path / name)
    Path(tmp_path, "export.xlsx").write_bytes(spreadsheet([row(20, "Kai Dunn")])["buffer"])
    other = stack.new_desk()
    other.import_folder(tmp_path)
    assert other.investigate("2026/0420")["result"]["draft_notification"]["body"] == asked

    page.get_by_role("button", name="Restore version 2").click()
    expect(page.get_by_role("link", name="Edit Police report")).to_be_visible()
    assert (settings(desk)["version"], "notice.txt" in settings(desk)["files"]) == (8, False)


def test_a_form_on_older_settings_overwrites_nothing(desk):
    desk.import_cases()
    me, path = desk.signed_in(), "/console/settings/reminders?version=1"
    assert me.submit(path, {"remind-0": "3", "remind-0-unit": "days"}).status_code == 303
    late = me.submit(path, {"remind-0": "9", "remind-0-unit": "days"})
    assert (late.status_code, 'value="9"' in late.text) == (409, True)
    assert "3 days" in settings(desk)["files"]["desk.yaml"]


def test_a_new_version_ends_the_one_before_it(desk):
    me = desk.signed_in()
    me.submit("/console/settings/templates", {"template": "onboarding"})
    new = {"id": "onboarding", "version": "2", "effective_from": "2027-03-01"}
    assert me.submit("/console/settings/policy?version=1&policy=0&copy=true", new).is_redirect
    assert "from 2000-01-01 to 2027-02-28" in me.get("/console/settings").text


def test_the_sample_cases_make_way_for_a_desks_own(desk, page):
    desk.import_folder(demo_folder("claims"))
    desk.open_console(page)
    assert importing.set_up_desk(page, spreadsheet(ROWS), columns=COLUMNS) == {"New": 3}
    assert len(desk.items("gateway", "/v1/cases")) == 3


def test_dropped_files_add_up(desk, page):
    desk.open_console(page)
    page.goto(page.url.partition("/console")[0] + "/console/import")
    for name in ("a.csv", "b.zip"):
        files = page.evaluate_handle(
            "n => { const t = new DataTransfer(); t.items.add(new File(['x'], n)); return t }",
            name,
        )
        page.dispatch_event("[data-drop]", "drop", {"dataTransfer": files})
    expect(page.get_by_role("status")).to_have_text("Files chosen: 2.")


def test_a_lender_with_two_sheets_and_no_column_for_a_condition(desk, page):
    headers = ("Application No", "Date", "Applicant", "Email")
    file = spreadsheet([dict(zip(headers, ("M-1", "2026-11-09", "Hana", "h@b.org"), strict=True))])
    workbook, content = load_workbook(io.BytesIO(file["buffer"])), io.BytesIO()
    workbook.copy_worksheet(workbook.active).title = "November"
    workbook.save(content)
    desk.open_console(page)
    importing.drop(page, file | {"buffer": content.getvalue()})
    importing.choose_template(page, "Mortgage")
    page.get_by_label("The sheet with the cases").fill("November")
    page.get_by_role("button", name="Use this sheet").click()
    page.get_by_role("textbox", name="Employment").fill("self-employed")
    importing.confirm_columns(page)
    importing.apply(page)
    letter = desk.items("api", "/v1/runs")[0]["result"]["draft_notification"]["body"]
    assert "Dear Hana" in letter and "Tax calculation" in letter and "claim" not in letter
