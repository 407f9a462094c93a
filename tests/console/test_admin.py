"""An administrator's work, done in the browser."""

import secrets

import pytest

from tests.console.seeds import approval, path, seed
from tests.console.tour import press, visit
from tests.end_to_end.outside import MISSING, Case, until

PASSWORD, NEW_PASSWORD = "correct horse battery", "another long password"
PAGES = ("admin/reviewers", "admin/reviewer?login=kim", "admin/rules", "admin/stop")
FORMS = (
    *("admin/reviewers", "admin/stop", "rollouts"),
    *(f"admin/reviewer{verb}?login=kim" for verb in ("", "/link", "/status")),
    *(f"admin/rules/{verb}" for verb in ("general", "rule", "remove")),
    *(f"rollouts/claims/workflow/{verb}" for verb in ("promote", "demote", "gates", "end")),
)


def account(desk, login):
    return desk.call("GET", "approval", f"/v1/reviewers/{login}").json()


def rules(desk):
    return desk.call("GET", "approval", "/v1/approval-rules").json()


def set_password_by(link, browser, password):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(link, wait_until="commit")
        page.get_by_label("New password, of").fill(password)
        page.get_by_label("New password again").fill(password)
        press(page, "Save the password")
        assert "Your password is set" in page.inner_text("main")
        assert page.get_by_label("Current password").is_visible()


def signs_in(desk, browser, login, password):
    with browser.new_context() as context:
        page = context.new_page()
        visit(desk, page, "/console/sign-in")
        page.get_by_label("Login").fill(login)
        page.get_by_label("Password").fill(password)
        press(page, "Sign in")
        return page.url.endswith("/console/queue")


def test_an_account_is_added_changed_reset_and_disabled(desk, browser, page):
    login = f"kim.{secrets.token_hex(4)}@example.com"
    desk.open_console(page).get_by_role("link", name="Admin").click()
    page.get_by_label("Login").fill(login.upper())
    page.get_by_label("Full name").fill("Kim Park")
    page.get_by_label("Import:").uncheck()
    page.get_by_label("Other roles").fill("supervisor, night shift")
    page.get_by_label("Money limit").fill("1,500")
    press(page, "Add the reviewer")
    assert "“Money limit” must be a number" in page.get_by_role("alert").inner_text()
    page.get_by_label("Money limit").fill("1500")
    press(page, "Add the reviewer")

    roles = ["read", "investigate", "approve", "supervisor", "night shift"]
    assert {"roles": roles, "money_limit": "1500"}.items() <= account(desk, login).items()
    set_password_by(page.get_by_label("Sign-in link").input_value(), browser, PASSWORD)
    assert signs_in(desk, browser, login, PASSWORD)

    page.get_by_label("Medical").check()
    press(page, "Save")
    assert account(desk, login)["clearance"] == ["medical"]
    assert "Changed. Clearance: medical" in page.inner_text("main")

    press(page, "Make a link to reset the password")
    set_password_by(page.get_by_label("Sign-in link").input_value(), browser, NEW_PASSWORD)
    assert not signs_in(desk, browser, login, PASSWORD)
    assert signs_in(desk, browser, login, NEW_PASSWORD)

    press(page, "Disable the account")
    assert not signs_in(desk, browser, login, NEW_PASSWORD)
    press(page, "Enable the account")
    assert signs_in(desk, browser, login, NEW_PASSWORD)


def test_a_link_resets_a_password_only_for_a_while(desk, stack):
    kim = desk.signed_in("kim", password=PASSWORD)
    lapse = "UPDATE sessions SET may_reset_until = now() WHERE tenant_id = :tenant RETURNING 1"
    stack.sql("approval", lapse, tenant=desk.tenant_id)

    new = {"password": NEW_PASSWORD, "again": NEW_PASSWORD}
    assert kim.submit("/console/account/password", new).status_code == 403


def test_adding_replaces_nobody_and_nobody_locks_themselves_out(desk):
    desk.add_reviewer("kim")
    me = desk.signed_in()
    before = account(desk, "kim"), account(desk, "owner")

    for address, form in (
        ("reviewers", {"login": "Kim", "name": "Another Kim"}),
        ("reviewer?login=owner", {"name": "Owner", "roles": "read"}),
        ("reviewer/status?login=owner", {"to": "disabled"}),
    ):
        assert me.submit(f"/console/admin/{address}", form).status_code == 409
    assert (account(desk, "kim"), account(desk, "owner")) == before


def test_only_an_administrator_of_this_desk_gets_in(desk, stack):
    kim = desk.signed_in("kim", name="Kim")

    assert {kim.get(f"/console/{each}").status_code for each in PAGES} == {403}
    assert {kim.submit(f"/console/{each}").status_code for each in FORMS} == {403}
    assert "Start a rollout" not in kim.get("/console/rollouts").text
    stranger = stack.new_desk().signed_in()
    assert stranger.submit("/console/admin/reviewer/link?login=kim").status_code == 404


