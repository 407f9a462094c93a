"""Signing in through OpenID Connect."""

import secrets
from urllib.parse import quote, unquote

from fastapi import APIRouter, Request, Response

from casewright_approval.console import cookies
from casewright_approval.console.auth.sign_in import Next, admit, form_page, safe_next, same
from casewright_approval.console.rendering import see_other
from casewright_approval.console.visits import console_of
from casewright_approval.reviewers import identities
from casewright_approval.reviewers.accounts import Account
from casewright_approval.reviewers.provider import Provider, SignInAttempt
from casewright_approval.settings import Settings
from casewright_contracts.values import sha256
from casewright_runtime.http.problems import HttpProblem


def provider_routes(settings: Settings) -> APIRouter:
    router = APIRouter()
    if not (settings.oidc_issuer and settings.oidc_client_id):
        return router
    secret = settings.oidc_client_secret
    provider = Provider(
        settings.oidc_issuer, settings.oidc_client_id, secret.get_secret_value() if secret else None
    )

    @router.get("/sign-in/provider")
    async def leave(request: Request, then: Next) -> Response:
        seed = secrets.token_urlsafe(32)
        try:
            response = see_other(await provider.address_for(_attempt(seed), _callback(request)))
        except HttpProblem as failure:
            return form_page(request, then, failure.status_code, failure.detail)
        cookies.AT_PROVIDER.write(request, response, f"{seed}.{quote(then, safe='')}")
        return response

    @router.get("/sign-in/callback")
    async def come_back(request: Request, state: str = "", code: str = "") -> Response:
        seed, _, wanted = cookies.AT_PROVIDER.read(request).partition(".")
        then, attempt = safe_next(unquote(wanted)), _attempt(seed)
        if not code:
            return form_page(request, then, 403, "The provider did not sign you in.")
        if not (seed and same(state, attempt.state)):
            fault = "This sign-in took too long, or began in another browser. Try again."
            return form_page(request, then, 403, fault)
        try:
            response = await admit(request, await accounts_for(request, attempt, code), then)
        except HttpProblem as failure:
            response = form_page(request, then, failure.status_code, failure.detail)
        cookies.AT_PROVIDER.write(request, response, "")
        return response

    async def accounts_for(request: Request, attempt: SignInAttempt, code: str) -> list[Account]:
        person = await provider.identify(attempt, _callback(request), code)
        if found := await identities.accounts_of(console_of(request).database, person):
            return found
        detail = (
            f"{person.verified_email} has no account here. Ask your administrator for one."
            if person.verified_email
            else "The provider has not verified your e-mail address. Tell your administrator:"
            " it must send the claims `email` and `email_verified` or, for Entra ID, `xms_edov`."
        )
        raise HttpProblem(403, "no_account", detail)

    return router


def _attempt(seed: str) -> SignInAttempt:
    """Only the browser's cookie holds the seed, so any replica can finish what another began."""
    return SignInAttempt(*(sha256(f"{part}\n{seed}") for part in ("state", "nonce", "verifier")))


def _callback(request: Request) -> str:
    return f"{cookies.public_url(request).geturl().rstrip('/')}/console/sign-in/callback"
