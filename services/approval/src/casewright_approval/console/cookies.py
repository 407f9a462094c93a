"""The console's cookies."""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import SplitResult, urlsplit

from fastapi import Request, Response

from casewright_approval.reviewers import sessions


@dataclass(frozen=True)
class Cookie:
    purpose: str
    life: timedelta

    def read(self, request: Request) -> str:
        return request.cookies.get(self._name(request), "")

    def write(self, request: Request, response: Response, value: str) -> None:
        """An empty value removes it."""
        response.set_cookie(
            self._name(request),
            value,
            max_age=int(self.life.total_seconds()) if value else 0,
            secure=public_url(request).scheme == "https",
            httponly=True,
            samesite="lax",
        )

    def _name(self, request: Request) -> str:
        url = public_url(request)
        # With this prefix, a browser lets no neighbouring domain set it.
        prefix = "__Host-" if url.scheme == "https" else ""
        # Browsers share cookies among ports, so two stacks on a host would sign each other out.
        return f"{prefix}casewright_{self.purpose}_{url.port or url.scheme}"


def public_url(request: Request) -> SplitResult:
    return urlsplit(request.app.state.console.settings.approval_url or str(request.base_url))


SESSION = Cookie("session", sessions.LIFE)
SIGN_IN_FORM = Cookie("form", sessions.LIFE)
AT_PROVIDER = Cookie("provider", timedelta(minutes=15))
