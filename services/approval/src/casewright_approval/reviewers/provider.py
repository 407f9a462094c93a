"""OpenID Connect uses the code flow with PKCE. Authlib validates the ID token.

The provider must say that it has verified the person's address:

- Most, such as Keycloak and Google, have `email_verified` in the ID token.
- Okta has it in its userinfo. The issuer is `https://ORG.okta.com`, or an authorization server's.
- Microsoft Entra ID has `xms_edov`. Add it and `email` to the app's optional claims for the ID
  token. The issuer is `https://login.microsoftonline.com/TENANT_ID/v2.0`.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from casewright_approval.reviewers.identities import Identity
from casewright_approval.settings import LOOPBACK_HOSTS
from casewright_contracts.values import clean_text
from casewright_runtime.http.problems import HttpProblem

SECONDS_MAX = 10

# The first that is present decides. Entra ID has only the second: "e-mail domain owner verified".
_VERIFIED = ("email_verified", "xms_edov")

log = logging.getLogger("casewright.sign_in")


@dataclass(frozen=True)
class SignInAttempt:
    """What ties the provider's answer to the browser that asked."""

    state: str
    nonce: str
    verifier: str


@dataclass
class Provider:
    issuer: str
    client_id: str
    client_secret: str | None

    async def address_for(self, attempt: SignInAttempt, callback: str) -> str:
        with _failures():
            asked = await self._client.create_authorization_url(
                callback, state=attempt.state, nonce=attempt.nonce, code_verifier=attempt.verifier
            )
        return str(asked["url"])

    async def identify(self, attempt: SignInAttempt, callback: str, code: str) -> Identity:
        ours = {"aud": {"essential": True, "value": self.client_id}}
        with _failures():
            token = await self._client.fetch_access_token(
                callback, code=code, code_verifier=attempt.verifier
            )
            claims = await self._client.parse_id_token(token, attempt.nonce, ours)
            if claims is None:
                raise ValueError("no ID token")
            about = claims
            # The standard lets a provider keep either out of the ID token, as Okta does.
            is_whole = "email" in claims and any(name in claims for name in _VERIFIED)
            if not is_whole and "userinfo_endpoint" in self._client.server_metadata:
                about = await self._client.userinfo(token={**token, "userinfo": claims})
                if about.get("sub") != claims["sub"]:
                    raise ValueError("userinfo is about someone else")
        return Identity(claims["iss"], str(claims["sub"]), _verified_email(about))

    @cached_property
    def _client(self) -> Any:
        from authlib.integrations.starlette_client import OAuth

        # At DEBUG it would log tokens and the PKCE verifier.
        logging.getLogger("authlib").setLevel(logging.INFO)
        return OAuth().register(
            "provider",
            client_id=self.client_id,
            client_secret=self.client_secret,
            server_metadata_url=f"{self.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email",
                "code_challenge_method": "S256",
                "timeout": SECONDS_MAX,
                "trust_env": urlsplit(self.issuer).hostname not in LOOPBACK_HOSTS,
            },
        )


def _verified_email(claims: Mapping[str, Any]) -> str | None:
    verified = next((claims[name] for name in _VERIFIED if name in claims), False)
    email = claims.get("email")
    is_usable = str(verified).lower() in ("true", "1") and isinstance(email, str)
    return clean_text(str(email)) if is_usable else None


@contextmanager
def _failures() -> Iterator[None]:
    import httpx2
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        yield
    except (AuthlibBaseError, JoseError) as error:
        log.warning("a sign-in at the OpenID provider was refused: %.80r", error.error)
        detail = "The provider's answer was not accepted. Try again, or tell your administrator."
        raise HttpProblem(403, "sign_in_failed", detail) from None
    except (httpx2.HTTPError, ValueError, RuntimeError) as error:
        log.warning("no usable answer from CASEWRIGHT_OIDC_ISSUER: %s", type(error).__name__)
        detail = "Your organisation's sign-in does not answer. Try again in a moment."
        raise HttpProblem(502, "bad_gateway", detail) from None
