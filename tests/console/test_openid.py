"""Signing in through an OpenID provider on loopback."""

import secrets
from urllib.parse import parse_qsl, urlsplit

import pytest
from pydantic import ValidationError

from casewright_approval.reviewers.provider import Provider, SignInAttempt
from casewright_approval.settings import Settings
from casewright_cli.servers.process import free_port
from casewright_runtime.http.problems import HttpProblem
from tests.console.openid_provider import running_provider
from tests.end_to_end.outside import http

CALLBACK = "http://127.0.0.1/console/sign-in/callback"


@pytest.fixture
def email():
    return f"kim.{secrets.token_hex(4)}@example.com"


def person(issuer, email, verified=True, **forged):
    subject = secrets.token_hex(6)
    claims = {"email": email, "email_verified": verified, **forged}
    http.put(f"{issuer}/users/{subject}", json=claims).raise_for_status()
    return subject


def to_provider(visitor):
    return visitor.get("/console/sign-in/provider?next=/console/account").headers["location"]


def answer(address, **form):
    return http.post(address, data=form).headers["location"]


def query(address):
    return dict(parse_qsl(urlsplit(address).query))


def sign_in(stack, subject):
    visitor = stack.visitor()
    return visitor.get(answer(to_provider(visitor), sub=subject), follow_redirects=True)


def test_an_address_opens_its_account_and_then_only_that_subject_does(stack, desk, email):
    desk.add_reviewer(email)
    first, heir = person(stack.issuer, email.upper()), person(stack.issuer, email)
    assert desk.tenant_id in sign_in(stack, first).text
    assert sign_in(stack, heir).status_code == 403
    http.put(f"{stack.issuer}/users/{first}", json={"email": "renamed@example.com"})
    assert sign_in(stack, first).url.path == "/console/account"

    desk.add_reviewer(email, forget_identity=True)

    assert [sign_in(stack, each).status_code for each in (first, heir)] == [403, 200]


def test_nobody_gets_in_without_a_verified_address_and_an_active_account(stack, desk, email):
    assert "has no account here" in sign_in(stack, person(stack.issuer, email)).text
    desk.add_reviewer(email)
    assert "has not verified" in sign_in(stack, person(stack.issuer, email, False)).text
    desk.link()
    assert sign_in(stack, person(stack.issuer, "owner")).status_code == 403
    subject = person(stack.issuer, email)
    assert sign_in(stack, subject).status_code == 200
    desk.add_reviewer(email, disabled=True)
    assert sign_in(stack, subject).status_code == 403


def test_an_answer_counts_only_in_the_browser_and_for_the_attempt_that_asked(stack, desk, email):
    desk.add_reviewer(email)
    subject, visitor, other = person(stack.issuer, email), stack.visitor(), stack.visitor()
    address = to_provider(visitor)
    assert query(address)["code_challenge_method"] == "S256"
    assert "did not sign you in" in visitor.get(answer(address, action="deny")).text
    back = answer(address, sub=subject)
    assert "another browser" in other.get(back).text
    others_state = query(to_provider(other))["state"]
    assert "another browser" in other.get(back).text
    # This passes the state. The PKCE verifier gives it away.
    assert "not accepted" in other.get(back.replace(query(back)["state"], others_state)).text
    assert "not accepted" in visitor.get(back).text
    assert [each.get("/console/account").status_code for each in (visitor, other)] == [303, 303]


@pytest.mark.parametrize("claim", [{"nonce": "other"}, {"aud": "other"}, {"exp": 1}], ids=str)
def test_a_token_for_another_attempt_or_client_or_time_is_refused(stack, desk, email, claim):
    desk.add_reviewer(email)
    refused = sign_in(stack, person(stack.issuer, email, **claim))
    assert (refused.status_code, "not accepted" in refused.text) == (403, True)


@pytest.mark.parametrize("fault", ["keys", "issuer", "away"])
async def test_a_foreign_token_or_an_absent_provider_is_refused(stack, email, fault):
    provider, attempt = (
        Provider(stack.issuer, "console", "secret"),
        SignInAttempt("s", "n", "v" * 43),
    )
    back = answer(await provider.address_for(attempt, CALLBACK), sub=person(stack.issuer, email))
    with running_provider() as foreign:
        provider._client.server_metadata |= {
            "keys": {"jwks_uri": f"{foreign.issuer}/jwks"},
            "issuer": {"issuer": foreign.issuer},
            "away": {"token_endpoint": f"http://127.0.0.1:{free_port()}/token"},
        }[fault]
        with pytest.raises(HttpProblem) as refusal:
            await provider.identify(attempt, CALLBACK, query(back)["code"])
    assert refusal.value.status_code == (502 if fault == "away" else 403)


@pytest.mark.parametrize(
    ("issuer", "fault"),
    [("http://id.example.com", "https"), ("https://id.example.com", "together")],
)
def test_half_made_settings_are_refused(issuer, fault):
    with pytest.raises(ValidationError, match=fault):
        Settings(oidc_issuer=issuer)


def test_in_a_browser_a_person_signs_in_and_chooses_a_tenant(stack, desk, email, page):
    second = stack.new_desk()
    for each in (desk, second):
        each.add_reviewer(email)
    page.goto(f"{stack.urls['approval']}/console/account")
    page.get_by_role("link", name="your organisation").click()
    page.locator("input[name=sub]").fill(person(stack.issuer, email))
    page.get_by_role("button", name="Authorize").click()
    page.get_by_role("button", name=second.tenant_id).click()
    page.wait_for_url("**/console/account")
    assert second.tenant_id in page.locator("main").inner_text()
