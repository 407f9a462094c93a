"""Links, passwords, sessions and accounts."""

import secrets
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest

from casewright_approval.console.auth.sign_in import PER_LOGIN, safe_next
from tests.console.support import hidden
from tests.end_to_end.outside import CASEWRIGHT, Tenant

PASSWORD = "correct horse battery"


@pytest.fixture
def login():
    """Logins are shared among tenants."""
    return f"kim.{secrets.token_hex(4)}@example.com"


def is_in(visitor):
    return visitor.get("/console/account").status_code == 200


def use(visitor, link):
    return visitor.post("/console/sign-in/link", data={"token": link.rpartition("/")[2]})


def sign_in(visitor, login, password=PASSWORD, **query):
    token = hidden(visitor.get("/console/sign-in"), "csrf")
    form = {"csrf": token, "login": login, "password": password}
    return visitor.post("/console/sign-in", data=form, params=query)


def test_a_link_survives_being_fetched_and_signs_in_once(stack, desk):
    link, first, second = desk.link(), stack.visitor(), stack.visitor()
    assert [first.head(link).status_code, first.get(link).status_code] == [200, 200]
    assert not is_in(first)

    cookie = use(first, link).headers["set-cookie"]

    assert is_in(first)
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert str(urlsplit(link).port) in cookie.partition("=")[0]
    assert (use(second, link).status_code, is_in(second)) == (410, False)


def test_a_link_is_stored_as_a_hash_and_expires(stack, desk):
    link = desk.link()
    sql = "UPDATE sign_in_links SET expires_at = now() WHERE tenant_id = :t RETURNING *"
    (stored,) = stack.sql("approval", sql, t=desk.tenant_id)
    assert link.rpartition("/")[2] not in str(stored)
    assert use(stack.visitor(), link).status_code == 410


def test_up_prints_a_link_and_files_another_and_logs_neither(stack):
    (line,) = [each for each in stack.up.log_path.read_text().splitlines() if "/sign-in/" in each]
    for link in (line.split()[-1], stack.urls["console"]):
        assert use(stack.visitor(), link).status_code == 303
        token = link.rpartition("/")[2]
        assert not any(token in log.read_text() for log in stack.shell.home.rglob("*.log"))


def test_only_an_administrator_manages_accounts_and_only_in_their_tenant(stack, desk):
    desk.add_reviewer("kim")
    (key,) = stack.shell.json("keys", "create", "--tenant", desk.tenant_id)
    lesser, stranger = Tenant(stack.urls, key["api_key"]), stack.new_desk()
    for method, path, body in (
        ("POST", "/v1/sign-in-links", {"login": "kim"}),
        ("GET", "/v1/reviewers/kim", None),
        ("GET", "/v1/reviewers/kim/changes", None),
    ):
        assert lesser.call(method, "approval", path, json=body).status_code == 403
        assert stranger.call(method, "approval", path, json=body).status_code == 404
    body = {"name": "Kim", "roles": ["admin"]}
    assert lesser.call("PUT", "approval", "/v1/reviewers/kim", json=body).status_code == 403
    assert stranger.items("approval", "/v1/reviewers") == []


def test_signing_out_needs_the_form_and_ends_the_session(stack, desk):
    visitor, copy = desk.signed_in(), stack.visitor()
    copy.cookies.update(visitor.cookies)
    assert visitor.post("/console/sign-out").status_code == 403
    assert is_in(copy)
    visitor.submit("/console/sign-out")
    assert not is_in(copy)


def test_a_password_leads_back_to_the_page_that_was_wanted(stack, desk, login):
    desk.add_reviewer(login, password=PASSWORD)
    visitor = stack.visitor()
    asked = visitor.get("/console/account?changed=false").headers["location"]
    answer = sign_in(visitor, login.upper(), next=parse_qs(urlsplit(asked).query)["next"])
    assert answer.headers["location"] == "/console/account?changed=false"
    assert is_in(visitor)


