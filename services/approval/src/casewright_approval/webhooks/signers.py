"""Finds the tenant whose secret signed a web hook."""

from collections.abc import Mapping
from dataclasses import dataclass

from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from casewright_runtime.access import Access
from casewright_runtime.database import Database
from casewright_runtime.http.problems import HttpProblem

# Together these bound the work that a caller with no secret can cause.
HEADER_LENGTH_MAX = 1024
TENANTS_TRIED_MAX = 100

_HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")

_OWNER = "SELECT tenant_id FROM approvals WHERE approval_id = :approval_id"

_SOME_TENANTS = "SELECT tenant_id, webhook_secret FROM access.tenants ORDER BY 1 LIMIT :limit"


@dataclass(frozen=True)
class Signers:
    """A web hook with no valid signature gets the same 401 whether or not its approval exists.

    A sender with a valid secret who names a wrong approval gets 404 or 422. To find that sender,
    the service tries the secrets of the first 100 tenants by id. A later tenant gets 401, unless it
    also sends its `X-API-Key`.
    """

    database: Database
    access: Access

    async def tenant_of(
        self, body: bytes, headers: Mapping[str, str], approval_id: str | None
    ) -> str:
        """Raises the same 401 whether or not the approval exists, so that ids cannot be probed."""
        if not all(0 < len(headers.get(name, "")) <= HEADER_LENGTH_MAX for name in _HEADERS):
            raise _unsigned()
        signed = {name: headers[name] for name in _HEADERS}
        owners = await self.database.rows(_OWNER, approval_id=approval_id)
        owner: str = owners[0].tenant_id if owners else ""
        if any(_verifies(each, body, signed) for each in await self.access.webhook_secrets(owner)):
            return owner
        # Nothing can be decided now. The rest only gives an honest sender a better error than 401.
        for tenant_id, secret in await self._candidates(headers.get("x-api-key")):
            if _verifies(secret, body, signed):
                return tenant_id
        raise _unsigned()

    async def _candidates(self, api_key: str | None) -> list[tuple[str, str | None]]:
        rows = await self.database.rows(_SOME_TENANTS, limit=TENANTS_TRIED_MAX)
        candidates = [(row.tenant_id, row.webhook_secret) for row in rows]
        if api_key and (caller := await self.access.caller(api_key)):
            candidates.append(
                (caller.tenant_id, await self.access.webhook_secret(caller.tenant_id))
            )
        return candidates


def _verifies(secret: str | None, body: bytes, headers: dict[str, str]) -> bool:
    if secret is None:
        return False
    try:
        Webhook(secret).verify(body, headers, json_parse=False)
    except (WebhookVerificationError, ValueError):
        return False
    return True


def _unsigned() -> HttpProblem:
    return HttpProblem(
        401,
        "invalid_signature",
        "The signature is missing, wrong, or more than five minutes from this server's clock. "
        "Nothing was changed. Sign the exact body per Standard Webhooks, with the secret of the "
        "approval's tenant: casewright keys secret --tenant TENANT",
        {"WWW-Authenticate": "StandardWebhooks"},
    )
