"""What a person wrote outlives an ended session and a refusal, which is told in plain words."""

import secrets

import pytest

from casewright_approval.console.plain_errors import plain
from casewright_runtime.http.problems import HttpProblem
from tests.console.seeds import approval, path, seed, status
from tests.console.tour import press, visit

TEXT = "Dear Ada,\n\nplease send <the> report."
PASSWORD = "correct horse battery"


def edit(desk, page, letter, subject=None):
    visit(desk, page, path(letter))
    page.get_by_text("Edit the letter").click()
    page.get_by_label("Text").fill(TEXT)
    if subject:
        page.get_by_label("Subject").fill(subject)


def test_an_edit_is_back_in_its_form_after_signing_in_again(desk, page):
    (letter,), login = seed(desk, approval("B-1")), f"kim-{secrets.token_hex(4)}"
    desk.open_console(page, login, password=PASSWORD)
    edit(desk, page, letter)
    page.context.clear_cookies()
    press(page, "Approve as edited")
    assert "Your session had ended" in page.get_by_role("alert").inner_text()
    assert "please send <the> report." in page.inner_text("main")

    page.get_by_label("Login").fill(login)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.get_by_text("It has not been saved or sent yet").wait_for()
    assert page.get_by_label("Text").input_value() == TEXT
    assert page.get_by_role("button", name="Approve", exact=True).is_disabled()
    assert status(desk, letter) == "pending"


def test_another_person_in_the_same_tab_does_not_get_the_draft(desk, page):
    (letter,) = seed(desk, approval("B-1"))
    desk.open_console(page, "kim", name="Kim")
    edit(desk, page, letter)
    page.context.clear_cookies()
    press(page, "Approve as edited")
    desk.open_console(page, "lee", name="Lee")
    visit(desk, page, path(letter))

    assert page.locator("textarea[name=body]").input_value() == "Please send it."


def test_a_refused_edit_says_why_at_the_form_and_outlives_a_reload(desk, page):
    desk.import_cases()
    letter = desk.waiting()
    page.set_viewport_size({"width": 390, "height": 700})
    desk.open_console(page)
    edit(desk, page, letter, subject="Two\u2028lines")
    press(page, "Approve as edited")
    page.wait_for_selector("[role=alert]:focus")
    assert 0 <= page.get_by_role("alert").bounding_box()["y"] < 650

    assert page.goto(page.url).status == 200
    assert page.get_by_label("Text").input_value() == TEXT
    with page.expect_navigation():
        page.get_by_role("link", name="Discard the edit").click()
    assert page.locator("textarea[name=body]").input_value() != TEXT


def test_an_error_page_hands_back_prose_but_no_password_and_nothing_from_another_site(desk):
    me, form = desk.signed_in(), {"csrf": "old", "note": "Rang her", "password": PASSWORD}

    own = me.post("/console/account/password", data=form)
    foreign = me.post("/console/account/password", data=form, headers={"Origin": "null"})

    assert ("Rang her" in own.text, PASSWORD in own.text) == (True, False)
    assert "Rang her" not in foreign.text


@pytest.mark.parametrize(
    ("detail", "said"),
    [
        ("body.note: String should have at least 1 character", "“Note” must be filled in."),
        (
            "body.body: String should have at most 2000 characters; query.id: Field required",
            "“Body” is too long: use up to 2000 characters. “Id” must be filled in.",
        ),
        ("body.types.3: String should match pattern '^a; b$'", "“Types” is not valid."),
        ("body: Value error, give a date", "Give a date."),
        ("Choose one file. Nothing was added.", "Choose one file. Nothing was added."),
    ],
)
def test_a_validator_is_put_into_plain_words(detail, said):
    assert plain(HttpProblem(422, "invalid_request", detail)) == said