@pytest.mark.parametrize(
    "wanted",
    [
        "//example.com",
        "https://example.com/console/",
        "/console/../x",
        "/console/\\x",
        "/console/\n",
    ],
)
def test_next_never_leaves_the_console(wanted):
    assert safe_next(wanted) == "/console/"


def test_a_wrong_password_and_an_unknown_login_get_one_answer(stack, desk, login):
    desk.add_reviewer(login, password=PASSWORD)
    visitor = stack.visitor()
    wrong, unknown = sign_in(visitor, login, "not this one"), sign_in(visitor, f"x{login}")
    assert (wrong.status_code, unknown.status_code) == (403, 403)
    assert wrong.text == unknown.text.replace(f"x{login}", login)
    assert sign_in(visitor, "\x00<script>").text.count("<script>") == 0
    foreign = stack.visitor().post("/console/sign-in", data={"login": login, "password": PASSWORD})
    assert foreign.status_code == 403


def test_guessing_stops_at_the_limit_from_any_address_and_a_link_still_works(stack, desk, login):
    desk.add_reviewer(login, password=PASSWORD)
    visitor = stack.visitor()
    for number in range(PER_LOGIN.most):
        visitor.headers["X-Forwarded-For"] = f"192.0.2.{number}"
        assert sign_in(visitor, login, "not this one").status_code == 403
    refused = sign_in(stack.visitor(), login)
    assert (refused.status_code, int(refused.headers["retry-after"]) > 0) == (429, True)
    assert is_in(desk.signed_in(login))


def test_a_person_chooses_among_the_tenants_that_the_password_opens(stack, desk, login):
    second, third = stack.new_desk(), stack.new_desk()
    for each, password in ((desk, PASSWORD), (second, PASSWORD), (third, "quite another one")):
        each.add_reviewer(login, password=password)
    visitor = stack.visitor()
    choice = sign_in(visitor, login)
    assert [each.tenant_id in choice.text for each in (desk, second, third)] == [True, True, False]
    use(visitor, hidden(choice, "token"))
    assert min(desk.tenant_id, second.tenant_id) in visitor.get("/console/account").text


def test_a_new_password_needs_the_old_and_ends_the_other_sessions(stack, desk, login):
    here, there = stack.visitor(), desk.signed_in(login, password=PASSWORD)
    sign_in(here, login)
    path, new = (
        "/console/account/password",
        dict.fromkeys(("password", "again"), "ein längeres Wort"),
    )
    assert here.submit(path, new).status_code == 403
    assert here.submit(path, {"password": "short", "again": "short"}).status_code == 422
    assert is_in(there)

    assert here.submit(path, {**new, "current": PASSWORD}).status_code == 303

    assert (is_in(here), is_in(there)) == (True, False)
    assert sign_in(there, login).status_code == 403
    assert sign_in(there, login, new["password"]).status_code == 303


def test_the_commands_manage_an_account_and_each_change_is_kept(stack, desk, login):
    shell, where = stack.shell, ("--api-key", desk.api_key)
    add = [CASEWRIGHT, "reviewers", "add", login, "--password", "--clearance", "medical", *where]
    subprocess.run(add, input=f"{PASSWORD}\n", text=True, env=shell.env, check=True)
    shell.run("reviewers", "change", login, "--money-limit", "500", "--role", "approve", *where)
    visitor = stack.visitor()
    use(visitor, shell.run("console", "--login", login, *where).stdout.strip())
    assert is_in(visitor)
    assert sign_in(stack.visitor(), login).status_code == 303

    (account,) = shell.json("reviewers", "disable", login, *where)

    assert (account["clearance"], account["money_limit"]) == (["medical"], "500")
    assert account["roles"] == ["read", "approve"]
    assert (is_in(visitor), sign_in(visitor, login).status_code) == (False, 403)
    changes = desk.items("approval", f"/v1/reviewers/{login}/changes", limit=2)
    verbs = [each["change"].split()[0] for each in changes]
    assert verbs == ["changed:", "made", "changed:", "set", "created:"]
    assert all(each["changed_by"].startswith("key_") for each in changes)
