"""The whole loop as its people live it: in Chromium, with mail at a real SMTP server."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.support import CASES, REPORT
from tests.end_to_end.outside import COMPLETE, until, write_desk

PATIENCE_MS = 60_000
SCAN = {"name": "scan.txt", "mimeType": "text/plain", "buffer": REPORT}
OWN_WORDS = "We are sorry about your boat, and Zoë at the quay will help."
SCHEDULE = "follow_up:\n  remind_after: [20 seconds]\n  escalate_after: 7 days\n"


@pytest.fixture
def person(browser):
    """Makes a tab with cookies of its own. No script may fail in it."""
    contexts, errors = [], []

    def another(**options):
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        contexts[-1].on("weberror", lambda each: errors.append(each.error))
        return contexts[-1].new_page()

    yield another
    for context in contexts:
        context.close()
    assert errors == []


def sees(page, text):
    expect(page.get_by_role("main")).to_contain_text(text, timeout=PATIENCE_MS)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go(page, name):
    page.get_by_role("navigation", name="Console").get_by_role("link", name=name).click()


def review(page, case_id):
    go(page, "Queue")
    page.get_by_role("link", name=case_id, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(case_id)


def open_case(page, case_id):
    go(page, "Cases")
    page.get_by_role("link", name=case_id, exact=True).click()


def mails(desk, case_id):
    approvals = desk.items("approval", "/v1/approvals", case_id=case_id)
    return [mail for each in reversed(approvals) for mail in desk.mails(each)]


def test_from_an_import_to_a_complete_case_that_gets_no_reminder(desk, person, tmp_path):
    folder = write_desk(tmp_path / "desk", CASES)
    (folder / "desk.yaml").write_text(SCHEDULE)
    handler, claimant = person(), person(viewport={"width": 390, "height": 800})
    desk.open_console(handler)

    go(handler, "Import")
    handler.get_by_label("A whole folder").set_input_files(folder)
    button(handler, "Continue").click()
    button(handler, "Apply").click()
    sees(handler, "3 of 3 done")

    review(handler, "B-1")
    sees(handler, "Harbour master report")
    handler.get_by_text("Edit the letter").click()
    text = handler.get_by_role("textbox", name="Text")
    edited = f"{OWN_WORDS}\n\n{text.input_value()}"
    text.fill(edited)
    handler.get_by_role("textbox", name="Subject").fill("About your boat")
    assert mails(desk, "B-1") == []
    button(handler, "Approve as edited").click()

    (letter,) = until(lambda: mails(desk, "B-1"), "the letter")
    body = letter.get_body(["plain"]).get_content().replace("\r\n", "\n")
    assert (letter["To"], letter["Subject"]) == (CASES[0].email, "About your boat")
    assert body.strip() == edited.strip()

    claimant.goto(re.search(r"http://\S+/upload/\S+", body)[0])
    sees(claimant, "Harbour master report")
    claimant.get_by_label("Choose photos or files").set_input_files(SCAN)
    button(claimant, "Send").click()
    sees(claimant, "We need nothing more")

    # B-2's letter goes later, so its reminder falls due after B-1's would have.
    review(handler, "B-2")
    button(handler, "Approve").click()
    until(lambda: mails(desk, "B-2"), "the sibling's letter")
    go(handler, "Queue")
    sees(handler, "Reminder:")
    assert len(mails(desk, "B-2")) == 1
    review(handler, "B-2")
    button(handler, "Approve").click()
    (reminder,) = until(lambda: mails(desk, "B-2")[1:], "the sibling's reminder")
    assert reminder["Subject"].startswith("Reminder:")
    assert "Harbour master report" in reminder.get_body(["plain"]).get_content()

    open_case(handler, "B-1")
    sees(handler, "Checked: documents complete")
    standing = desk.call("GET", "api", "/v1/follow-ups/B-1").json()
    assert (standing["decision"], standing["next_reminder_at"]) == (COMPLETE, None)
    approvals = desk.items("approval", "/v1/approvals", case_id="B-1")
    assert sorted(each["status"] for each in approvals) == ["approved", "stale"]
    assert len(desk.items("api", "/v1/runs", case_id="B-1")) == 2
    assert mails(desk, "B-1") == [letter]


def test_a_letter_goes_only_after_two_people_and_neither_is_the_requester(desk, person):
    rules = {"rules": [{"name": "Four eyes", "approvers": 2}]}
    desk.call("PUT", "approval", "/v1/approval-rules", json=rules).raise_for_status()
    desk.import_cases()
    ash, kim, lee = (desk.open_console(person(), n, name=n.title()) for n in ("ash", "kim", "lee"))

    open_case(ash, "B-1")
    ash.get_by_text("Investigate in another way").click()
    button(ash, "Investigate now").click()
    review(ash, "B-1")
    sees(ash, "You cannot approve this")
    expect(button(ash, "Approve")).to_have_count(0)

    review(kim, "B-1")
    button(kim, "Approve").click()
    sees(kim, "waiting for another person")
    expect(kim.locator("a.open")).to_have_count(0)
    kim.get_by_role("link", name="1 that you have approved").click()
    kim.get_by_role("link", name="B-1", exact=True).click()
    sees(kim, "You have approved this")
    expect(button(kim, "Approve")).to_have_count(0)
    (waiting,) = desk.items("approval", "/v1/approvals")
    assert (waiting["status"], mails(desk, "B-1")) == ("pending", [])

    review(lee, "B-1")
    sees(lee, "kim approved this")
    button(lee, "Approve").click()

    assert desk.ended(waiting)["stop_reason"] == "effects_delivered"
    (approved,) = desk.items("approval", "/v1/approvals")
    assert [vote["reviewer"] for vote in approved["votes"]] == ["kim", "lee"]
    assert len(mails(desk, "B-1")) == 1


def test_a_page_left_open_cannot_approve_once_the_document_has_come(desk, person):
    desk.import_cases()
    approval = desk.waiting()
    # Without scripts the page cannot learn of the change, and keeps its button.
    unaware, watching = person(java_script_enabled=False), desk.open_console(person())
    unaware.goto(desk.link("kim", name="Kim"))
    unaware.get_by_role("main").get_by_role("button").click()
    for page in (unaware, watching):
        review(page, "B-1")
        expect(button(page, "Approve")).to_be_visible()

    colleague = desk.open_console(person())
    open_case(colleague, "B-1")
    colleague.get_by_label("Add a document").set_input_files(SCAN)
    button(colleague, "Add").click()
    sees(watching, "This was withdrawn")
    expect(button(watching, "Approve")).to_have_count(0)
    button(unaware, "Approve").click()

    sees(unaware, "Your decision was not recorded")
    sees(colleague, "Checked: documents complete")
    assert desk.ended(approval)["stop_reason"] == "effect_stale"
    assert [each["status"] for each in desk.items("approval", "/v1/approvals")] == ["stale"]
    assert mails(desk, "B-1") == []


def test_another_tenants_pages_look_like_pages_that_do_not_exist(stack, desk, person):
    desk.import_cases()
    approval = desk.waiting()
    owner, stranger = desk.open_console(person()), stack.new_desk().open_console(person())
    console = f"{stack.urls['approval']}/console"
    nothing = stranger.goto(f"{console}/approvals/none").text()

    for path in (
        f"approvals/{approval['approval_id']}",
        f"runs/{approval['run_id']}",
        "case?id=B-1",
    ):
        assert owner.goto(f"{console}/{path}").status == 200
        sees(owner, "B-1")
        answer = stranger.goto(f"{console}/{path}")
        assert answer.status == 404
        sees(stranger, "There is nothing at this address")
        assert answer.text() == nothing
