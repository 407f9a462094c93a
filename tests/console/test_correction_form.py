"""The form with which a handler says what a file holds."""

from tests.console.support import REPORT
from tests.console.tour import press, visit


def test_a_correction_starts_from_what_was_found_and_the_desks_own_types(desk, page):
    desk.import_cases()
    desk.call("POST", "gateway", "/v1/cases/B-1/documents", files={"file": ("both.txt", REPORT)})
    desk.investigate("B-1")
    desk.open_console(page)
    visit(desk, page, "/console/case?id=B-1")
    page.get_by_text("Correct this").click()
    form = page.locator("form:has([name=types])")
    assert form.get_by_label("Harbour master report").is_checked()
    assert not form.locator("[value=INVOICE]").is_visible()

    form.get_by_text("does not ask for").click()
    form.locator("[value=INVOICE]").check()
    form.get_by_label("Reason").fill("The bill is on the back.")
    press(page, "Record the correction")
    (file,) = desk.call("GET", "gateway", "/v1/case-files?case_id=B-1").json()["files"]
    assert sorted(file["correction"]["types"]) == ["HARBOUR_REPORT", "INVOICE"]
