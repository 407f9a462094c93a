"""Routes by which a system of record learns of the cases' states."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, HttpUrl

from casewright_contracts.state_changes import StateChange, StateWebhook
from casewright_orchestrator.admin.erasure import CHANGES
from casewright_orchestrator.cases import state_changes, state_webhooks
from casewright_runtime import webhooks
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Administrator, Reader
from casewright_runtime.http.pages import LIMIT_DEFAULT, Limit, Page, page_of
from casewright_runtime.http.problems import HttpProblem

Since = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,18}$", description="That of the last change you have.")
]


class NewStateWebhook(BaseModel, extra="forbid"):
    url: HttpUrl | None
    secret: str | None = Field(
        default=None,
        pattern=r"^whsec_([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)?$",
        description="`whsec_` and 24 to 64 bytes in base64. Null: keep it, or make the first.",
    )


def routes(database: Database, networks: Sequence[webhooks.Network]) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["state changes"])

    @router.get("/state-changes")
    async def list_state_changes(
        caller: Reader, cursor: Since = None, limit: Limit = LIMIT_DEFAULT
    ) -> Page[StateChange]:
        """The changes after a cursor, oldest first. None ever turns up behind a cursor.

        A case's latest change is kept for good, so with no cursor you get every case. Earlier ones
        are kept for 30 days. An erasure removes the case's changes, and adds none.
        """
        await state_changes.number_new(database)
        found = await state_changes.after(database, caller.tenant_id, int(cursor or 0), limit + 1)
        return page_of(found, limit, lambda change: change.cursor)

    @router.get("/state-webhook")
    async def get_state_webhook(caller: Administrator) -> StateWebhook:
        """Where changes of state are posted, and how that goes."""
        return await state_webhooks.show(database, caller.tenant_id)

    @router.put("/state-webhook")
    async def set_state_webhook(caller: Administrator, new: NewStateWebhook) -> StateWebhook:
        """Post each later change of a case's state to `url`. Null ends that."""
        url = str(new.url) if new.url else None
        if url:
            _require_plausible(url, networks)
        await state_changes.number_new(database)
        async with database.transaction() as transaction:
            if await state_webhooks.set_url(transaction, caller.tenant_id, url, new.secret):
                # The rest of a URL may hold a token.
                what = caller.tenant_id, "state_webhook", caller.tenant_id, caller.key_id
                await CHANGES.append(transaction, *what, {"host": new.url and new.url.host})
        return await get_state_webhook(caller)

    return router


def _require_plausible(url: str, networks: Sequence[webhooks.Network]) -> None:
    try:
        webhooks.require_plausible(url, networks)
    except webhooks.AddressRefused as cause:
        detail = f"Nothing can be posted to this URL: {cause}. Nothing was changed."
        raise HttpProblem(422, "url_refused", detail) from None
