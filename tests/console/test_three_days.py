"""Three days at one desk, all in the browser, on a stack of its own that is restarted."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.console import importing
from tests.console.importing import spreadsheet, zipped
from tests.console.support import running_stack
from tests.end_to_end.outside import is_ready, until

PATIENCE_MS = 60_000
NAMES = {
    1: "Zoe Adler",
    2: "Tom Becker",
    3: "Ida Cole",
    4: "Ida Cole",
    5: "Kai Dunn",
    6: "Lea Engel",
    7: "Max Frost",
    8: "Nia Grant",
    9: "Oli Hart",
    10: "Pia Innes",
    11: "Raj Jones",
}


def police_report(number, day="14 March 2026"):
    return f"""Police Accident Report
Report number: 26-884{number}
Date of collision: {day}, Mill Lane
Driver: {NAMES[number]}. A van ran into the back of the car.
Reporting officer: Sgt. Amadi, badge 2210
""".encode()


def row(number, **changes):
    return {
        "Our ref": f"2026/{number:04}",
        "Claim Status": "Open",
        "Date of loss": "14/03/2026",
        "Name": NAMES[number],
        "Contact": f"customer{number}@example.com",
        "Registration": "TBC",
        "Amount claimed": "1,850.00",
        "Injured": "No",
        "Days open": "1",
        "Docs in": "Claim form; Photo ID",
    } | {key.replace("_", " "): value for key, value in changes.items()}


class Handler:
    def __init__(self, desk, page):
        self.desk, self.page = desk, desk.open_console(page)
        page.set_default_timeout(PATIENCE_MS)

    def go(self, name):
        menu = self.page.get_by_role("navigation", name="Console")
        menu.get_by_role("link", name=name, exact=True).click()

    def press(self, name, within=None):
        with self.page.expect_navigation():
            (within or self.page).get_by_role("button", name=name, exact=True).click()

    def open(self, number, state=None):
        self.page.goto(f"{self.desk.urls['approval']}/console/case?id=2026%2F{number:04}")
        if state:
            self.sees(state)

    def sees(self, state):
        expect(self.page.locator("#standing h2")).to_have_text(state, timeout=PATIENCE_MS)

    def unfold(self, summary):
        self.page.locator("summary", has_text=summary).first.click()
        return self.page.locator("details[open]", has_text=summary).first

    def rule(self, form, button, why="I rang the customer."):
        form.get_by_label("Why, for the record").fill(why)
        self.press(button, form)

    def review(self, number):
        self.open(number, "Waiting for approval")
        self.page.locator("#standing").get_by_role("link").click()
        self.page.get_by_role("button", name="Approve", exact=True).wait_for()
        return self.page.url.partition("?")[0].rpartition("/")[2]

    def approve(self, *numbers):
        for number in numbers:
            self.review(number)
            self.press("Approve")

    def states(self):
        self.go("Cases")
        rows = self.page.locator("#cases tbody tr").all()
        numbers = (int(each.get_by_role("link").inner_text()[-4:]) for each in rows)
        return dict(
            zip(numbers, (r.locator(".badge").first.inner_text() for r in rows), strict=True)
        )

    def finds(self, **by_state):
        wanted = {n: s.replace("_", " ").capitalize() for s, ns in by_state.items() for n in ns}
        try:
            until(lambda: self.states() == wanted, "the cases' states", PATIENCE_MS / 1000)
        except AssertionError:
            assert self.states() == wanted


@pytest.fixture
def own_stack(tmp_path):
    with running_stack(tmp_path) as running:
        yield running


def test_three_days(own_stack, page):
    me, rows = Handler(own_stack.new_desk(), page), {number: row(number) for number in range(1, 11)}
    monday(me, rows)
    tuesday(me, rows, own_stack)
    wednesday(me, rows, own_stack)

    me.finds(
        complete=[1, 2, 7],
        closed=[4, 9, 10],
        waiting_for_the_customer=[3, 5, 6, 8, 11],
    )
    asked = Counter(
        (int(re.search(r"\d+", mail["To"])[0]), document)
        for mail in own_stack.mails
        for document in ("Police report", "Repair estimate")
        if document in mail.get_body(["plain"]).get_content()
    )
    # The one more is for a document that the new policy wants, and names both.
    assert asked == {
        **{(number, "Police report"): 1 for number in (2, 3, 5, 6, 10, 11)},
        (5, "Police report"): 2,
        (5, "Repair estimate"): 1,
    }
    assert [mail["Subject"] for mail in own_stack.mails].count("Your hire car") == 1
    me.go("Needs a person")
    expect(page.get_by_role("main")).to_contain_text("Nothing needs a person")
    me.go("Overview")
    expect(page.get_by_role("row", name="Waiting for the customer")).to_contain_text("5")


def monday(me, rows):
    page = me.page
    for twin in (3, 4):
        rows[twin]["Registration"] = "LD61 XYZ"
    rows[5] |= {"Date of loss": "", "Amount claimed": "4,200.00"}
    rows[6]["Contact"] = ""
    scans = {"Scans/2026-0001/a.txt": police_report(1)}
    scans["Scans/2026-0007/a.txt"] = police_report(7, "2 February 2026")
    sheet = spreadsheet(list(rows.values()))
    columns = {"Our ref": "Case id", "Days open": "Leave it out, as it changes every day"}
    importing.set_up_desk(page, sheet, zipped(scans), columns=columns)
    me.finds(complete=[1], waiting_for_approval=[2, 8, 9, 10], needs_a_person=[3, 4, 5, 6, 7])

    me.go("Needs a person")
    page.get_by_role("link", name="Open the case 2026/0004").click()
    me.rule(page.locator("#standing"), "Close this one as a duplicate")
    me.sees("Closed")
    me.open(5, "Needs a person")
    page.locator("#standing").get_by_label("Incident date").fill("2026-03-14")
    me.rule(page.locator("#standing"), "Save the incident date")
    me.open(6, "Needs a person")
    page.locator("#standing").get_by_label("Email").fill("customer6@example.com")
    me.rule(page.locator("#standing"), "Save the email")
    me.approve(2, 3, 5, 6, 10)

    me.review(8)
    me.unfold("Reject with a reason").get_by_label("Reason").fill(
        "Her solicitor has asked us not to."
    )
    me.press("Reject")
    me.finds(
        complete=[1],
        closed=[4],
        waiting_for_the_customer=[2, 3, 5, 6, 10],
        waiting_for_approval=[9],
        needs_a_person=[7, 8],
    )


def tuesday(me, rows, stack):
    """The export knows nothing of Monday's rulings, and the mail server fails."""
    page = me.page
    for each in rows.values():
        each["Days open"] = "2"
    rows[2]["Name"] = "Tom Baecker"
    rows[9]["Claim Status"] = "Withdrawn"
    rows[11] = row(11)
    shown = importing.import_next_day(page, spreadsheet(list(rows.values()), "Tuesday.csv"))
    assert shown == {"New": 1, "Changed": 1, "Closed": 1, "Unchanged": 8}
    me.finds(
        complete=[1],
        closed=[4, 9],
        waiting_for_the_customer=[2, 3, 5, 6, 10],
        waiting_for_approval=[11],
        needs_a_person=[7, 8],
    )

    page.get_by_role("searchbox").fill("frost")
    me.press("Search")
    page.get_by_role("link", name="2026/0007").click()
    expect(page.locator("#standing")).to_contain_text("Conflicting evidence")
    me.rule(page.locator("#checklist li", has_text="Police report"), "Accept it as received")
    me.sees("Complete")
    expect(page.locator("#timeline")).to_contain_text(
        re.compile("Accepted: Police.*File: a.txt", re.S)
    )

    me.open(8, "Needs a person")
    expect(page.locator("#timeline")).to_contain_text("Her solicitor has asked us not to.")
    me.unfold("Settle with a note").get_by_label("What was done").fill("I asked her solicitor.")
    me.press("Mark as settled")
    me.sees("Waiting for the customer")

    stack.refusals[me.review(11)] = "550 The mailbox is full"
    me.press("Approve")
    me.open(11, "Needs a person")
    expect(page.locator("#standing")).to_contain_text("550")
    expect(page.locator("#timeline")).to_contain_text("Failed")
    me.press("Draft it again")
    stack.refusals[me.review(11)] = "451 Try again later"
    me.press("Approve")
    me.open(11)
    expect(page.locator("#timeline")).to_contain_text("Delayed", timeout=PATIENCE_MS)


def wednesday(me, rows, stack):
    page = me.page
    stack.up.stop(60)
    stack.refusals.clear()
    stack.up.start()
    until(lambda: all(is_ready(stack.urls[s]) for s in ("api", "gateway", "approval")), "`up`")
    me.open(11, "Waiting for the customer")

    rows[2]["Docs in"] += "; Police report"
    del rows[10]
    shown = importing.import_next_day(page, spreadsheet(list(rows.values())))
    assert shown == {"Changed": 1, "Absent": 1, "Unchanged": 9}
    importing.close_absent(page, "2026/0010")

    importing.change_requirement(
        page, "Repair estimate", when=("Amount", "is more than, or after", "3000")
    )
    me.approve(5)

    me.open(3, "Waiting for the customer")
    letter = me.unfold("Write to the customer")
    letter.get_by_label("Subject").fill("Your hire car")
    letter.get_by_label("Letter").fill("You may keep it for another week.")
    me.press("Put it forward for approval")
    me.approve(3)