def test_a_rule_is_added_changed_and_removed_and_binds_what_waits(desk, page):
    (waiting,) = seed(desk, approval("B-1"))
    desk.open_console(page)
    visit(desk, page, "/console/admin/rules")
    page.get_by_label("Name", exact=False).first.fill("Four eyes")
    page.get_by_label("Send notification").check()
    page.get_by_label("Amounts above").fill("500")
    page.get_by_label("People who must approve").fill("2")
    page.get_by_label("Other roles, such as").fill("supervisor")
    page.get_by_label("Escalate after", exact=True).fill("4")
    press(page, "Add the rule")
    assert "needs a currency, such as USD" in page.get_by_role("alert").inner_text()
    page.get_by_label("Currency of the amount").fill("eur")
    press(page, "Add the rule")

    first = rules(desk)["rules"]
    wanted = {"types": ["send_notification"], "above": "500", "roles": ["supervisor"]}
    assert (wanted | {"escalate_after": "4h"}).items() <= first["rules"][0].items()
    assert first["currency"] == "EUR"
    assert "no reviewer has the role 'supervisor'" in page.inner_text("main")
    assert "0 of 2 approvals" in desk.signed_in().get(path(waiting)).text

    page.get_by_text("Change this rule").click()
    page.get_by_label("People who must approve").first.fill("3")
    press(page, "Save the rule")
    assert rules(desk)["rules"]["rules"] == [first["rules"][0] | {"approvers": 3}]
    press(page, "Remove Four eyes")
    assert rules(desk)["rules"]["rules"] == []


def test_a_form_from_an_earlier_version_of_the_rules_changes_nothing(desk):
    me = desk.signed_in()
    first = {"version": 0, "position": 0, "name": "First"}
    assert me.submit("/console/admin/rules/rule", first).status_code == 303

    for verb in ("rule", "remove"):
        late = me.submit(f"/console/admin/rules/{verb}", first | {"name": "Second"})
        assert (late.status_code, "changed meanwhile" in late.text) == (409, True)
    assert [rule["name"] for rule in rules(desk)["rules"]["rules"]] == ["First"]


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ({"name": ""}, "“Name” must be filled in."),
        ({"approvers": "9"}, "“Approvers” must be at most 5."),
        ({"escalate_to": "boss"}, "Say after how long it is escalated."),
        ({"expire_after": "0", "expire_after_unit": "h"}, "give a whole number above 0."),
        ({"currency": "€"}, "Give the currency in three letters"),
        (
            {"expire_after": 1, "expire_after_unit": "h"}
            | {"escalate_after": 1, "escalate_after_unit": "d"},
            "It must expire later than it escalates.",
        ),
    ],
)
def test_a_faulty_rule_is_refused_in_the_words_of_the_form(desk, form, said):
    rule = {"version": 0, "position": 0, "name": "A rule"}
    refused = desk.signed_in().submit("/console/admin/rules/rule", rule | form)

    assert (refused.status_code, said in refused.text) == (422, True)
    assert rules(desk)["version"] == 0


def test_a_planner_is_given_autonomy_and_loses_it(desk, page):
    def rollout():
        return desk.call("GET", "api", "/v1/rollouts/claims/workflow").json()

    desk.import_cases([Case("R-1", MISSING)])
    desk.open_console(page)
    visit(desk, page, "/console/rollouts")
    page.get_by_label("Planner").select_option("claims/workflow")
    press(page, "Start")
    gates = rollout()["gates"]
    assert "Promote to" not in page.inner_text("main")

    page.get_by_text("Change the gates").click()
    page.get_by_label("Least number of cases").last.fill("1")
    press(page, "Save the gates")
    gates["promotion"]["narrow_autonomous"]["cases"] = 1
    assert rollout()["gates"] == gates

    desk.approve(desk.waiting("R-1"))
    until(lambda: all(gate["met"] for gate in rollout()["promotion"]), "the gates")
    page.reload()
    page.get_by_text("Promote to narrow autonomous").click()
    page.get_by_label("Most in a day").fill("5")
    press(page, "Promote")
    assert "“Mails that it may send” must be filled in" in page.get_by_role("alert").inner_text()
    page.get_by_label("Send notification").check()
    press(page, "Promote")
    granted = {"granted_by": "owner", "daily_cap": 5, "sample": 0.1}
    assert granted.items() <= rollout()["standing"].items()

    press(page, "Withdraw its autonomy")
    assert (rollout()["stage"], rollout()["standing"]) == ("supervised", None)
    page.get_by_text("Move to a lower stage").click()
    press(page, "Move it down")
    assert rollout()["stage"] == "read_only"
    page.get_by_text("End the rollout").click()
    press(page, "End it")
    assert rollout()["code"] == "rollout_not_found"


def test_a_stop_holds_an_approved_letter_until_work_is_resumed(desk, page):
    desk.import_cases()
    letter, me = desk.waiting(), desk.signed_in()
    desk.open_console(page)
    visit(desk, page, "/console/admin/stop")
    page.get_by_label("Reason").fill("Wrong letters")
    press(page, "Stop everything")
    desk.approve(letter)
    until(lambda: "Delayed" in me.get(path(letter)).text, "the hold")
    assert desk.mails(letter) == []

    press(page, "Resume")
    assert "All work was resumed" in page.inner_text("main")
    assert "All work was stopped. Wrong letters" in page.inner_text("main")
    until(lambda: desk.mails(letter), "the letter", 60)
